//! Compares a verdict with an earlier commit: which excuses are new, and which code has changed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use super::pattern::Pattern;
use super::untaken::Code;
use super::{Allowlist, Cause, Excuse, Facts, GateReport, NewEntry, Surface, SurfaceKey, reasons};

/// For each file, from the workspace root, the lines that were changed, in ascending order.
/// Where lines were only removed, the range is empty, and starts at the line after them.
pub type ChangedLines = BTreeMap<String, Vec<RangeInclusive<u32>>>;

/// The commit that `--base` compares with.
#[derive(Clone, Debug, Default)]
pub struct Base {
    /// Its hash.
    pub commit: String,
    /// The entries of its allowlist, each with the key that its surface has now.
    pub entries: Vec<Excuse>,
    /// What differs from it.
    pub changed: ChangedLines,
    /// Whether a new excuse makes the verdict red.
    pub denies_new_excuses: bool,
}

impl Base {
    /// Marks what is new in the `report` that `facts` and `allowlist` got, and puts it first.
    pub fn compare(&self, report: &mut GateReport, facts: &Facts, allowlist: &Allowlist) {
        report.base = Some(self.commit.clone());
        report.denies_new_excuses = self.denies_new_excuses;
        let changed = facts.surfaces.iter().filter(|item| self.has_changed(item));
        let changed: HashSet<&SurfaceKey> = changed.map(|item| &item.key).collect();
        for gap in &mut report.gaps {
            gap.changed = changed.contains(&gap.key);
            if let Cause::UntakenBranches { branches } = &mut gap.cause {
                branches.iter_mut().for_each(|it| it.changed = gap.changed);
            }
        }
        for branch in &mut report.untaken_branches {
            branch.changed = changed.contains(&branch.key);
        }
        report.gaps.sort_by_key(|gap| !gap.changed);
        report
            .untaken_branches
            .sort_by_key(|branch| !branch.changed);

        report.new_entries = self.new_entries(allowlist);
        let mut seen = HashSet::new();
        let keys = report.new_entries.iter().map(|entry| &entry.key);
        report.new_excuses = keys
            .filter(|key| seen.insert(*key))
            .map(ToString::to_string)
            .collect();
        report.hints = reasons::hints(report);
        if self.denies_new_excuses && !report.new_entries.is_empty() {
            report.green = false;
            report.reasons.push(match report.new_entries.len() {
                1 => "1 allowlist entry is new or wider, and `--deny-new-excuses` is on".to_owned(),
                n => format!(
                    "{n} allowlist entries are new or wider, and `--deny-new-excuses` is on"
                ),
            });
            report.hints.push(format!(
                "test what the new entries excuse; `git diff {:.12} -- {}` shows them",
                self.commit, allowlist.path
            ));
        }
    }

    fn has_changed(&self, item: &Surface) -> bool {
        let first = item.place.line;
        let last = item.function.as_ref().map_or(first, |it| it.last_line);
        self.changed.get(&item.place.file).is_some_and(|ranges| {
            let next = ranges.get(ranges.partition_point(|it| *it.end() < first));
            next.is_some_and(|it| *it.start() <= last)
        })
    }

    /// The entries that excuse something which no entry of the base did, or do so for longer.
    fn new_entries(&self, allowlist: &Allowlist) -> Vec<NewEntry> {
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        let mut patterns = Vec::new();
        for old in &self.entries {
            by_key.entry(&old.key).or_default().push(old);
            patterns.extend(Pattern::of_key(&old.key).map(|pattern| (pattern, old)));
        }
        let new = |entry: &Excuse| {
            let same = by_key.get(&entry.key).map_or(&[][..], Vec::as_slice);
            // Only a `*` of the old pattern can match a `*` of the new, which is thus no wider.
            let key = entry.key.short();
            let wider = patterns.iter().filter(|(pattern, _)| pattern.matches(&key));
            let mut earlier = same.iter().copied().chain(wider.map(|(_, old)| *old));
            (!earlier.any(|old| has_branch_of(old, entry) && lasts_as_long(old, entry))).then(
                || NewEntry {
                    key: entry.key.clone(),
                    branch: entry.branch.clone(),
                    place: allowlist.place_of(entry),
                    reason: entry.reason.clone(),
                    wider: same
                        .iter()
                        .any(|old| entry.branch.is_none() || has_branch_of(old, entry)),
                },
            )
        };
        allowlist.entries.iter().filter_map(new).collect()
    }
}

fn has_branch_of(old: &Excuse, new: &Excuse) -> bool {
    match (&old.branch, &new.branch) {
        (Some(old), Some(new)) => old == new || Code::new(old) == Code::new(new),
        (old, _) => old.is_none(),
    }
}

fn lasts_as_long(old: &Excuse, new: &Excuse) -> bool {
    let is_no_later = |until| new.until.is_some_and(|new| new <= until);
    old.until.is_none_or(is_no_later) && (old.may_run || !new.may_run)
}
