//! Cargo's commands in a run.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, BuildScript, Message, Package};
use utfallsrum_core::gate::TestStatus;
use utfallsrum_core::record::{DECLARE_ON_LIST_VARIABLE, RECORDS_VARIABLE, ROLLUP_VARIABLE};

use super::args::RunArgs;
use super::flags::Role;
use super::harness::has_custom_harness;
use super::libtest::Transcript;
use super::process::{self, Streams};
use crate::folder::Scope;
use crate::{Console, Workspace};

/// Cargo's configuration, from its files and the environment.
pub(crate) fn config() -> Result<cargo_config2::Config> {
    cargo_config2::Config::load().context("cannot read cargo's configuration")
}

/// What a command does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It builds or lists the tests, and runs none.
    Build,
    /// It runs tests.
    Tests,
}

/// What cargo built for the tests.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// Each compiled target, fresh or not, with its features and its executable.
    pub artifacts: Vec<Artifact>,
    /// What each build script told the compiler.
    pub scripts: Vec<BuildScript>,
}

/// How the tests went.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tested {
    pub(crate) status: TestStatus,
    pub(crate) ignored: u64,
}

impl Tested {
    pub(crate) const NOT_BUILT: Self = Self {
        status: TestStatus::BuildFailed,
        ignored: 0,
    };
}

type Prepare<'a> = dyn Fn(Stage, &mut Command) + 'a;

/// Builds and runs the tests of one scope.
pub(crate) struct Cargo<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) args: &'a RunArgs,
    pub(crate) scope: &'a Scope,
    pub(crate) records: &'a Path,
    pub(crate) console: &'a Console,
    /// Sets further variables on each command, after all of ours.
    pub(crate) prepare: &'a Prepare<'a>,
}

impl Cargo<'_> {
    /// Builds all but the doctests. `None` if the build failed.
    pub(crate) fn build(&self) -> Result<Option<Build>> {
        if self.args.doc || self.args.archive_file.is_some() {
            return Ok(Some(Build::default()));
        }
        let mut command = self.cargo_test(Stage::Build);
        command.args(["--no-run", "--message-format=json-render-diagnostics"]);
        command.args(self.args.passed.words(Role::Selector));
        let (success, stdout) = self.capture(command)?;

        let mut build = Build::default();
        let mut started = false;
        for message in Message::parse_stream(String::from_utf8_lossy(&stdout).as_bytes()) {
            match message? {
                Message::CompilerArtifact(artifact) => build.artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => build.scripts.push(script),
                Message::BuildFinished(_) => started = true,
                _ => {}
            }
        }
        ensure!(success || started, "cargo could not start the build");
        Ok(success.then_some(build))
    }

    /// Runs the tests, doctests included.
    pub(super) fn test_with_cargo(&self) -> Result<Tested> {
        let mut command = self.cargo_test(Stage::Tests);
        command.args(self.args.passed.words(Role::Selector));
        command.args(self.args.doc.then_some("--doc"));
        self.run_libtest(command)
    }

    pub(super) fn run_libtest(&self, mut command: Command) -> Result<Tested> {
        command.arg("--no-fail-fast");
        // Where the user sees both streams as one, cargo's lines must not overtake the tests'.
        let streams = match self.console.relays_to_stderr() {
            true => Streams::Both,
            false => Streams::Stdout,
        };
        if streams == Streams::Both && self.console.relays_colours() && colour_flag().is_none() {
            command.arg("--color=always");
        }
        // Test names go after `--`. Before it, cargo would take only one, and skip the doctests.
        command.arg("--").args(&self.args.names);
        command.args(&self.args.harness);
        command.args(self.wants_libtest_colours().then_some("--color=always"));
        let mut transcript = Transcript::default();
        let status = process::run(command, streams, self.console, |bytes| {
            transcript.read(bytes);
            self.console.relay(bytes);
        })?;
        let hid_a_failure = status.success() && transcript.hid_a_failure();
        if hid_a_failure {
            self.console
                .error("a test failed, and then another ended its binary with status 0");
        }
        Ok(Tested {
            status: status_of(status.success() && !hid_a_failure),
            ignored: transcript.ignored(),
        })
    }

    /// Whether to pass `--color=always` to the tests, which write to our pipe and so see no
    /// terminal. A harness other than libtest might reject the flag.
    fn wants_libtest_colours(&self) -> bool {
        let mut harness = self.args.harness.iter();
        self.console.relays_colours()
            && !harness.any(|word| word.starts_with("--color"))
            && self.args.passed.words(Role::Selector).count() == 0
            && !self.packages().any(has_custom_harness)
    }

    pub(super) fn packages(&self) -> impl Iterator<Item = &Package> {
        let members = self.workspace.members().iter();
        members.filter(|package| self.scope.packages.contains(package.name.as_str()))
    }

    pub(super) fn cargo_test(&self, stage: Stage) -> Command {
        let args = self.args;
        let mut command = self.cargo(stage, &["test"]);
        command.args(self.build_words());
        command.args(args.passed.words(Role::Verbosity));
        if args.nextest {
            let words = args.passed.words(Role::NextestBuild);
            command.args(words.map(|word| {
                let word = word.replacen("--cargo-profile=", "--profile=", 1);
                word.replacen("--build-jobs=", "--jobs=", 1)
            }));
        } else {
            command.args(option("--profile", &args.profile));
            command.args(option("--jobs", &args.jobs));
        }
        command
    }

    pub(super) fn build_words(&self) -> Vec<String> {
        let manifest = self.workspace.root().join("Cargo.toml");
        let mut words = vec![format!("--manifest-path={}", manifest.display())];
        if self.scope.whole_workspace {
            words.push("--workspace".to_owned());
        } else {
            // A dependency may have the name of a member.
            let spec = |p: &Package| format!("--package={}@{}", p.name, p.version);
            words.extend(self.packages().map(spec));
        }
        words.extend(self.scope.configuration_words());
        words.extend(self.args.passed.words(Role::Build));
        let target_dir = self.args.target_dir.as_deref().map(Path::display);
        words.extend(option("--target-dir", &target_dir));
        words
    }

    pub(super) fn cargo(&self, stage: Stage, subcommand: &[&str]) -> Command {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(subcommand);
        command.args(colour_flag());
        command.env(ROLLUP_VARIABLE, "0");
        command.env(DECLARE_ON_LIST_VARIABLE, "1");
        // Hits in a build script or a procedural macro must not count.
        match stage {
            Stage::Build => command.env_remove(RECORDS_VARIABLE),
            Stage::Tests => command.env(RECORDS_VARIABLE, self.records),
        };
        (self.prepare)(stage, &mut command);
        command
    }

    pub(super) fn capture(&self, mut command: Command) -> Result<(bool, Vec<u8>)> {
        let mut stdout = Vec::new();
        command.stdin(Stdio::null());
        let status = process::run(command, Streams::Stdout, self.console, |bytes| {
            stdout.extend(bytes)
        })?;
        Ok((status.success(), stdout))
    }
}

/// Passes our own `--color` on.
fn colour_flag() -> Option<&'static str> {
    match anstream::ColorChoice::global() {
        anstream::ColorChoice::Always => Some("--color=always"),
        anstream::ColorChoice::Never => Some("--color=never"),
        _ => None,
    }
}

pub(super) fn option(flag: &str, value: &Option<impl std::fmt::Display>) -> Option<String> {
    value.as_ref().map(|value| format!("{flag}={value}"))
}

pub(super) fn status_of(success: bool) -> TestStatus {
    match success {
        true => TestStatus::Passed,
        false => TestStatus::Failed,
    }
}
