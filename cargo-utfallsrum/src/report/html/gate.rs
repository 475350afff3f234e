//! The page of `gate`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use maud::{Markup, html};
use utfallsrum_core::gate::{CoverageRow, GateReport, SurfaceKey, Verdict};
use utfallsrum_core::report::percent;
use utfallsrum_core::rollup::Tone;

use super::{
    Heading, Text, badge, bar, callout, filter, overview, prose, spaces, state, table, trend,
};
use crate::report::{GateView, Judged, tone_of};

/// Groups with gaps start unfolded until they show this many surfaces.
const UNFOLDED_ROWS: usize = 2_000;

pub(in crate::report) fn page(view: &GateView) -> String {
    let report = &view.report;
    let stale = report.stale_entries.iter();
    let stale = stale.map(|it| format!("`{}` ({}) is stale: {}", it.key, it.place, it.staleness));
    let content = html! {
        (overview(&[
            ("covered", report.covered, tone_of(Verdict::Covered)),
            ("allowlisted", report.allowlisted, tone_of(Verdict::Allowlisted)),
            ("missing", report.gap, tone_of(Verdict::Missing)),
        ]))
        (callout("Why it is red", Some(Tone::Bad), &report.reasons))
        (callout("Stale entries in the allowlist", Some(Tone::Bad), stale))
        (callout("What to do", None, &report.hints))
        (callout("Notes", None, &report.notes))
        @if let Some(history) = view.history.as_ref().filter(|history| history.runs.len() > 1) {
            section { h2 { "Trend" } (trend::chart(history)) (trend::regressions(history)) }
        }
        (filter("Filter by key, package, file or reason"))
        section data-group { h2 { "Surfaces" } div.cards { (groups(report)) (not_built(report)) } }
        @if !view.facts.spaces.is_empty() {
            section data-group {
                h2 { "Outcome spaces" }
                (spaces::list(view.facts.spaces.iter().map(|space| &space.report).collect()))
            }
        }
    };
    let heading = Heading {
        title: &format!("Release gate of {}", report.workspace),
        verdict: Some(view.headline()),
        summary: &view.summary(),
    };
    super::page(&heading, content)
}

/// A card for each kind, mode and package. Those with gaps come first, and entry points before functions.
fn groups(report: &GateReport) -> Markup {
    let mut groups: BTreeMap<_, Vec<&CoverageRow>> = BTreeMap::new();
    for row in &report.rows {
        let is_function = row.kind == SurfaceKey::FUNCTION;
        let key = (is_function, &row.kind, &row.mode, &row.package);
        groups.entry(key).or_default().push(row);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    for rows in &mut groups {
        rows.sort_by_key(|row| Reverse(row.verdict));
    }
    groups.sort_by_key(|rows| rows[0].verdict != Verdict::Missing);

    let gaps = report.gaps.iter();
    let to_paste: HashMap<String, &str> = gaps
        .filter_map(|gap| Some((gap.key.to_string(), gap.declaration.as_deref()?)))
        .collect();
    let mut shown = 0;
    let cards = groups.iter().map(|rows| {
        shown += covered_from(rows);
        let is_unfolded = rows[0].verdict == Verdict::Missing && shown <= UNFOLDED_ROWS;
        group(rows, is_unfolded, &to_paste)
    });
    html! { @for card in cards { (card) } }
}

/// The index of the first covered row.
fn covered_from(worst_first: &[&CoverageRow]) -> usize {
    worst_first.partition_point(|row| row.verdict != Verdict::Covered)
}

/// `rows` has the worst first, and is not empty.
fn group(rows: &[&CoverageRow], is_unfolded: bool, to_paste: &HashMap<String, &str>) -> Markup {
    let count = |verdict| rows.iter().filter(|row| row.verdict == verdict).count();
    let worst = rows[0];
    let (open, covered) = rows.split_at(covered_from(rows));
    let list = |rows: &[&CoverageRow]| {
        let rows =
            html! { @for row in rows { (surface(row, to_paste.get(&row.surface_key).copied())) } };
        table(&["Surface", "Ran", "Score", "Verdict", "Why"], rows)
    };
    html! {
        details.card.surfaces data-group open[is_unfolded] {
            summary {
                span.name {
                    code { (Text(&worst.kind)) @if worst.mode != SurfaceKey::NO_MODE { "@" (Text(&worst.mode)) } }
                    " " small { "in " (Text(&worst.package)) }
                }
                (bar(Verdict::ALL.map(|verdict| (count(verdict), tone_of(verdict)))))
                span.score { (count(Verdict::Covered)) "/" (rows.len()) }
                (badge(tone_of(worst.verdict), &format!("{} {}", count(worst.verdict), worst.verdict)))
            }
            @if open.is_empty() || covered.is_empty() {
                (list(rows))
            } @else {
                div data-group { (list(open)) }
                details.rest data-group { summary { (covered.len()) " covered" } (list(covered)) }
            }
        }
    }
}

fn surface(row: &CoverageRow, declaration: Option<&str>) -> Markup {
    html! {
        tr data-state=(state(row.verdict != Verdict::Missing)) data-words=(row.package) {
            th scope="row" { code { (Text(&row.surface_key)) } " " small.values { (Text(&row.place)) } " " }
            td { @if row.ran { "yes " } @else { "no " } }
            td { @if let Some(score) = row.utfallsrum_covered { (percent(score)) "% " } @else { small { "no space " } } }
            td { (badge(tone_of(row.verdict), row.verdict.as_str())) " " }
            td {
                (prose(row.reason.as_deref().unwrap_or_default()))
                @if let Some(declaration) = declaration { " " code.paste { (Text(declaration)) } }
            }
        }
    }
}

fn not_built(report: &GateReport) -> Markup {
    let rows = html! {
        @for item in &report.unbuilt {
            tr data-state="apart" {
                th scope="row" { code { (Text(&item.key.to_string())) } " " small.values { (Text(&item.place)) } " " }
                td { code { (Text(&item.cfg)) } }
            }
        }
    };
    html! {
        @if !report.unbuilt.is_empty() {
            details.card data-group {
                summary {
                    span.name { "Not built here " small { "neither gaps nor stale" } }
                    span.score { (report.unbuilt.len()) }
                }
                (table(&["Surface", "Needs"], rows))
            }
        }
    }
}
