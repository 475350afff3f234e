//! The verdict as the summary of a CI job: first what needs action.

use std::fmt::{self, Display, Formatter, Write};

use utfallsrum_core::gate::Verdict;

use super::GateView;
use crate::report::syntax::{CodeCell, Markdown, failed_table, table};
use crate::report::{Judged, branches};

pub(in crate::report) fn write(f: &mut String, view: &GateView) -> fmt::Result {
    let report = &view.report;
    writeln!(f, "## Release gate: {}\n", view.headline().1)?;
    writeln!(f, "{}", Markdown(&view.summary()))?;
    if !report.reasons.is_empty() {
        writeln!(f)?;
    }
    for reason in &report.reasons {
        writeln!(f, "- {}", Prose(reason))?;
    }
    for (label, lines) in [("Note", &report.notes), ("Hint", &report.hints)] {
        for line in lines {
            writeln!(f, "\n{label}: {}", Prose(line))?;
        }
    }

    failed_table(f, &report.failed_tests)?;
    let gaps = report.gaps.iter().map(|gap| {
        let why = Prose(&gap.cause.to_string()).to_string();
        let why = match &gap.declaration {
            Some(declaration) => format!("{why}; declare {}", CodeCell(declaration)),
            None => why,
        };
        row(&gap.key, &gap.place, why)
    });
    table(f, "Gaps", &["Surface", "Place", "Why"], gaps)?;

    let stale = report.stale_entries.iter().map(|entry| {
        let why = format!("stale: {}", entry.staleness);
        row(&entry.key, &entry.place, Prose(&why))
    });
    table(f, "Stale entries", &["Key", "Place", "Why"], stale)?;

    let partial = report.partial_spaces.iter().map(|space| {
        let summary = &space.summary;
        let (swept, declared) = (summary.exercised, summary.declared);
        let left = summary.unexercised.join(", ");
        let score = format!("{swept}/{declared} | {}", CodeCell(&left));
        row(&summary.function, &space.places.join(", "), score)
    });
    let columns = ["Space", "Declared at", "Swept", "Left to prove"];
    table(f, "Partial spaces", &columns, partial)?;

    branches::markdown::untaken(f, view.spaces_with_open_branches())?;

    let excused = (report.rows.iter()).filter(|row| row.verdict == Verdict::Allowlisted);
    let excused = excused.map(|surface| {
        let reason = surface.reason.as_deref().unwrap_or_default();
        row(&surface.surface_key, &surface.place, Markdown(reason))
    });
    table(f, "Allowlisted", &["Surface", "Place", "Reason"], excused)?;

    let unbuilt = report.unbuilt.iter();
    let unbuilt = unbuilt.map(|item| row(&item.key, &item.place, CodeCell(&item.cfg)));
    table(f, "Not built here", &["Surface", "Place", "Needs"], unbuilt)
}

fn row(name: &impl ToString, place: &str, rest: impl Display) -> String {
    let name = name.to_string();
    format!("{} | {} | {rest}", CodeCell(&name), CodeCell(place))
}

/// A message, with what it quotes in backticks as code.
struct Prose<'a>(&'a str);

impl Display for Prose<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parts: Vec<&str> = self.0.split('`').collect();
        // Unpaired backticks come from a user's text, and then we cannot tell what is quoted.
        if parts.len().is_multiple_of(2) || self.0.contains("``") {
            return Markdown(self.0).fmt(f);
        }
        (parts.iter().enumerate()).try_for_each(|(index, part)| match index % 2 {
            0 => Markdown(part).fmt(f),
            _ => CodeCell(part).fmt(f),
        })
    }
}
