//! Decides which of cargo's earlier results may be reused.
//!
//! Cargo goes by the times of files, and does not tell two checkouts apart. So it reuses a crate
//! after an edit that kept an old time, and one that another checkout compiled. We instead note the
//! contents from which each unit was built, and trust no unit without such a note.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::units::Unit;
use crate::state::{self, StateDir};

/// What each unit in a target directory was built from, by the unit's log.
pub(super) struct Ledger {
    path: PathBuf,
    notes: BTreeMap<PathBuf, Note>,
    /// When this run began, by the clock of the target directory's file system.
    began: SystemTime,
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
        Ok(Self { path, notes, began })
    }

    /// Whether `unit` is known to be built from the files whose digest is `inputs`. If it is not,
    /// it is discarded.
    pub fn confirm(&mut self, unit: &Unit, inputs: String) -> Result<bool> {
        let time = unit.time();
        let note = Note { time, inputs };
        let known = self.notes.get(&unit.log).filter(|known| known.time == time);
        let is_current = match (unit.is_reused, known) {
            (Some(false), _) => true,
            (_, Some(known)) => *known == note,
            (Some(true), None) => false,
            (None, None) => time.is_none_or(|time| time >= self.began),
        };
        if is_current {
            self.notes.insert(unit.log.clone(), note);
        } else {
            let failure = || format!("cannot remove the stale {}", unit.log.display());
            unit.discard().with_context(failure)?;
        }
        Ok(is_current)
    }

    pub fn save(&self) -> Result<()> {
        state::save(&self.path, &self.notes)
    }
}
