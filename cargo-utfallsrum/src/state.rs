//! What the subcommand keeps under the target directory.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::folder::{self, RunFile};
use crate::{Console, Workspace, digest};

/// The file that marks a target directory, or another cache.
pub(crate) const CACHE_TAG: &str = "CACHEDIR.TAG";

const LOCK: &str = "lock";

/// `<target>/utfallsrum`. Runs that share a target directory take turns, since each replaces the
/// binaries that the other's tests start.
#[derive(Debug)]
pub struct StateDir {
    pub(crate) directory: PathBuf,
    /// The folder of the workspace's last run.
    pub(crate) last_run: PathBuf,
    /// The list of the files that the workspace's builds and tests wrote among its sources.
    pub(crate) outputs: PathBuf,
    _lock: Option<File>,
}

impl StateDir {
    /// The folder in `target_dir`, or else in the workspace's own target directory. It need not exist.
    pub(crate) fn unlocked(workspace: &Workspace, target_dir: Option<&Path>) -> Result<Self> {
        let target = std::path::absolute(target_dir.unwrap_or(workspace.target_directory()))?;
        let directory = target.join("utfallsrum");
        // Several workspaces may share a target directory.
        let key = &digest::of(workspace.root().as_os_str().as_encoded_bytes())[..12];
        Ok(Self {
            last_run: directory.join(format!("last-{key}")),
            outputs: directory.join(format!("outputs-{key}.json")),
            directory,
            _lock: None,
        })
    }

    /// Creates the folder if need be, and waits for other runs in it.
    pub fn lock(
        workspace: &Workspace,
        target_dir: Option<&Path>,
        console: &Console,
    ) -> Result<Self> {
        let mut state = Self::unlocked(workspace, target_dir)?;
        let directory = &state.directory;
        create_target(directory.parent().unwrap_or(directory))
            .and_then(|()| fs::create_dir_all(directory))
            .with_context(|| format!("cannot create {}", directory.display()))?;
        state._lock = Some(folder::lock(&directory.join(LOCK), console)?);
        Ok(state)
    }

    /// Waits for other runs, and writes nothing: the checkout may be read-only.
    pub fn lock_for_reading(
        workspace: &Workspace,
        target_dir: Option<&Path>,
        console: &Console,
    ) -> Result<Self> {
        let mut state = Self::unlocked(workspace, target_dir)?;
        let path = state.directory.join(LOCK);
        state._lock = path
            .exists()
            .then(|| folder::lock(&path, console))
            .transpose()?;
        Ok(state)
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

/// Reads a JSON file that [`save`] wrote. A missing one gives the default.
pub(crate) fn load<T: Default + DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => anyhow::Ok(T::default()),
        bytes => Ok(serde_json::from_slice(&bytes?)?),
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a JSON file in the locked folder, in one step.
pub(crate) fn save(path: &Path, content: &impl Serialize) -> Result<()> {
    let new = path.with_extension("new");
    let write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&new, serde_json::to_vec(content)?)?;
        fs::rename(&new, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Cargo tags a target directory as a cache only when it creates the directory itself.
fn create_target(target: &Path) -> std::io::Result<()> {
    if target.exists() {
        return Ok(());
    }
    fs::create_dir_all(target)?;
    let signature = "Signature: 8a477f597d28d172789f06886806bc55\n";
    fs::write(target.join(CACHE_TAG), signature)
}
