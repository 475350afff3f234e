//! The verdict for a terminal: first the details, and last what a reader sees without scrolling.

use std::collections::HashMap;
use std::fmt::{self, Write};

use utfallsrum_core::gate::Gap;
use utfallsrum_core::rollup::{Printable, Tone};

use super::entries::{self, Entry};
use super::{GateView, branches_of};
use crate::report::syntax::{failed_lines, file_and_line};
use crate::report::{Judged, branches, counted, paint};

/// Cells wider than this do not widen their column, or one long key would shift every line.
const WIDEST: usize = 60;

pub(in crate::report) fn write(f: &mut String, view: &GateView) -> fmt::Result {
    let report = &view.report;
    let unbuilt = report.unbuilt.iter().map(|item| Line {
        cells: [item.key.short(), item.place.clone()],
        why: format!("cfg({})", item.cfg),
        below: Vec::new(),
    });
    section(f, "not built here", unbuilt)?;
    section(f, "patterns", entries::patterns(report).map(Line::of_entry))?;

    let spaces = &report.partial_spaces;
    if !spaces.is_empty() {
        let title = paint(Tone::Warning, "partial spaces");
        writeln!(f, "{title}")?;
        branches::text::table(f, spaces)?;
        writeln!(f)?;
    }

    let changed = view.changed_branches().map(|it| Line {
        cells: [it.key.short(), it.place.clone()],
        why: it.code.clone(),
        below: Vec::new(),
    });
    let title = paint(Tone::Warning, "branches that no hit took");
    section(f, &format!("{title} in changed code"), changed)?;
    if !report.requires_branches {
        let spaces = view.spaces_with_open_branches();
        branches::text::brief(f, &Vec::from_iter(spaces.filter(|it| it.summary.complete)))?;
    }

    gaps(f, &report.gaps)?;

    let stale = entries::stale(report).map(Line::of_entry);
    section(f, &paint(Tone::Bad, "allowlist"), stale)?;
    let base = report.base.as_deref().unwrap_or_default();
    let title = format!("{} since {base:.12}", paint(Tone::Warning, "new excuses"));
    section(f, &title, entries::new(report).map(Line::of_entry))?;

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

/// A section for each file, and a second for its changed code. They come in the order of their
/// first gaps.
fn gaps(f: &mut String, gaps: &[Gap]) -> fmt::Result {
    let (mut groups, mut positions) = (Vec::new(), HashMap::new());
    for gap in gaps {
        let (file, line) = file_and_line(&gap.place).unwrap_or((&gap.place, 0));
        let position = *positions.entry((file, gap.changed)).or_insert(groups.len());
        if position == groups.len() {
            let changed = if gap.changed { "changed code in " } else { "" };
            let title = format!(
                "{} in {changed}{}",
                paint(Tone::Bad, "gaps"),
                Printable(file)
            );
            groups.push((title, Vec::new()));
        }
        groups[position].1.push((line, gap));
    }
    for (title, mut gaps) in groups {
        gaps.sort_by_key(|&(line, _)| line);
        section(f, &title, gaps.iter().map(|(_, gap)| Line::of_gap(gap)))?;
    }
    Ok(())
}

struct Line {
    /// The key and the place.
    cells: [String; 2],
    why: String,
    /// Further lines, such as a declaration to paste.
    below: Vec<String>,
}

impl Line {
    fn of_entry(entry: Entry<'_>) -> Self {
        Self {
            cells: [entry.key.short(), entry.place.to_owned()],
            below: Vec::from_iter(entry.branch.map(|code| format!("branch: {code}"))),
            why: entry.remark,
        }
    }

    fn of_gap(gap: &Gap) -> Self {
        let branches = branches_of(gap);
        let outermost = branches.iter().filter(|it| !it.inside);
        let listed = outermost.map(|it| format!("{}  {}", it.place, it.code));
        Self {
            cells: [gap.key.short(), gap.place.clone()],
            why: match counted(branches.len(), "branch", "branches") {
                Some(count) => format!("no hit took {count}"),
                None => gap.cause.to_string(),
            },
            below: listed.chain(gap.declaration.clone()).collect(),
        }
    }
}

fn section(f: &mut String, title: &str, lines: impl Iterator<Item = Line>) -> fmt::Result {
    let lines: Vec<Line> = lines.collect();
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
        for further in &line.below {
            writeln!(f, "      {}", Printable(further))?;
        }
    }
    writeln!(f)
}
