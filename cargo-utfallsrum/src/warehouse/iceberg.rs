//! The warehouse of a build that has one.

use std::env;

use anyhow::{Context, Result, anyhow};
use utfallsrum_core::gate::{Facts, GateReport, Provenance, StoredRun, SurfaceKey};
use utfallsrum_core::history::History;
use utfallsrum_warehouse::{Location, Origin};

use super::{Tested, WarehouseArgs};
use crate::folder::{Digests, Fingerprint, Scope};
use crate::gate::GateRun;
use crate::{Console, Workspace};

const DEFAULT_FOLDER: &str = ".utfallsrum/warehouse";

/// How many runs are searched for the one that is nearest to a checkout.
const LATEST: usize = 20;

/// The stored runs of one workspace.
pub struct Warehouse {
    tables: utfallsrum_warehouse::Warehouse,
    workspace: String,
    console: Console,
}

impl Warehouse {
    /// The warehouse that the flag or the settings choose. Nothing is opened yet.
    pub fn choose(
        args: &WarehouseArgs,
        workspace: &Workspace,
        console: &Console,
    ) -> Result<Option<Self>> {
        let settings = workspace.settings()?;
        let location = match &args.warehouse {
            Some(flag) => Location::parse(flag, &env::current_dir()?).context("--warehouse")?,
            None => {
                let setting = settings.warehouse.as_deref().unwrap_or(DEFAULT_FOLDER);
                Location::parse(setting, workspace.root()).context("`warehouse` in Cargo.toml")?
            }
        };
        let (warner, place) = (console.clone(), location.to_string());
        let warn = move |damage: &str| warner.warn(format!("in {place}, {damage}"));
        Ok(Some(Self {
            tables: utfallsrum_warehouse::Warehouse::at(location, warn),
            workspace: settings.name.clone(),
            console: console.clone(),
        }))
    }

    /// Stores a run with the verdict that it got.
    pub fn store(&self, run: &GateRun, report: &GateReport) -> Result<()> {
        let origin = Origin {
            commit: run.commit.clone(),
            provenance: run.provenance.clone(),
            files: run.sources.clone(),
            ..origin(&run.scope, &run.fingerprint)
        };
        let message = format!("the run in {}", self.tables.location());
        self.console.status("Storing", message);
        let stored = self.tables.store(&origin, &run.facts, report);
        stored.map_err(|error| anyhow!("{error}\npass --no-store to skip storing"))
    }

    /// Where it is.
    pub fn location(&self) -> String {
        self.tables.location().to_string()
    }

    /// The sequence number of the last stored run.
    pub fn sequence(&self) -> Result<i64> {
        Ok(self.tables.sequence()?)
    }

    /// The runs of this scope and these sources that no later run has replaced, oldest first.
    /// `is_unchanged` is asked about the other files that each run's build read.
    pub fn standing(
        &self,
        scope: &Scope,
        fingerprint: &Fingerprint,
        mut is_unchanged: impl FnMut(&Digests) -> bool,
    ) -> Result<Vec<(StoredRun, Facts)>> {
        let applies = |run: &Provenance| is_unchanged(&run.also_read);
        Ok((self.tables).standing(&self.workspace, &origin(scope, fingerprint), applies)?)
    }

    /// What the latest runs tested, newest first.
    pub fn latest(&self) -> Result<Vec<Tested>> {
        let origins = self.tables.origins(&self.workspace, LATEST)?.into_iter();
        let tested = |origin: Origin| Tested {
            scope: origin.scope,
            sources: origin.files,
            also_read: origin.provenance.also_read,
        };
        Ok(origins.map(tested).collect())
    }

    /// The last `count` runs, and how the surface `key` stood in each.
    /// With `compares_each`, also what got worse in each of them.
    pub fn history(
        &self,
        key: Option<&SurfaceKey>,
        count: usize,
        compares_each: bool,
    ) -> Result<History> {
        let mut history = self.tables.history(&self.workspace, key, count)?;
        if compares_each {
            self.tables.compare_each_run(&mut history)?;
        }
        Ok(history)
    }
}

fn origin(scope: &Scope, fingerprint: &Fingerprint) -> Origin {
    Origin {
        scope: scope.to_string(),
        fingerprint: fingerprint.to_string(),
        ..Origin::default()
    }
}
