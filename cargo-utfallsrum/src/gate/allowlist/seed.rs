//! Decides what seeding adds, removes and completes.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use utfallsrum_core::gate::{Allowlist, Gap, GateReport, Staleness, SurfaceKey};

/// What becomes of an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate<'a> {
    Keep,
    Remove,
    /// Its key is the bare name of one gap. It gets the full key, and so keeps its reason.
    Complete(&'a SurfaceKey),
}

pub(super) struct Plan<'a> {
    /// One for each entry, in the same order.
    pub fates: Vec<Fate<'a>>,
    /// The gaps that get a new entry, sorted by key.
    pub additions: Vec<&'a Gap>,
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

        let mut fate = |key: &SurfaceKey| match stale.get(key).copied() {
            _ if report.packages.is_some() => Fate::Keep,
            None | Some(Staleness::Expired { .. }) => Fate::Keep,
            Some(Staleness::Covered) => Fate::Remove,
            Some(Staleness::Gone { similar }) => match similar.as_slice() {
                [full] if abbreviates(key, full) && open.remove(full).is_some() => {
                    Fate::Complete(full)
                }
                _ => Fate::Remove,
            },
        };
        let fates = allowlist.entries.iter().map(|e| fate(&e.key)).collect();
        let additions = open.into_values().collect();
        Self { fates, additions }
    }

    pub(super) fn counts(&self) -> Seeded {
        let count = |wanted: fn(&&Fate) -> bool| self.fates.iter().filter(wanted).count();
        Seeded {
            added: self.additions.len(),
            removed: count(|fate| matches!(fate, Fate::Remove)),
            completed: count(|fate| matches!(fate, Fate::Complete(_))),
        }
    }
}

fn abbreviates(short: &SurfaceKey, full: &SurfaceKey) -> bool {
    short.kind == full.kind && short.mode == full.mode && full.id.ends_with(&short.id)
}

/// How many entries seeding changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seeded {
    /// New entries, one for each gap.
    pub added: usize,
    /// Entries that were covered or gone.
    pub removed: usize,
    /// Entries whose bare name became a full key.
    pub completed: usize,
}

impl fmt::Display for Seeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} added, {} removed", self.added, self.removed)?;
        match self.completed {
            0 => Ok(()),
            count => write!(f, ", {count} given the full key"),
        }
    }
}
