//! The whole run as JUnit XML: a suite per space, and a test per class and per untaken branch.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus};
use utfallsrum_core::branches::UntakenBranch;
use utfallsrum_core::report::{ClassReport, ClassStatus, SpaceReport};
use utfallsrum_core::rollup::EmptyHits;

use super::RunReport;
use crate::report::branches;
use crate::report::syntax::{case, failed_cases, failure, placed, suite, xml};

/// The name of the report, and of the suite for what went wrong with the run itself.
const NAME: &str = "utfallsrum";

pub(in crate::report) fn render(report: &RunReport, folder: &str) -> Result<String> {
    let mut junit = Report::new(NAME);
    let failed_tests = report.tests.failure().map(|cause| ("tests", cause));
    let problems = report.problems.iter().map(|p| (&*p.file, &*p.cause));
    let errors = failed_tests.into_iter().chain(problems);
    let errors = errors.map(|(name, cause)| {
        let status = TestCaseStatus::non_success(NonSuccessKind::Error);
        case(NAME, name, status, cause)
    });
    let run = suite(NAME, errors.chain(failed_cases(NAME, &report.failed_tests)));
    if run.tests > 0 {
        junit.add_test_suite(run);
    }

    for space in &report.spaces {
        let name = &space.summary.function;
        let declared_at = space.places.first().map_or("", String::as_str);
        let mut cases = Vec::from_iter(space.classes.iter().map(|it| {
            let place = it.failed_at.as_deref().unwrap_or(declared_at);
            placed(class(space, it, report.partial), folder, place)
        }));
        if cases.is_empty() {
            cases.push(case(name, "classes", failure(), "no class is declared"));
        }
        let untaken = space.branches.iter().flat_map(|branches| &branches.untaken);
        cases.extend(untaken.map(|it| placed(untaken_branch(report, name, it), folder, &it.place)));
        let mut suite = suite(name, cases);
        suite.add_property(("branches", &*branches::figure(space.branches.as_ref())));
        suite.add_property(("places", &*xml(&space.places.join(", "))));
        junit.add_test_suite(suite);
    }
    Ok(junit.to_string()?)
}

/// It fails only where it makes the run red.
fn untaken_branch(report: &RunReport, space: &str, branch: &UntakenBranch) -> TestCase {
    let status = match report.requires_branches && branch.excuse.is_none() && !report.partial {
        true => failure(),
        false => TestCaseStatus::skipped(),
    };
    let message = match &branch.excuse {
        Some(reason) => format!("{}: excused: {reason}", branch.place),
        None => format!("{}: no hit took this branch", branch.place),
    };
    case(
        space,
        &format!("{}: {}", branch.function, branch.code),
        status,
        &message,
    )
}

fn class(space: &SpaceReport, class: &ClassReport, run_is_partial: bool) -> TestCase {
    let contract = &class.contract;
    let disagreement = space.disagreements.iter().find(|d| d.class == class.name);
    let (status, message) = if let Some(place) = &class.failed_at {
        (failure(), format!("failed at {place}: {contract}"))
    } else if let Some(disagreement) = disagreement {
        let ([ours, theirs], [here, there]) = (&disagreement.contracts, &disagreement.places);
        let message = format!("declarations disagree: {ours} at {here}, {theirs} at {there}");
        (failure(), message)
    } else if class.status == ClassStatus::Swept {
        (TestCaseStatus::success(), String::new())
    } else {
        let status = match run_is_partial {
            true => TestCaseStatus::skipped(),
            false => failure(),
        };
        let (hits, needed) = (class.hits, class.at_least);
        let mut message = format!("unswept, with {hits} of {needed} hits: {contract}");
        if class.empty_hits > 0 {
            message += &format!(" ({})", EmptyHits(class.empty_hits));
        }
        (status, message)
    };
    let mut case = case(&space.summary.function, &class.name, status, &message);
    case.add_property(("contract", &*xml(contract)));
    if let Some(evidence) = class.source() {
        case.set_system_out(xml(evidence));
    }
    case
}
