//! All that the verdict needs of a run, with nothing judged yet.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Surface, SurfaceKey};
use crate::branches::Takers;
use crate::report::SpaceReport;

/// What one run, or several united, found. `gate --no-run` judges stored facts again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// The name of the run.
    pub run_id: String,
    /// When it ran, in microseconds since the Unix epoch.
    pub ts_micros: i64,
    /// The name of the workspace.
    pub workspace: String,
    /// The packages that `-p` or `--exclude` chose, or `None` for the whole workspace.
    pub packages: Option<BTreeSet<String>>,
    /// Why the run cannot be green, whatever it covered.
    pub flaws: Vec<Flaw>,
    /// The names of the tests that failed, as far as their harness told.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub failed_tests: BTreeSet<String>,
    /// What the reader should know and the verdict ignores, such as a proc-macro target left out.
    pub notes: Vec<String>,
    /// The items on the surface, in any order. The verdict [unites](super::unite) repeats.
    pub surfaces: Vec<Surface>,
    /// The merged spaces.
    pub spaces: Vec<SpaceFacts>,
    /// The branches that hits took, or `None` if the run did not measure branches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken_branches: Option<TakenBranches>,
    /// The members that depend on the chosen packages, and were not tested.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub untested_dependents: BTreeSet<String>,
}

/// For the id of each function that handles entry points, their keys.
pub type Handlers = BTreeMap<String, BTreeSet<SurfaceKey>>;

/// For the id of each function in some space's code, the branches that hits took.
pub type TakenBranches = BTreeMap<String, BTreeSet<TakenBranch>>;

/// A branch that a hit took.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TakenBranch {
    /// Its file and line.
    pub place: String,
    /// Its source on one line.
    pub code: String,
}

/// Reads the taken branches from the listings of spaces, which a stored run does not keep.
#[must_use]
pub fn taken_branches(spaces: &[SpaceFacts]) -> TakenBranches {
    let mut taken = TakenBranches::new();
    let lists = spaces.iter().flat_map(|space| &space.report.branches);
    for listing in lists.flat_map(|list| &list.listings) {
        let function = &listing.code;
        let branches = function.branches.iter().zip(&listing.takers);
        let ours = branches.filter(|(_, takers)| matches!(takers, Takers::Classes(_)));
        let ours = ours.map(|(branch, _)| TakenBranch {
            place: format!("{}:{}", function.file, branch.line),
            code: branch.code.clone(),
        });
        taken
            .entry(function.function.clone())
            .or_default()
            .extend(ours);
    }
    taken
}

impl Facts {
    /// The facts without the run-time values of hits, which may be secrets. The verdict is the same.
    #[must_use]
    pub fn without_values(mut self) -> Self {
        for space in &mut self.spaces {
            withhold_values(&mut space.report);
        }
        self
    }

    /// The functions that handle entry points.
    #[must_use]
    pub fn handlers(&self) -> Handlers {
        let mut handlers = Handlers::new();
        for item in &self.surfaces {
            if let Some(id) = &item.handler {
                handlers
                    .entry(id.clone())
                    .or_default()
                    .insert(item.key.clone());
            }
        }
        handlers
    }

    pub(super) fn is_chosen(&self, package: &str) -> bool {
        (self.packages.as_ref()).is_none_or(|chosen| chosen.contains(package))
    }
}

pub(super) fn withhold_values(space: &mut SpaceReport) {
    for class in &mut space.classes {
        class.values = None;
        class.evidence.take_if(|_| class.by_hand);
    }
}

/// Something that keeps a run from proving anything. Each holds a phrase that says what happened.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// The build or a test failed.
    Failed(String),
    /// A filter, a target selector or a shard left tests out.
    Partial(String),
    /// Records are torn, unreadable or missing, so a failed hit may be lost.
    Damaged(String),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(what) => write!(f, "the run failed: {what}"),
            Self::Partial(what) => write!(f, "the run is partial: {what}"),
            Self::Damaged(what) => write!(f, "the records are damaged or incomplete: {what}"),
        }
    }
}

/// A merged space, and the function or surface that it was declared for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpaceFacts {
    /// What it was declared for. Only this ties it to a surface; the name in `report` does not.
    pub owner: Owner,
    /// Its classes and score.
    pub report: SpaceReport,
    /// Whether a passing hit checked a call of its function, and so proved that the function ran.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub function_ran: bool,
}

/// What a space belongs to, once the `Subject` that its declaration names has been resolved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    /// The function with this id, to which its path resolved.
    Function(String),
    /// The key after `surface =`, as written.
    Surface(String),
    /// Its path resolved to no function in the sources.
    Unresolved,
}

impl Owner {
    /// The key that it names, if it has one.
    pub(super) fn key(&self) -> Option<SurfaceKey> {
        match self {
            Self::Function(id) => Some(SurfaceKey::function(id)),
            Self::Surface(written) => written.parse().ok(),
            Self::Unresolved => None,
        }
    }
}
