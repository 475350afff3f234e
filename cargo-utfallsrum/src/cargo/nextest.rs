//! nextest's commands in a run.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use utfallsrum_core::record::RECORDS_VARIABLE;

use super::driver::{Cargo, Stage, Tested, option, status_of};
use super::flags::Role;
use super::process::{self, Streams};
use super::test_list::TestList;

/// nextest's exit codes for wrong arguments, an unmet version, a wrong filter and a wrong set-up.
const NEXTEST_REFUSALS: [i32; 4] = [2, 92, 94, 96];

impl Cargo<'_> {
    pub(super) fn test_with_nextest(&self) -> Result<Tested> {
        let args = self.args;
        let list = self.list_with_nextest()?;
        if args.archive_file.is_some() {
            self.check_archive(&list)?;
        }

        let mut command = self.nextest(Stage::Tests, "run");
        command.arg("--no-fail-fast");
        // A shard may be empty, and a workspace may have only doctests.
        if !(args.passed.words(Role::Running)).any(|word| word.starts_with("--no-tests=")) {
            command.arg("--no-tests=pass");
        }
        command.args(args.passed.words(Role::Running));
        command.args(option("--test-threads", &args.jobs));
        command.args(option("--partition", &args.partition));
        self.filter(&mut command);
        let relay = |bytes: &[u8]| self.console.relay(bytes);
        let status = process::run(command, Streams::Stdout, self.console, relay)?;
        let is_refusal = |code| NEXTEST_REFUSALS.contains(&code);
        ensure!(
            !status.code().is_some_and(is_refusal),
            "cargo-nextest could not start the tests"
        );
        let mut tested = Tested {
            status: status_of(status.success()),
            ignored: 0,
        };
        if args.partition.is_some_and(|shard| shard.number > 1) {
            return Ok(tested);
        }

        tested.ignored = list.ignored();
        if self.wants_doctests() {
            let mut command = self.cargo_test(Stage::Tests);
            command.arg("--doc");
            let doctests = self.run_libtest(command)?;
            tested.status = tested.status.max(doctests.status);
            tested.ignored += doctests.ignored;
        }
        Ok(tested)
    }

    /// Lists the tests of all shards. That also makes every binary declare its spaces, even one that
    /// nextest's default filter leaves out.
    fn list_with_nextest(&self) -> Result<TestList> {
        let mut command = self.nextest(Stage::Build, "list");
        command.args(["--message-format=json", "--ignore-default-filter"]);
        command.env(RECORDS_VARIABLE, self.records);
        self.filter(&mut command);
        let (success, stdout) = self.capture(command)?;
        ensure!(success, "cargo-nextest could not list the tests");
        serde_json::from_slice(&stdout).context("cannot read cargo-nextest's list of tests")
    }

    /// Checks that the archive has exactly the scope's test binaries. The spaces of a missing one
    /// would be lost, and the rest could pass for a whole run.
    fn check_archive(&self, list: &TestList) -> Result<()> {
        let binaries = list.binaries();
        let hint = "give `cargo nextest archive` and this command the same packages and targets";
        for (package, _) in &binaries {
            ensure!(
                self.scope.packages.contains(*package),
                "the archive has tests of `{package}`, which this run leaves out; {hint}"
            );
        }
        if self.args.passed.words(Role::Selector).count() > 0 {
            return Ok(());
        }
        for package in self.packages() {
            let tested = package.targets.iter().filter(|target| target.test);
            for target in tested.filter(|target| target.required_features.is_empty()) {
                ensure!(
                    binaries.contains(&(package.name.as_str(), target.name.as_str())),
                    "the archive lacks the tests of `{}` in package `{}`; {hint}, such as --workspace",
                    target.name,
                    package.name
                );
            }
        }
        Ok(())
    }

    /// As in `cargo test`, a target selector leaves the doctests out. So does a filter that rustdoc
    /// cannot apply, such as `-E`.
    fn wants_doctests(&self) -> bool {
        let words = |role| self.args.passed.words(role);
        let mut targets = self.packages().flat_map(|package| &package.targets);
        words(Role::Selector).chain(words(Role::Filter)).count() == 0
            && self.args.run_ignored.as_deref() != Some("only")
            && targets.any(|target| target.doctest)
    }

    fn nextest(&self, stage: Stage, verb: &str) -> Command {
        let args = self.args;
        let mut command = self.cargo(stage, &["nextest", verb]);
        command.args(option("--profile", &args.profile));
        command.args(args.passed.words(Role::Setup));
        if let Some(archive) = &args.archive_file {
            command.arg("--archive-file").arg(archive);
            if !(args.passed.words(Role::Setup)).any(|w| w.starts_with("--workspace-remap=")) {
                command.arg("--workspace-remap").arg(self.workspace.root());
            }
        } else {
            command.args(self.build_words()).arg("--cargo-quiet");
            command.args(args.passed.words(Role::NextestBuild));
            command.args(args.passed.words(Role::Selector));
        }
        command
    }

    fn filter(&self, nextest: &mut Command) {
        let args = self.args;
        nextest.args(args.passed.words(Role::Filter));
        nextest.args(option("--run-ignored", &args.run_ignored));
        nextest.args(&args.names).arg("--").args(&args.harness);
    }
}
