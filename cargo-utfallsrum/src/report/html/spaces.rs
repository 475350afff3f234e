//! The page of `test` and `report`, and the list of spaces that the gate's page has too.

use maud::{Markup, html};
use utfallsrum_core::gate::{RunReport, SurfaceKey};
use utfallsrum_core::report::{ClassReport, ClassStatus, SpaceReport};
use utfallsrum_core::rollup::{EmptyHits, Tone};

use super::cross::grids;
use super::number_line::{boundaries, number_line};
use super::{Heading, Text, badge, callout, class, code, filter, overview, state, table, tone};
use crate::report::Judged;
use crate::report::spaces::{PARTIAL_NOTE, needs_work};

/// How many spaces start unfolded: the worst, or all of a short list.
const UNFOLDED: usize = 5;

pub(in crate::report) fn page(report: &RunReport) -> String {
    let classes = || report.spaces.iter().flat_map(|space| &space.classes);
    let count = |status| classes().filter(|class| class.status == status).count();
    let problems =
        (report.problems.iter()).map(|problem| format!("`{}`: {}", problem.file, problem.cause));
    let unresolved = report.unresolved.iter().map(|space| {
        let places = space.places.join(", ");
        format!("`{}` ({places}): {}", space.function, space.reason)
    });
    let counts = [
        ("swept", count(ClassStatus::Swept), Tone::Good),
        ("unswept", count(ClassStatus::Unswept), Tone::Warning),
        ("failed", count(ClassStatus::Failed), Tone::Bad),
    ];
    let cards = report
        .spaces
        .iter()
        .enumerate()
        .map(|(number, space)| Card {
            space,
            number,
            keys: vec![
                SurfaceKey::parse_or_function(&space.summary.function)
                    .map_or_else(|_| String::new(), |key| key.to_string()),
            ],
        });
    let content = html! {
        (overview(&counts, report.tests.failure().is_some(), &report.failed_tests))
        (callout("Problems in the records", Some(Tone::Bad), problems))
        (callout("Partial run", Some(Tone::Warning), report.partial.then_some(PARTIAL_NOTE)))
        (callout("Unresolved paths", Some(Tone::Warning), unresolved))
        @if !report.spaces.is_empty() {
            (filter("Filter by function, class, contract or file"))
            (list(cards.collect()))
        }
    };
    let heading = Heading {
        title: "Outcome spaces",
        verdict: Some(report.headline()),
        summary: &report.summary(),
    };
    super::page(&heading, content)
}

/// A space as the page shows it.
pub(super) struct Card<'a> {
    pub(super) space: &'a SpaceReport,
    /// The number in its anchor.
    pub(super) number: usize,
    /// The keys of the surfaces that it serves, by which the filter finds it too.
    pub(super) keys: Vec<String>,
}

/// A card for each space, the worst first.
pub(super) fn list(mut cards: Vec<Card<'_>>) -> Markup {
    cards.sort_by_key(|Card { space, .. }| {
        let has_failed = status(space).0 == Tone::Bad;
        (
            !has_failed,
            space.percent(),
            !space.has_open_branches(),
            !needs_work(space),
        )
    });
    let mut listed = code::Listed::default();
    let is_short = cards.len() <= UNFOLDED;
    html! {
        div.cards {
            @for (index, it) in cards.iter().enumerate() {
                (card(it, is_short || (index < UNFOLDED && needs_work(it.space)), &mut listed))
            }
        }
    }
}

fn status(space: &SpaceReport) -> (Tone, &'static str) {
    if space.has_failure() {
        (Tone::Bad, "failed")
    } else if !space.disagreements.is_empty() {
        (Tone::Bad, "disagrees")
    } else if space.summary.complete {
        (Tone::Good, "complete")
    } else {
        (Tone::Warning, "partial")
    }
}

fn card<'a>(card: &Card<'a>, is_unfolded: bool, listed: &mut code::Listed<'a>) -> Markup {
    let space = card.space;
    let (summary, (space_tone, word)) = (&space.summary, status(space));
    let hits = space.classes.iter().map(|class| class.hits as f64).sum();
    let disagreements = space.disagreements.iter().map(|disagreement| {
        let ([ours, theirs], [here, there]) = (&disagreement.contracts, &disagreement.places);
        format!(
            "`{}` is `{ours}` at {here}, and `{theirs}` at {there}",
            disagreement.class
        )
    });
    html! {
        details.card.space id={ "space-" (card.number) } data-state=(state(!needs_work(space)))
            data-words=(card.keys.join("\n")) open[is_unfolded] {
            summary {
                span.name { code { (Text(&summary.function)) } " " small { (Text(&space.places.join(", "))) }
                    @match space.boundaries.unseen.len() {
                        0 => {},
                        1 => { " " small.tag { "1 boundary not tried" } },
                        count => { " " small.tag { (count) " boundaries not tried" } },
                    }
                    @match space.boundaries.unplaced.len() {
                        0 => {},
                        1 => { " " small.tag { "1 border not placed" } },
                        count => { " " small.tag { (count) " borders not placed" } },
                    }
                }
                " "
                (super::bar(space.classes.iter().map(|class| (1, tone(class)))))
                span.score { (summary.exercised) "/" (summary.declared) " " small { (space.percent()) "%" } }
                " "
                (code::figure(space))
                " "
                (badge(space_tone, word))
            }
            (grids(&space.classes))
            (table(
                &["Class", "Contract", "Evidence", "Share of hits"],
                html! { @for class in &space.classes { (row(class, hits)) } },
            ))
            (callout("Declarations that disagree", Some(Tone::Bad), disagreements))
            (callout("Hits of undeclared classes", Some(Tone::Warning), &summary.undeclared_hits))
            @match &space.number_line {
                Some(line) => (number_line(space, line)),
                None => (boundaries(&space.boundaries)),
            }
            @if let Some(branches) = &space.branches { (code::section(branches, listed)) }
        }
    }
}

/// A class as a table row. `all_hits` is the number of hits in its whole space.
fn row(class_report: &ClassReport, all_hits: f64) -> Markup {
    let (name, contract) = (&class_report.name, &class_report.contract);
    let (hits, at_least) = (class_report.hits, class_report.at_least);
    let share = 100.0 * hits as f64 / all_hits.max(1.0);
    html! {
        tr.(class(tone(class_report))) {
            th scope="row" { code { (Text(name)) } " " small.status { (class_report.status.to_string()) } " " }
            td.wide {
                code { (Text(contract)) } " "
                @if !class_report.checked { small.tag title="Only the hit's own assertion is checked" { "described" } " " }
            }
            td.wide {
                @if let Some(place) = &class_report.failed_at { div.status { "failed at " (Text(place)) " " } }
                @if class_report.empty_hits > 0 { div.status { (EmptyHits(class_report.empty_hits).to_string()) " " } }
                @match &class_report.evidence {
                    Some(source) => { code { (Text(source)) } " " },
                    None if class_report.failed_at.is_none() => small { "no hit " },
                    None => {},
                }
                @if let Some(values) = &class_report.values { small.values { (Text(values)) " " } }
            }
            td.share {
                span.meter aria-hidden="true" { i style={ "width:" (format!("{share:.1}")) "%" } {} }
                small {
                    (hits)
                    @if at_least > 1 { " of " (at_least) }
                    @if hits > 0 { " · " (format!("{share:.0}")) "%" }
                    " "
                }
            }
        }
    }
}
