//! Recognises what this program wrote into a checkout. None of it is a source: each run changes it,
//! so no stored run would ever be of the checkout as it is.
//!
//! It goes by contents, since a report may have come through a pipe or from another machine.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use same_file::Handle;

use crate::folder::{MARKER, NAMES, RUN};
use crate::state::CACHE_TAG;

/// How many bytes at each end of a file are searched for the signs of a report.
const SEARCHED: u64 = 1 << 16;

/// How the reports in Markdown begin, but for the history.
const HEADINGS: [&str; 2] = ["## Release gate: ", "## Outcome spaces: "];

/// Whether a folder is a target directory or another cache, a folder of records, or the tables of
/// a warehouse.
pub(super) fn is_own_folder(folder: &Path) -> bool {
    let has = |name| folder.join(name).exists();
    let has_tables = folder.ends_with("utfallsrum") && has("surface_coverage/metadata");
    has(CACHE_TAG)
        || has("utfallsrum/built.json")
        || has(MARKER)
        || (has(RUN) && has(NAMES))
        || has_tables
}

/// Whether a file is a report, a log that ends in one, or a warehouse's catalog.
pub(super) fn is_own_report(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with("catalog.") && path.with_file_name("catalog.lock").exists() {
        return true;
    }
    // Opening a pipe would never return.
    let is_file = fs::metadata(path).is_ok_and(|file| file.is_file());
    is_file && !name.ends_with(".rs") && (is_our_stream(path) || has_report(path).unwrap_or(false))
}

/// The file of `gate > log` is still empty when the sources are listed.
fn is_our_stream(path: &Path) -> bool {
    let file = Handle::from_path(path).ok();
    file.is_some() && [Handle::stdout().ok(), Handle::stderr().ok()].contains(&file)
}

fn has_report(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut text_from = |offset| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset))?;
        (&file).take(SEARCHED).read_to_end(&mut bytes)?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    let (start, end) = (text_from(0)?, text_from(length.saturating_sub(SEARCHED))?);
    let is_json = start.starts_with("{\n  \"format\": ")
        && (start.contains("\n  \"green\": ") || end.contains("\n  \"compared_with\": "));
    let is_html = start.starts_with("<!DOCTYPE") && start.contains("class=\"brand\">utfallsrum<");
    let is_junit = start.starts_with("<?xml") && start.contains("<testsuites name=\"utfallsrum");
    let is_sarif = start.starts_with("{\n  \"$schema\": ")
        && [&start, &end]
            .iter()
            .any(|it| it.contains("\n          \"name\": \"utfallsrum\""));
    // Text and GitHub's annotations end in the verdict.
    let is_verdict =
        |line: &str| line.starts_with("gate result: ") || line.starts_with("outcome result: ");
    let has_heading = HEADINGS.iter().any(|heading| start.starts_with(heading));
    let is_history = start.lines().take(3).any(|line| {
        line.starts_with("  time (UTC)  ") || line.starts_with("| time (UTC) | commit |")
    });
    Ok(is_history
        || is_json
        || is_html
        || is_junit
        || is_sarif
        || has_heading
        || end.lines().any(is_verdict))
}
