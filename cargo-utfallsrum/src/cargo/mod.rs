//! Drives cargo and nextest: builds the tests, runs them, and reads how they ended.

mod args;
mod cargo_test;
mod configuration;
mod driver;
mod flags;
mod harness;
mod hint;
mod libtest;
mod monitor;
mod nextest;
mod scope;
mod settings;
mod test_list;
mod tested;
mod whole;

pub use args::RunArgs;
pub use driver::{Build, Stage};
pub(crate) use driver::{Cargo, config};
pub(crate) use monitor::{MONITOR_FLAG, monitor};
pub(crate) use settings::LOCK_FILE;
pub(crate) use tested::Tested;
