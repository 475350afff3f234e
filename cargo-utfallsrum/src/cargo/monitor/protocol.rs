//! What the subcommand and its monitors tell each other, through the files of one folder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The first argument of a monitor. The second is an index into [`Plan::runners`].
pub(crate) const MONITOR_FLAG: &str = "--utfallsrum-monitor";

/// The variable that tells a monitor where the [`Exchange`] is.
pub(super) const EXCHANGE_VARIABLE: &str = "UTFALLSRUM_MONITOR";

/// What a monitor needs in order to start a test as cargo would have.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Plan {
    /// The user's runners, each a program and its arguments. One that is empty stands for none.
    pub(super) runners: Vec<Vec<OsString>>,
    /// The user's values of the variables that were changed to install the monitor.
    pub(super) variables: Vec<(String, Option<OsString>)>,
}

/// What a process is started for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Start {
    /// The name of the binary's file.
    pub(crate) binary: String,
    /// Under nextest, the one test that it runs, named as in a record's header.
    pub(crate) test: Option<String>,
}

/// What a monitor saw.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Event {
    Started(Start),
    /// The process of this test ended without being told to.
    Ended {
        test: String,
    },
    /// A test failed. Under nextest, it may yet be started again and pass.
    Failed {
        test: String,
    },
    /// A process left out tests that it was started to run.
    LeftTestsOut,
    /// This binary holds spaces, and its process did not declare them.
    Undeclared {
        binary: String,
    },
}

/// The folder.
#[derive(Debug)]
pub(super) struct Exchange(pub(super) PathBuf);

impl Exchange {
    pub(super) fn create(&self, plan: &Plan) -> io::Result<()> {
        fs::create_dir(self.records())?;
        File::create(self.0.join("events.jsonl"))?;
        fs::write(self.0.join("plan.json"), serde_json::to_vec(plan)?)
    }

    pub(super) fn plan(&self) -> io::Result<Plan> {
        Ok(serde_json::from_slice(&fs::read(
            self.0.join("plan.json"),
        )?)?)
    }

    /// Appends an event in one write, since monitors run side by side.
    pub(super) fn report(&self, event: &Event) -> io::Result<()> {
        let line = serde_json::to_string(event)? + "\n";
        let mut file = File::options()
            .append(true)
            .open(self.0.join("events.jsonl"))?;
        file.write_all(line.as_bytes())
    }

    pub(super) fn events(&self) -> io::Result<Vec<Event>> {
        let bytes = fs::read(self.0.join("events.jsonl"))?;
        let events = serde_json::Deserializer::from_slice(&bytes).into_iter();
        Ok(events.collect::<Result<_, _>>()?)
    }

    /// Holds a folder of records for each test binary.
    pub(super) fn records(&self) -> PathBuf {
        self.0.join("records")
    }

    /// Where the processes of one binary record. Every doctest has the same file name, in a folder
    /// of its own.
    pub(super) fn records_of(&self, binary: &Path) -> PathBuf {
        let mut name = OsString::new();
        name.extend(binary.iter().rev().take(2));
        self.records().join(name)
    }
}
