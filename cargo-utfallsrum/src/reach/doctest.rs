//! Runs one doctest for rustdoc, and reads its coverage map before rustdoc deletes it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use anyhow::{Context, Result, anyhow};

use super::flags::{self, PROFILE_VARIABLE};
use super::profile::Profiles;
use super::setup::{Role, Setup};
use super::stand_in;
use super::trace::{self, Files, Trace};

const FOLDER_PREFIX: &str = "doctest-";
const TRACES: &str = "traces.json";

/// Makes merged doctests each run in a process of their own. Rustdoc only sets it when it starts
/// the program itself.
const MERGED_VARIABLE: &str = "RUSTDOC_DOCTEST_BIN_PATH";

/// Rustdoc's arguments, with this program as the runner, around the user's own.
pub(super) fn with_runner(setup: &Setup, arguments: &[String]) -> Vec<OsString> {
    let ours = ["--test-runtool".into(), setup.program(Role::Doctest).into()];
    let theirs = arguments.iter().map(|word| match word.as_str() {
        "--test-runtool" => "--test-runtool-arg".into(),
        word => word.into(),
    });
    ours.into_iter().chain(theirs).collect()
}

/// `words` are the user's runner, if any, and last the doctest's program.
pub(super) fn run(setup: &Setup, words: &[OsString]) -> Result<ExitStatus> {
    let binary = Path::new(words.last().context("no doctest was named")?);
    // Doctests are so alike that LLVM would give the profiles of two the same name.
    let folder = tempfile::Builder::new()
        .prefix(FOLDER_PREFIX)
        .tempdir_in(&setup.profiles)?
        .keep();
    let pattern = flags::pattern(&folder);
    let mut variables = vec![(PROFILE_VARIABLE, pattern.as_path())];
    variables.extend((words.len() == 1).then_some((MERGED_VARIABLE, binary)));
    let status = stand_in::run(words.iter().map(OsString::as_os_str), &variables)?;

    // The subcommand reports a fault. Here it would read as the doctest's own failure.
    let traces = digest(setup, binary, &folder).map_err(|error| format!("{error:#}"));
    fs::write(folder.join(TRACES), serde_json::to_vec(&traces)?)?;
    Ok(status)
}

fn digest(setup: &Setup, binary: &Path, folder: &Path) -> Result<Vec<Trace>> {
    let mut profiles = Profiles::default();
    profiles.read_folder(folder)?;
    let mut traces = trace::read(binary, &mut Files::new(&setup.root), &profiles, |_| true)?;
    traces.retain(|trace| trace.ran);
    for spent in profiles.of_doctests() {
        fs::remove_file(spent)?;
    }
    Ok(traces)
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

/// The functions that the doctest of a folder ran. A doctest's own map cannot show how paths were
/// remapped, so `files` should have seen the other programs'.
pub(super) fn traces(folder: &Path, files: &mut Files) -> Result<Vec<Trace>> {
    let path = folder.join(TRACES);
    let read = || -> Result<Result<_, String>> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    let digested = read().with_context(|| format!("cannot read {}", path.display()))?;
    let mut traces: Vec<Trace> = digested.map_err(|error| anyhow!(error))?;
    for trace in &mut traces {
        trace.file = files.find(trace.file.to_path_buf());
    }
    Ok(traces)
}
