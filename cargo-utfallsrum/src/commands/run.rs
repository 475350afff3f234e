//! The run that `test` and `gate` both make: builds, scans and tests, and fills a folder of records.

use std::env::consts::{ARCH, OS};

use anyhow::Result;
use jiff::Timestamp;
use utfallsrum_core::gate::{Handlers, TestStatus};
use utfallsrum_scan::Sources;

use super::failures::Failures;
use super::rules;
use crate::cargo::{Build, Cargo, RunArgs, Tested};
use crate::fingerprint::{Watch, commit};
use crate::folder::{self, Claimed, RunFile};
use crate::merge::Merged;
use crate::reach::{self, Instrumentation};
use crate::state::StateDir;
use crate::{Console, Settings, Workspace, merge};

/// What a run finds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    /// Which classes the tests hit, and which branches the hits take.
    Spaces,
    /// Also which surfaces ran.
    Surfaces,
}

/// What a run reads from coverage counters.
#[derive(Clone, Copy)]
struct Counted {
    surfaces: bool,
    branches: bool,
}

/// A finished run. No other run touches its folder until this is dropped.
#[derive(Debug)]
pub(super) struct Run {
    /// What its records say.
    pub(super) merged: Merged,
    _locks: (Claimed, StateDir),
}

/// Builds and runs the tests. That they failed is no error, but part of the run.
pub(super) fn execute(
    workspace: &Workspace,
    args: &RunArgs,
    measure: Measure,
    console: &Console,
) -> Result<Run> {
    let scope = args.scope(workspace)?;
    let mut branch_rules = rules::of_today(workspace, console)?;
    let state = StateDir::lock(workspace, args.target_dir.as_deref(), console)?;
    let kept = args.records.as_deref();
    let kept = kept.map(|path| Claimed::new(path, console)).transpose()?;
    state.forget_last_run()?;
    let records = kept.map_or_else(|| Claimed::new(&state.last_run, console), Ok)?;

    let started = Timestamp::now();
    let commit = commit(workspace);
    let mut watch = Watch::begin(workspace, args, &state)?;
    let cargo = Cargo {
        workspace,
        args,
        scope: &scope,
        records: &records.path,
        state: &state.directory,
        console,
        prepare: &|_, _| {},
    };
    // An archive is built already, and `--doc` does not build the workspace's programs.
    let can_count = !args.doc && args.archive_file.is_none();
    branch_rules.measured = can_count && !args.no_branches;
    if branch_rules.required && !branch_rules.measured {
        console.warn(
            "this run measures no branches, so it cannot show that `require-branches` is met",
        );
    }
    let counted = Counted {
        surfaces: can_count && measure == Measure::Surfaces,
        branches: branch_rules.measured && reach::may_have_spaces(workspace.members()),
    };
    let tested;
    (tested, branch_rules.handlers) = match counted.surfaces || counted.branches {
        true => test_instrumented(&cargo, &mut watch, counted)?,
        false => test(&cargo, &mut watch, counted, None)?,
    };
    let (sources, also_read) = watch.finish(args)?;
    let toolchain = cargo.toolchain()?;

    let file = RunFile {
        id: uuid::Uuid::new_v4().to_string(),
        started,
        scope,
        host: format!("{ARCH}-{OS}"),
        toolchain,
        runner: args.runner(),
        filters: [args.filters(), tested.filters].concat(),
        shard: args.partition,
        fingerprint: sources.fingerprint(),
        fingerprint_without_lock: Some(sources.fingerprint_without_lock()),
        sources: sources.listing(),
        also_read,
        commit,
        status: tested.status,
        failed_tests: tested.failed,
        ignored_tests: tested.ignored,
        damage: tested.damage,
        branch_rules,
        files: records.files()?,
    };
    console.check_cancelled()?;
    folder::write(&records.path, folder::RUN, &file)?;
    if args.records.is_some() {
        state.copy_run(&records.path, &file)?;
    }
    let merged = merge::run(&records.path, console)?;
    Failures::note(&state, &merged)?;
    Ok(Run {
        merged,
        _locks: (records, state),
    })
}

/// Tests a build with coverage counters.
fn test_instrumented(
    cargo: &Cargo<'_>,
    watch: &mut Watch<'_>,
    counted: Counted,
) -> Result<(Tested, Handlers)> {
    let settings = cargo.workspace.settings()?;
    let instrumentation = Instrumentation::begin(cargo.workspace, cargo.state, cargo.console)?;
    if counted.branches {
        instrumentation.turn_meter_on()?;
    }
    let mut args = cargo.args.clone();
    if let Some(apart) = instrumentation.own_target_directory() {
        args.target_dir = Some(apart.into());
    }
    let cargo = Cargo {
        args: &args,
        prepare: &|stage, command| instrumentation.prepare(stage, command),
        ..*cargo
    };
    test(&cargo, watch, counted, Some((&instrumentation, settings)))
}

/// Builds, scans the sources and tests. It writes all of the folder's files except the run file.
fn test(
    cargo: &Cargo<'_>,
    watch: &mut Watch<'_>,
    counted: Counted,
    reach: Option<(&Instrumentation, &Settings)>,
) -> Result<(Tested, Handlers)> {
    let build = watch.build(cargo)?;
    let configuration = cargo.configuration(build.as_ref().unwrap_or(&Build::default()))?;
    let mut sources = Sources::new(&cargo.workspace.metadata, configuration);
    // `gate` scans even after a failed build, to report a file that does not parse as bad input.
    let is_gate = counted.surfaces && cargo.args.records.is_none();
    let scanned = reach.filter(|_| build.is_some() || is_gate);
    let selection = scanned.map(|(_, settings)| settings.selection(&cargo.scope.packages));
    let inventory = selection.map(|it| sources.surfaces(&it)).transpose()?;
    let mut handlers = Handlers::new();
    for surface in inventory.iter().flat_map(|it| &it.surfaces) {
        if let Some(id) = &surface.handler {
            handlers
                .entry(id.clone())
                .or_default()
                .insert(surface.key.clone());
        }
    }

    let tested = match &build {
        Some(build) => cargo.test(build)?,
        None => {
            cargo.hint_at_exclude()?;
            Tested::new(TestStatus::BuildFailed)
        }
    };
    let mut naming = merge::Naming::of(
        cargo.records,
        cargo.args.runner(),
        &mut sources,
        cargo.console,
    )?;
    if let (Some((instrumentation, _)), Some(inventory), Some(build)) = (reach, inventory, build) {
        let readings = instrumentation.read(&build.artifacts)?;
        if counted.branches && !naming.spaces.is_empty() {
            folder::write(
                cargo.records,
                folder::BRANCHES,
                &readings.branches(&inventory, &mut naming.spaces)?,
            )?;
        }
        if counted.surfaces {
            folder::write(
                cargo.records,
                folder::SURFACES,
                &readings.surfaces(inventory)?,
            )?;
        }
    }
    naming.write(cargo.records)?;
    Ok((tested, handlers))
}
