//! The results that [our doctest runner](mod@super::stand_in) writes for each doctest, whose program
//! rustdoc deletes at once.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use super::hits;
use super::marks::Marks;
use super::setup::Setup;
use super::trace::Trace;

pub(super) const FOLDER_PREFIX: &str = "doctest-";
pub(super) const DIGEST: &str = "digest.json";

/// What one doctest ran.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Digest {
    pub(super) traces: Vec<Trace>,
    pub(super) marks: Marks,
    pub(super) hits: hits::Digest,
}

/// The folder of each doctest that ran. It holds the profiles of what the doctest started.
pub(super) fn folders(setup: &Setup) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(&setup.profiles)? {
        let entry = entry?;
        if (entry.file_name().to_string_lossy()).starts_with(FOLDER_PREFIX) {
            folders.push(entry.path());
        }
    }
    Ok(folders)
}

pub(super) fn read(folder: &Path) -> Result<Digest> {
    let path = folder.join(DIGEST);
    let read = || -> Result<Result<_, String>> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    let digested = read().with_context(|| format!("cannot read {}", path.display()))?;
    digested.map_err(|error| anyhow!(error))
}
