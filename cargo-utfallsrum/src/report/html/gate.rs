//! The page of `gate`.

use maud::{Markup, html};
use utfallsrum_core::gate::{Flaw, Verdict};
use utfallsrum_core::rollup::Tone;

use super::surfaces::{self, Links};
use super::{Heading, callout, filter, overview, spaces, trend};
use crate::report::gate::entries::{self, Entry};
use crate::report::{GateView, Judged, tone_of};

const STORED_NOTE: &str =
    "This page is made from a stored run, which keeps no run-time values and no sources.";

pub(in crate::report) fn page(view: &GateView) -> String {
    let report = &view.report;
    let counts = [report.covered, report.allowlisted, report.gap];
    let counts = (Verdict::ALL.into_iter().zip(counts))
        .map(|(verdict, count)| (verdict.as_str(), count, tone_of(verdict)));
    let has_failed = report.flaws.iter().any(|it| matches!(it, Flaw::Failed(_)));
    let (links, cards) = Links::of(&view.facts);
    let asides = asides(view);
    let sections = html! { @for (index, (_, aside)) in asides.iter().enumerate() { div.aside id={ "aside-" (index) } { (aside) } } };
    // Nothing but the reasons may stand between the top of the page and the first gap.
    let has_gaps = !report.gaps.is_empty();
    let content = html! {
        (overview(&Vec::from_iter(counts), has_failed, &report.failed_tests))
        (callout("Why it is red", Some(Tone::Bad), &report.reasons))
        @if view.is_stored { p.notice { (STORED_NOTE) } }
        @if has_gaps {
            nav {
                @for (index, (title, _)) in asides.iter().enumerate() { a href={ "#aside-" (index) } { (title) } }
                @if !cards.is_empty() { a href="#spaces" { "Outcome spaces" } }
            }
        } @else { (sections) }
        (filter("Filter by key, package, file or reason"))
        section data-group { h2 { "Surfaces" } (surfaces::list(report, &links)) }
        @if has_gaps { (sections) }
        @if !cards.is_empty() {
            section #spaces data-group { h2 { "Outcome spaces" } (spaces::list(cards)) }
        }
    };
    let heading = Heading {
        title: &format!("Release gate of {}", report.workspace),
        verdict: Some(view.headline()),
        summary: &view.summary(),
    };
    super::page(&heading, content)
}

/// What the page has beside the surfaces and the spaces, each part with its title.
fn asides(view: &GateView) -> Vec<(&'static str, Markup)> {
    let report = &view.report;
    let line = |it: Entry<'_>| {
        format!(
            "`{}`{} ({}) {}",
            it.key,
            it.qualifier(),
            it.place,
            it.remark
        )
    };
    let new = Vec::from_iter(entries::new(report).map(line));
    let stale = entries::stale(report).map(line).collect();
    let changed = view.changed_branches();
    let changed = changed.map(|it| format!("`{}` in `{}` ({})", it.code, it.function, it.place));
    let tone_of_new = if report.denies_new_excuses {
        Tone::Bad
    } else {
        Tone::Warning
    };
    let callouts = [
        ("New excuses", Some(tone_of_new), new),
        ("Stale entries", Some(Tone::Bad), stale),
        (
            "Untaken branches in changed code",
            Some(Tone::Warning),
            changed.collect(),
        ),
        ("What to do", None, report.hints.clone()),
        ("Notes", None, report.notes.clone()),
        (
            "Patterns",
            None,
            entries::patterns(report).map(line).collect(),
        ),
    ];
    let callouts = (callouts.into_iter().filter(|(.., lines)| !lines.is_empty()))
        .map(|(title, tone, lines)| (title, callout(title, tone, lines)));
    let history = view.history.iter().filter(|history| history.runs.len() > 1);
    let trend = history.map(|history| ("Trend", trend::section(history)));
    callouts.chain(trend).collect()
}
