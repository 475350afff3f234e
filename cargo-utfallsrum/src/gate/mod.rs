//! Gathers what core's verdict takes: the allowlist and the facts of a run.

mod allowlist;
mod run;

pub use allowlist::{AllowlistFile, Seeded};
pub use run::GateRun;
