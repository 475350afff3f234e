//! Reads the results that [our doctest runner](super::stand_in) wrote for each doctest.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::files::SourceFiles;
use super::setup::Setup;
use super::trace::Trace;

pub(super) const FOLDER_PREFIX: &str = "doctest-";
pub(super) const TRACES: &str = "traces.json";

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

/// The functions that the doctest of a folder ran. A doctest's own map cannot show how paths were
/// remapped, so `files` should have seen the other programs'.
pub(super) fn traces(folder: &Path, files: &mut SourceFiles) -> Result<Vec<Trace>> {
    let path = folder.join(TRACES);
    let read = || -> Result<Result<_, String>> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    let digested = read().with_context(|| format!("cannot read {}", path.display()))?;
    let mut traces: Vec<Trace> = digested.map_err(|error| anyhow!(error))?;
    for trace in &mut traces {
        trace.file = files.find(trace.file.to_path_buf());
    }
    Ok(traces)
}
