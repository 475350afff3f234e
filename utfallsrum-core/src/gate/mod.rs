//! The release gate's verdict: [`Facts`] about a run, judged by a [`Policy`] and an [`Allowlist`]
//! on a given day, make a [`GateReport`]. The verdict of `test`, [`RunReport::verdict`], is here too.

mod allowlist;
mod base;
mod cause;
mod declaration;
mod excusing;
mod facts;
mod key;
mod moves;
mod pattern;
mod policy;
mod reasons;
mod report;
mod serving;
mod standing;
mod stored_runs;
mod surface;
mod untaken;
mod verdict;
mod whole_run;

pub use allowlist::{Allowlist, Date, Excuse, StaleEntry, Staleness};
pub use base::{Base, ChangedLines};
pub use cause::{Cause, ListedBranch};
pub use facts::{
    Facts, Flaw, Handlers, Owner, SpaceFacts, TakenBranch, TakenBranches, taken_branches,
};
pub use key::{KeyError, SurfaceKey, workspace_surface_key};
pub use moves::{Move, Renames, moves, respelt_branches};
pub use policy::Policy;
pub use reasons::shell_word;
pub use report::{
    CoverageRow, Gap, GateReport, NewEntry, PatternUse, StraySpace, Unbuilt, Verdict,
};
pub use stored_runs::{Platform, Provenance, RunPart, StoredRun, standing_runs};
pub use surface::{FunctionFacts, Location, Reach, Surface, unite};
pub use untaken::excuse_branches;
pub use verdict::{judge, rows_for_with_utfallsrum};
pub use whole_run::{Problem, RunReport, RunVerdict, TestStatus, UnresolvedSpace};
