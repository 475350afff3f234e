//! Runs the tool that a stand-in stands in for.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result};

/// Runs the program that the first argument names. A variable without a value is removed.
pub(super) fn run<'a>(
    mut arguments: impl Iterator<Item = &'a OsStr>,
    variables: &[(&str, Option<&Path>)],
) -> Result<ExitStatus> {
    let program = arguments.next().context("no program was named")?;
    let mut command = Command::new(program);
    for (name, value) in variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let status = command.args(arguments).status();
    status.with_context(|| format!("cannot start {}", program.display()))
}
