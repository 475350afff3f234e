//! The last run, for commands that can answer from it instead of testing again.

use std::path::PathBuf;

use anyhow::Result;

use super::{Fingerprint, RunArgs, RunFile, Scope, Store, folder};
use crate::{Console, Workspace};

/// The run that is kept under the target directory. No other replaces it until this is dropped.
#[derive(Debug)]
pub struct LastRun {
    /// Its folder.
    pub folder: PathBuf,
    /// What it was.
    pub file: RunFile,
    _store: Store,
}

impl LastRun {
    /// The last run, if it was of the scope that `args` choose and of these sources.
    pub fn matching(
        workspace: &Workspace,
        args: &RunArgs,
        fingerprint: &Fingerprint,
        console: &Console,
    ) -> Result<Option<Self>> {
        let target = args.target_dir.as_deref();
        // Locking would create it, in a checkout that may be read-only.
        if !target.unwrap_or(workspace.target_directory()).exists() {
            return Ok(None);
        }
        let store = Store::lock(workspace, target, console)?;
        let Ok(path) = store.finished_run() else {
            return Ok(None);
        };
        let file: RunFile = folder::read(&path, folder::RUN)?;
        let matches = file.scope == Scope::of(workspace, args)? && file.fingerprint == *fingerprint;
        Ok(matches.then_some(Self {
            folder: path,
            file,
            _store: store,
        }))
    }

    /// Whether no filter or shard left tests out.
    #[must_use]
    pub fn is_whole(&self) -> bool {
        self.file.filters.is_empty() && self.file.shard.is_none()
    }
}
