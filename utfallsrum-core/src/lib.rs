//! The model behind `utfallsrum`: outcomes and their scores, the arithmetic notation, boundaries
//! and the record format. It does no I/O and has no global state.
//!
//! Tests depend on the `utfallsrum` crate, which re-exports what they need from here.

pub mod boundary;
pub mod branches;
pub mod collect;
#[cfg(feature = "gate")]
pub mod gate;
#[cfg(feature = "gate")]
pub mod history;
pub mod model;
pub mod notation;
pub mod number;
mod outcome;
pub mod record;
pub mod report;
pub mod rollup;
mod row;
pub mod sorted;
pub mod space;
pub mod spec;
mod summary;

pub use outcome::{Outcome, OutcomeClass};
pub use row::{RowStatus, TestResultRow};
pub use summary::{DEFAULT_UTFALLSRUM_THRESHOLD, UtfallsrumSummary, covered_with_utfallsrum};
