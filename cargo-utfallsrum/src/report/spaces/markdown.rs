//! The whole run as the summary of a CI job: first what needs action.

use std::fmt::{self, Write};

use utfallsrum_core::report::{Boundaries, ClassReport, ClassStatus, SpaceReport};
use utfallsrum_core::rollup::EmptyHits;

use super::{PARTIAL_NOTE, RunReport};
use crate::report::syntax::{CodeCell, Markdown, failed_table, table};
use crate::report::{Judged, branches};

pub(in crate::report) fn write(f: &mut String, report: &RunReport) -> fmt::Result {
    writeln!(f, "## Outcome spaces: {}\n", report.headline().1)?;
    writeln!(f, "{}", report.summary())?;
    if report.partial {
        writeln!(f, "\nNote: {PARTIAL_NOTE}.")?;
    }

    failed_table(f, &report.failed_tests)?;
    let problems = report.problems.iter();
    let problems = problems.map(|p| format!("{} | {}", CodeCell(&p.file), Markdown(&p.cause)));
    table(f, "Problems in the records", &["File", "Cause"], problems)?;

    let spaces = || report.spaces.iter();
    let columns = ["Space", "Class", "Declared at", "Contract"];
    let disagreements = spaces().flat_map(disagreements);
    table(f, "Declarations that disagree", &columns, disagreements)?;

    let columns = ["Space", "Class", "Status", "Contract"];
    let open = spaces().flat_map(open_classes);
    table(f, "Left to prove", &columns, open)?;

    branches::markdown::untaken(f, spaces())?;

    let unresolved = report.unresolved.iter().map(|space| {
        let (name, places) = (CodeCell(&space.function), space.places.join(", "));
        let (places, reason) = (CodeCell(&places), Markdown(&space.reason));
        format!("{name} | {places} | {reason}")
    });
    table(f, "Unresolved", &["Path", "Declared at", "Why"], unresolved)?;

    let mut worst_first: Vec<&SpaceReport> = spaces().collect();
    worst_first.sort_by_key(|space| (!space.has_failure(), space.percent()));
    let columns = [
        "Space",
        "Swept",
        "Status",
        "Branches",
        "Declared at",
        "Boundaries not tried",
        "No class holds",
    ];
    table(f, "Spaces", &columns, worst_first.into_iter().map(score))
}

fn untried(boundaries: &Boundaries) -> String {
    let unplaced = boundaries
        .unplaced
        .iter()
        .map(|relation| format!("{relation} (border not placed)"));
    Vec::from_iter(boundaries.unseen.iter().cloned().chain(unplaced)).join(", ")
}

fn disagreements(space: &SpaceReport) -> impl Iterator<Item = String> {
    space.disagreements.iter().flat_map(|disagreement| {
        let sides = disagreement.places.iter().zip(&disagreement.contracts);
        let (function, class) = (&space.summary.function, &disagreement.class);
        sides.map(move |(place, contract)| {
            let cells = [function, class, place, contract];
            cells.map(|cell| CodeCell(cell).to_string()).join(" | ")
        })
    })
}

fn open_classes(space: &SpaceReport) -> impl Iterator<Item = String> {
    let open = (space.classes.iter()).filter(|class| class.status != ClassStatus::Swept);
    open.map(|class| {
        format!(
            "{} | {} | {} | {}",
            CodeCell(&space.summary.function),
            CodeCell(&class.name),
            class_status(class),
            CodeCell(&class.contract),
        )
    })
}

fn class_status(class: &ClassReport) -> String {
    match &class.failed_at {
        Some(place) => format!("**failed** at {}", CodeCell(place)),
        None if class.empty_hits > 0 => format!("unswept: {}", EmptyHits(class.empty_hits)),
        None if class.at_least > 1 => {
            format!("unswept ({} of {} hits)", class.hits, class.at_least)
        }
        None => "unswept".to_owned(),
    }
}

fn score(space: &SpaceReport) -> String {
    let summary = &space.summary;
    let mut status = match (space.has_failure(), summary.complete) {
        (true, _) => "**FAILED**",
        (false, false) => "**PARTIAL**",
        (false, true) => "complete",
    }
    .to_owned();
    let described = space.classes.iter().filter(|class| !class.checked).count();
    if described > 0 {
        status += &format!(" ({described} described)");
    }
    format!(
        "{} | {}/{} ({}%) | {status} | {} | {} | {} | {}",
        CodeCell(&summary.function),
        summary.exercised,
        summary.declared,
        space.percent(),
        branches::figure(space.branches.as_ref()),
        CodeCell(&space.places.join(", ")),
        CodeCell(&untried(&space.boundaries)),
        CodeCell(&space.gaps.join(", ")),
    )
}
