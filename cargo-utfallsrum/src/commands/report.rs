//! `cargo utfallsrum report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use utfallsrum_core::gate::{RunReport, RunVerdict};

use crate::args::{ManifestArgs, OutputArgs};
use crate::state::StateDir;
use crate::{Console, Exit, merge};

/// The arguments of `report`.
#[derive(Clone, Debug, Default, Args)]
pub struct ReportArgs {
    /// Which run.
    #[command(flatten)]
    pub run: RunChoice,
    /// Where the report goes.
    #[command(flatten)]
    pub output: OutputArgs,
}

/// Chooses a run that is over.
#[derive(Clone, Debug, Default, Args)]
pub struct RunChoice {
    /// Folders that `test --records` wrote [default: the last run]
    #[arg(value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// Which workspace's last run.
    #[command(flatten)]
    pub manifest: ManifestArgs,
    /// The target directory of the last run, if `test` was given one
    #[arg(long, value_name = "DIR", conflicts_with = "folders")]
    pub target_dir: Option<PathBuf>,
}

/// Merges the given folders, or reads the last run.
pub(super) fn read(args: &RunChoice, console: &Console) -> Result<RunReport> {
    let merged = if args.folders.is_empty() {
        let workspace = args.manifest.workspace()?;
        let state = StateDir::lock_for_reading(&workspace, args.target_dir.as_deref(), console)?;
        merge::folders(&[state.finished_run()?], console)?
    } else {
        merge::folders(&args.folders, console)?
    };
    Ok(merged.into_report())
}

/// The report of the chosen run, and the exit status.
pub fn run(args: &ReportArgs, console: &Console) -> Result<(RunReport, Exit)> {
    let report = read(&args.run, console)?;
    // Unlike `test`, this is the last word on a run, so a partial one is red: the binaries that
    // it left out may declare spaces that nothing has swept.
    let exit = match report.verdict() {
        RunVerdict::PartialRun => Exit::Red,
        verdict => verdict.into(),
    };
    Ok((report, exit))
}
