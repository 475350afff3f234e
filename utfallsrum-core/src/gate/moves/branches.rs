//! Finds the branch that an entry meant, when its surface has none of that text any more.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Move, Renames};
use crate::gate::untaken::Code;
use crate::gate::{Allowlist, GateReport, ListedBranch, Staleness, SurfaceKey};

/// The moves of the branches that `report` found gone, by their entries' indices in the allowlist.
///
/// A branch is followed through `renames` alone. After any other edit it may be another branch, so a
/// written reason is left to a person for as long as the surface has a branch without an excuse.
#[must_use]
pub fn respelt_branches(
    allowlist: &Allowlist,
    report: &GateReport,
    renames: &Renames,
) -> BTreeMap<usize, Move<String>> {
    let is_gone =
        |it: &Staleness| matches!(it, Staleness::Gone { untaken, .. } if untaken.is_some());
    let stale = report.stale_entries.iter();
    let gone = stale.filter(|it| is_gone(&it.staleness));
    let gone: HashSet<_> = gone.map(|it| (&it.key, &it.branch)).collect();

    let mut open: HashMap<SurfaceKey, Vec<&ListedBranch>> = HashMap::new();
    for branch in (report.untaken_branches.iter()).filter(|it| it.excuse.is_none()) {
        let names = [&branch.function, &branch.space].map(|it| SurfaceKey::parse_or_function(it));
        for key in names.into_iter().flatten().chain([branch.key.clone()]) {
            open.entry(key).or_default().push(branch);
        }
    }

    let (mut moves, mut written) = (BTreeMap::new(), HashSet::new());
    let entries = allowlist.entries.iter().enumerate();
    for (index, entry) in entries.filter(|(_, it)| gone.contains(&(&it.key, &it.branch))) {
        let (Some(code), Some(open)) = (&entry.branch, open.get(&entry.key)) else {
            continue;
        };
        let code = Code::new(&renames.current_code(code));
        let found = match open.iter().find(|it| Code::new(&it.code).is(&code)) {
            Some(new) if written.insert((&entry.key, &new.code)) => Move::To(new.code.clone()),
            None if !entry.is_todo() => {
                Move::Unclear(open.iter().map(|it| it.key.clone()).collect())
            }
            _ => continue,
        };
        moves.insert(index, found);
    }
    moves
}
