//! The stages behind `cargo utfallsrum`. The command line is the stable interface; this library
//! exists for the program's own tests and benchmarks.

pub mod args;
pub mod cargo;
pub mod cli;
pub mod commands;
mod console;
pub mod dep_info;
mod digest;
mod exit;
pub mod fingerprint;
pub mod folder;
pub mod gate;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod merge;
mod process;
pub mod reach;
mod replace;
pub mod report;
mod state;
mod toml_file;
pub mod warehouse;
mod workspace;

pub use console::{Cancelled, Console, Stdout};
pub use exit::Exit;
pub use workspace::{Settings, Workspace};
