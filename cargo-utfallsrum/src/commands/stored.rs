//! Finds an earlier run of the current sources, so that a command can answer without testing again.

use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::Result;
use utfallsrum_core::gate::{Facts, TestStatus};

use crate::cargo::RunArgs;
use crate::fingerprint::fingerprint;
use crate::folder::{self, Fingerprint, RunFile, Scope};
use crate::gate::GateRun;
use crate::merge::{self, Merged};
use crate::state::StateDir;
use crate::warehouse::Warehouse;
use crate::{Console, Workspace};

/// The error of `--no-run` when no stored run is of this scope and these sources.
#[derive(Clone, Debug)]
pub struct NoStoredRun(Scope);

impl Display for NoStoredRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = &self.0;
        write!(
            f,
            "no stored run of `{scope}` is of the sources as they are now; \
             run the gate without --no-run"
        )
    }
}

impl std::error::Error for NoStoredRun {}

/// The run that a command would make if it found none.
pub(super) struct Wanted<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) args: &'a RunArgs,
    pub(super) scope: &'a Scope,
    pub(super) console: &'a Console,
}

/// The run that is kept under the target directory. No other run replaces it until this is dropped.
struct LastRun {
    folder: PathBuf,
    file: RunFile,
    _lock: StateDir,
}

impl Wanted<'_> {
    /// What `gate --no-run` judges: the newest run of this scope and these sources. It is looked up
    /// in the warehouse or, where none is in use, under the target directory.
    pub(super) fn facts(&self, warehouse: Option<&Warehouse>) -> Result<Facts> {
        let sources = fingerprint(self.workspace)?;
        let last = (self.last_run(&sources)?)
            .filter(|last| last.file.has_surfaces() || last.file.status == TestStatus::BuildFailed);
        let facts_of = |last: LastRun| {
            let merged = merge::folders(&[last.folder], self.console)?;
            Ok(GateRun::of(merged, self.scope, self.workspace)?.facts)
        };
        let missing = || NoStoredRun(self.scope.clone());
        let Some(warehouse) = warehouse else {
            return facts_of(last.ok_or_else(missing)?);
        };
        let stored = (warehouse.newest(self.scope, &sources)?).ok_or_else(missing)?;
        // A later run that was not stored may have failed, and then the stored one proves nothing.
        let is_later = |file: &RunFile| file.started.as_microsecond() > stored.ts_micros;
        let later = last.filter(|last| last.file.is_whole() && is_later(&last.file));
        later.map_or(Ok(stored), facts_of)
    }

    /// The last run, if it was a whole run of this scope and these sources, and its tests passed.
    pub(super) fn passed_run(&self) -> Result<Option<Merged>> {
        (self.last_run(&fingerprint(self.workspace)?)?)
            .filter(|last| last.file.is_whole() && last.file.status == TestStatus::Passed)
            .map(|last| merge::folders(&[last.folder], self.console))
            .transpose()
    }

    fn last_run(&self, sources: &Fingerprint) -> Result<Option<LastRun>> {
        let target = self.args.target_dir.as_deref();
        // Locking would create the target directory, in a checkout that may be read-only.
        if !target.unwrap_or(self.workspace.target_directory()).exists() {
            return Ok(None);
        }
        let state = StateDir::lock(self.workspace, target, self.console)?;
        let Ok(folder) = state.finished_run() else {
            return Ok(None);
        };
        let file: RunFile = folder::read(&folder, folder::RUN)?;
        let matches = file.scope == *self.scope && file.fingerprint == *sources;
        Ok(matches.then_some(LastRun {
            folder,
            file,
            _lock: state,
        }))
    }
}
