//! What stands for the warehouse in a build without it.

use anyhow::{Result, ensure};
use utfallsrum_core::gate::{Facts, GateReport, SurfaceKey};
use utfallsrum_core::history::History;

use super::{LEFT_OUT, WarehouseArgs};
use crate::folder::{Fingerprint, Scope};
use crate::gate::{Evidence, Settings};
use crate::{Console, Workspace};

/// A type with no values.
pub enum Warehouse {}

impl Warehouse {
    /// None. The flag is an error; the setting, which a whole team shares, only a warning.
    pub fn choose(
        args: &WarehouseArgs,
        _: &Workspace,
        settings: &Settings,
        console: &Console,
    ) -> Result<Option<Self>> {
        ensure!(args.warehouse.is_none(), "--warehouse: {LEFT_OUT}");
        if settings.warehouse.is_some() {
            console.warn(format!("`warehouse` in Cargo.toml is ignored: {LEFT_OUT}"));
        }
        Ok(None)
    }

    /// Cannot be called.
    pub fn store(&self, _: &Evidence, _: &GateReport) -> Result<()> {
        match *self {}
    }

    /// Cannot be called.
    pub fn newest(&self, _: &Scope, _: &Fingerprint) -> Result<Option<Facts>> {
        match *self {}
    }

    /// Cannot be called.
    pub fn history(&self, _: Option<&SurfaceKey>, _: usize) -> Result<History> {
        match *self {}
    }
}
