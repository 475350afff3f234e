//! The release gate's verdict: [`Facts`] about a run, judged by a [`Policy`] and an [`Allowlist`]
//! on a given day, make a [`GateReport`].

mod allowlist;
mod cause;
mod facts;
mod key;
mod policy;
mod reasons;
mod report;
mod standing;
mod surface;
mod sweep;
mod verdict;

pub use allowlist::{Allowlist, Date, Excuse, StaleEntry, Staleness};
pub use cause::Cause;
pub use facts::{Facts, Flaw, Owner, SpaceFacts};
pub use key::{KeyError, SurfaceKey, workspace_surface_key};
pub use policy::Policy;
pub use report::{CoverageRow, Gap, GateReport, StraySpace, Unbuilt, Verdict};
pub use surface::{Location, Reach, Surface, unite};
pub use verdict::{judge, rows_for_with_utfallsrum};
