//! Fills a run's folder: builds, scans the sources, tests, and notes what ran and what was named.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use utfallsrum_scan::Sources;

use super::cargo::{Cargo, Tested};
use super::{Build, Measure, RunArgs, Scope, Store, folder, strangers};
use crate::gate::Settings;
use crate::reach::Instrumentation;
use crate::{Console, Workspace, merge};

/// What to test, and where its records go.
pub(super) struct Job<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) args: &'a RunArgs,
    pub(super) scope: &'a Scope,
    pub(super) records: &'a Path,
    pub(super) console: &'a Console,
}

impl Job<'_> {
    /// Writes all but the run file.
    pub(super) fn run(&self, measure: Measure, store: &Store) -> Result<Tested> {
        let Self {
            workspace,
            scope,
            records,
            console,
            ..
        } = *self;
        let mut args = self.args.clone();
        // An archive is built already, and doctests alone leave the programs unbuilt.
        let is_measured = measure == Measure::Surfaces && !args.doc && args.archive_file.is_none();
        let settings = is_measured.then(|| Settings::load(workspace)).transpose()?;
        let begin = || Instrumentation::begin(workspace, &store.directory, console);
        let instrumentation = is_measured.then(begin).transpose()?;
        if let Some(apart) = instrumentation
            .as_ref()
            .and_then(|it| it.own_target_directory())
        {
            args.target_dir = Some(apart.into());
        }
        let prepare = &|stage, command: &mut Command| {
            if let Some(instrumentation) = &instrumentation {
                instrumentation.prepare(stage, command);
            }
        };
        let cargo = Cargo {
            workspace,
            args: &args,
            scope,
            records,
            console,
            prepare,
        };

        let build = cargo.build()?;
        let configuration = cargo.configuration(build.as_ref().unwrap_or(&Build::default()))?;
        let mut sources = Sources::new(&workspace.metadata, configuration);
        // To the gate, a source that does not parse is unreadable input even if it broke the build.
        let settings = settings.filter(|_| build.is_some() || args.records.is_none());
        let list = |settings: Settings| sources.surfaces(&settings.selection(&scope.packages));
        let inventory = settings.map(list).transpose()?;

        let tested = match &build {
            Some(_) => cargo.test()?,
            None => Tested::NOT_BUILT,
        };
        if let (Some(instrumentation), Some(inventory), Some(build)) =
            (instrumentation, inventory, build)
        {
            let measured = instrumentation.measure(inventory, &build.artifacts)?;
            folder::write(records, folder::SURFACES, &measured)?;
        }
        strangers::remove(records, workspace)?;
        merge::name_spaces(records, args.runner(), &mut sources, console)?;
        Ok(tested)
    }
}
