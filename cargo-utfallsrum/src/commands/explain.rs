//! `cargo utfallsrum explain`.

use anyhow::{Result, ensure};
use clap::Args;
use utfallsrum_core::gate::{RunReport, SurfaceKey};

use super::report::{self, RunChoice};
use crate::Console;
use crate::report::Judged;

/// The arguments of `explain`.
#[derive(Clone, Debug, Args)]
pub struct ExplainArgs {
    /// A function's path or its end, such as demo::Stack::pop or pop, or the key of an entry point
    pub function: String,
    /// Which run.
    #[command(flatten)]
    pub run: RunChoice,
}

/// The report of the chosen run, with only the spaces of the function.
pub fn run(args: &ExplainArgs, console: &Console) -> Result<RunReport> {
    let mut report = report::read(&args.run, console)?;
    keep_only(&args.function, &mut report)?;
    Ok(report)
}

/// Drops the spaces of other functions. The verdict stays that of the whole run.
pub fn keep_only(function: &str, report: &mut RunReport) -> Result<()> {
    let function = &match SurfaceKey::parse_or_function(function)? {
        key if key.is_function() => key.id,
        key => key.short(),
    };
    let is_meant = |name: &str| {
        (name.strip_suffix(function)).is_some_and(|start| start.is_empty() || start.ends_with(':'))
    };
    let summary = report.summary();
    (report.spaces).retain(|space| is_meant(&space.summary.function));
    (report.unresolved).retain(|space| is_meant(&space.function));
    ensure!(
        !report.spaces.is_empty(),
        "no outcome space is declared for `{function}` ({summary})"
    );
    Ok(())
}
