//! The verdict as JUnit XML: a suite per kind, and a test per surface.

use std::collections::BTreeMap;

use anyhow::Result;
use quick_junit::{Report, TestCase, TestCaseStatus};
use utfallsrum_core::gate::Verdict;

use super::entries::{self, Entry};
use super::{GateView, branches_of};
use crate::report::Judged;
use crate::report::syntax::{case, failed_cases, failure, placed, suite, xml};

/// The name of the report, and of the suite that has the verdict itself and the stale and new entries.
const NAME: &str = "utfallsrum gate";

pub(in crate::report) fn render(view: &GateView, folder: &str) -> Result<String> {
    let report = &view.report;
    let status = match report.green {
        true => TestCaseStatus::success(),
        false => failure(),
    };
    let mut verdict = case(NAME, "verdict", status, &report.reasons.join("; "));
    let partial = report.partial_spaces.iter().map(|space| {
        let (name, left) = (&space.summary.function, &space.summary.unexercised);
        format!("partial space {name}: {} left to prove", left.join(", "))
    });
    let remarks = [view.summary()].into_iter().chain(partial);
    let remarks = remarks.chain(entries::notes(report).chain(report.hints.iter().cloned()));
    verdict.set_system_out(Vec::from_iter(remarks.map(|line| xml(&line))).join("\n"));
    let of_entry = |entry: Entry<'_>, is_red| {
        let status = if is_red {
            failure()
        } else {
            TestCaseStatus::skipped()
        };
        let name = format!("{}{}", entry.key, entry.qualifier());
        let message = format!("{}: {}", entry.place, entry.remark);
        placed(case(NAME, &name, status, &message), folder, entry.place)
    };
    let stale = entries::stale(report).map(|it| of_entry(it, true));
    let new = entries::new(report).map(|it| of_entry(it, report.denies_new_excuses));
    let mut junit = Report::new(NAME);
    junit.add_test_suite(suite(
        NAME,
        [verdict]
            .into_iter()
            .chain(failed_cases(NAME, &report.failed_tests))
            .chain(stale)
            .chain(new),
    ));

    let mut kinds: BTreeMap<&str, Vec<TestCase>> = BTreeMap::new();
    let mut add = |kind, key: &str, place: &str, status, message: String| {
        let cases = kinds.entry(kind).or_default();
        cases.push(placed(case(kind, key, status, &message), folder, place));
    };
    for gap in &report.gaps {
        let mut status = failure();
        let branches = branches_of(gap).iter();
        let lines = branches.map(|it| format!("{}: {}", it.place, it.code));
        let lines = Vec::from_iter(lines.chain(gap.declaration.clone()).map(|it| xml(&it)));
        if !lines.is_empty() {
            status.set_description(lines.join("\n"));
        }
        let changed = if gap.changed { " (changed)" } else { "" };
        let message = format!("{}{changed}: {}", gap.place, gap.cause);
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
