//! Runs the tests into a folder of records. No other module starts cargo.

mod args;
pub(crate) mod cargo;
mod file;
mod fingerprint;
mod flags;
pub mod folder;
mod harness;
mod ignored;
mod last;
mod process;
mod scope;
mod store;

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use crate::gate::Settings;
use crate::reach::Instrumentation;
use crate::{Console, Workspace, merge, scan};
pub use args::RunArgs;
pub use cargo::{Build, Stage};
use cargo::{Cargo, Tested};
pub use file::{RunFile, Runner, Shard, ShardKind, TestStatus};
use fingerprint::Contents;
pub use fingerprint::{Fingerprint, fingerprint};
use folder::Claimed;
pub use last::LastRun;
pub use scope::{Features, Scope};
pub use store::Store;

/// What a run finds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Which classes the tests hit.
    Spaces,
    /// Also which surfaces ran. That takes an instrumented build.
    Surfaces,
}

/// A finished run. No other run touches its folder until this is dropped.
#[derive(Debug)]
pub struct Run {
    /// Where its files are.
    pub folder: PathBuf,
    /// What it was.
    pub file: RunFile,
    _locks: (Claimed, Store),
}

/// Builds and runs the tests. That they failed is no error, but part of the run.
pub fn execute(
    workspace: &Workspace,
    args: &RunArgs,
    measure: Measure,
    console: &Console,
) -> Result<Run> {
    let scope = Scope::of(workspace, args)?;
    let store = Store::lock(workspace, args.target_dir.as_deref(), console)?;
    let kept = args.records.as_deref();
    let kept = kept.map(|path| Claimed::new(path, console)).transpose()?;
    store.forget_last_run()?;
    let records = kept.map_or_else(|| Claimed::new(&store.last_run, console), Ok)?;

    let started = Timestamp::now();
    let commit = fingerprint::commit(workspace);
    let contents = Contents::read(workspace)?;
    // An archive is built already, and doctests alone leave the programs unbuilt.
    let is_measured = measure == Measure::Surfaces && !args.doc && args.archive_file.is_none();
    let settings = is_measured.then(|| Settings::load(workspace)).transpose()?;
    let begin = || Instrumentation::begin(workspace, &store.directory, console);
    let instrumentation = is_measured.then(begin).transpose()?;
    let apart = instrumentation
        .as_ref()
        .and_then(|i| i.own_target_directory());
    let cargo = Cargo {
        workspace,
        args: &RunArgs {
            target_dir: apart.map(PathBuf::from).or_else(|| args.target_dir.clone()),
            ..args.clone()
        },
        scope: &scope,
        records: &records.path,
        console,
        prepare: &|stage, command| {
            instrumentation
                .iter()
                .for_each(|i| i.prepare(stage, command))
        },
    };
    let build = cargo.build()?;
    let configuration = cargo.configuration(build.as_ref().unwrap_or(&Build::default()))?;
    let mut sources = scan::Sources::new(&workspace.metadata, configuration);
    // To the gate, a source that does not parse is unreadable input even if it broke the build.
    let settings = settings.filter(|_| build.is_some() || args.records.is_none());
    let selection = settings.map(|settings| settings.selection(&scope.packages));
    let inventory = selection
        .map(|chosen| sources.surfaces(&chosen))
        .transpose()?;
    let tested = match &build {
        Some(_) => cargo.test()?,
        None => Tested::NOT_BUILT,
    };
    if let Some(((instrumentation, inventory), build)) = instrumentation.zip(inventory).zip(build) {
        let measured = instrumentation.measure(inventory, &build.artifacts)?;
        folder::write(&records.path, folder::SURFACES, &measured)?;
    }
    merge::name_spaces(&records.path, args.runner(), &mut sources, console)?;

    let file = RunFile {
        id: uuid::Uuid::new_v4().to_string(),
        started,
        scope,
        host: format!("{ARCH}-{OS}"),
        runner: args.runner(),
        filters: args.filters(),
        shard: args.partition,
        fingerprint: contents.with_lock_file(workspace)?,
        commit,
        status: tested.status,
        ignored_tests: tested.ignored,
        files: records.files()?,
    };
    console.check_cancelled()?;
    folder::write(&records.path, folder::RUN, &file)?;
    if args.records.is_some() {
        store.copy_run(&records.path, &file)?;
    }
    Ok(Run {
        folder: records.path.clone(),
        file,
        _locks: (records, store),
    })
}
