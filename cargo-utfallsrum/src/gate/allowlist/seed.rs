//! Decides what seeding adds, removes and follows.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use utfallsrum_core::gate::{
    Allowlist, Excuse, Gap, GateReport, Move, Staleness, SurfaceKey, moves,
};

/// How the reason of a new entry starts.
pub(super) const TODO: &str = "TODO";

/// What becomes of an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate<'a> {
    Keep,
    Remove,
    /// It gets the key that its surface has now, and keeps its reason and its `until`.
    Follow(&'a SurfaceKey),
}

pub(super) struct Plan<'a> {
    /// One for each entry, in the same order.
    pub fates: Vec<Fate<'a>>,
    /// The gaps that get a new entry, sorted by key.
    pub additions: Vec<&'a Gap>,
    remarks: Vec<String>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(allowlist: &Allowlist, report: &'a GateReport) -> Self {
        let mut open: BTreeMap<_, _> = report.gaps.iter().map(|gap| (&gap.key, gap)).collect();
        // A gap can only have an entry if that has expired. Renewing it is the user's decision.
        for excuse in &allowlist.entries {
            open.remove(&excuse.key);
        }
        let stale = report.stale_entries.iter();
        let stale: HashMap<_, _> = stale.map(|entry| (&entry.key, &entry.staleness)).collect();
        let moves = moves(allowlist, report);

        let mut remarks = Vec::new();
        let fate = |Excuse { key, reason, .. }: &Excuse| match (stale.get(key), moves.get(key)) {
            _ if report.packages.is_some() => Fate::Keep,
            (None | Some(Staleness::Expired { .. }), _) => Fate::Keep,
            (Some(Staleness::Covered), _) => Fate::Remove,
            (_, Some(Move::To(new))) => {
                open.remove(new);
                remarks.push(format!("`{}` is now `{}`", key.short(), new.short()));
                Fate::Follow(new)
            }
            // Its candidates get no entries either, or the next seeding would take it for gone.
            (_, Some(Move::Unclear(candidates))) => {
                candidates.iter().for_each(|key| _ = open.remove(key));
                remarks.push(format!(
                    "`{}` may have moved; correct its key, or delete it",
                    key.short()
                ));
                Fate::Keep
            }
            (_, None) => {
                if !reason.starts_with(TODO) {
                    remarks.push(format!(
                        "`{}` is gone; its reason was {reason:?}",
                        key.short()
                    ));
                }
                Fate::Remove
            }
        };
        Self {
            fates: allowlist.entries.iter().map(fate).collect(),
            additions: open.into_values().collect(),
            remarks,
        }
    }

    pub(super) fn into_summary(self) -> Seeded {
        let count = |wanted: fn(&&Fate) -> bool| self.fates.iter().filter(wanted).count();
        Seeded {
            added: self.additions.len(),
            removed: count(|fate| matches!(fate, Fate::Remove)),
            followed: count(|fate| matches!(fate, Fate::Follow(_))),
            remarks: self.remarks,
        }
    }
}

/// What seeding changed. It displays as the counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seeded {
    /// New entries, one for each gap.
    pub added: usize,
    /// Entries that were covered or gone.
    pub removed: usize,
    /// Entries that got the key that their surface has now.
    pub followed: usize,
    /// A line for each entry that was followed, could not be, or took a written reason with it.
    pub remarks: Vec<String>,
}

impl fmt::Display for Seeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} added, {} removed", self.added, self.removed)?;
        match self.followed {
            0 => Ok(()),
            count => write!(f, ", {count} followed"),
        }
    }
}
