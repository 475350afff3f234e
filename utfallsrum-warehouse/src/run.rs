//! One run as rows, and its facts read back.

use iceberg::Result;
use serde::{Deserialize, Serialize};
use utfallsrum_core::TestResultRow;
use utfallsrum_core::gate::{Facts, GateReport};
use utfallsrum_core::history::RunSummary;
use utfallsrum_core::report::Values;

use crate::catalog::Connection;
use crate::error::{Context, failure};
use crate::table::{self, RUNS, SURFACE_COVERAGE, TEST_RESULTS, equals, stored_at};

/// The version of the JSON in `runs.facts`. It rises only when an older reader would misjudge it.
const FACTS_FORMAT: i64 = 1;

/// What a run tested. Runs with the same scope and fingerprint can stand in for each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The packages, features and target.
    pub scope: String,
    /// The digest of the sources.
    pub fingerprint: String,
    /// The git commit that was checked out. It is only a label.
    pub commit: Option<String>,
}

#[derive(Serialize)]
struct RunRow {
    #[serde(flatten)]
    summary: RunSummary,
    #[serde(flatten)]
    facts: StoredFacts,
}

/// The facts are a column of `runs`, so that one commit stores both the run and its facts.
#[derive(Serialize, Deserialize)]
struct StoredFacts {
    facts_format: i64,
    facts: String,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Stamp {
    ts_micros: i64,
    run_id: String,
}

pub(crate) async fn store(
    connection: &Connection,
    origin: &Origin,
    facts: &Facts,
    report: &GateReport,
) -> Result<()> {
    let run = RunRow {
        summary: summary(origin, facts.ts_micros, report),
        facts: StoredFacts {
            facts_format: FACTS_FORMAT,
            facts: serde_json::to_string(&facts.clone().without_values())?,
        },
    };
    let catalog = &*connection.catalog;
    table::append(catalog, &SURFACE_COVERAGE, &report.rows).await?;
    table::append(catalog, &TEST_RESULTS, &test_results(facts)).await?;
    table::append(catalog, &RUNS, &[run]).await
}

fn summary(origin: &Origin, ts_micros: i64, report: &GateReport) -> RunSummary {
    RunSummary {
        run_id: report.run_id.clone(),
        ts_micros,
        workspace: report.workspace.clone(),
        commit: origin.commit.clone(),
        scope: origin.scope.clone(),
        fingerprint: origin.fingerprint.clone(),
        green: report.green,
        reasons: report.reasons.clone(),
        total: report.total,
        covered: report.covered,
        allowlisted: report.allowlisted,
        gap: report.gap,
    }
}

fn test_results(facts: &Facts) -> Vec<TestResultRow> {
    let outcomes = (facts.spaces.iter()).map(|space| space.report.outcome(Values::Withheld));
    let stamp = |row| TestResultRow {
        run_id: facts.run_id.clone(),
        repo: facts.workspace.clone(),
        ts_micros: facts.ts_micros,
        ..row
    };
    (outcomes.flat_map(|outcome| outcome.to_rows()).map(stamp)).collect()
}

pub(crate) async fn newest(
    connection: &Connection,
    workspace: &str,
    origin: &Origin,
) -> Result<Option<Facts>> {
    let Some(runs) = connection.table(RUNS.name).await? else {
        return Ok(None);
    };
    let matching = equals("workspace", workspace)
        .and(equals("scope", &origin.scope))
        .and(equals("fingerprint", &origin.fingerprint));
    let (columns, sources) = (["ts_micros", "run_id"], Some(&*origin.fingerprint));
    let stamps: Vec<Stamp> = table::newest(&runs, &columns, matching.clone(), sources, 1).await?;
    let Some(Stamp { ts_micros, run_id }) = stamps.into_iter().max() else {
        return Ok(None);
    };

    let that_run = (matching.and(stored_at(ts_micros))).and(equals("run_id", &run_id));
    let mut rows: Vec<StoredFacts> =
        table::scan(&runs, &["facts_format", "facts"], that_run).await?;
    // An older run must not stand in for one that cannot be read, which may have failed.
    match rows.pop() {
        Some(row) if row.facts_format == FACTS_FORMAT => serde_json::from_str(&row.facts)
            .map(Some)
            .context(format!("the facts of run {run_id} are not valid")),
        Some(row) => Err(failure(format!(
            "run {run_id} has facts of format {}; update cargo-utfallsrum to read them",
            row.facts_format
        ))),
        None => Err(failure(format!("run {run_id} has no facts"))),
    }
}
