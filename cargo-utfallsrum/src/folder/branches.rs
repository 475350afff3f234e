//! The content of a run folder's [`BRANCHES`](super::BRANCHES) file: what each space's hits ran.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utfallsrum_core::branches::FunctionCode;
use utfallsrum_core::gate::SurfaceKey;

/// It holds the sources that it speaks of, so that a report needs no checkout.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RunBranches {
    /// The functions of the spaces, and all that ran within their hits.
    pub functions: Vec<MeasuredFunction>,
    /// By the id of each declaration.
    pub spaces: BTreeMap<u64, MeasuredSpace>,
}

/// A function whose branches the compiler counts.
#[derive(Debug, Serialize, Deserialize)]
pub struct MeasuredFunction {
    /// Its source, and every branch that is written in it.
    pub code: FunctionCode,
    /// The column at which its signature starts. It tells two functions on one line apart.
    pub column: u32,
    /// Its ids, and those of the functions that it is declared in.
    pub part_of: BTreeSet<String>,
    /// The indices of the branches that this build lacks, as when a `cfg` left them out.
    pub uncounted: BTreeSet<usize>,
    /// The indices of the closures whose body has no braces. They may run and yet be uncounted.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub bare_closures: BTreeSet<usize>,
}

/// What the hits of one declaration ran. A function is given by its index in the run's list.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MeasuredSpace {
    /// The functions that it may be the space of, or the handlers of its entry point, with the
    /// functions declared in them.
    pub own: BTreeSet<usize>,
    /// Each function that ran within its hits.
    pub ran: BTreeMap<usize, Taken>,
    /// For each class, how many of its hits earn nothing, since the function had not run. `u64::MAX`
    /// stands for all.
    pub empty_hits: BTreeMap<String, u64>,
    /// Whether a class has hits that were not measured, as in a crate without counters.
    pub has_unmeasured_hits: bool,
}

/// For the index of each branch of one function that hits took, their classes.
pub type Taken = BTreeMap<usize, BTreeSet<String>>;

/// What measuring needs to know of one declaration in a run's records.
#[derive(Debug, Default)]
pub struct SpaceOfRun {
    /// The id of the declaration.
    pub id: u64,
    /// The name of each class, and whether a hit of it passed.
    pub classes: Vec<(String, bool)>,
    /// The id of its function, as far as this run can tell.
    pub function: Option<String>,
    /// That id, and any other that the function may turn out to have when shards are merged.
    pub candidates: BTreeSet<String>,
    /// If its function is a trait's, and the compiler did not choose the `impl`: the ids of the
    /// bodies that its calls may run.
    pub implementations: BTreeSet<String>,
    /// Those of them that its hits ran, as measuring finds. It is empty if some class ran none.
    pub dispatched_to: BTreeSet<String>,
    /// The key after `surface =`.
    pub surface: Option<SurfaceKey>,
}
