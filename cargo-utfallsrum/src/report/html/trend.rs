//! Stored runs as a chart, and the page of `history`.

use std::cmp::Reverse;

use maud::{Markup, html};
use utfallsrum_core::gate::Verdict;
use utfallsrum_core::history::{History, Regression};
use utfallsrum_core::rollup::Tone;

use super::{Heading, Text, badge, callout, class, prose, table};
use crate::report::history::{Line, NO_RUNS, Table, VERDICT, change, comparison};
use crate::report::tone_of;

/// The most runs whose bars are drawn with space between them.
const MOST_SPACED: usize = 100;

/// The changes of one run that show at once, and that its bar's label names.
const SHOWN_CHANGES: usize = 5;

/// The most changes of one run that a page holds.
const MOST_CHANGES: usize = 500;

pub(in crate::report) fn page(history: &History) -> String {
    let runs = Table::of(history);
    let content = html! {
        @if !runs.lines.is_empty() {
            (chart(history))
            (regressions(history))
            div.card.runs { (rows(history)) }
        }
    };
    let heading = Heading {
        title: "History",
        verdict: None,
        summary: runs.lines.first().map_or(NO_RUNS, |_| &runs.title),
    };
    super::page(&heading, content)
}

/// The trend on the page of `gate`.
pub(super) fn section(history: &History) -> Markup {
    html! {
        section {
            h2 { "Trend" }
            (chart(history))
            (regressions(history))
            details.card.runs { summary { "Each run, and what got worse in it" } (rows(history)) }
        }
    }
}

fn regressions(history: &History) -> Markup {
    html! {
        @if history.worse.is_empty() { p.summary { (comparison(history)) } }
        (callout("Worse since the run before", Some(Tone::Warning), history.worse.iter().map(describe)))
    }
}

fn describe(worse: &Regression) -> String {
    format!("`{}` {}", worse.key, change(worse))
}

/// What got worse in the run of the table's line at `index`, with the gaps first.
fn changes(history: &History, index: usize) -> Vec<&Regression> {
    let run = history
        .runs
        .get(index)
        .filter(|_| history.surface.is_none());
    let worse = run.and_then(|run| history.worse_by_run.get(&run.run_id));
    let mut worse = Vec::from_iter(worse.into_iter().flatten());
    worse.sort_by_key(|it| Reverse(it.after.verdict));
    worse
}

/// A row for each run, the newest first.
fn rows(history: &History) -> Markup {
    let runs = Table::of(history);
    let rows = html! {
        @for (index, line) in runs.lines.iter().enumerate().rev() {
            tr id={ "run-" (index) } {
                @for (column, cell) in line.cells.iter().enumerate() {
                    @if column == VERDICT {
                        td.plain { (badge(line.tone, cell)) }
                    } @else if column + 1 < line.cells.len() {
                        td { (prose(cell)) }
                    } @else {
                        td.wide.plain { (prose(cell)) (change_list(&changes(history, index))) }
                    }
                }
            }
        }
    };
    table(&runs.headings(), rows)
}

fn change_list(worse: &[&Regression]) -> Markup {
    let (shown, folded) = worse.split_at(worse.len().min(SHOWN_CHANGES));
    let (kept, left_out) = folded.split_at(folded.len().min(MOST_CHANGES));
    let list = |worse: &[&Regression]| html! { ul.changes { @for it in worse { li { (prose(&describe(it))) } } } };
    html! {
        @if !shown.is_empty() { (list(shown)) }
        @if !folded.is_empty() {
            details.more {
                summary { (folded.len()) " more" }
                (list(kept))
                @if !left_out.is_empty() { small { "and " (left_out.len()) " that are not shown" } }
            }
        }
    }
}

/// A bar for each run: its surfaces by verdict, or the score of the one surface asked for.
fn chart(history: &History) -> Markup {
    let runs = Table::of(history);
    let (top, bars) = match &history.surface {
        Some(_) => ("100%".to_owned(), scores(history)),
        None => verdicts(history),
    };
    let time = |line: Option<&Line>| line.map(|line| line.cells[0].clone());
    html! {
        figure.card.trend {
            div.scale aria-hidden="true" { span { (top) } span { "0" } }
            nav.bars.spaced[bars.len() <= MOST_SPACED] aria-label="Runs, oldest first" {
                @for (index, (line, parts)) in runs.lines.iter().zip(bars).enumerate() {
                    @let worse = changes(history, index).into_iter().take(SHOWN_CHANGES).map(describe);
                    @let label = worse.fold(line.cells.join("  "), |label, worse| label + "\n" + &worse);
                    a.run.(class(line.tone)) href={ "#run-" (index) } title=(label) aria-label=(label) {
                        @for (height, tone) in parts.into_iter().filter(|&(height, _)| height > 0.0) {
                            i.(class(tone)) style={ "height:" (format!("{:.2}", 100.0 * height)) "%" } {}
                        }
                    }
                }
            }
            figcaption {
                span { (Text(&time(runs.lines.first()).unwrap_or_default())) }
                ul.legend {
                    @for verdict in Verdict::ALL {
                        li.(class(tone_of(verdict))) { (verdict.as_str()) }
                    }
                    @if history.surface.is_none() { li.under.good { "green run" } li.under.bad { "red run" } }
                }
                span { (Text(&time(runs.lines.last()).unwrap_or_default())) " UTC" }
            }
        }
    }
}

/// The parts of a bar from the bottom up, as fractions of the chart's height.
type Bar = Vec<(f64, Tone)>;

fn verdicts(history: &History) -> (String, Vec<Bar>) {
    let top = (history.runs.iter()).fold(1, |top, run| run.total.max(top));
    let part = |(count, verdict)| (count as f64 / top as f64, tone_of(verdict));
    let bars = history.runs.iter().map(|run| {
        let counts = [run.covered, run.allowlisted, run.gap];
        counts.into_iter().zip(Verdict::ALL).map(part).collect()
    });
    (top.to_string(), bars.collect())
}

fn scores(history: &History) -> Vec<Bar> {
    let points = history.surface.iter().flat_map(|surface| &surface.points);
    points
        .map(|point| {
            vec![(
                point.utfallsrum_covered.unwrap_or(0.0),
                tone_of(point.verdict),
            )]
        })
        .collect()
}
