//! The verdict as the summary of a CI job: first what needs action.

use std::fmt::{self, Display, Formatter, Write};

use utfallsrum_core::gate::{Gap, Verdict};

use super::GateView;
use super::entries::{self, Entry};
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
    let of_entries = ["Key", "Place", "Why"];
    table(
        f,
        "New excuses",
        &of_entries,
        entries::new(report).map(entry),
    )?;
    let columns = ["Surface", "Place", "Why"];
    let gaps = |changed| report.gaps.iter().filter(move |it| it.changed == changed);
    table(f, "Gaps in changed code", &columns, gaps(true).map(gap))?;
    let changed = view.changed_branches();
    let changed = changed.map(|it| row(&it.key, &it.place, CodeCell(&it.code)));
    let title = "Branches that no hit took in changed code";
    table(f, title, &["Surface", "Place", "Branch"], changed)?;
    table(f, "Gaps", &columns, gaps(false).map(gap))?;
    table(
        f,
        "Stale entries",
        &of_entries,
        entries::stale(report).map(entry),
    )?;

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

    table(
        f,
        "Patterns",
        &of_entries,
        entries::patterns(report).map(entry),
    )?;
    let excused = (report.rows.iter()).filter(|row| row.verdict == Verdict::Allowlisted);
    let excused = excused.map(|surface| {
        let reason = surface.reason.as_deref().unwrap_or_default();
        row(&surface.surface_key, &surface.place, Markdown(reason))
    });
    table(f, "Allowlisted", &["Surface", "Place", "Reason"], excused)?;

    let excused = report.untaken_branches.iter().filter_map(|it| {
        let (code, reason) = (CodeCell(&it.code), Markdown(it.excuse.as_deref()?));
        Some(row(&it.key, &it.place, format!("{code} | {reason}")))
    });
    let columns = ["Surface", "Place", "Branch", "Reason"];
    table(f, "Excused branches", &columns, excused)?;

    let unbuilt = report.unbuilt.iter();
    let unbuilt = unbuilt.map(|item| row(&item.key, &item.place, CodeCell(&item.cfg)));
    table(f, "Not built here", &["Surface", "Place", "Needs"], unbuilt)
}

fn gap(gap: &Gap) -> String {
    let mut why = Prose(&gap.cause.to_string()).to_string();
    if let Some(declaration) = &gap.declaration {
        why += &format!("; declare {}", CodeCell(declaration));
    }
    row(&gap.key, &gap.place, why)
}

fn entry(entry: Entry<'_>) -> String {
    let (key, place) = (entry.key.to_string(), CodeCell(entry.place));
    let (qualifier, remark) = (entry.qualifier(), Prose(&entry.remark));
    format!(
        "{}{} | {place} | {remark}",
        CodeCell(&key),
        Prose(&qualifier)
    )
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
