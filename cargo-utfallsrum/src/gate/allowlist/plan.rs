//! Decides what `--fix` and `--seed-allowlist` follow, remove and add.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use anyhow::{Result, bail, ensure};
use utfallsrum_core::gate::{
    Allowlist, Cause, Date, Excuse, Facts, Gap, GateReport, Move, Policy, Renames, Staleness,
    SurfaceKey, judge, moves, respelt_branches,
};

/// How an allowlist is brought up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mending {
    /// Follow what has moved, and remove what is covered or gone.
    Fix,
    /// The same, and add an entry for each gap.
    Seed,
}

/// An allowlist whose entries have the keys and the branches that their code has now.
pub(crate) struct Followed {
    pub allowlist: Allowlist,
    /// By the index of each entry that only a person can follow, the surfaces that it may mean.
    unclear: BTreeMap<usize, Vec<SurfaceKey>>,
    /// The verdict on this allowlist.
    report: GateReport,
}

impl Followed {
    /// `renames` is called only if an entry is gone.
    pub(crate) fn new(
        allowlist: Allowlist,
        facts: &Facts,
        policy: &Policy,
        renames: impl FnOnce() -> Renames,
    ) -> Self {
        let mut followed = Self {
            report: timeless_verdict(&allowlist, facts, policy),
            unclear: BTreeMap::new(),
            allowlist,
        };
        let mut stale = followed.report.stale_entries.iter();
        if stale.any(|it| matches!(it.staleness, Staleness::Gone { .. })) {
            let renames = renames();
            let keys = moves(&followed.allowlist, &followed.report, &renames);
            followed.apply(keys, facts, policy, |entry, key| entry.key = key);
            let codes = respelt_branches(&followed.allowlist, &followed.report, &renames);
            followed.apply(codes, facts, policy, |it, code| it.branch = Some(code));
        }
        followed
    }

    fn apply<T>(
        &mut self,
        moves: BTreeMap<usize, Move<T>>,
        facts: &Facts,
        policy: &Policy,
        write: fn(&mut Excuse, T),
    ) {
        if moves.is_empty() {
            return;
        }
        for (index, found) in moves {
            match found {
                Move::To(new) => write(&mut self.allowlist.entries[index], new),
                Move::Unclear(candidates) => _ = self.unclear.insert(index, candidates),
            }
        }
        self.report = timeless_verdict(&self.allowlist, facts, policy);
    }
}

/// An expired entry still stands for its gap here. Renewing it is the user's decision.
fn timeless_verdict(allowlist: &Allowlist, facts: &Facts, policy: &Policy) -> GateReport {
    judge(facts, policy, allowlist, Date::EARLIEST)
}

/// What becomes of an entry.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fate {
    Keep,
    Remove,
    /// It gets the key or the branch that its code has now, and keeps its other fields.
    Follow {
        key: Option<SurfaceKey>,
        branch: Option<String>,
    },
}

impl Fate {
    /// The fate of an entry that stays, and that reads as `new` from now on.
    fn of_kept(old: &Excuse, new: &Excuse) -> Self {
        let key = Some(new.key.clone()).filter(|it| *it != old.key);
        let branch = new.branch.clone().filter(|_| new.branch != old.branch);
        match (key, branch) {
            (None, None) => Self::Keep,
            (key, branch) => Self::Follow { key, branch },
        }
    }
}

/// A new entry.
pub(super) struct Addition {
    pub key: SurfaceKey,
    pub branch: Option<String>,
    pub reason: String,
}

pub(super) struct Plan {
    /// One for each entry, in the same order.
    pub fates: Vec<Fate>,
    /// In the order of the gaps.
    pub additions: Vec<Addition>,
    remarks: Vec<String>,
}

impl Plan {
    /// It fails for a run whose gaps may be false.
    pub(super) fn new(
        mending: Mending,
        allowlist: &Allowlist,
        facts: &Facts,
        policy: &Policy,
        renames: impl FnOnce() -> Renames,
    ) -> Result<Self> {
        let followed = Followed::new(allowlist.clone(), facts, policy, renames);
        let report = &followed.report;
        refuse_if_unsound(mending, report)?;
        let stale = report.stale_entries.iter();
        let stale: HashMap<_, _> = stale
            .map(|it| ((&it.key, &it.branch), &it.staleness))
            .collect();
        let only_adds = mending == Mending::Seed && report.packages.is_some();

        let (mut fates, mut remarks, mut withheld) = (Vec::new(), Vec::new(), HashSet::new());
        let entries = allowlist.entries.iter().zip(&followed.allowlist.entries);
        for (index, (old, new)) in entries.enumerate() {
            let staleness = stale.get(&(&new.key, &new.branch));
            fates.push(match (staleness, followed.unclear.get(&index)) {
                _ if only_adds => Fate::Keep,
                // Its candidates get no entries either, or the next time it would be taken for gone.
                (_, Some(candidates)) => {
                    withheld.extend(candidates);
                    let advice = match staleness {
                        Some(Staleness::Gone {
                            untaken: Some(_), ..
                        }) => "may have changed; correct its `branch`",
                        _ => "may have moved; correct its key",
                    };
                    remarks.push(format!("{} {advice}, or delete it", name(new)));
                    Fate::of_kept(old, new)
                }
                (Some(Staleness::Covered), _) => Fate::Remove,
                (Some(Staleness::Gone { .. }), _) => {
                    let (name, reason) = (name(old), &old.reason);
                    let remark = || format!("{name} is gone; its reason was {reason:?}");
                    remarks.extend((!old.is_todo()).then(remark));
                    Fate::Remove
                }
                _ => {
                    let remark = || format!("{} is now {}", name(old), name(new));
                    remarks.extend((old != new).then(remark));
                    Fate::of_kept(old, new)
                }
            });
        }
        if mending == Mending::Fix && report.packages.is_some() && report.gap > 0 {
            remarks
                .push("only a run of the whole workspace can show that an entry has moved".into());
        }
        let gaps = report
            .gaps
            .iter()
            .filter(|gap| !withheld.contains(&gap.key));
        let additions = match mending {
            Mending::Fix => Vec::new(),
            Mending::Seed => gaps.flat_map(additions).collect(),
        };
        Ok(Self {
            fates,
            additions,
            remarks,
        })
    }

    pub(super) fn into_summary(self) -> Mended {
        let count = |wanted: fn(&&Fate) -> bool| self.fates.iter().filter(wanted).count();
        Mended {
            added: self.additions.len(),
            removed: count(|fate| matches!(fate, Fate::Remove)),
            followed: count(|fate| matches!(fate, Fate::Follow { .. })),
            remarks: self.remarks,
        }
    }
}

fn refuse_if_unsound(mending: Mending, report: &GateReport) -> Result<()> {
    let done = match mending {
        Mending::Fix => "fixed",
        Mending::Seed => "seeded",
    };
    if let Some(reason) = report.unsound() {
        bail!("the allowlist was not {done}, since {reason}");
    }
    ensure!(
        mending == Mending::Fix || report.untested_dependents.is_empty(),
        "the allowlist was not seeded, since members that depend on the chosen packages were not \
         tested: `{}`; choose them too, or seed the whole workspace",
        report.untested_dependents.join("`, `")
    );
    Ok(())
}

fn name(entry: &Excuse) -> String {
    match &entry.branch {
        Some(branch) => format!("the branch `{branch}` of `{}`", entry.key.short()),
        None => format!("`{}`", entry.key.short()),
    }
}

/// One entry for a gap, or one for each of its branches.
fn additions(gap: &Gap) -> Vec<Addition> {
    let todo = Excuse::TODO;
    let Cause::UntakenBranches { branches } = &gap.cause else {
        let (key, reason) = (gap.key.clone(), format!("{todo}: {}", gap.cause));
        return vec![Addition {
            key,
            branch: None,
            reason,
        }];
    };
    // The `cfg` twins of a function may have branches that read the same.
    let mut seen = HashSet::new();
    let distinct = branches.iter().filter(|branch| seen.insert(&branch.code));
    let entries = distinct.map(|branch| Addition {
        key: gap.key.clone(),
        branch: Some(branch.code.clone()),
        reason: format!("{todo}: no hit took it"),
    });
    entries.collect()
}

/// What changed in the allowlist. It displays as the counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mended {
    /// New entries, one for each gap or untaken branch.
    pub added: usize,
    /// Entries that were covered or gone.
    pub removed: usize,
    /// Entries that got the key or the branch that their code has now.
    pub followed: usize,
    /// A line for each entry that was followed, could not be, or took a written reason with it.
    pub remarks: Vec<String>,
}

impl fmt::Display for Mended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} added, {} removed", self.added, self.removed)?;
        match self.followed {
            0 => Ok(()),
            count => write!(f, ", {count} followed"),
        }
    }
}
