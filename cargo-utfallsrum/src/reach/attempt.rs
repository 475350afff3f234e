//! Takes back the counters of an attempt that nextest retries.
//!
//! A profile for each test would take too much room, so tests that run one after another share
//! theirs. Nextest gives each running test a *slot*, which the test keeps across its retries. Each
//! slot has a folder, which is backed up before a test's first attempt and restored before a retry.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use utfallsrum_core::record::Attempt;

use super::flags::{self, CHILD_PREFIX, PROFILE_VARIABLE};

/// Tells a monitor where the profiles of an instrumented run go.
pub(super) const PROFILES_VARIABLE: &str = "UTFALLSRUM_PROFILES";

/// The subfolder of the profiles that holds the slots' folders.
const SLOTS: &str = "slots";

/// The file in a backup whose time says when the latest attempt began.
const START: &str = "start";

/// Sends the profiles of an attempt, and of the programs that it starts, to its slot's folder.
pub(crate) fn prepare_attempt(attempt: &Attempt, command: &mut Command) -> io::Result<()> {
    let Some(profiles) = env::var_os(PROFILES_VARIABLE).map(PathBuf::from) else {
        return Ok(());
    };
    // What no retry can take back shares one folder.
    let settled = profiles.join(SLOTS).join("settled");
    fs::create_dir_all(&settled)?;
    let mut folder = settled.clone();
    if env::var_os("NEXTEST_TOTAL_ATTEMPTS").is_none_or(|total| total != "1") {
        // With a folder for each binary too, a backup holds only what this test may change.
        let mut key = DefaultHasher::new();
        let slot = ["NEXTEST_BINARY_ID", "NEXTEST_TEST_GLOBAL_SLOT"].map(env::var_os);
        slot.hash(&mut key);
        let name = format!("{:016x}", key.finish());
        let backup = profiles.join("backups").join(&name);
        folder.set_file_name(name);
        fs::create_dir_all(&folder).and_then(|()| fs::create_dir_all(&backup))?;
        match attempt.number {
            1 => back_up(&folder, &backup, &settled)?,
            _ => restore(&folder, &backup, &profiles)?,
        }
        File::create(backup.join(START))?;
    }
    command.env(PROFILE_VARIABLE, flags::pattern(&folder));
    command.env_remove(PROFILES_VARIABLE);
    Ok(())
}

fn back_up(folder: &Path, backup: &Path, settled: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let (path, name) = entry.map(|it| (it.path(), it.file_name()))?;
        // Only profiles are shared. Any other file, and a child's profile, is of a test that has ended.
        let is_childs = name.as_encoded_bytes().starts_with(CHILD_PREFIX.as_bytes());
        match path.extension().is_some_and(|it| it == "profraw") && !is_childs {
            true => drop(fs::copy(path, backup.join(name))?),
            false => fs::rename(path, settled.join(name))?,
        }
    }
    Ok(())
}

fn restore(folder: &Path, backup: &Path, profiles: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).and_then(|()| fs::create_dir(folder))?;
    for entry in fs::read_dir(backup)? {
        let entry = entry?;
        if entry.file_name() != START {
            fs::copy(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    // A program that was started with a cleared environment writes to `profiles` itself, and does
    // not say for which test. Any that wrote since the failed attempt began may be that attempt's.
    let start = fs::metadata(backup.join(START))?.modified()?;
    for entry in fs::read_dir(profiles)?.flatten() {
        if (entry.metadata().and_then(|it| it.modified())).is_ok_and(|time| time >= start) {
            // This spares folders, and another test's retry may have removed the file already.
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// The folders that hold what the last attempts ran.
pub(super) fn folders(profiles: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(profiles.join(SLOTS)).into_iter().flatten();
    entries.flatten().map(|entry| entry.path())
}
