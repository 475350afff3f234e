//! Applies the allowlist to the surfaces and branches of a run: what each entry excuses, and which
//! entries are stale.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::allowlist::{Namesakes, OFFERED};
use super::pattern::Keyed;
use super::standing::{Standing, Standings, State};
use super::untaken::{Code, Lookup};
use super::{
    Allowlist, Date, Excuse, Facts, Handlers, PatternUse, StaleEntry, Staleness, SurfaceKey,
};

pub(super) struct Excusing<'a> {
    facts: &'a Facts,
    allowlist: &'a Allowlist,
    today: Date,
    standings: &'a Standings<'a>,
    surfaces: Keyed<'a, &'a Standing<'a>>,
    /// The same without the covered ones, so that a pattern that holds is not tried on them all.
    open: Keyed<'a, &'a Standing<'a>>,
    handlers: &'a Handlers,
    untaken: &'a Lookup<'a>,
    namesakes: OnceCell<Namesakes<'a>>,
    measured: OnceCell<Measured>,
}

/// What the run knows of branches beside the untaken ones.
struct Measured {
    /// By the key of each function that is in some space's code, its taken branches.
    taken: BTreeMap<SurfaceKey, Vec<Code>>,
    /// The keys of the spaces, and whether their branches were measured.
    spaces: HashMap<SurfaceKey, bool>,
    /// Whether the code of some function's space is not known. Any function may be its helper.
    has_unknown_code: bool,
    all_taken: HashSet<Code>,
}

impl<'a> Excusing<'a> {
    pub(super) fn new(
        facts: &'a Facts,
        (allowlist, today): (&'a Allowlist, Date),
        standings: &'a Standings<'a>,
        (handlers, untaken): (&'a Handlers, &'a Lookup<'a>),
    ) -> Self {
        let all = || standings.iter().map(|(key, standing)| (*key, standing));
        Self {
            facts,
            allowlist,
            today,
            standings,
            surfaces: Keyed::new(all()),
            open: Keyed::new(all().filter(|(_, it)| it.state != State::Covered)),
            handlers,
            untaken,
            namesakes: OnceCell::new(),
            measured: OnceCell::new(),
        }
    }

    /// The reason for each surface that an entry excuses as a whole. An entry of its own outranks
    /// a pattern, and an earlier pattern a later one.
    pub(super) fn reasons(&self) -> HashMap<&'a SurfaceKey, &'a str> {
        let whole = (self.allowlist.valid_on(self.today)).filter(|it| it.branch.is_none());
        let (patterns, exact): (Vec<_>, Vec<_>) = whole.partition(|it| it.is_pattern());
        let mut reasons = HashMap::new();
        for entry in exact.into_iter().chain(patterns) {
            for (key, _) in self.open.matching(&entry.key) {
                reasons.entry(key).or_insert(&*entry.reason);
            }
        }
        reasons
    }

    pub(super) fn patterns(&self) -> Vec<PatternUse> {
        let is_gap = |it: &&(_, &&Standing<'_>)| matches!(it.1.state, State::Uncovered(_));
        let used = |entry: &Excuse| PatternUse {
            key: entry.key.clone(),
            branch: entry.branch.clone(),
            place: self.allowlist.place_of(entry),
            reason: entry.reason.clone(),
            excuses: match entry.branch {
                _ if entry.expired_on(self.today).is_some() => 0,
                Some(_) => self.untaken.named_by(entry).len(),
                None => self.open.matching(&entry.key).iter().filter(is_gap).count(),
            },
        };
        let patterns = self.allowlist.entries.iter().filter(|it| it.is_pattern());
        patterns.map(used).collect()
    }

    pub(super) fn stale_entries(&self) -> Vec<StaleEntry> {
        let stale = self.allowlist.entries.iter().filter_map(|entry| {
            Some(StaleEntry {
                staleness: self.staleness(entry)?,
                key: entry.key.clone(),
                branch: entry.branch.clone(),
                place: self.allowlist.place_of(entry),
            })
        });
        stale.collect()
    }

    /// The keys for "did you mean". Uncovered surfaces come first, since a misspelt excuse was
    /// most likely meant for one of them.
    pub(super) fn similar(&self, key: &SurfaceKey) -> Vec<SurfaceKey> {
        let namesakes = self.namesakes.get_or_init(|| {
            let (covered, open): (Vec<_>, Vec<_>) =
                (self.standings.iter()).partition(|(_, it)| it.state == State::Covered);
            Namesakes::among(open.into_iter().chain(covered).map(|(key, _)| *key))
        });
        namesakes.of(key)
    }

    fn staleness(&self, entry: &Excuse) -> Option<Staleness> {
        let expired = (entry.expired_on(self.today)).map(|until| Staleness::Expired { until });
        let is_in_use = match entry.branch {
            Some(_) => !self.untaken.named_by(entry).is_empty(),
            None => !self.open.matching(&entry.key).is_empty(),
        };
        if is_in_use {
            return expired;
        }
        // With no surface at all, the build failed or the settings are wrong: the verdict is red
        // for that, and no entry is to blame. Under `-p`, the entry may be for another package.
        let is_part = self.facts.packages.is_some();
        if self.standings.is_empty() || (is_part && entry.is_pattern()) {
            return None;
        }
        let surfaces = self.surfaces_of(&entry.key);
        let unused = match &entry.branch {
            _ if surfaces.is_empty() && is_part => return None,
            _ if surfaces.is_empty() => Some(Staleness::Gone {
                similar: self.similar(&entry.key),
                untaken: None,
            }),
            Some(code) => self.unused_branch(entry, &Code::new(code), &surfaces),
            None if self.surfaces.matching(&entry.key).is_empty() => Some(Staleness::Gone {
                similar: surfaces.iter().map(|it| it.item.key.clone()).collect(),
                untaken: None,
            }),
            None => Some(Staleness::Covered),
        };
        (unused.filter(|it| !(entry.may_run && *it == Staleness::Covered))).or(expired)
    }

    /// The surfaces that a key stands for. A handler's key stands for its entry points, where the
    /// handler is no surface of its own.
    fn surfaces_of(&self, key: &SurfaceKey) -> Vec<&'a Standing<'a>> {
        let own = Vec::from_iter(self.surfaces.matching(key).into_iter().map(|it| *it.1));
        match self.handlers.get(&key.id) {
            Some(entry_points) if own.is_empty() && key.is_function() => {
                (entry_points.iter().filter_map(|it| self.standings.get(it))).collect()
            }
            _ => own,
        }
    }

    /// Why an entry for a branch of these surfaces names no untaken one, if this run can tell.
    fn unused_branch(
        &self,
        entry: &Excuse,
        code: &Code,
        surfaces: &[&Standing<'_>],
    ) -> Option<Staleness> {
        self.facts.taken_branches.as_ref()?;
        let measured = self.measured.get_or_init(|| Measured::of(self.facts));
        let (mut is_taken, mut is_known) = (false, self.facts.flaws.is_empty());
        for standing in surfaces {
            let handler = standing.item.handler.iter().map(SurfaceKey::function);
            let keys = Vec::from_iter(handler.chain([standing.item.key.clone()]));
            let own = Vec::from_iter(keys.iter().filter_map(|key| measured.taken.get(key)));
            let spaces = Vec::from_iter(keys.iter().filter_map(|key| measured.spaces.get(key)));
            is_taken |= own.iter().copied().flatten().any(|it| it.is(code))
                || (spaces.contains(&&true) && measured.all_taken.contains(code));
            // A function that is in no space's code here may be in some with other tests.
            let may_be_hidden = measured.has_unknown_code
                || entry.may_run
                || self.facts.packages.is_some()
                || !standing.is_built();
            is_known &= !(spaces.contains(&&false) || (own.is_empty() && may_be_hidden));
        }
        let offered = self.untaken.offered(&entry.key).take(OFFERED);
        match (is_taken, is_known) {
            (true, _) => Some(Staleness::Covered),
            (false, true) => Some(Staleness::Gone {
                similar: Vec::new(),
                untaken: Some(offered.map(str::to_owned).collect()),
            }),
            (false, false) => None,
        }
    }
}

impl Measured {
    fn of(facts: &Facts) -> Self {
        let functions = || facts.taken_branches.iter().flatten();
        let taken = functions().map(|(id, branches)| {
            let codes = branches.iter().map(|it| Code::new(&it.code));
            (SurfaceKey::function(id), codes.collect())
        });
        let mut spaces = HashMap::new();
        for space in &facts.spaces {
            if let Some(key) = space.owner.key() {
                *spaces.entry(key).or_insert(true) &= space.report.branches.is_some();
            }
        }
        let all_taken = functions().flat_map(|(_, branches)| branches);
        Self {
            taken: taken.collect(),
            has_unknown_code: (spaces.iter()).any(|(key, known)| key.is_function() && !known),
            spaces,
            all_taken: all_taken.map(|it| Code::new(&it.code)).collect(),
        }
    }
}
