//! Stored gate runs over time. These types are the JSON of `history`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::gate::Verdict;

/// The latest runs of one workspace, and what got worse in the last of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The version of this layout. Fields are only ever added.
    pub format: u32,
    /// The name of the workspace.
    pub workspace: String,
    /// The runs, oldest first.
    pub runs: Vec<RunSummary>,
    /// The one surface that was asked for, if any.
    pub surface: Option<SurfaceTrend>,
    /// The run that the last one is compared with: the one before it with the same scope.
    pub compared_with: Option<String>,
    /// What got worse since that run, sorted by key.
    pub worse: Vec<Regression>,
    /// What got worse in each of the runs, by its id. It is read only for the HTML page.
    #[serde(skip)]
    pub worse_by_run: HashMap<String, Vec<Regression>>,
}

impl History {
    /// The value of [`format`](Self::format).
    pub const FORMAT: u32 = 1;
}

/// One stored run, with the verdict that it got then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSummary {
    /// The name of the run.
    pub run_id: String,
    /// When it ran, in microseconds since the Unix epoch.
    pub ts_micros: i64,
    /// The name of the workspace.
    pub workspace: String,
    /// The git commit that was checked out, if there was one.
    pub commit: Option<String>,
    /// The packages, features and target that were tested.
    pub scope: String,
    /// The digest of the sources.
    pub fingerprint: String,
    /// Whether the gate was green.
    pub green: bool,
    /// Why it was red.
    pub reasons: Vec<String>,
    /// The number of surfaces.
    pub total: usize,
    /// How many of them were covered.
    pub covered: usize,
    /// How many were excused.
    pub allowlisted: usize,
    /// How many were neither.
    pub gap: usize,
    /// How many branches the code of all spaces had, if they were measured.
    pub branches_total: Option<usize>,
    /// How many of them a hit took.
    pub branches_taken: Option<usize>,
}

/// One surface over time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SurfaceTrend {
    /// `kind:id@mode`.
    pub key: String,
    /// One for each of the history's runs that had the surface, oldest first.
    pub points: Vec<SurfacePoint>,
}

/// One surface in one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SurfacePoint {
    /// The run.
    pub run_id: String,
    /// When it ran, in microseconds since the Unix epoch.
    pub ts_micros: i64,
    /// `kind:id@mode`.
    pub surface_key: String,
    /// Whether it was covered, excused or neither.
    pub verdict: Verdict,
    /// The allowlist's reason, or why the surface was missing.
    pub reason: Option<String>,
    /// The score of its space, from 0 to 1, if it had one.
    pub utfallsrum_covered: Option<f64>,
    /// How many branches the code of its space had, if they were measured.
    pub branches_total: Option<usize>,
    /// How many of them a hit took.
    pub branches_taken: Option<usize>,
}

impl SurfacePoint {
    /// The share of its branches that were taken, if they were measured.
    fn branch_share(&self) -> Option<f64> {
        Some(match (self.branches_taken?, self.branches_total?) {
            (_, 0) => 1.0,
            (taken, total) => taken as f64 / total as f64,
        })
    }
}

/// A surface with a worse verdict, a lower score or a smaller share of its branches taken than in
/// the run before, or a new gap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    /// `kind:id@mode`.
    pub key: String,
    /// How it stood, unless it is new.
    pub before: Option<SurfacePoint>,
    /// How it stands.
    pub after: SurfacePoint,
}

/// The surfaces of `after` that stand worse than in `before`, sorted by key.
#[must_use]
pub fn regressions(before: Vec<SurfacePoint>, after: Vec<SurfacePoint>) -> Vec<Regression> {
    let mut before: HashMap<_, _> = (before.into_iter())
        .map(|point| (point.surface_key.clone(), point))
        .collect();
    let mut worse = Vec::new();
    for after in after {
        let key = after.surface_key.clone();
        let before = before.remove(&key);
        let is_worse = match &before {
            None => after.verdict == Verdict::Missing,
            Some(before) => {
                after.verdict > before.verdict
                    || after.utfallsrum_covered < before.utfallsrum_covered
                    || (after.branch_share().zip(before.branch_share()))
                        .is_some_and(|(now, then)| now < then)
            }
        };
        if is_worse {
            worse.push(Regression { key, before, after });
        }
    }
    worse.sort_by(|a, b| a.key.cmp(&b.key));
    worse
}
