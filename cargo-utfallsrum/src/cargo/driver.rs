//! Puts cargo's commands together, and builds the tests.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, BuildScript, Message, Package};
use utfallsrum_core::record::{DECLARE_ON_LIST_VARIABLE, RECORDS_VARIABLE, ROLLUP_VARIABLE};

use super::args::RunArgs;
use super::flags::Role;
use crate::folder::Scope;
use crate::process::{self, Leftovers, Streams};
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
    /// Whether the build failed. The lists then hold only what cargo got done.
    pub has_failed: bool,
}

type Prepare<'a> = dyn Fn(Stage, &mut Command) + 'a;

/// Builds and runs the tests of one scope.
pub(crate) struct Cargo<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) args: &'a RunArgs,
    pub(crate) scope: &'a Scope,
    pub(crate) records: &'a Path,
    /// The subcommand's own folder in the target directory.
    pub(crate) state: &'a Path,
    pub(crate) console: &'a Console,
    /// Sets further variables on each command, after all of ours.
    pub(crate) prepare: &'a Prepare<'a>,
}

impl Cargo<'_> {
    /// Builds all but the doctests.
    pub(crate) fn build(&self) -> Result<Build> {
        if self.args.doc || self.args.archive_file.is_some() {
            return Ok(Build::default());
        }
        let mut command = self.cargo_test(Stage::Build)?;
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
        build.has_failed = !success;
        Ok(build)
    }

    pub(super) fn packages(&self) -> impl Iterator<Item = &Package> {
        let members = self.workspace.members().iter();
        members.filter(|package| self.scope.packages.contains(package.name.as_str()))
    }

    pub(super) fn cargo_test(&self, stage: Stage) -> Result<Command> {
        let args = self.args;
        let mut command = self.cargo(stage, &["test"])?;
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
        Ok(command)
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

    pub(super) fn cargo(&self, stage: Stage, subcommand: &[&str]) -> Result<Command> {
        let leftovers = match stage {
            Stage::Build => Leftovers::Spare,
            Stage::Tests => Leftovers::End,
        };
        let mut command =
            process::kept(&env::var_os("CARGO").unwrap_or("cargo".into()), leftovers)?;
        command.args(subcommand);
        command.args(colour_flag());
        command.env(ROLLUP_VARIABLE, "0");
        command.env(DECLARE_ON_LIST_VARIABLE, "1");
        // The monitor sets it for tests alone. Hits in a build script or a macro must not count.
        command.env_remove(RECORDS_VARIABLE);
        (self.prepare)(stage, &mut command);
        Ok(command)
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
pub(super) fn colour_flag() -> Option<&'static str> {
    match anstream::ColorChoice::global() {
        anstream::ColorChoice::Always => Some("--color=always"),
        anstream::ColorChoice::Never => Some("--color=never"),
        _ => None,
    }
}

pub(super) fn option(flag: &str, value: &Option<impl std::fmt::Display>) -> Option<String> {
    value.as_ref().map(|value| format!("{flag}={value}"))
}
