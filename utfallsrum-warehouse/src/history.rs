//! The latest runs, one surface over them, and what got worse.

use std::collections::{HashMap, HashSet};

use iceberg::Result;
use iceberg::expr::Predicate;
use iceberg::table::Table;
use utfallsrum_core::gate::SurfaceKey;
use utfallsrum_core::history::{
    History, Regression, RunSummary, SurfacePoint, SurfaceTrend, regressions,
};

use crate::catalog::Connection;
use crate::table::{self, RUNS, SURFACE_COVERAGE, equals, since, stored_at};

/// The fields of [`RunSummary`].
const SUMMARY: &[&str] = &[
    "run_id",
    "ts_micros",
    "workspace",
    "commit",
    "scope",
    "fingerprint",
    "green",
    "reasons",
    "total",
    "covered",
    "allowlisted",
    "gap",
    "branches_total",
    "branches_taken",
];

/// The fields of [`SurfacePoint`].
const POINT: &[&str] = &[
    "run_id",
    "ts_micros",
    "surface_key",
    "verdict",
    "reason",
    "utfallsrum_covered",
    "branches_total",
    "branches_taken",
];

pub(crate) fn empty(workspace: &str, key: Option<&SurfaceKey>) -> History {
    History {
        format: History::FORMAT,
        workspace: workspace.to_owned(),
        runs: Vec::new(),
        surface: key.map(|key| SurfaceTrend {
            key: key.to_string(),
            points: Vec::new(),
        }),
        compared_with: None,
        worse: Vec::new(),
        worse_by_run: HashMap::new(),
    }
}

/// Fills an [`empty`] history with the last `count` runs.
pub(crate) async fn read(
    connection: &Connection,
    mut history: History,
    count: usize,
) -> Result<History> {
    // A run is written to `runs` last. Loading `runs` first thus sees no run without its coverage.
    let runs = connection.table(RUNS.name).await?;
    let coverage = connection.table(SURFACE_COVERAGE.name).await?;
    let (Some(runs), Some(coverage)) = (runs, coverage) else {
        return Ok(history);
    };

    let ours = equals("workspace", &history.workspace);
    history.runs = last_runs(&runs, ours.clone(), count).await?;
    let Some(last) = history.runs.last() else {
        return Ok(history);
    };

    let mut surfaces = ours;
    if let Some(trend) = &mut history.surface {
        surfaces = surfaces.and(equals("surface_key", &trend.key));
        trend.points = points(&coverage, surfaces.clone(), &history.runs).await?;
    }

    if let Some(previous) = run_before(&runs, last).await? {
        let of = |run| points_of(&coverage, surfaces.clone(), run);
        history.worse = regressions(of(&previous).await?, of(last).await?);
        history.compared_with = Some(previous.run_id);
    }
    Ok(history)
}

/// Compares each run of a history with the one before it that has the same scope.
pub(crate) async fn worse_by_run(
    connection: &Connection,
    history: &History,
) -> Result<HashMap<String, Vec<Regression>>> {
    let mut worse = HashMap::new();
    let runs = connection.table(RUNS.name).await?;
    let (Some(runs), Some(coverage)) = (runs, connection.table(SURFACE_COVERAGE.name).await?)
    else {
        return Ok(worse);
    };
    let ours = || equals("workspace", &history.workspace);
    let mut latest_of_scope = HashMap::new();
    for run in &history.runs {
        let after = points_of(&coverage, ours(), run).await?;
        let mut before = latest_of_scope.insert(&run.scope, after.clone());
        if before.is_none()
            && let Some(previous) = run_before(&runs, run).await?
        {
            before = Some(points_of(&coverage, ours(), &previous).await?);
        }
        worse.extend(before.map(|before| (run.run_id.clone(), regressions(before, after))));
    }
    Ok(worse)
}

/// The latest earlier run with the same scope.
async fn run_before(runs: &Table, run: &RunSummary) -> Result<Option<RunSummary>> {
    let earlier = equals("workspace", &run.workspace).and(since(run.ts_micros).negate());
    let comparable = earlier.and(equals("scope", &run.scope));
    Ok(last_runs(runs, comparable, 1).await?.pop())
}

async fn points_of(
    coverage: &Table,
    filter: Predicate,
    run: &RunSummary,
) -> Result<Vec<SurfacePoint>> {
    let run = stored_at(run.ts_micros).and(equals("run_id", &run.run_id));
    table::scan(coverage, POINT, filter.and(run)).await
}

/// The last `count` runs that pass `filter`, oldest first.
async fn last_runs(runs: &Table, filter: Predicate, count: usize) -> Result<Vec<RunSummary>> {
    let mut found: Vec<RunSummary> = table::newest(runs, SUMMARY, filter, count).await?;
    found.sort_by(|a, b| (a.ts_micros, &a.run_id).cmp(&(b.ts_micros, &b.run_id)));
    Ok(found.split_off(found.len().saturating_sub(count)))
}

/// The rows of `runs` that pass `filter`, oldest first. Rows whose run is not in `runs` are dropped:
/// a process that was killed half-way left them.
async fn points(
    coverage: &Table,
    filter: Predicate,
    runs: &[RunSummary],
) -> Result<Vec<SurfacePoint>> {
    let start = runs.first().map_or(i64::MAX, |run| run.ts_micros);
    let mut points: Vec<SurfacePoint> =
        table::scan(coverage, POINT, filter.and(since(start))).await?;
    let stored: HashSet<&str> = runs.iter().map(|run| &*run.run_id).collect();
    points.retain(|point| stored.contains(&*point.run_id));
    points.sort_by(|a, b| (a.ts_micros, &a.run_id).cmp(&(b.ts_micros, &b.run_id)));
    Ok(points)
}
