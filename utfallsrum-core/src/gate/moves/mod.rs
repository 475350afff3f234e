//! Finds the surface that an allowlist entry meant, when no surface has its key any more.

mod branches;
mod pairing;
mod path;
mod renames;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Allowlist, Excuse, GateReport, Staleness, SurfaceKey, Verdict};
pub use branches::respelt_branches;
pub use pairing::Move;
use pairing::{Pairing, Target};
use path::last_name;
pub use renames::Renames;

/// The moves of the entries that `report` found gone, by their indices in the allowlist.
///
/// A function is followed to another module or crate, and through another spelling of its impl. It
/// must keep its name and, for a method, its type and trait, unless `renames` has the change. A
/// short key, such as a bare name, is followed to the one surface that it fits.
#[must_use]
pub fn moves(
    allowlist: &Allowlist,
    report: &GateReport,
    renames: &Renames,
) -> BTreeMap<usize, Move> {
    let stale = report.stale_entries.iter();
    let gone = stale.filter(|it| matches!(it.staleness, Staleness::Gone { untaken: None, .. }));
    let gone: HashSet<_> = gone.map(|it| (&it.key, &it.branch)).collect();
    if gone.is_empty() {
        return BTreeMap::new();
    }
    let entries = || allowlist.entries.iter();
    let is_gone = |entry: &&Excuse| gone.contains(&(&entry.key, &entry.branch));
    let names = entries().filter(is_gone).map(|it| last_name(&it.key.id));
    let targets = targets(allowlist, report, renames, &names.collect());
    // An entry for a whole surface and one for a branch do not compete for a target.
    let [of_surfaces, of_branches] = [false, true].map(|is_branch| {
        let ours = entries().filter(is_gone);
        let ours = ours.filter(|it| it.branch.is_some() == is_branch && !it.is_pattern());
        let mut may_run = BTreeMap::new();
        ours.for_each(|it| *may_run.entry(&it.key).or_insert(false) |= it.may_run);
        Pairing::new(may_run, &targets, is_branch).moves()
    });

    let mut written: HashSet<_> = entries().map(|it| (it.key.clone(), &it.branch)).collect();
    let mut moves = BTreeMap::new();
    for (index, entry) in entries().enumerate().filter(|(_, it)| is_gone(it)) {
        let found = match entry.branch {
            _ if entry.is_pattern() => Some(Move::To(renames.current(&entry.key))),
            Some(_) => of_branches.get(&entry.key).cloned(),
            None => of_surfaces.get(&entry.key).cloned(),
        };
        match found {
            Some(Move::To(new)) if !written.insert((new.clone(), &entry.branch)) => {}
            found => moves.extend(found.map(|found| (index, found))),
        }
    }
    moves
}

/// The targets that have one of these last names.
fn targets(
    allowlist: &Allowlist,
    report: &GateReport,
    renames: &Renames,
    names: &HashSet<&str>,
) -> Vec<Target> {
    let whole = allowlist.entries.iter().filter(|it| it.branch.is_none());
    let excused: HashSet<_> = whole.map(|entry| &entry.key).collect();
    let branching: HashSet<_> = report.untaken_branches.iter().map(|it| &it.key).collect();
    let mut targets = Vec::new();
    let mut add = |key: SurfaceKey, place: &str, is_covered, has_space: bool| {
        let has_renames = !(renames.functions.is_empty() && renames.types.is_empty());
        let former = has_renames.then(|| renames.former(&key.id, place));
        let ids = former
            .filter(|id| *id != key.id)
            .into_iter()
            .chain([key.id.clone()]);
        targets.extend(
            ids.filter(|id| names.contains(last_name(id)))
                .map(|id| Target {
                    key: key.clone(),
                    id,
                    is_covered,
                    has_entry: excused.contains(&key),
                    has_branches: has_space || branching.contains(&key),
                }),
        );
    };
    for row in &report.rows {
        let key = SurfaceKey::new(&row.kind, &row.id).in_mode(&row.mode);
        let has_space = row.utfallsrum_covered.is_some();
        add(key, &row.place, row.verdict == Verdict::Covered, has_space);
    }
    for item in &report.unbuilt {
        add(item.key.clone(), &item.place, false, true);
    }
    // A handler is on the surface under the key of its entry point, but its branches go by its id.
    let of_handlers = report
        .untaken_branches
        .iter()
        .filter(|it| !it.key.is_function());
    for id in BTreeSet::from_iter(of_handlers.map(|branch| &branch.function)) {
        add(SurfaceKey::function(id), "", true, true);
    }
    targets
}
