//! The verdict as JUnit XML: a suite per kind, and a test per surface.

use std::collections::BTreeMap;

use anyhow::Result;
use quick_junit::{Report, TestCase, TestCaseStatus};
use utfallsrum_core::gate::{GateReport, Verdict};

use crate::report::syntax::{case, failed_cases, failure, placed, suite, xml};

/// The name of the report, and of the suite that has the verdict itself and the stale entries.
const NAME: &str = "utfallsrum gate";

pub(in crate::report) fn render(report: &GateReport, folder: &str) -> Result<String> {
    let status = match report.green {
        true => TestCaseStatus::success(),
        false => failure(),
    };
    let mut verdict = case(NAME, "verdict", status, &report.reasons.join("; "));
    let partial = report.partial_spaces.iter().map(|space| {
        let (name, left) = (&space.summary.function, &space.summary.unexercised);
        format!("partial space {name}: {} left to prove", left.join(", "))
    });
    let remarks = report.notes.iter().chain(&report.hints).cloned();
    let remarks: Vec<String> = partial.chain(remarks).map(|line| xml(&line)).collect();
    if !remarks.is_empty() {
        verdict.set_system_out(remarks.join("\n"));
    }
    let stale = report.stale_entries.iter().map(|entry| {
        let message = format!("{}: stale: {}", entry.place, entry.staleness);
        placed(
            case(NAME, &entry.key.to_string(), failure(), &message),
            folder,
            &entry.place,
        )
    });
    let mut junit = Report::new(NAME);
    junit.add_test_suite(suite(
        NAME,
        [verdict]
            .into_iter()
            .chain(failed_cases(NAME, &report.failed_tests))
            .chain(stale),
    ));

    let mut kinds: BTreeMap<&str, Vec<TestCase>> = BTreeMap::new();
    let mut add = |kind, key: &str, place: &str, status, message: String| {
        let cases = kinds.entry(kind).or_default();
        cases.push(placed(case(kind, key, status, &message), folder, place));
    };
    for gap in &report.gaps {
        let mut status = failure();
        if let Some(declaration) = &gap.declaration {
            status.set_description(xml(declaration));
        }
        let message = format!("{}: {}", gap.place, gap.cause);
        add(
            &gap.key.kind,
            &gap.key.to_string(),
            &gap.place,
            status,
            message,
        );
    }
    for row in &report.rows {
        let status = match row.verdict {
            Verdict::Covered => TestCaseStatus::success(),
            Verdict::Allowlisted => TestCaseStatus::skipped(),
            Verdict::Missing => continue,
        };
        let message = format!("{}: {}", row.verdict, row.reason.as_deref().unwrap_or(""));
        add(&row.kind, &row.surface_key, &row.place, status, message);
    }
    for item in &report.unbuilt {
        let (status, key) = (TestCaseStatus::skipped(), item.key.to_string());
        let message = format!("not built: cfg({})", item.cfg);
        add(&item.key.kind, &key, &item.place, status, message);
    }
    junit.add_test_suites(kinds.into_iter().map(|(kind, cases)| suite(kind, cases)));
    Ok(junit.to_string()?)
}
