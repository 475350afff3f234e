//! The warehouse of a build that has one.

use std::env;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use utfallsrum_core::gate::{Facts, GateReport, SurfaceKey};
use utfallsrum_core::history::History;
use utfallsrum_warehouse::{Location, Origin};

use super::WarehouseArgs;
use crate::folder::{Fingerprint, Scope};
use crate::gate::GateRun;
use crate::{Console, Workspace};

const DEFAULT_FOLDER: &str = ".utfallsrum/warehouse";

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
        Ok(Some(Self {
            tables: utfallsrum_warehouse::Warehouse::at(location),
            workspace: settings.name.clone(),
            console: console.clone(),
        }))
    }

    /// Stores a run with the verdict that it got.
    pub fn store(&self, run: &GateRun, report: &GateReport) -> Result<()> {
        let origin = Origin {
            commit: run.commit.clone(),
            ..origin(&run.scope, &run.fingerprint)
        };
        let message = format!("the run in {}", self.tables.location());
        self.console.status("Storing", message);
        let stored = self.tables.store(&origin, &run.facts, report);
        stored.map_err(|error| anyhow!("{error}\n--no-store gates without storing"))
    }

    /// The facts of the newest run of this scope and these sources.
    pub fn newest(&self, scope: &Scope, fingerprint: &Fingerprint) -> Result<Option<Facts>> {
        let facts = (self.tables).newest(&self.workspace, &origin(scope, fingerprint))?;
        if let Some(facts) = &facts {
            let time = Timestamp::from_microsecond(facts.ts_micros)?;
            let message = format!("the run of {time:.0} in {}", self.tables.location());
            self.console.status("Found", message);
        }
        Ok(facts)
    }

    /// The last `count` runs, and how the surface `key` stood in each.
    pub fn history(&self, key: Option<&SurfaceKey>, count: usize) -> Result<History> {
        Ok(self.tables.history(&self.workspace, key, count)?)
    }
}

fn origin(scope: &Scope, fingerprint: &Fingerprint) -> Origin {
    Origin {
        scope: scope.to_string(),
        fingerprint: fingerprint.to_string(),
        commit: None,
    }
}
