//! The stand-in for `Warehouse` in a build without the feature `warehouse`.

use anyhow::{Result, ensure};
use utfallsrum_core::gate::{Facts, GateReport, StoredRun, SurfaceKey};
use utfallsrum_core::history::History;

use super::{LEFT_OUT, Tested, WarehouseArgs};
use crate::folder::{Digests, Fingerprint, Scope};
use crate::gate::GateRun;
use crate::{Console, Workspace};

/// It has no variants, so none of its methods can be called.
pub enum Warehouse {}

impl Warehouse {
    /// Always `None`. `--warehouse` is an error. The setting only gets a warning, since it is
    /// shared with a team whose other builds may have the feature.
    pub fn choose(
        args: &WarehouseArgs,
        workspace: &Workspace,
        console: &Console,
    ) -> Result<Option<Self>> {
        ensure!(args.warehouse.is_none(), "--warehouse: {LEFT_OUT}");
        if workspace.settings()?.warehouse.is_some() {
            console.warn(format!("`warehouse` in Cargo.toml is ignored: {LEFT_OUT}"));
        }
        Ok(None)
    }

    /// Cannot be called.
    pub fn store(&self, _: &GateRun, _: &GateReport) -> Result<()> {
        match *self {}
    }

    /// Cannot be called.
    pub fn location(&self) -> String {
        match *self {}
    }

    /// Cannot be called.
    pub fn sequence(&self) -> Result<i64> {
        match *self {}
    }

    /// Cannot be called.
    pub fn latest(&self) -> Result<Vec<Tested>> {
        match *self {}
    }

    /// Cannot be called.
    pub fn standing(
        &self,
        _: &Scope,
        _: &Fingerprint,
        _: impl FnMut(&Digests) -> bool,
    ) -> Result<Vec<(StoredRun, Facts)>> {
        match *self {}
    }

    /// Cannot be called.
    pub fn history(&self, _: Option<&SurfaceKey>, _: usize, _: bool) -> Result<History> {
        match *self {}
    }
}
