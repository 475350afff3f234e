//! The verdict for a terminal: first the details, and last what a reader sees without scrolling.

use std::collections::HashMap;
use std::fmt::{self, Write};

use utfallsrum_core::gate::Gap;
use utfallsrum_core::rollup::{Printable, Tone};

use super::GateView;
use crate::report::syntax::{failed_lines, file_and_line};
use crate::report::{Judged, branches, paint};

/// Cells wider than this do not widen their column, or one long key would shift every line.
const WIDEST: usize = 60;

pub(in crate::report) fn write(f: &mut String, view: &GateView) -> fmt::Result {
    let report = &view.report;
    let unbuilt = report.unbuilt.iter().map(|item| Line {
        cells: [item.key.short(), item.place.clone()],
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

    let complete = view
        .spaces_with_open_branches()
        .filter(|it| it.summary.complete);
    branches::text::brief(f, &Vec::from_iter(complete))?;

    gaps(f, &report.gaps)?;

    let stale = report.stale_entries.iter().map(|entry| Line {
        cells: [entry.key.short(), entry.place.clone()],
        why: format!("stale: {}", entry.staleness),
        to_paste: None,
    });
    section(f, &paint(Tone::Bad, "allowlist"), stale)?;

    failed_lines(f, &paint(Tone::Bad, "failed tests"), &report.failed_tests)?;
    if !report.failed_tests.is_empty() {
        writeln!(f)?;
    }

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

/// A section for each file. The files come in the order of their first gaps.
fn gaps(f: &mut String, gaps: &[Gap]) -> fmt::Result {
    let (mut files, mut positions) = (Vec::new(), HashMap::new());
    for gap in gaps {
        let (file, line) = file_and_line(&gap.place).unwrap_or((&gap.place, 0));
        let position = *positions.entry(file).or_insert(files.len());
        if position == files.len() {
            files.push((file, Vec::new()));
        }
        files[position].1.push((line, gap));
    }
    for (file, mut gaps) in files {
        gaps.sort_by_key(|&(line, _)| line);
        let lines = gaps.iter().map(|(_, gap)| Line {
            cells: [gap.key.short(), gap.place.clone()],
            why: gap.cause.to_string(),
            to_paste: gap.declaration.as_deref(),
        });
        section(
            f,
            &format!("{} in {}", paint(Tone::Bad, "gaps"), Printable(file)),
            lines,
        )?;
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
