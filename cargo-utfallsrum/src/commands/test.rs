//! `cargo utfallsrum test`.

use anyhow::Result;
use clap::Args;

use crate::cli::{ManifestArgs, OutputArgs};
use crate::report::RunReport;
use crate::run::{self, Measure, RunArgs};
use crate::{Console, Exit, merge};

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
    let report = RunReport::new(merge::run(&run, console)?);
    // Tests that did not run here may sweep what is left.
    let exit = match report.partial {
        true => report.exit_for_failures(),
        false => report.exit(),
    };
    Ok((report, exit))
}
