//! Says which branches each passing hit took.
//!
//! 1. In each test process the meter, whose sources are in `meter/`, writes a [`log`] of the counters
//!    that counted during the hits.
//! 2. [`digest`] turns those counts into [`footprint`]s in the sources. [`children`] does the same for
//!    the programs that a test started.
//! 3. [`attribution`] lays the footprints over the branches of the [`functions`].
//! 4. [`commands`] looks for the command of a space in the [`excerpt`]s of the hit's own test.

mod attribution;
mod children;
mod commands;
mod digest;
mod excerpt;
mod footprint;
mod functions;
mod log;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use utfallsrum_scan::Surface;

use super::files::SourceFiles;
use super::map::{self, MappedFunction};
use super::profile::{FunctionKey, Profiles};
use crate::Console;
use crate::folder::{RunBranches, SpaceOfRun};
use attribution::Attribution;
use commands::Commands;
pub(super) use digest::Digest;
use functions::{Counted, Functions};
use log::Log;

/// The programs of a run, and what they wrote.
pub(super) struct Programs<'a> {
    pub(super) binaries: Vec<PathBuf>,
    pub(super) profiles: &'a Profiles,
    pub(super) doctests: Vec<Digest>,
}

pub(super) fn branches(
    programs: Programs<'_>,
    surfaces: &[Surface],
    spaces: &mut [SpaceOfRun],
    files: &mut SourceFiles,
    console: &Console,
) -> Result<RunBranches> {
    let profiles = programs.profiles;
    let mut attribution = Attribution::new(Functions::new(surfaces, files));
    let mut commands = Commands::new(surfaces, spaces, files);
    let mut logs = logs_by_binary(profiles)?;
    let progress = console.progress("Attributing", programs.binaries.len());
    for binary in progress.wrap_iter(programs.binaries.iter()) {
        console.check_cancelled()?;
        let map = read_map(binary, files)?;
        map.values()
            .for_each(|it| attribution.functions.note(&Counted::of(it)));
        let logs = logs.remove(binary.as_path()).unwrap_or_default();
        let has_arms = |file: &Path| commands.wants(file);
        attribution.add(digest::digest(binary, &map, logs, files, &has_arms)?);
        let children = children::read(binary, &map, profiles, files, &has_arms)?;
        attribution.add_children(children.footprints);
        commands.add_children(children.excerpts);
    }
    programs
        .doctests
        .into_iter()
        .for_each(|it| attribution.add(it));
    spaces
        .iter_mut()
        .for_each(|it| attribution.follow_dispatch(it));
    attribution.finish(spaces, surfaces, &commands)
}

/// What the hits of a doctest ran, while its program still exists. With `keeps_map`, the result also
/// says which functions have counters, for a library whose map no other program holds.
pub(super) fn of_doctest(
    binary: &Path,
    profiles: &Profiles,
    keeps_map: bool,
    files: &mut SourceFiles,
) -> Result<Digest> {
    let logs = logs_by_binary(profiles)?
        .remove(Path::new(""))
        .unwrap_or_default();
    if logs.is_empty() && !keeps_map {
        return Ok(Digest::default());
    }
    let map = read_map(binary, files)?;
    // The runner of a doctest does not know which files have arms.
    let mut digest = digest::digest(binary, &map, logs, files, &|_| true)?;
    digest
        .counted
        .extend(map.values().filter(|_| keeps_map).map(Counted::of));
    Ok(digest)
}

fn read_map(
    binary: &Path,
    files: &mut SourceFiles,
) -> Result<HashMap<FunctionKey, MappedFunction>> {
    let map = map::read(binary, files)?.into_iter();
    Ok(map.map(|function| (function.key, function)).collect())
}

/// A doctest's profile is gone once it has been digested, and its log is then left out.
fn logs_by_binary(profiles: &Profiles) -> Result<BTreeMap<&Path, Vec<Log>>> {
    let mut logs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in profiles.hit_logs() {
        let mut log = Log::read(path)?;
        if let Some((profile, binary)) = profiles.named(&log.profile) {
            log.profile.clone_from(profile);
            logs.entry(binary.as_path()).or_default().push(log);
        }
    }
    Ok(logs)
}
