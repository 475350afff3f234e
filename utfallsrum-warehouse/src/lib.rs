//! The history of `utfallsrum`'s release gate, in three Apache Iceberg tables.
//!
//! A [`Warehouse`] is a folder with an embedded SQLite catalog, or a REST catalog that a team
//! shares. A run is appended to `surface_coverage` and `test_results`, and last to `runs`. It
//! exists once that last row does, so a process that dies leaves its run whole or absent.
//!
//! The calls block. From async code, make them on a thread that may block.

mod catalog;
mod environment;
mod error;
mod history;
mod location;
mod run;
mod table;

use utfallsrum_core::gate::{Facts, GateReport, Provenance, StoredRun, SurfaceKey};
use utfallsrum_core::history::History;

use crate::catalog::{Connection, Warn};
use crate::error::Context;

pub use environment::TOKEN_VARIABLE;
pub use error::Error;
pub use location::{BadLocation, Location, RestUrl};
pub use run::Origin;

/// The stored runs at one [`Location`]. Each call opens it anew, and only storing creates it.
pub struct Warehouse {
    location: Location,
    warn: Box<Warn>,
}

impl Warehouse {
    /// The warehouse at `location`, which need not exist yet. `warn` is told of damage that a call
    /// worked around.
    #[must_use]
    pub fn at(location: Location, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let warn = Box::new(warn);
        Self { location, warn }
    }

    /// Where it is.
    #[must_use]
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Appends a run: its `facts`, without their run-time values, and the `report` they got.
    pub fn store(&self, origin: &Origin, facts: &Facts, report: &GateReport) -> Result<(), Error> {
        self.block_on("store the run in", async {
            let connection = Connection::for_writing(&self.location, &self.warn).await?;
            let stored = run::store(&connection, origin, facts, report).await;
            connection.explain(stored).await
        })
    }

    /// The sequence number of the last stored run, or 0. See [`Provenance::started_after`].
    pub fn sequence(&self) -> Result<i64, Error> {
        self.read(0, run::sequence)
    }

    /// The workspace's runs with `origin`'s scope and fingerprint that no later run has replaced,
    /// green or not, oldest first. Only runs for which `applies` holds are considered.
    pub fn standing(
        &self,
        workspace: &str,
        origin: &Origin,
        applies: impl FnMut(&Provenance) -> bool,
    ) -> Result<Vec<(StoredRun, Facts)>, Error> {
        self.read(Vec::new(), async |connection| {
            run::standing(connection, workspace, origin, applies).await
        })
    }

    /// What the workspace's last `count` runs tested, newest first.
    pub fn origins(&self, workspace: &str, count: usize) -> Result<Vec<Origin>, Error> {
        self.read(Vec::new(), async |connection| {
            run::origins(connection, workspace, count).await
        })
    }

    /// The workspace's last `count` runs, and how the surface `key` stood in each.
    pub fn history(
        &self,
        workspace: &str,
        key: Option<&SurfaceKey>,
        count: usize,
    ) -> Result<History, Error> {
        let empty = history::empty(workspace, key);
        self.read(empty.clone(), async |connection| {
            history::read(connection, empty, count).await
        })
    }

    /// Fills [`History::worse_by_run`]. It reads every surface of every run in the history.
    pub fn compare_each_run(&self, history: &mut History) -> Result<(), Error> {
        history.worse_by_run = self.read(Default::default(), async |connection| {
            history::worse_by_run(connection, history).await
        })?;
        Ok(())
    }

    /// Gives `absent` if there is no warehouse yet.
    fn read<T>(
        &self,
        absent: T,
        read: impl AsyncFnOnce(&Connection) -> iceberg::Result<T>,
    ) -> Result<T, Error> {
        self.block_on("read", async {
            match Connection::for_reading(&self.location, &self.warn).await? {
                Some(connection) => connection.explain(read(&connection).await).await,
                None => Ok(absent),
            }
        })
    }

    fn block_on<T>(
        &self,
        action: &'static str,
        work: impl Future<Output = iceberg::Result<T>>,
    ) -> Result<T, Error> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        (runtime.enable_all().build())
            .context("cannot start a runtime")
            .and_then(|runtime| runtime.block_on(work))
            .map_err(|error| Error::new(action, &self.location, &error))
    }
}
