//! The report of `history`.

use std::collections::HashMap;
use std::fmt::{self, Write};

use jiff::Timestamp;
use utfallsrum_core::history::{History, Regression, RunSummary, SurfacePoint, SurfaceTrend};
use utfallsrum_core::rollup::{Printable, Tone};

use super::syntax::{CodeCell, Markdown};
use super::{green_or_red, paint, tone_of};

/// How much of a commit's hash is shown.
const SHORT_COMMIT: usize = 9;

pub(super) const NO_RUNS: &str = "no run is stored; `cargo utfallsrum gate` stores one";

/// A history as a table with a line per run, which text and Markdown both show.
pub(super) struct Table {
    pub(super) title: String,
    headings: Vec<&'static str>,
    pub(super) lines: Vec<Line>,
}

pub(super) struct Line {
    /// The colour of the cell at [`VERDICT`].
    pub(super) tone: Tone,
    pub(super) cells: Vec<String>,
}

/// The column after the time and the commit.
pub(super) const VERDICT: usize = 2;

impl Table {
    pub(super) fn of(history: &History) -> Self {
        let mut table = match &history.surface {
            Some(surface) => Self::of_surface(history, surface),
            None => Self::of_runs(history),
        };
        // A project without spaces would only ever see dashes there.
        if let Some(index) = table.headings.iter().position(|it| *it == "branches")
            && (table.lines.iter()).all(|line| line.cells[VERDICT + index] == "-")
        {
            table.headings.remove(index);
            (table.lines.iter_mut()).for_each(|line| _ = line.cells.remove(VERDICT + index));
        }
        table
    }

    fn of_runs(history: &History) -> Self {
        let line = |run: &RunSummary| {
            let (tone, verdict) = green_or_red(run.green);
            let covered = format!("{}/{}", run.covered, run.total);
            let branches = figure(run.branches_taken, run.branches_total);
            let rest = [
                run.allowlisted.to_string(),
                or_dash(branches),
                run.scope.clone(),
            ];
            let cells = [verdict.to_owned(), covered].into_iter().chain(rest);
            Line::of(run, tone, cells.chain([run.reasons.join("; ")]))
        };
        Self {
            title: format!("gate runs of {}", history.workspace),
            headings: vec!["gate", "covered", "allowlisted", "branches", "scope", "why"],
            lines: history.runs.iter().map(line).collect(),
        }
    }

    fn of_surface(history: &History, surface: &SurfaceTrend) -> Self {
        let runs: HashMap<_, _> = (history.runs.iter().map(|run| (&run.run_id, run))).collect();
        let line = |point: &SurfacePoint| {
            let tone = tone_of(point.verdict);
            let cells = [
                point.verdict.to_string(),
                or_dash(score(point)),
                or_dash(branches(point)),
                point.reason.clone().unwrap_or_default(),
            ];
            Some(Line::of(runs.get(&point.run_id)?, tone, cells))
        };
        Self {
            title: format!("{} in {}", surface.key, history.workspace),
            headings: vec!["verdict", "score", "branches", "why"],
            lines: surface.points.iter().filter_map(line).collect(),
        }
    }

    pub(super) fn headings(&self) -> Vec<String> {
        let headings = ["time (UTC)", "commit"].iter().chain(&self.headings);
        headings.map(|heading| heading.to_string()).collect()
    }
}

impl Line {
    fn of(run: &RunSummary, tone: Tone, rest: impl IntoIterator<Item = String>) -> Self {
        let time = Timestamp::from_microsecond(run.ts_micros).map_or_else(
            |_| run.ts_micros.to_string(),
            |time| time.strftime("%F %T").to_string(),
        );
        let commit = run.commit.as_deref().unwrap_or("-").chars();
        let cells = [time, commit.take(SHORT_COMMIT).collect()].into_iter();
        let printable = |cell: String| Printable(&cell).to_string();
        Self {
            tone,
            cells: cells.chain(rest).map(printable).collect(),
        }
    }
}

fn score(point: &SurfacePoint) -> Option<String> {
    let score = point.utfallsrum_covered?;
    Some(format!("{}%", utfallsrum_core::report::percent(score)))
}

fn branches(point: &SurfacePoint) -> Option<String> {
    figure(point.branches_taken, point.branches_total)
}

fn figure(taken: Option<usize>, total: Option<usize>) -> Option<String> {
    Some(format!("{}/{}", taken?, total?))
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".to_owned())
}

/// Such as `covered 100% → missing 33%: swept 1 of the 2 classes it needs`.
pub(super) fn change(regression: &Regression) -> String {
    let standing = |point: &SurfacePoint| match score(point) {
        Some(score) => format!("{} {score}", point.verdict),
        None => point.verdict.to_string(),
    };
    let before = (regression.before.as_ref()).map_or_else(|| "new".to_owned(), standing);
    let mut change = format!("{before} → {}", standing(&regression.after));
    let figures = (regression.before.as_ref().and_then(branches)).zip(branches(&regression.after));
    if let Some((before, after)) = figures.filter(|(before, after)| before != after) {
        change += &format!(", branches {before} → {after}");
    }
    match &regression.after.reason {
        Some(reason) => format!("{change}: {reason}"),
        None => change,
    }
}

/// The heading of the regressions, or the reason why there are none.
pub(super) fn comparison(history: &History) -> &'static str {
    match (&history.compared_with, history.worse.is_empty()) {
        (None, _) => "nothing to compare with: no earlier run has the same scope",
        (Some(_), true) => "nothing got worse since the run before",
        (Some(_), false) => "worse since the run before:",
    }
}

pub(super) fn text(f: &mut String, history: &History) -> fmt::Result {
    let table = Table::of(history);
    writeln!(f, "{}", Printable(&table.title))?;
    if table.lines.is_empty() {
        return writeln!(f, "{NO_RUNS}");
    }

    let headings = table.headings();
    let lines = (table.lines.iter()).map(|line| (Some(line.tone), &line.cells));
    let lines: Vec<_> = [(None, &headings)].into_iter().chain(lines).collect();
    let length = |cell: &String| cell.chars().count();
    let widths = (0..headings.len())
        .map(|column| lines.iter().map(|(_, cells)| length(&cells[column])).max());
    let widths: Vec<usize> = widths.flatten().collect();
    for (tone, cells) in &lines {
        let mut line = String::new();
        for (column, cell) in cells.iter().enumerate() {
            let shown = match tone.filter(|_| column == VERDICT) {
                Some(tone) => paint(tone, cell),
                None => cell.clone(),
            };
            line += &format!("  {shown}{}", " ".repeat(widths[column] - length(cell)));
        }
        writeln!(f, "{}", line.trim_end())?;
    }

    writeln!(f, "{}", comparison(history))?;
    history.worse.iter().try_for_each(|regression| {
        let (key, change) = (&regression.key, change(regression));
        writeln!(f, "  {}  {}", Printable(key), Printable(&change))
    })
}

pub(super) fn markdown(f: &mut String, history: &History) -> fmt::Result {
    let table = Table::of(history);
    writeln!(f, "## {}\n", Markdown(&table.title))?;
    if table.lines.is_empty() {
        return writeln!(f, "{NO_RUNS}");
    }

    let headings = table.headings();
    writeln!(f, "| {} |", headings.join(" | "))?;
    writeln!(f, "|{}", "---|".repeat(headings.len()))?;
    for line in &table.lines {
        (line.cells.iter()).try_for_each(|cell| write!(f, "| {} ", Markdown(cell)))?;
        writeln!(f, "|")?;
    }

    writeln!(f, "\n{}", comparison(history))?;
    if !history.worse.is_empty() {
        writeln!(f, "\n| surface | change |\n|---|---|")?;
    }
    history.worse.iter().try_for_each(|regression| {
        let (key, change) = (&regression.key, change(regression));
        writeln!(f, "| {} | {} |", CodeCell(key), Markdown(&change))
    })
}
