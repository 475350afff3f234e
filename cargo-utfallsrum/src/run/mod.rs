//! Runs the tests into a folder of records. No other module starts cargo.

mod args;
pub(crate) mod cargo;
mod file;
mod fingerprint;
mod flags;
pub mod folder;
mod harness;
mod job;
mod last;
mod libtest;
mod nextest;
mod process;
mod scope;
mod store;
mod strangers;
mod test_list;

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use crate::{Console, Workspace};
pub use args::RunArgs;
pub use cargo::{Build, Stage};
pub use file::{RunFile, Runner, Shard, ShardKind, TestStatus};
use fingerprint::{Contents, commit};
pub use fingerprint::{Fingerprint, check_sources, fingerprint};
use folder::Claimed;
use job::Job;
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
    let commit = commit(workspace);
    let contents = Contents::read(workspace)?;
    // Only the shard that runs the doctests would write a lock file that the checkout lacks.
    let unbuilt = args
        .archive_file
        .as_ref()
        .map(|_| contents.with_lock_file(workspace));
    let job = Job {
        workspace,
        args,
        scope: &scope,
        records: &records.path,
        console,
    };
    let tested = job.run(measure, &store)?;

    let file = RunFile {
        id: uuid::Uuid::new_v4().to_string(),
        started,
        scope,
        host: format!("{ARCH}-{OS}"),
        runner: args.runner(),
        filters: args.filters(),
        shard: args.partition,
        fingerprint: unbuilt.unwrap_or_else(|| contents.with_lock_file(workspace))?,
        fingerprint_without_lock: Some(contents.without_lock_file()),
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
