//! The verdict for a terminal: first the details, and last what a reader sees without scrolling.

use std::fmt::{self, Write};

use utfallsrum_core::rollup::{Printable, Tone};

use super::GateView;
use crate::report::{Judged, branches, paint};

/// Cells wider than this do not widen their column, or one long key would shift every line.
const WIDEST: usize = 60;

pub(in crate::report) fn write(f: &mut String, view: &GateView) -> fmt::Result {
    let report = &view.report;
    let unbuilt = report.unbuilt.iter().map(|item| Line {
        cells: [item.key.to_string(), item.place.clone()],
        why: format!("cfg({})", item.cfg),
        to_paste: None,
    });
    section(f, "not built here", unbuilt)?;

    let spaces = &report.partial_spaces;
    if !spaces.is_empty() {
        let title = paint(Tone::Warning, "partial spaces");
        writeln!(f, "{title}")?;
        branches::text::table(f, spaces)?;
        writeln!(f)?;
    }

    let gaps = report.gaps.iter().map(|gap| Line {
        cells: [gap.key.to_string(), gap.place.clone()],
        why: gap.cause.to_string(),
        to_paste: gap.declaration.as_deref(),
    });
    section(f, &paint(Tone::Bad, "gaps"), gaps)?;

    let stale = report.stale_entries.iter().map(|entry| Line {
        cells: [entry.key.to_string(), entry.place.clone()],
        why: format!("stale: {}", entry.staleness),
        to_paste: None,
    });
    section(f, &paint(Tone::Bad, "allowlist"), stale)?;

    let (tone, verdict) = view.headline();
    let (verdict, summary) = (paint(tone, verdict), view.summary());
    writeln!(f, "gate result: {verdict}. {}", Printable(&summary))?;
    let closing = [
        (" ", &report.reasons),
        ("note:", &report.notes),
        ("hint:", &report.hints),
    ];
    for (label, lines) in closing {
        for line in lines {
            writeln!(f, "{label} {}", Printable(line))?;
        }
    }
    Ok(())
}

struct Line<'a> {
    /// The key and the place.
    cells: [String; 2],
    why: String,
    to_paste: Option<&'a str>,
}

fn section<'a>(f: &mut String, title: &str, lines: impl Iterator<Item = Line<'a>>) -> fmt::Result {
    let lines: Vec<Line<'_>> = lines.collect();
    if lines.is_empty() {
        return Ok(());
    }
    let [key_width, place_width] = [0, 1].map(|column| {
        let widths = lines.iter().map(|line| line.cells[column].chars().count());
        widths.filter(|width| *width <= WIDEST).max().unwrap_or(0)
    });
    writeln!(f, "{title}")?;
    for line in &lines {
        let [key, place] = line.cells.each_ref().map(|cell| Printable(cell));
        let why = Printable(&line.why);
        writeln!(f, "  {key:key_width$}  {place:place_width$}  {why}")?;
        if let Some(declaration) = line.to_paste {
            writeln!(f, "      {}", Printable(declaration))?;
        }
    }
    writeln!(f)
}
