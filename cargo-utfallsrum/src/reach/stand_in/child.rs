//! Runs the tool that a stand-in stands in for, and ends as that tool did.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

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

/// Cargo and rustdoc tell a crash from a failure, so a child's signal becomes ours.
pub(super) fn exit_code_of(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.map_or(ExitCode::FAILURE, ExitCode::from)
}
