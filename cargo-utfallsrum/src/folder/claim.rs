//! Reserves a folder for one run.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::files::{BRANCHES, MARKER, NAMES, RUN, SURFACES, entries, is_declarations, is_record};
use crate::Console;

fn is_from_a_run(name: &str) -> bool {
    [RUN, NAMES, SURFACES, BRANCHES, MARKER].contains(&name)
        || (is_record(name) && (is_declarations(name) || name.starts_with("process-")))
}

/// An empty folder that one run has to itself.
#[derive(Debug)]
pub(crate) struct Claimed {
    /// Absolute, since tests may change their working directory.
    pub(crate) path: PathBuf,
    _lock: File,
}

impl Claimed {
    /// Creates the folder, or removes an earlier run from it. A folder that holds anything else is
    /// refused untouched, since its files may be the user's.
    pub(crate) fn new(folder: &Path, console: &Console) -> Result<Self> {
        let path = std::path::absolute(folder)?;
        fs::create_dir_all(&path)
            .with_context(|| format!("cannot create the folder {}", folder.display()))?;
        let names = entries(&path)?;
        let is_marked = names.contains(MARKER);
        if let Some(name) = names.iter().find(|name| !is_marked || !is_from_a_run(name)) {
            bail!(
                "{} holds `{name}`, which is not from an earlier run; \
                 give --records a new or empty folder",
                folder.display()
            );
        }
        let claimed = Self {
            _lock: lock(&path.join(MARKER), console)?,
            path,
        };
        // The run file is removed first: if we are interrupted, what is left is not a run.
        let mut earlier = Vec::from_iter(claimed.files()?);
        earlier.sort_by_key(|name| name != RUN);
        for name in earlier {
            let path = claimed.path.join(name);
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(claimed)
    }

    /// The names of what the run has written so far.
    pub(crate) fn files(&self) -> Result<BTreeSet<String>> {
        let mut names = entries(&self.path)?;
        names.retain(|name| name != MARKER && is_from_a_run(name));
        Ok(names)
    }
}

/// Takes an exclusive lock, and says so if it has to wait.
pub(crate) fn lock(path: &Path, console: &Console) -> Result<File> {
    let failure = || format!("cannot lock {}", path.display());
    // A file that may only be read can still be locked.
    let file = File::options().create(true).append(true).open(path);
    let file = file.or_else(|error| File::open(path).map_err(|_| error));
    let file = file.with_context(failure)?;
    let mut announce = true;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).with_context(failure),
            Err(TryLockError::WouldBlock) => console.check_cancelled()?,
        }
        if std::mem::take(&mut announce) {
            let message = format_args!("waiting for another run's lock on {}", path.display());
            console.status("Blocking", message);
        }
        thread::sleep(Duration::from_millis(100));
    }
}
