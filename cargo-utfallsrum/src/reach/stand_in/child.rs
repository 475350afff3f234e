//! Runs the tool that a stand-in stands in for.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result};

/// Runs the program that the first argument names.
pub(super) fn run<'a>(
    mut arguments: impl Iterator<Item = &'a OsStr>,
    variables: &[(&str, &Path)],
) -> Result<ExitStatus> {
    let program = arguments.next().context("no program was named")?;
    let mut command = Command::new(program);
    let status = command
        .args(arguments)
        .envs(variables.iter().copied())
        .status();
    status.with_context(|| format!("cannot start {}", program.display()))
}
