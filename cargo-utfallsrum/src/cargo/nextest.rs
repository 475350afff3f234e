//! nextest's commands in a run.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::semver::Version;
use utfallsrum_core::gate::TestStatus;

use super::driver::{Cargo, Stage, option};
use super::flags::Role;
use super::monitor::{Session, Start};
use super::test_list::TestList;
use super::tested::Tested;
use crate::process::{self, Streams};

/// The first version that tells a test its name and the number of its attempt.
const OLDEST: Version = Version::new(0, 9, 116);

/// nextest's exit codes for wrong arguments, an unmet version, a wrong filter and a wrong set-up.
const NEXTEST_REFUSALS: [i32; 4] = [2, 92, 94, 96];

impl Cargo<'_> {
    /// Runs nextest and then the doctests, and adds the results to `tested`. Returns the
    /// processes that nextest was to start.
    pub(super) fn run_nextest(
        &self,
        session: &Session,
        tested: &mut Tested,
    ) -> Result<BTreeSet<Start>> {
        let args = self.args;
        self.check_nextest_version()?;
        let ignore = "--ignore-default-filter";
        let is_ignored = args.passed.words(Role::Running).any(|word| word == ignore);
        let list = self.list_with_nextest(session, is_ignored.then_some(ignore))?;
        // This also makes the binaries that `default-filter` skips declare their spaces.
        let list_all = || self.list_with_nextest(session, Some(ignore));
        let unfiltered = list.has_default_filter().then(list_all).transpose()?;
        let all = unfiltered.as_ref().unwrap_or(&list);
        if all.selected_in_any_shard() > list.selected_in_any_shard() {
            tested.filters.push("nextest's default-filter".to_owned());
        }
        if args.archive_file.is_some() {
            self.check_archive(all)?;
        }

        let mut command = self.nextest(Stage::Tests, "run", session)?;
        command.arg("--no-fail-fast");
        // A shard may be empty, and a workspace may have only doctests.
        if !(args.passed.words(Role::Running)).any(|word| word.starts_with("--no-tests=")) {
            command.arg("--no-tests=pass");
        }
        command.args(args.passed.words(Role::Running));
        command.args(option("--test-threads", &args.jobs));
        self.filter(&mut command);
        let relay = |bytes: &[u8]| self.console.relay(bytes);
        let status = process::run(command, Streams::Stdout, self.console, relay)?;
        let is_refusal = |code| NEXTEST_REFUSALS.contains(&code);
        ensure!(
            !status.code().is_some_and(is_refusal),
            "cargo-nextest could not start the tests"
        );
        if !status.success() {
            tested.status = TestStatus::Failed;
        }
        if args.partition.is_none_or(|shard| shard.number == 1) {
            tested.ignored = all.ignored();
            if self.wants_doctests() {
                self.run_cargo_test(["--doc".to_owned()], session, tested)?;
            }
        }
        Ok(list.selected().collect())
    }

    fn check_nextest_version(&self) -> Result<()> {
        let (success, stdout) =
            self.capture(self.cargo(Stage::Build, &["nextest", "--version"])?)?;
        ensure!(
            success,
            "--nextest needs cargo-nextest; see https://nexte.st"
        );
        let stdout = String::from_utf8_lossy(&stdout);
        let version = stdout
            .split_whitespace()
            .find_map(|it| Version::parse(it).ok());
        let version = version.context("cannot read the version of cargo-nextest")?;
        ensure!(
            version >= OLDEST,
            "cargo-nextest {version} does not tell the attempts of a test apart; \
             upgrade it to {OLDEST} or later"
        );
        Ok(())
    }

    /// Lists the tests. That also makes each binary declare its spaces, even one with no tests.
    fn list_with_nextest(&self, session: &Session, flag: Option<&str>) -> Result<TestList> {
        let mut command = self.nextest(Stage::Build, "list", session)?;
        command.arg("--message-format=json").args(flag);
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

    fn nextest(&self, stage: Stage, verb: &str, session: &Session) -> Result<Command> {
        let args = self.args;
        let mut command = self.cargo(stage, &["nextest", verb])?;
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
        session.attach(&mut command);
        Ok(command)
    }

    fn filter(&self, nextest: &mut Command) {
        let args = self.args;
        nextest.args(args.passed.words(Role::Filter));
        nextest.args(option("--partition", &args.partition));
        nextest.args(option("--run-ignored", &args.run_ignored));
        nextest.args(&args.names).arg("--").args(&args.harness);
    }
}
