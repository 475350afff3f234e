//! Runs all the tests, and checks that the run was as whole as its arguments promise.

use std::collections::BTreeSet;

use anyhow::Result;
use utfallsrum_core::gate::TestStatus;

use super::driver::{Build, Cargo};
use super::flags::Role;
use super::monitor::{Session, Start};
use super::tested::Tested;
use crate::folder::Runner;

impl Cargo<'_> {
    /// Runs the tests of `build` and the doctests, and moves their records into the run's folder.
    pub(crate) fn test(&self, build: &Build) -> Result<Tested> {
        let session = Session::begin(self)?;
        let mut tested = Tested::new(TestStatus::Passed);
        let expected = match self.args.runner() {
            Runner::Nextest => self.run_nextest(&session, &mut tested)?,
            Runner::Cargo => {
                let selectors = self.args.passed.words(Role::Selector);
                let selectors = selectors.chain(self.args.doc.then(|| "--doc".to_owned()));
                self.run_cargo_test(selectors, &session, &mut tested)?;
                test_binaries(build)
            }
        };
        let seen = session.finish(self.records)?;
        if tested.status == TestStatus::Failed {
            tested.failed.extend(seen.failed);
        }

        if self.args.filters().is_empty() {
            if seen.left_tests_out {
                tested.filters.push("a runner's own filter".to_owned());
            }
            if self.rustdoc_filters()? {
                tested.filters.push("rustdocflags".to_owned());
            }
        }
        for filter in &tested.filters {
            let warning = format!("the run is partial: {filter} left tests out");
            self.console.warn(warning);
        }
        tested.damage.extend(seen.undeclared.iter().map(|binary| {
            format!(
                "{binary} has outcome spaces but recorded none; it must exit normally, and its \
                 runner must keep the variables UTFALLSRUM_* and let it write to the target directory"
            )
        }));
        if let Some(unseen) = expected.difference(&seen.started).next()
            && tested.status == TestStatus::Passed
        {
            let unseen = unseen.test.as_ref().unwrap_or(&unseen.binary);
            tested.damage.insert(format!(
                "`{unseen}` was not started directly by cargo's target runner, where its end is checked; \
                 a wrapper script of nextest needs `target-runner = \"within-wrapper\"`"
            ));
        }
        Ok(tested)
    }
}

/// The processes that `cargo test` starts, but for the doctests.
fn test_binaries(build: &Build) -> BTreeSet<Start> {
    let tests = build.artifacts.iter().filter(|built| built.profile.test);
    let names = tests.filter_map(|built| built.executable.as_ref()?.file_name());
    let start = |name: &str| Start {
        binary: name.to_owned(),
        test: None,
    };
    names.map(start).collect()
}
