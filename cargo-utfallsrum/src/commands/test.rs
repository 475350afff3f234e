//! `cargo utfallsrum test`.

use anyhow::Result;
use clap::Args;
use utfallsrum_core::gate::RunReport;

use super::rules;
use super::run::{self, Measure};
use super::stored::Wanted;
use crate::args::{ManifestArgs, OutputArgs};
use crate::cargo::RunArgs;
use crate::{Console, Exit};

/// The arguments of `test`.
#[derive(Clone, Debug, Default, Args)]
pub struct TestArgs {
    /// Which workspace.
    #[command(flatten)]
    pub manifest: ManifestArgs,
    /// Where the report goes.
    #[command(flatten)]
    pub output: OutputArgs,
    /// How to run the tests.
    #[command(flatten)]
    pub run: RunArgs,
}

/// Runs the tests and merges their records.
pub fn run(args: &TestArgs, console: &Console) -> Result<(RunReport, Exit)> {
    let measure = match args.run.records {
        Some(_) => Measure::Surfaces,
        None => Measure::Spaces,
    };
    let run = run::execute(&args.manifest.workspace()?, &args.run, measure, console)?;
    let report = run.merged.into_report();
    let exit = report.verdict().into();
    Ok((report, exit))
}

/// Answers from the last run if that passed on the current sources, and otherwise runs the tests.
pub fn run_unless_stored(args: &TestArgs, console: &Console) -> Result<RunReport> {
    let workspace = &args.manifest.workspace()?;
    match Wanted::new(workspace, &args.run, console)?.passed_run()? {
        Some(merged) => Ok(merged.into_report_by(&rules::of_today(workspace, console)?)),
        None => Ok(run(args, console)?.0),
    }
}
