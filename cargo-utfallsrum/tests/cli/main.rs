//! Runs the program on small projects, as a user would.

mod fingerprint;
mod formats;
mod gate;
mod merging;
mod recorded;
mod scan;
pub mod support;
mod usage;
