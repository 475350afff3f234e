//! Which of several stored runs of the same sources and scope still count, and their joint facts.
//!
//! A run is replaced by a later one on the same platform. A failure is cleared only by a run that
//! both started later and was stored later. So neither a slow job that ends last nor an old folder
//! that is judged again can hide it.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Facts, SpaceFacts, TakenBranch, TakenBranches, unite};
use crate::branches::Branches;
use crate::report::{ClassStatus, SpaceReport};

/// How far the clocks of two machines may differ before one of them is taken to be wrong.
const CLOCK_TOLERANCE_MICROS: i64 = 60_000_000;

/// Where tests ran. A field that was not recorded is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Platform {
    /// The architecture and operating system, such as `x86_64-linux`.
    pub host: String,
    /// What `rustc --version` prints.
    pub toolchain: String,
}

impl Platform {
    /// Whether a run here can replace one on `earlier`. What that run did not record is ignored.
    #[must_use]
    pub fn replaces(&self, earlier: &Self) -> bool {
        let fits = |ours: &str, theirs: &str| theirs.is_empty() || ours == theirs;
        fits(&self.host, &earlier.host) && fits(&self.toolchain, &earlier.toolchain)
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&*self.host, &*self.toolchain) {
            ("", _) => f.write_str("an unknown host"),
            (host, "") => f.write_str(host),
            (host, toolchain) => write!(f, "{host} with {toolchain}"),
        }
    }
}

/// One folder of records in a stored run. A run that unites shards or platforms has several.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunPart {
    /// Where it ran.
    pub platform: Platform,
    /// Its features and shard. Two parts with the same text ran the same tests.
    pub tests: String,
    /// When it started, in microseconds since the Unix epoch, by the clock of its own machine.
    pub started_micros: i64,
    /// Whether its build, a test or a class failed.
    pub failed: bool,
}

/// How a stored run came about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// Its folders of records.
    pub parts: Vec<RunPart>,
    /// The [`sequence`](StoredRun::sequence) that the warehouse had reached when the run started,
    /// if it was asked. It shows that the run is later than those up to there, without any clock.
    pub started_after: Option<i64>,
    /// Whether tests were left out.
    pub partial: bool,
    /// Whether records were damaged or missing.
    pub damaged: bool,
    /// The digest of each file that the build read and that the fingerprint does not cover.
    pub also_read: BTreeMap<String, String>,
}

/// A stored run, without its facts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredRun {
    /// The name of the run.
    pub run_id: String,
    /// Its time in the history, by the clock of the machine that stored it.
    pub ts_micros: i64,
    /// Rises with each run that the warehouse stores. Runs of format 1 have none.
    pub sequence: Option<i64>,
    /// How it came about. It has at least one part.
    pub provenance: Provenance,
}

impl StoredRun {
    fn has_failed(&self) -> bool {
        self.provenance.parts.iter().any(|part| part.failed)
    }

    fn is_whole(&self) -> bool {
        !self.provenance.partial && !self.provenance.damaged
    }

    fn was_stored_after(&self, other: &Self) -> bool {
        match (self.sequence, other.sequence) {
            (Some(ours), Some(theirs)) => ours > theirs,
            _ => self.ts_micros > other.ts_micros,
        }
    }

    /// When the parts of this run started that ran the tests of `part` again.
    fn repeats(&self, part: &RunPart) -> Vec<i64> {
        let ours = self.provenance.parts.iter();
        let mut ours: Vec<_> = ours
            .filter(|it| it.platform.replaces(&part.platform))
            .collect();
        // CI may repeat only the failed shard, and unite it with the others from before.
        if ours.iter().any(|it| it.tests == part.tests) {
            ours.retain(|it| it.tests == part.tests);
        }
        ours.iter().map(|it| it.started_micros).collect()
    }

    /// Whether this run takes the place of `part` of the run `earlier`.
    fn replaces(&self, earlier: &Self, part: &RunPart) -> bool {
        let starts = self.repeats(part);
        // A part cannot have started after it was stored. If it says so, its clock was ahead.
        let then = part.started_micros.min(earlier.ts_micros);
        let latest = self.ts_micros.saturating_add(CLOCK_TOLERANCE_MICROS);
        let is_later = |&start: &i64| match part.failed {
            true => then < start && start <= latest,
            false => then <= start,
        };
        let saw_it = earlier.sequence <= self.provenance.started_after
            && self.provenance.started_after.is_some();
        self.is_whole()
            && self.was_stored_after(earlier)
            && !starts.is_empty()
            && (saw_it || starts.iter().all(is_later))
    }

    /// Whether this run says more of `part` than `other`, the run that has it, though it does not
    /// replace it: that run was partial, or was stored late.
    fn outweighs(&self, other: &Self, part: &RunPart) -> bool {
        let starts = self.repeats(part);
        let is_later = |&start: &i64| other.provenance.partial || start > part.started_micros;
        let is_covered = !starts.is_empty() && starts.iter().all(is_later);
        self.is_whole() && !other.has_failed() && is_covered
    }
}

/// The runs that `gate --no-run` judges together, oldest first.
#[must_use]
pub fn standing_runs(mut runs: Vec<StoredRun>) -> Vec<StoredRun> {
    runs.sort_by_key(|run| (run.sequence, run.ts_micros));
    for beats in [StoredRun::replaces, StoredRun::outweighs] {
        // Runs are removed one at a time, so that two never remove each other.
        let mut index = 0;
        while let Some(run) = runs.get(index) {
            let is_beaten = |part| {
                let mut others = runs.iter().rev().filter(|other| !std::ptr::eq(*other, run));
                others.any(|other| beats(other, run, part))
            };
            match run.provenance.parts.iter().all(is_beaten) {
                true => _ = runs.remove(index),
                false => index += 1,
            }
        }
    }
    runs
}

impl Facts {
    /// Unites the facts of two runs of the same sources and scope, under the name of `later`. What
    /// ran or was swept in either counts, and so does every flaw and failure.
    #[must_use]
    pub fn unite(mut self, mut later: Self) -> Self {
        let both = self.taken_branches.take().zip(later.taken_branches.take());
        if let Some((ours, mut taken)) = both {
            for (function, branches) in ours {
                taken.entry(function).or_default().extend(branches);
            }
            let spaces = self.spaces.iter_mut().chain(&mut later.spaces);
            (spaces.flat_map(|it| &mut it.report.branches)).for_each(|it| credit(it, &taken));
            later.taken_branches = Some(taken);
        }
        later.surfaces = unite(self.surfaces.into_iter().chain(later.surfaces));
        later.failed_tests.extend(self.failed_tests);
        for flaw in self.flaws {
            if !later.flaws.contains(&flaw) {
                later.flaws.push(flaw);
            }
        }
        for note in self.notes {
            if !later.notes.contains(&note) {
                later.notes.push(note);
            }
        }
        let name = |space: &SpaceFacts| space.report.summary.function.clone();
        let positions: HashMap<_, _> = later.spaces.iter().map(name).zip(0..).collect();
        for space in self.spaces {
            let twin = positions
                .get(&name(&space))
                .map(|&at| &mut later.spaces[at]);
            match twin.filter(|twin| twin.owner == space.owner) {
                Some(twin) if includes(&twin.report, &space.report) => {}
                Some(twin) if includes(&space.report, &twin.report) => *twin = space,
                // The verdict scores several spaces of one surface together.
                _ => later.spaces.push(space),
            }
        }
        later
    }
}

/// Counts as taken those of a space's branches that a hit took in any run.
fn credit(branches: &mut Branches, taken: &TakenBranches) {
    let mut kept = Vec::new();
    let mut new_indices = HashMap::new();
    for (index, branch) in std::mem::take(&mut branches.untaken)
        .into_iter()
        .enumerate()
    {
        let (place, code) = (branch.place.clone(), branch.code.clone());
        match taken.get(&branch.function) {
            Some(taken) if taken.contains(&TakenBranch { place, code }) => branches.taken += 1,
            _ => {
                new_indices.insert(index, kept.len());
                kept.push(branch);
            }
        }
    }
    for branch in &mut kept {
        branch.inside = branch.inside.and_then(|it| new_indices.get(&it).copied());
    }
    branches.untaken = kept;
}

/// Whether `whole` has every class and untaken branch of `part`, and all that `part` found out
/// about each.
fn includes(whole: &SpaceReport, part: &SpaceReport) -> bool {
    let has_classes = part.classes.iter().all(|theirs| {
        whole.classes.iter().any(|ours| {
            (&ours.name, &ours.contract) == (&theirs.name, &theirs.contract)
                && (ours.status == theirs.status || theirs.status == ClassStatus::Unswept)
        })
    });
    let has_branches = match (&whole.branches, &part.branches) {
        (Some(ours), Some(theirs)) => theirs.untaken.is_empty() || ours.untaken == theirs.untaken,
        (ours, theirs) => ours == theirs,
    };
    has_classes && has_branches && !part.has_failure() && part.disagreements.is_empty()
}
