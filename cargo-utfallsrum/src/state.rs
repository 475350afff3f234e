//! What the subcommand keeps under the target directory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::folder::{self, RunFile};
use crate::{Console, Workspace, fingerprint};

/// `<target>/utfallsrum`, locked. Runs that share a target directory take turns, since each
/// replaces the binaries that the other's tests start.
#[derive(Debug)]
pub struct StateDir {
    pub(crate) directory: PathBuf,
    pub(crate) last_run: PathBuf,
    _lock: File,
}

impl StateDir {
    /// Waits for other runs in the target directory: `target_dir`, or else the workspace's own.
    pub fn lock(
        workspace: &Workspace,
        target_dir: Option<&Path>,
        console: &Console,
    ) -> Result<Self> {
        let target = std::path::absolute(target_dir.unwrap_or(workspace.target_directory()))?;
        let directory = target.join("utfallsrum");
        create_target(&target)
            .and_then(|()| fs::create_dir_all(&directory))
            .with_context(|| format!("cannot create {}", directory.display()))?;
        // Several workspaces may share a target directory.
        let key = fingerprint::digest(workspace.root().as_os_str().as_encoded_bytes());
        Ok(Self {
            _lock: folder::lock(&directory.join("lock"), console)?,
            last_run: directory.join(format!("last-{}", &key[..12])),
            directory,
        })
    }

    /// The folder of the workspace's last run, if that came to its end.
    pub fn finished_run(&self) -> Result<PathBuf> {
        ensure!(
            self.last_run.join(folder::RUN).exists(),
            "there is no finished run of this workspace in {}; \
             run `cargo utfallsrum test`, or name a folder of records",
            self.directory.display()
        );
        Ok(self.last_run.clone())
    }

    /// Drops the last run, so that it cannot pass for one that was interrupted.
    pub(crate) fn forget_last_run(&self) -> Result<()> {
        let path = &self.last_run;
        match path.exists() {
            true => fs::remove_dir_all(path),
            false => Ok(()),
        }
        .with_context(|| format!("cannot remove {}", path.display()))
    }

    /// Keeps a copy of a run in a user's folder as the last run.
    pub(crate) fn copy_run(&self, from: &Path, file: &RunFile) -> Result<()> {
        fs::create_dir_all(&self.last_run)?;
        for name in file.files.iter().map(String::as_str).chain([folder::RUN]) {
            let to = self.last_run.join(name);
            fs::copy(from.join(name), &to)
                .with_context(|| format!("cannot write {}", to.display()))?;
        }
        Ok(())
    }
}

/// Cargo tags a target directory as a cache only when it creates the directory itself.
fn create_target(target: &Path) -> std::io::Result<()> {
    if target.exists() {
        return Ok(());
    }
    fs::create_dir_all(target)?;
    let signature = "Signature: 8a477f597d28d172789f06886806bc55\n";
    fs::write(target.join(fingerprint::CACHE_TAG), signature)
}
