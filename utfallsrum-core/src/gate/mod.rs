//! The release gate's verdict: [`Facts`] about a run, judged by a [`Policy`] and an [`Allowlist`]
//! on a given day, make a [`GateReport`]. The verdict of `test`, [`RunReport::verdict`], is here too.

mod allowlist;
mod cause;
mod facts;
mod key;
mod moves;
mod policy;
mod reasons;
mod report;
mod serving;
mod standing;
mod stored_runs;
mod surface;
mod verdict;
mod whole_run;

pub use allowlist::{Allowlist, Date, Excuse, StaleEntry, Staleness};
pub use cause::Cause;
pub use facts::{Facts, Flaw, Owner, SpaceFacts};
pub use key::{KeyError, SurfaceKey, workspace_surface_key};
pub use moves::{Move, moves};
pub use policy::Policy;
pub use report::{CoverageRow, Gap, GateReport, StraySpace, Unbuilt, Verdict};
pub use stored_runs::{Platform, Provenance, RunPart, StoredRun, standing_runs};
pub use surface::{Location, Reach, Surface, unite};
pub use verdict::{judge, rows_for_with_utfallsrum};
pub use whole_run::{Problem, RunReport, RunVerdict, TestStatus, UnresolvedSpace};
