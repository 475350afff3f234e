//! The untaken branches as a table in the summary of a CI job.

use std::collections::HashSet;
use std::fmt;

use utfallsrum_core::report::SpaceReport;

use super::leads;
use crate::report::syntax::{CodeCell, table};

/// A helper's branch is listed under the first space that runs the helper.
pub(in crate::report) fn untaken<'a>(
    f: &mut String,
    spaces: impl Iterator<Item = &'a SpaceReport>,
) -> fmt::Result {
    let leads = spaces.flat_map(|space| {
        let leads = space.branches.iter().flat_map(leads);
        leads.map(|lead| (CodeCell(&space.summary.function), lead))
    });
    let mut listed = HashSet::new();
    let rows = leads
        .filter(|(_, lead)| listed.insert((&lead.first.place, &lead.first.code)))
        .map(|(space, lead)| {
            let (place, code) = (CodeCell(&lead.first.place), CodeCell(&lead.first.code));
            format!("{space} | {place} | {code}{}", lead.rest())
        });
    table(
        f,
        "Branches that no hit took",
        &["Space", "Place", "Branch"],
        rows,
    )
}
