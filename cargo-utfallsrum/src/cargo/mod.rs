//! Drives cargo and nextest: builds the tests, runs them, and reads how they ended.

mod args;
mod configuration;
mod driver;
mod flags;
mod harness;
mod libtest;
mod nextest;
mod process;
mod scope;
mod test_list;

use anyhow::Result;

use crate::folder::Runner;
pub use args::RunArgs;
pub use driver::{Build, Stage};
pub(crate) use driver::{Cargo, Tested, config};

impl Cargo<'_> {
    /// Runs the tests, doctests included.
    pub(crate) fn test(&self) -> Result<Tested> {
        match self.args.runner() {
            Runner::Cargo => self.test_with_cargo(),
            Runner::Nextest => self.test_with_nextest(),
        }
    }
}
