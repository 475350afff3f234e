//! Checks that folders hold whole runs that belong together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use utfallsrum_core::gate::Problem;

use crate::folder::{self, RunFile, Runner, Scope, Shard, ShardKind};

/// A folder and its run file.
pub(super) type Located = (PathBuf, RunFile);

/// The runs of one test suite in one configuration, by the number of their shard. A number has
/// several runs if that shard was run more than once.
pub(super) type Suite<'a> = BTreeMap<u16, Vec<&'a Located>>;

/// What the shards of one suite have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Configuration<'a> {
    scope: &'a Scope,
    host: &'a str,
    runner: Runner,
    filters: &'a [String],
    split: Option<(ShardKind, u16)>,
}

/// Reads the run files, oldest first. It fails if there is none, or if their sources differ.
pub(super) fn load(folders: &[PathBuf], problems: &mut Vec<Problem>) -> Result<Vec<Located>> {
    let mut runs = Vec::new();
    for path in folders {
        match load_one(path, problems) {
            Ok(file) => runs.push((path.clone(), file)),
            Err(problem) => problems.push(problem),
        }
    }
    runs.sort_by_cached_key(|(path, file)| (file.started, file.id.clone(), path.clone()));
    runs.dedup();

    let Some((first_path, first)) = runs.first() else {
        let causes: Vec<String> = problems.iter().map(Problem::to_string).collect();
        bail!("{}", causes.join("\n"));
    };
    let mut also_read = BTreeMap::new();
    for (path, file) in &runs {
        for (name, digest) in &file.also_read {
            let (other, theirs) = *also_read.entry(name).or_insert((path, digest));
            let (other, path) = (other.display(), path.display());
            ensure!(
                theirs == digest,
                "{other} and {path} tested different sources: {name} differs"
            );
        }
        ensure!(
            file.fingerprint == first.fingerprint,
            "these runs tested different sources, and cannot be merged:\n  {}\n  {}",
            describe_sources(first_path, first),
            describe_sources(path, file),
        );
    }
    Ok(runs)
}

fn load_one(path: &Path, problems: &mut Vec<Problem>) -> Result<RunFile, Problem> {
    let present = folder::entries(path).map_err(|error| Problem::new(path, error.root_cause()))?;
    if !present.contains(folder::RUN) {
        let is_run = |name: &&String| path.join(name).join(folder::RUN).exists();
        let cause = match present.iter().find(is_run) {
            Some(name) => {
                format!("it has no run.json, but `{name}` in it has; name each run's own folder")
            }
            None => "it has no run.json, so it is not a finished run of `cargo utfallsrum test`"
                .to_owned(),
        };
        return Err(Problem::new(path, cause));
    }
    let mut file: RunFile = folder::parse(path, folder::RUN)?;
    problems.extend(file.damage.iter().map(|cause| Problem::new(path, cause)));
    for name in file.files.symmetric_difference(&present) {
        let cause = match present.contains(name) {
            true if folder::is_record(name) => "it is foreign: run.json does not list it",
            true => continue,
            false => "it is missing, though run.json lists it",
        };
        problems.push(Problem::new(&path.join(name), cause));
    }
    file.files.retain(|name| present.contains(name));
    Ok(file)
}

fn describe_sources(path: &Path, file: &RunFile) -> String {
    let path = path.join(folder::RUN);
    let commit = file.commit.as_ref();
    let commit = commit.map(|commit| format!(", at commit {commit:.12}"));
    let (fingerprint, commit) = (&file.fingerprint, commit.unwrap_or_default());
    format!(
        "{} has fingerprint {fingerprint:.12}{commit}",
        path.display()
    )
}

/// Puts the shards of each suite together.
pub(super) fn suites(runs: &[Located]) -> impl Iterator<Item = Suite<'_>> {
    let mut suites: BTreeMap<Configuration<'_>, Suite<'_>> = BTreeMap::new();
    for run @ (_, file) in runs {
        let configuration = Configuration {
            scope: &file.scope,
            host: &file.host,
            runner: file.runner,
            filters: &file.filters,
            split: file.shard.map(|shard| (shard.kind, shard.total)),
        };
        let number = file.shard.map_or(1, |shard| shard.number);
        let suite = suites.entry(configuration).or_default();
        suite.entry(number).or_default().push(run);
    }
    suites.into_values()
}

/// Names the shards that a suite lacks, if any.
pub(super) fn missing_shards(suite: &Suite<'_>) -> Option<Problem> {
    let (path, file) = suite.values().flatten().next()?;
    let shard = file.shard?;
    let missing = (1..=shard.total).filter(|number| !suite.contains_key(number));
    let missing = missing.map(|number| Shard { number, ..shard }.to_string());
    let missing: Vec<String> = missing.collect();
    let missing = match missing.as_slice() {
        [] => return None,
        [one] => format!("shard {one} is"),
        several => format!("shards {} are", several.join(", ")),
    };
    let (scope, host) = (&file.scope, &file.host);
    let cause = format!("it is shard {shard} of `{scope}` on {host}, and {missing} missing");
    Some(Problem::new(&path.join(folder::RUN), cause))
}
