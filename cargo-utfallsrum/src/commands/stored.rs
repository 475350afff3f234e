//! Finds earlier runs of the current sources, so that a command can answer without testing again.

use std::fmt::{self, Display};

use anyhow::Result;
use jiff::Timestamp;
use utfallsrum_core::gate::{Facts, StoredRun, TestStatus};

use super::failures::Failures;
use crate::cargo::RunArgs;
use crate::fingerprint::{Checkout, Sources};
use crate::folder::{self, Fingerprint, RunFile, Scope};
use crate::gate::GateRun;
use crate::merge::{self, Merged};
use crate::state::StateDir;
use crate::warehouse::{Tested, Warehouse};
use crate::{Console, Workspace};

/// The error of `--no-run` when no stored run is of this scope and these sources.
#[derive(Clone, Debug)]
pub struct NoStoredRun {
    scope: Scope,
    /// How the checkout differs from the run that is most like it.
    difference: Option<String>,
}

impl Display for NoStoredRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = &self.scope;
        write!(f, "no stored run of `{scope}` matches the current sources")?;
        if let Some(difference) = &self.difference {
            write!(f, ": {difference}")?;
        }
        f.write_str("; run the gate without --no-run")
    }
}

impl std::error::Error for NoStoredRun {}

/// The run that a command would make if it found none.
pub(super) struct Wanted<'a> {
    workspace: &'a Workspace,
    scope: Scope,
    console: &'a Console,
    checkout: Checkout<'a>,
    sources: Sources,
    /// The fingerprint that a run of format 1 gave the same sources.
    format_1_fingerprint: Fingerprint,
    /// Locked, so that no other run replaces the last one meanwhile.
    state: StateDir,
}

impl<'a> Wanted<'a> {
    pub(super) fn new(
        workspace: &'a Workspace,
        args: &RunArgs,
        console: &'a Console,
    ) -> Result<Self> {
        let state = StateDir::lock_for_reading(workspace, args.target_dir.as_deref(), console)?;
        let mut checkout = Checkout::new(workspace, args)?;
        let sources = checkout.sources()?;
        Ok(Self {
            workspace,
            scope: args.scope(workspace)?,
            console,
            format_1_fingerprint: checkout.without_modes(&sources)?.fingerprint(),
            sources,
            checkout,
            state,
        })
    }

    /// What `gate --no-run` judges: the runs that stand in the warehouse or, where none is in use,
    /// the last run. Any failure that is known in the target directory is added.
    pub(super) fn facts(mut self, warehouse: Option<&Warehouse>) -> Result<Facts> {
        let runs = match warehouse {
            Some(warehouse) => self.stored_runs(warehouse)?,
            None => {
                let can_be_judged =
                    |it: &RunFile| it.has_surfaces() || it.status == TestStatus::BuildFailed;
                let last = self.last_run(can_be_judged)?;
                let last = last.map(|merged| GateRun::of(merged, &self.scope, self.workspace));
                Vec::from_iter(last.transpose()?.map(|run| run.facts))
            }
        };
        let judged = Vec::from_iter(runs.iter().map(|facts| facts.run_id.clone()));
        let Some(mut facts) = runs.into_iter().reduce(Facts::unite) else {
            return Err(self.nothing_found(warehouse)?.into());
        };
        let failures = Failures::of(&self.state, &self.scope, &self.sources.fingerprint())?;
        (facts.flaws).extend(failures.flaws(&mut self.checkout, &judged));
        Ok(facts)
    }

    /// The last run, if it was a whole run of this scope and these sources, and its tests passed.
    pub(super) fn passed_run(mut self) -> Result<Option<Merged>> {
        self.last_run(|file| file.is_whole() && file.status == TestStatus::Passed)
    }

    fn stored_runs(&mut self, warehouse: &Warehouse) -> Result<Vec<Facts>> {
        let is_unchanged = |also_read: &_| self.checkout.change_in(also_read).is_none();
        let fingerprint = self.sources.fingerprint();
        let mut runs = warehouse.standing(&self.scope, &fingerprint, is_unchanged)?;
        if runs.is_empty() && self.format_1_fingerprint != fingerprint {
            runs = warehouse.standing(&self.scope, &self.format_1_fingerprint, |_| true)?;
            // A later run with that fingerprint had no executable file.
            runs.retain(|(run, _)| run.sequence.is_none());
        }
        let are_several = runs.len() > 1;
        let mut found = Vec::new();
        for (run, mut facts) in runs {
            let name = describe(&run)?;
            (self.console).status("Found", format!("{name} in {}", warehouse.location()));
            match run.provenance.parts.iter().any(|part| part.failed) {
                _ if !are_several => {}
                true => facts.notes.push(format!(
                    "{name} failed; to clear that, run all the tests again on that host and \
                     toolchain"
                )),
                false => facts.notes.push(format!("the verdict includes {name}")),
            }
            found.push(facts);
        }
        Ok(found)
    }

    fn last_run(&mut self, is_fit: impl Fn(&RunFile) -> bool) -> Result<Option<Merged>> {
        let last = self.last_run_file()?.filter(|file| {
            let is_of_format_1 = file.sources.is_empty();
            is_fit(file)
                && file.scope == self.scope
                && (file.fingerprint == self.sources.fingerprint()
                    || is_of_format_1 && file.fingerprint == self.format_1_fingerprint)
                && self.checkout.change_in(&file.also_read).is_none()
        });
        let folders = std::slice::from_ref(&self.state.last_run);
        last.map(|_| merge::folders(folders, self.console))
            .transpose()
    }

    fn last_run_file(&self) -> Result<Option<RunFile>> {
        let folder = self.state.finished_run().ok();
        folder.map(|it| folder::read(&it, folder::RUN)).transpose()
    }

    /// Compares the checkout with the latest runs, and says how it differs from the nearest.
    fn nothing_found(&mut self, warehouse: Option<&Warehouse>) -> Result<NoStoredRun> {
        let runs = match warehouse {
            Some(warehouse) => warehouse.latest()?,
            None => Vec::from_iter(self.last_run_file()?.map(|file| Tested {
                scope: file.scope.to_string(),
                sources: file.sources,
                also_read: file.also_read,
            })),
        };
        let scope = self.scope.to_string();
        let compared = runs
            .iter()
            .filter(|run| !run.sources.is_empty())
            .map(|run| {
                let mut changes = self.sources.changes_since(&run.sources);
                changes.extend(self.checkout.change_in(&run.also_read));
                (changes, &run.scope)
            });
        let nearest = compared.min_by_key(|(changes, theirs)| (changes.len(), **theirs != scope));
        let difference = nearest.and_then(|(changes, theirs)| match changes.as_slice() {
            [] => (*theirs != scope).then(|| format!("they were tested with `{theirs}`")),
            [only] => Some(format!("{only} since the nearest run")),
            [first, rest @ ..] => Some(format!(
                "{first} since the nearest run, and {} more differ",
                rest.len()
            )),
        });
        let scope = self.scope.clone();
        Ok(NoStoredRun { scope, difference })
    }
}

/// Such as `the run of 2027-01-02T14:23:43Z on x86_64-linux with rustc 1.95.0`.
fn describe(run: &StoredRun) -> Result<String> {
    let time = Timestamp::from_microsecond(run.ts_micros)?;
    let parts = run.provenance.parts.iter();
    let mut platforms = Vec::from_iter(parts.map(|part| part.platform.to_string()));
    platforms.sort();
    platforms.dedup();
    Ok(format!(
        "the run of {time:.0} on {}",
        platforms.join(" and ")
    ))
}
