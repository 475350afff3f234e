//! What every format says of a space's branches.

pub(super) mod listing;
pub(super) mod markdown;
pub(super) mod text;

use std::collections::BTreeMap;

use utfallsrum_core::branches::{Branches, UntakenBranch};
use utfallsrum_core::report::SpaceReport;

/// Such as `11 of 19 branches`.
pub(super) fn figure(branches: Option<&Branches>) -> String {
    match branches {
        None => "branches not measured".to_owned(),
        Some(Branches { total: 0, .. }) => "no branches".to_owned(),
        Some(Branches {
            total: 1, taken, ..
        }) => format!("{taken} of 1 branch"),
        Some(Branches { total, taken, .. }) => format!("{taken} of {total} branches"),
    }
}

/// The end of a summary, such as `8 branches that no hit took`. A helper's branch counts once,
/// however many spaces share it.
pub(super) fn summary(spaces: &[SpaceReport]) -> Option<String> {
    let all = spaces.iter().flat_map(|space| &space.branches);
    let mut is_excused = BTreeMap::new();
    for branch in all.flat_map(|branches| &branches.untaken) {
        let name = (&branch.function, &branch.place, &branch.code);
        *is_excused.entry(name).or_insert(true) &= branch.excuse.is_some();
    }
    let excused = is_excused
        .values()
        .filter(|is_excused| **is_excused)
        .count();
    Some(match (is_excused.len(), excused) {
        (0, _) => return None,
        (1, 0) => "1 branch that no hit took".to_owned(),
        (1, _) => "1 branch that no hit took, which is excused".to_owned(),
        (all, 0) => format!("{all} branches that no hit took"),
        (all, _) => format!("{all} branches that no hit took, {excused} of them excused"),
    })
}

/// Untaken branches that one line can stand for: something to test next.
pub(super) struct Lead<'a> {
    pub(super) first: &'a UntakenBranch,
    /// The further arms of the same `match`.
    more_arms: usize,
    /// The branches inside those, which no input can reach before it reaches them.
    inside: usize,
}

impl Lead<'_> {
    pub(super) fn branches(&self) -> usize {
        1 + self.more_arms + self.inside
    }

    /// What follows the code of the first, such as `, and 6 more arms of this match`.
    pub(super) fn rest(&self) -> String {
        match (self.more_arms, self.inside) {
            (0, 0) => String::new(),
            (0, 1) => ", and 1 branch inside it".to_owned(),
            (0, inside) => format!(", and {inside} branches inside it"),
            (1, _) => ", and 1 more arm of this match".to_owned(),
            (arms, _) => format!(", and {arms} more arms of this match"),
        }
    }
}

/// The untaken branches that are not excused, with those of the space's own function first.
pub(super) fn leads(branches: &Branches) -> Vec<Lead<'_>> {
    let mut leads: Vec<Lead<'_>> = Vec::new();
    let (mut of_match, mut of_branch) = (BTreeMap::new(), BTreeMap::new());
    let open = || (branches.untaken.iter().enumerate()).filter(|(_, it)| it.excuse.is_none());
    for (index, branch) in open().filter(|(_, branch)| branch.inside.is_none()) {
        let lead = match branch.arm_of {
            Some(place) => *of_match
                .entry((&branch.function, place))
                .or_insert(leads.len()),
            None => leads.len(),
        };
        match leads.get_mut(lead) {
            Some(lead) => lead.more_arms += 1,
            None => leads.push(Lead {
                first: branch,
                more_arms: 0,
                inside: 0,
            }),
        }
        of_branch.insert(index, lead);
    }
    for lead in open().filter_map(|(_, branch)| of_branch.get(&branch.inside?)) {
        leads[*lead].inside += 1;
    }
    leads
}
