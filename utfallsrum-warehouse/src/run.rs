//! One run as rows, and its facts read back.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use iceberg::Result;
use iceberg::expr::Predicate;
use iceberg::table::Table;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utfallsrum_core::TestResultRow;
use utfallsrum_core::gate::{Facts, GateReport, Provenance, RunPart, StoredRun, standing_runs};
use utfallsrum_core::history::RunSummary;
use utfallsrum_core::report::Values;

use crate::catalog::Connection;
use crate::error::{Context, failure};
use crate::table::{self, RUNS, SURFACE_COVERAGE, TEST_RESULTS, equals, stored_at};

/// The version of the JSON in `runs.facts`. It rises only when an older reader would misjudge it.
const FACTS_FORMAT: i64 = 1;

/// What a run tested. Runs with the same scope and fingerprint can stand in for each other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The packages, features, target, profile and flags.
    pub scope: String,
    /// The digest of the sources.
    pub fingerprint: String,
    /// The git commit that was checked out. It is only a label.
    pub commit: Option<String>,
    /// Where and when the tests ran.
    pub provenance: Provenance,
    /// The digest of each file in the fingerprint, by its path.
    pub files: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct RunRow {
    #[serde(flatten)]
    summary: RunSummary,
    #[serde(flatten)]
    facts: StoredFacts,
    sequence: i64,
    provenance: String,
    files: String,
}

/// The facts are a column of `runs`, so that one commit stores both the run and its facts.
#[derive(Serialize, Deserialize)]
struct StoredFacts {
    facts_format: i64,
    facts: String,
}

/// The columns that decide whether a run still stands.
#[derive(Deserialize)]
struct Stamp {
    run_id: String,
    ts_micros: i64,
    sequence: Option<i64>,
    provenance: Option<String>,
}

impl Stamp {
    fn into_run(self) -> Result<StoredRun> {
        let mut provenance: Provenance = parse_or_default(self.provenance)?;
        // A run of format 1 says only when it ran.
        if provenance.parts.is_empty() {
            provenance.parts.push(RunPart {
                started_micros: self.ts_micros,
                ..RunPart::default()
            });
        }
        Ok(StoredRun {
            run_id: self.run_id,
            ts_micros: self.ts_micros,
            sequence: self.sequence,
            provenance,
        })
    }
}

pub(crate) async fn store(
    connection: &Connection,
    origin: &Origin,
    facts: &Facts,
    report: &GateReport,
) -> Result<()> {
    connection.append(&SURFACE_COVERAGE, &report.rows).await?;
    connection
        .append(&TEST_RESULTS, &test_results(facts))
        .await?;
    let run = RunRow {
        summary: summary(origin, facts.ts_micros, report),
        facts: StoredFacts {
            facts_format: FACTS_FORMAT,
            facts: serde_json::to_string(&facts.clone().without_values())?,
        },
        sequence: sequence(connection).await? + 1,
        provenance: serde_json::to_string(&origin.provenance)?,
        files: serde_json::to_string(&origin.files)?,
    };
    connection.append(&RUNS, &[run]).await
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
        branches_total: report.branches_total,
        branches_taken: report.branches_taken,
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

/// The sequence number of the last stored run, or 0.
pub(crate) async fn sequence(connection: &Connection) -> Result<i64> {
    let runs = connection.table(RUNS.name).await?;
    Ok(runs.map_or(0, |runs| runs.metadata().last_sequence_number()))
}

pub(crate) async fn standing(
    connection: &Connection,
    workspace: &str,
    origin: &Origin,
    mut applies: impl FnMut(&Provenance) -> bool,
) -> Result<Vec<(StoredRun, Facts)>> {
    let Some(runs) = connection.table(RUNS.name).await? else {
        return Ok(Vec::new());
    };
    let matching = equals("workspace", workspace)
        .and(equals("scope", &origin.scope))
        .and(equals("fingerprint", &origin.fingerprint));
    let columns = ["run_id", "ts_micros", "sequence", "provenance"];
    let stamps: Vec<Stamp> = table::scan(&runs, &columns, matching.clone()).await?;
    let stored = stamps.into_iter().map(Stamp::into_run);
    let mut stored = stored.collect::<Result<Vec<_>>>()?;
    stored.retain(|run| applies(&run.provenance));

    let mut found = Vec::new();
    for run in standing_runs(stored) {
        let that_run = stored_at(run.ts_micros).and(equals("run_id", &run.run_id));
        let facts = facts(&runs, matching.clone().and(that_run), &run.run_id).await?;
        found.push((run, facts));
    }
    Ok(found)
}

async fn facts(runs: &Table, that_run: Predicate, run_id: &str) -> Result<Facts> {
    let mut rows: Vec<StoredFacts> =
        table::scan(runs, &["facts_format", "facts"], that_run).await?;
    // An older run must not stand in for one that cannot be read, which may have failed.
    match rows.pop() {
        Some(row) if row.facts_format == FACTS_FORMAT => serde_json::from_str(&row.facts)
            .context(format!("the facts of run {run_id} are not valid")),
        Some(row) => Err(failure(format!(
            "run {run_id} has facts of format {}; update cargo-utfallsrum to read them",
            row.facts_format
        ))),
        None => Err(failure(format!("run {run_id} has no facts"))),
    }
}

/// The origins of the workspace's last `count` runs, newest first.
pub(crate) async fn origins(
    connection: &Connection,
    workspace: &str,
    count: usize,
) -> Result<Vec<Origin>> {
    #[derive(Deserialize)]
    struct Row {
        ts_micros: i64,
        scope: String,
        fingerprint: String,
        commit: Option<String>,
        provenance: Option<String>,
        files: Option<String>,
    }
    let Some(runs) = connection.table(RUNS.name).await? else {
        return Ok(Vec::new());
    };
    let columns = [
        "ts_micros",
        "scope",
        "fingerprint",
        "commit",
        "provenance",
        "files",
    ];
    let ours = equals("workspace", workspace);
    let mut rows: Vec<Row> = table::newest(&runs, &columns, ours, count).await?;
    rows.sort_by_key(|row| Reverse(row.ts_micros));
    let origin = |row: Row| {
        Ok(Origin {
            scope: row.scope,
            fingerprint: row.fingerprint,
            commit: row.commit,
            provenance: parse_or_default(row.provenance)?,
            files: parse_or_default(row.files)?,
        })
    };
    rows.into_iter().take(count).map(origin).collect()
}

/// Reads a JSON column that is null in runs of format 1.
fn parse_or_default<T: Default + DeserializeOwned>(json: Option<String>) -> Result<T> {
    let parsed = json.map(|json| serde_json::from_str(&json)).transpose();
    Ok(parsed
        .context("a stored run is not valid")?
        .unwrap_or_default())
}
