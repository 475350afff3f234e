//! The subcommand's side: sets the monitors up, and afterwards gathers what they saw.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;
use utfallsrum_core::record::Record;

use super::install::Installation;
use super::protocol::{Event, Exchange, Start};
use crate::cargo::driver::Cargo;
use crate::folder;

/// The monitors of one run.
pub(crate) struct Session {
    exchange: Exchange,
    installation: Installation,
    _folder: TempDir,
}

/// What the monitors saw.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    pub(crate) started: BTreeSet<Start>,
    /// The tests whose last attempt failed or timed out.
    pub(crate) failed: BTreeSet<String>,
    /// Whether a process left out tests that it was started to run.
    pub(crate) left_tests_out: bool,
    /// The file names of the binaries that hold spaces and declared none.
    pub(crate) undeclared: BTreeSet<String>,
}

impl Session {
    pub(crate) fn begin(cargo: &Cargo<'_>) -> Result<Self> {
        // The folder has a new name each time, so nothing from an earlier run can write into it.
        let parent = cargo.state.join("monitor");
        let _ = fs::remove_dir_all(&parent);
        let cannot_write = || format!("cannot write in {}", parent.display());
        let folder = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
        let folder = folder.with_context(cannot_write)?;
        let installation = Installation::new(cargo, folder.path())?;
        let exchange = Exchange(folder.path().to_owned());
        exchange
            .create(&installation.plan)
            .with_context(cannot_write)?;
        Ok(Self {
            exchange,
            installation,
            _folder: folder,
        })
    }

    /// Makes a command of cargo or nextest start monitors. It must follow the user's `--config`s.
    pub(crate) fn attach(&self, command: &mut Command) {
        command.envs(self.installation.variables.iter().cloned());
        command.args(&self.installation.arguments);
        // If we run inside a test of nextest ourselves, that test is not one of ours.
        command.env_remove("NEXTEST_TEST_NAME");
    }

    /// Moves the records of every binary into the run's folder.
    pub(crate) fn finish(self, records: &Path) -> Result<Seen> {
        let mut seen = Seen::default();
        let mut cut_short = HashSet::new();
        for event in (self.exchange.events()).context("cannot read what the monitors saw")? {
            match event {
                Event::Started(start) => {
                    if let Some(test) = &start.test {
                        seen.failed.remove(test);
                        cut_short.insert(test.clone());
                    }
                    seen.started.insert(start);
                }
                Event::Ended { test } => drop(cut_short.remove(&test)),
                Event::Failed { test } => drop(seen.failed.insert(test)),
                Event::LeftTestsOut => seen.left_tests_out = true,
                Event::Undeclared { binary } => drop(seen.undeclared.insert(binary)),
            }
        }
        (seen.failed).extend(cut_short.iter().map(|test| format!("{test} (timed out)")));
        for binary in folder::entries(&self.exchange.records())? {
            let source = self.exchange.records().join(binary);
            for name in (folder::entries(&source)?.iter()).filter(|it| folder::is_record(it)) {
                let (from, to) = (source.join(name), records.join(name));
                (fs::rename(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop)))
                    .with_context(|| format!("cannot write {}", to.display()))?;
                if !cut_short.is_empty() {
                    end_if_cut_short(&to, &cut_short)?;
                }
            }
        }
        Ok(seen)
    }
}

/// Adds the last line to the file of a test that nextest ended at a timeout. Whether that test
/// passed is for nextest to say, and the file has all that the test found until then.
fn end_if_cut_short(path: &Path, cut_short: &HashSet<String>) -> Result<()> {
    let attempt = folder::open_records(path).map(|reader| reader.header.attempt);
    if attempt.is_ok_and(|it| it.is_some_and(|it| cut_short.contains(&it.test))) {
        let mut file = File::options().append(true).open(path)?;
        writeln!(file, "{}", Record::End {})?;
    }
    Ok(())
}
