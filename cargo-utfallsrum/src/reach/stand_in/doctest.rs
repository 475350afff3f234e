//! Runs one doctest for rustdoc, and reads its coverage map before rustdoc deletes it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::ExitStatus;

use anyhow::{Context, Result};
use utfallsrum_core::record::METER_VARIABLE;

use crate::reach::doctest::{DIGEST, Digest, FOLDER_PREFIX};
use crate::reach::files::SourceFiles;
use crate::reach::flags::{self, PROFILE_VARIABLE};
use crate::reach::marks::{self, Visit};
use crate::reach::profile::Profiles;
use crate::reach::setup::{Role, Setup};
use crate::reach::{hits, trace};

use super::{call, child};

/// Rustdoc merges doctests into one program, which starts a process for each if this variable
/// names it. Rustdoc leaves the variable out when there is a runner, so we set it.
const MERGED_VARIABLE: &str = "RUSTDOC_DOCTEST_BIN_PATH";

/// Makes this program rustdoc's runner. A runner of the user's becomes its first argument.
pub(super) fn with_runner(setup: &Setup, arguments: &[String]) -> Vec<OsString> {
    let ours = ["--test-runtool".into(), setup.program(Role::Doctest).into()];
    let theirs = arguments.iter().map(|argument| match argument.as_str() {
        "--test-runtool" => "--test-runtool-arg".into(),
        argument => argument.into(),
    });
    ours.into_iter().chain(theirs).collect()
}

/// `arguments` are the user's runner, if any, and last the doctest's program.
pub(super) fn run(setup: &Setup, arguments: &[OsString]) -> Result<ExitStatus> {
    let binary = Path::new(arguments.last().context("no doctest was named")?);
    // Doctests are so alike that LLVM would give the profiles of two the same name.
    let folder = tempfile::Builder::new()
        .prefix(FOLDER_PREFIX)
        .tempdir_in(&setup.profiles)?
        .keep();
    let pattern = flags::pattern(&folder);
    let mut variables = vec![(PROFILE_VARIABLE, Some(&*pattern)), (METER_VARIABLE, None)];
    variables.extend((arguments.len() == 1).then_some((MERGED_VARIABLE, Some(binary))));
    let status = child::run(arguments.iter().map(OsString::as_os_str), &variables)?;

    // An error is stored for the subcommand to report. Returned here, it would fail the doctest.
    let digest = digest(setup, binary, &folder).map_err(|error| format!("{error:#}"));
    fs::write(folder.join(DIGEST), serde_json::to_vec(&digest)?)?;
    Ok(status)
}

fn digest(setup: &Setup, binary: &Path, folder: &Path) -> Result<Digest> {
    let mut profiles = Profiles::default();
    profiles.read_folder(folder)?;
    let mut files = SourceFiles::new(&setup.root);
    let mut traces = trace::read(binary, &mut files, &profiles, |_| true)?;
    let processes = profiles.processes(Path::new(""));
    let mut marks = marks::read(binary, processes, &mut files, |_| false)?;
    // What did not run is the same for each doctest, and unit tests show it too.
    let keeps_map = call::package_treatment(setup).is_some_and(|package| package.lacks_unit_tests);
    let hits = hits::of_doctest(binary, &profiles, keeps_map, &mut files)?;
    if !keeps_map {
        traces.retain(|trace| trace.ran);
        (marks.places).retain(|(place, visit)| *visit == Visit::Seen || place.in_closure);
    }
    for spent in profiles.of_binary(Path::new("")).iter().chain(processes) {
        fs::remove_file(spent)?;
    }
    Ok(Digest {
        traces,
        marks,
        hits,
    })
}
