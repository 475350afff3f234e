//! The arguments that several commands share. Both front ends, `cli` and `mcp`, fill them in.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use crate::replace::replace_or_write;
use crate::report::{Format, Judged, Render};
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

    /// The path from the root of the git repository to the workspace, if there are both.
    fn folder_in_repository(&self) -> Option<String> {
        let workspace = self.workspace().ok()?;
        let repository = (workspace.root().ancestors()).find(|it| it.join(".git").exists())?;
        let parts = workspace.root().strip_prefix(repository).ok()?.iter();
        Some(Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/"))
    }
}

/// Where a report goes, and in which format.
#[derive(Clone, Debug, Default, Args)]
pub struct OutputArgs {
    /// The format of the report; unless it is text, the tests' output goes to stderr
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
        self.write_text(&report.render(self.format)?)
    }

    fn write_text(&self, text: &str) -> Result<()> {
        if let Some(path) = &self.output {
            let written = self.to_file(path, text);
            return written.with_context(|| format!("cannot write {}", path.display()));
        }
        let written = match self.format {
            Format::Text => anstream::stdout().write_all(text.as_bytes()),
            _ => io::stdout().write_all(text.as_bytes()),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result.context("cannot write the report"),
        }
    }

    /// Writes a verdict's report, and then the errors that came with it.
    pub fn conclude(
        &self,
        report: &(impl Render + Judged),
        errors: &[impl Display],
        manifest: &ManifestArgs,
    ) -> Result<()> {
        let folder = self
            .format
            .points_at_files()
            .then(|| manifest.folder_in_repository());
        self.write_text(&report.render_in(self.format, &folder.flatten().unwrap_or_default())?)?;
        let console = Console::terminal(Stdout::Reserved);
        // With the report in a file, a CI job's log would otherwise end in a bare exit code.
        if self.output.is_some() {
            console.status(
                "Judged",
                format!("{}. {}", report.headline().1, report.summary()),
            );
        }
        errors.iter().for_each(|error| console.error(error));
        Ok(())
    }

    fn to_file(&self, path: &Path, text: &str) -> io::Result<()> {
        match self.format {
            Format::Text => replace_or_write(path, &anstream::adapter::strip_str(text).to_string()),
            _ => replace_or_write(path, text),
        }
    }
}
