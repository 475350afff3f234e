//! The failed runs in a target directory, which `gate --no-run` must not overlook. Only the gate
//! stores its runs, and the last run is soon replaced, so these are noted apart.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utfallsrum_core::gate::{Flaw, Platform};

use crate::digest;
use crate::fingerprint::Checkout;
use crate::folder::{Digests, Fingerprint, Scope};
use crate::merge::Merged;
use crate::state::{self, StateDir};

/// The failures of one scope and fingerprint that no later run has cleared.
pub(super) struct Failures {
    path: PathBuf,
    failures: Vec<Failure>,
}

#[derive(Serialize, Deserialize)]
struct Failure {
    run_id: String,
    started: Timestamp,
    platform: Platform,
    also_read: Digests,
    what: String,
}

impl Failures {
    pub(super) fn of(state: &StateDir, scope: &Scope, sources: &Fingerprint) -> Result<Self> {
        let name = digest::of(format!("{sources} {scope}")) + ".json";
        let path = state.directory.join("failures").join(name);
        let remedy = "the list of failed runs is damaged; delete it, and run the gate";
        let failures = state::load(&path).context(remedy)?;
        Ok(Self { path, failures })
    }

    /// Notes a run that has just ended. Runs in one target directory take turns, so it is later
    /// than every noted failure, whatever the clock says.
    pub(super) fn note(state: &StateDir, merged: &Merged) -> Result<()> {
        for (_, run) in &merged.runs {
            let mut known = Self::of(state, &run.scope, &run.fingerprint)?;
            let (platform, failure) = (run.platform(), merged.failure());
            if failure.is_some() || (run.is_whole() && merged.problems.is_empty()) {
                let agrees = |(name, digest): (&String, &String)| {
                    run.also_read.get(name).is_none_or(|it| it == digest)
                };
                (known.failures).retain(|it| {
                    !(platform.replaces(&it.platform) && it.also_read.iter().all(agrees))
                });
            }
            known.failures.extend(failure.map(|what| Failure {
                run_id: run.id.clone(),
                started: run.started,
                platform,
                also_read: run.also_read.clone(),
                what: what.to_owned(),
            }));
            if !known.failures.is_empty() {
                state::save(&known.path, &known.failures)?;
            } else if known.path.exists() {
                fs::remove_file(&known.path)?;
            }
        }
        Ok(())
    }

    /// A flaw for each failure of the sources as they are now, other than the runs in `judged`.
    pub(super) fn flaws(self, checkout: &mut Checkout<'_>, judged: &[String]) -> Vec<Flaw> {
        let standing = self.failures.into_iter().filter(|failure| {
            !judged.contains(&failure.run_id) && checkout.change_in(&failure.also_read).is_none()
        });
        let flaw = |Failure {
                        what,
                        started,
                        platform,
                        ..
                    }| {
            Flaw::Failed(format!(
                "{what} here at {started:.0}, on {platform}; \
                 run all the tests here again to clear that"
            ))
        };
        standing.map(flaw).collect()
    }
}
