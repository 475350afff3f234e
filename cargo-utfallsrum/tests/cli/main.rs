//! Runs the program on small projects, as a user would.

#[cfg(target_os = "linux")]
mod branches;
#[cfg(any(feature = "mcp", feature = "warehouse"))]
mod clients;
mod cycles;
mod each;
mod fingerprint;
mod format_1;
mod formats;
mod gate;
mod html;
#[cfg(feature = "mcp")]
mod mcp;
mod merging;
mod nextest;
mod reach;
mod recorded;
mod scan;
mod sources;
mod spaces;
pub mod support;
mod tutorial;
mod usage;
#[cfg(feature = "warehouse")]
mod warehouse;
mod whole_run;
#[cfg(unix)]
mod wholeness;
