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

use utfallsrum_core::gate::{Facts, GateReport, SurfaceKey};
use utfallsrum_core::history::History;

use crate::catalog::Connection;
use crate::error::Context;

pub use environment::TOKEN_VARIABLE;
pub use error::Error;
pub use location::{BadLocation, Location, RestUrl};
pub use run::Origin;

/// The stored runs at one [`Location`]. Each call opens it anew, and only storing creates it.
#[derive(Clone, Debug)]
pub struct Warehouse {
    location: Location,
}

impl Warehouse {
    /// The warehouse at `location`, which need not exist yet.
    #[must_use]
    pub fn at(location: Location) -> Self {
        Self { location }
    }

    /// Where it is.
    #[must_use]
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Appends a run: its `facts`, without their run-time values, and the `report` they got.
    pub fn store(&self, origin: &Origin, facts: &Facts, report: &GateReport) -> Result<(), Error> {
        self.block_on("store the run in", async {
            let connection = Connection::for_writing(&self.location).await?;
            run::store(&connection, origin, facts, report).await
        })
    }

    /// The facts of the workspace's newest run with this scope and fingerprint, green or not.
    pub fn newest(&self, workspace: &str, origin: &Origin) -> Result<Option<Facts>, Error> {
        self.block_on("read", async {
            match Connection::for_reading(&self.location).await? {
                Some(connection) => run::newest(&connection, workspace, origin).await,
                None => Ok(None),
            }
        })
    }

    /// The workspace's last `count` runs, and how the surface `key` stood in each.
    pub fn history(
        &self,
        workspace: &str,
        key: Option<&SurfaceKey>,
        count: usize,
    ) -> Result<History, Error> {
        self.block_on("read", async {
            let connection = Connection::for_reading(&self.location).await?;
            history::read(connection.as_ref(), workspace, key, count).await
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
