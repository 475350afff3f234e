//! Decides which of cargo's earlier results may be reused.
//!
//! Cargo goes by the times of files, and does not tell two checkouts apart. So it reuses a crate
//! after an edit that kept an old time, and one that another checkout compiled. We instead note the
//! contents from which each unit was built, and trust no unit without such a note.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::units::Unit;
use crate::state::{self, StateDir};

/// What each unit in a target directory was built from, by the unit's log.
pub(super) struct Ledger {
    path: PathBuf,
    notes: BTreeMap<PathBuf, Note>,
    /// When this run began, by the clock of the target directory's file system.
    pub began: SystemTime,
    /// The units that this run has discarded.
    discarded: HashSet<PathBuf>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Note {
    /// The unit's time. It changes when any other cargo builds the unit again.
    time: Option<SystemTime>,
    /// The digest of the paths and the contents of its files.
    inputs: String,
}

impl Ledger {
    pub fn open(state: &StateDir) -> Result<Self> {
        let path = state.directory.join("built.json");
        let mut notes: BTreeMap<PathBuf, _> = state::load(&path).unwrap_or_default();
        notes.retain(|log, _| log.exists());
        state::save(&path, &notes)?;
        let began = fs::metadata(&path)?.modified()?;
        Ok(Self {
            path,
            notes,
            began,
            discarded: HashSet::new(),
        })
    }

    /// Whether `unit` is known to be built from the files whose digest is `inputs`. If it is not,
    /// it is discarded. `written` is the last time at which one of those files was written.
    pub fn confirm(
        &mut self,
        unit: &Unit,
        inputs: String,
        written: Option<SystemTime>,
    ) -> Result<bool> {
        let time = unit.time();
        let note = Note { time, inputs };
        let known = self.notes.get(&unit.log).filter(|known| known.time == time);
        // A file may have changed after the unit read it. That is doubted only once, since some
        // build scripts write a file again in every build.
        let is_undisturbed = written <= time || self.discarded.contains(&unit.log);
        let is_current = match (unit.is_reused, known) {
            (Some(false), _) => is_undisturbed,
            (_, Some(known)) => *known == note,
            (Some(true), None) => false,
            (None, None) => time.is_none_or(|time| time >= self.began && is_undisturbed),
        };
        if is_current {
            self.notes.insert(unit.log.clone(), note);
        } else {
            ensure!(
                self.discarded.insert(unit.log.clone()),
                "cargo keeps reusing a build of {} that may come from other sources; \
                 run `cargo clean`",
                unit.package.display()
            );
            let failure = || format!("cannot remove the stale {}", unit.log.display());
            unit.discard().with_context(failure)?;
        }
        Ok(is_current)
    }

    pub fn save(&self) -> Result<()> {
        state::save(&self.path, &self.notes)
    }
}
