//! Stored runs as a chart, and the page of `history`.

use maud::{Markup, html};
use utfallsrum_core::gate::Verdict;
use utfallsrum_core::history::History;
use utfallsrum_core::rollup::Tone;

use super::{Heading, Text, badge, callout, class, prose, table};
use crate::report::history::{Line, NO_RUNS, Table, VERDICT, change, comparison};
use crate::report::tone_of;

/// The most runs whose bars are drawn with space between them.
const MOST_SPACED: usize = 100;

pub(in crate::report) fn page(history: &History) -> String {
    let runs = Table::of(history);
    let rows = html! {
        @for line in runs.lines.iter().rev() {
            tr {
                @for (column, cell) in line.cells.iter().enumerate() {
                    td { @if column == VERDICT { (badge(line.tone, cell)) } @else { (prose(cell)) } }
                }
            }
        }
    };
    let content = html! {
        @if !runs.lines.is_empty() {
            (chart(history))
            (regressions(history))
            div.card.runs { (table(&runs.headings(), rows)) }
        }
    };
    let heading = Heading {
        title: "History",
        verdict: None,
        summary: runs.lines.first().map_or(NO_RUNS, |_| &runs.title),
    };
    super::page(&heading, content)
}

pub(super) fn regressions(history: &History) -> Markup {
    let lines = (history.worse.iter()).map(|worse| format!("`{}` {}", worse.key, change(worse)));
    html! {
        @if history.worse.is_empty() { p.summary { (comparison(history)) } }
        (callout("Worse since the run before", Some(Tone::Warning), lines))
    }
}

/// A bar for each run: its surfaces by verdict, or the score of the one surface asked for.
pub(super) fn chart(history: &History) -> Markup {
    let runs = Table::of(history);
    let (top, bars) = match &history.surface {
        Some(_) => ("100%".to_owned(), scores(history)),
        None => verdicts(history),
    };
    let time = |line: Option<&Line>| line.map(|line| line.cells[0].clone());
    html! {
        figure.card.trend {
            div.scale aria-hidden="true" { span { (top) } span { "0" } }
            div.bars.spaced[bars.len() <= MOST_SPACED] role="list" aria-label="Runs, oldest first" {
                @for (line, parts) in runs.lines.iter().zip(bars) {
                    @let label = line.cells.join("  ");
                    div.run.(class(line.tone)) role="listitem" title=(label) aria-label=(label) {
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
