//! The arguments that several commands share. Both front ends, `cli` and `mcp`, fill them in.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use crate::report::{Format, Render};
use crate::{Console, Stdout, Workspace};

/// Chooses the workspace.
#[derive(Clone, Debug, Default, Args)]
pub struct ManifestArgs {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
}

impl ManifestArgs {
    /// Loads the chosen workspace.
    pub fn workspace(&self) -> Result<Workspace> {
        Workspace::load(self.manifest_path.as_deref())
    }
}

/// Where a report goes, and in which format.
#[derive(Clone, Debug, Default, Args)]
pub struct OutputArgs {
    /// The format of the report; with any but text, stdout holds the report alone
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the report to this file
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputArgs {
    /// The console for a command with this output. Ctrl-C and `SIGTERM` cancel it.
    pub fn console(&self) -> Result<Console> {
        let console = Console::terminal(match self.format {
            Format::Text => Stdout::Shared,
            _ => Stdout::Reserved,
        });
        console.cancel_on_signals()?;
        Ok(console)
    }

    /// Renders a report, and writes it to the file or to stdout.
    pub fn write(&self, report: &impl Render) -> Result<()> {
        let text = report.render(self.format)?;
        match &self.output {
            Some(path) => (self.to_file(path, &text))
                .with_context(|| format!("cannot write {}", path.display())),
            None => match self.to_stdout(&text) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                result => result.context("cannot write the report"),
            },
        }
    }

    /// Says the result if the report went to a file. A CI job's log would otherwise end in a bare
    /// exit code.
    pub(crate) fn announce(&self, verdict: &str, summary: &str, console: &Console) {
        if self.output.is_some() {
            console.status("Judged", format!("{verdict}. {summary}"));
        }
    }

    /// Writes in place and does not rename, since the path may be `/dev/stdout` or a CI job's summary.
    fn to_file(&self, path: &Path, text: &str) -> io::Result<()> {
        path.parent().map(fs::create_dir_all).transpose()?;
        match self.format {
            Format::Text => fs::write(path, anstream::adapter::strip_str(text).to_string()),
            _ => fs::write(path, text),
        }
    }

    fn to_stdout(&self, text: &str) -> io::Result<()> {
        match self.format {
            Format::Text => anstream::stdout().write_all(text.as_bytes()),
            _ => io::stdout().write_all(text.as_bytes()),
        }
    }
}
