//! The surfaces on the page of `gate`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use maud::{Markup, html};
use utfallsrum_core::gate::{CoverageRow, Facts, Gap, GateReport, Owner, SurfaceKey, Verdict};
use utfallsrum_core::report::percent;

use super::spaces::Card;
use super::{Text, badge, bar, copy_button, prose, state, table};
use crate::report::gate::branches_of;
use crate::report::tone_of;

/// Groups with gaps start unfolded until they show this many surfaces.
const UNFOLDED_ROWS: usize = 2_000;

/// For the key of each surface that has a space, the number of that space's card.
pub(super) struct Links(HashMap<String, usize>);

impl Links {
    /// Also gives the cards.
    pub(super) fn of(facts: &Facts) -> (Self, Vec<Card<'_>>) {
        let (mut cards, mut by_owner) = (Vec::new(), HashMap::<SurfaceKey, Vec<usize>>::new());
        for (number, space) in facts.spaces.iter().enumerate() {
            let owner = match &space.owner {
                Owner::Function(id) => Some(SurfaceKey::function(id)),
                Owner::Surface(written) => written.parse().ok(),
                Owner::Unresolved => None,
            };
            if let Some(owner) = owner {
                by_owner.entry(owner).or_default().push(number);
            }
            let (space, keys) = (&space.report, Vec::new());
            cards.push(Card {
                space,
                number,
                keys,
            });
        }
        let mut links = HashMap::new();
        for surface in &facts.surfaces {
            let handler = surface.handler.as_ref().map(SurfaceKey::function);
            let owners = [Some(&surface.key), handler.as_ref()].into_iter().flatten();
            for &number in owners.filter_map(|owner| by_owner.get(owner)).flatten() {
                cards[number].keys.push(surface.key.to_string());
                links.entry(surface.key.to_string()).or_insert(number);
            }
        }
        (Self(links), cards)
    }
}

/// What a row shows beside its own fields.
struct Context<'a> {
    links: &'a Links,
    gaps: HashMap<String, &'a Gap>,
    new_excuses: HashSet<&'a String>,
}

impl Context<'_> {
    /// What a row has to do with the change since `--base`.
    fn news(&self, row: &CoverageRow) -> Option<&'static str> {
        match self.gaps.get(&row.surface_key) {
            Some(gap) => gap.changed.then_some("changed"),
            None => (self.new_excuses.contains(&row.surface_key)).then_some("new excuse"),
        }
    }
}

/// A card for each kind, mode and package. Those with gaps come first: in changed code, then in
/// entry points, then in functions.
pub(super) fn list(report: &GateReport, links: &Links) -> Markup {
    let gaps = report
        .gaps
        .iter()
        .map(|gap| (gap.key.to_string(), gap))
        .collect();
    let context = Context {
        links,
        gaps,
        new_excuses: report.new_excuses.iter().collect(),
    };
    let mut groups: BTreeMap<_, Vec<&CoverageRow>> = BTreeMap::new();
    for row in &report.rows {
        let is_function = row.kind == SurfaceKey::FUNCTION;
        let key = (is_function, &row.kind, &row.mode, &row.package);
        groups.entry(key).or_default().push(row);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    for rows in &mut groups {
        rows.sort_by_key(|row| Reverse((row.verdict, context.news(row).is_some())));
    }
    groups.sort_by_key(|rows| {
        (
            rows[0].verdict != Verdict::Missing,
            context.news(rows[0]).is_none(),
        )
    });

    let mut shown = 0;
    let cards = groups.iter().enumerate().map(|(index, rows)| {
        shown += covered_from(rows);
        let needs_a_look = rows[0].verdict == Verdict::Missing || context.news(rows[0]).is_some();
        // The first group always shows, however many gaps it has.
        let is_unfolded = needs_a_look && (shown <= UNFOLDED_ROWS || index == 0);
        group(rows, is_unfolded, &context)
    });
    html! { div.cards { @for card in cards { (card) } (not_built(report)) } }
}

/// The index of the first covered row.
fn covered_from(worst_first: &[&CoverageRow]) -> usize {
    worst_first.partition_point(|row| row.verdict != Verdict::Covered)
}

/// `rows` has the worst first, and is not empty.
fn group(rows: &[&CoverageRow], is_unfolded: bool, context: &Context<'_>) -> Markup {
    let count = |verdict| rows.iter().filter(|row| row.verdict == verdict).count();
    let worst = rows[0];
    let (open, covered) = rows.split_at(covered_from(rows));
    let list = |rows: &[&CoverageRow]| {
        let rows = html! { @for row in rows { (surface(row, context)) } };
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

fn surface(row: &CoverageRow, context: &Context<'_>) -> Markup {
    let gap = context.gaps.get(&row.surface_key);
    let key = html! { code { (Text(&row.surface_key)) } };
    html! {
        tr data-state=(state(row.verdict != Verdict::Missing)) data-words=(row.package) {
            th scope="row" {
                @match context.links.0.get(&row.surface_key) {
                    Some(number) => a href={ "#space-" (number) } { (key) },
                    None => (key),
                }
                (copy_button("key")) " "
                @if let Some(news) = context.news(row) { small.tag.news { (news) } " " }
                small.values { (Text(&row.place)) } " "
            }
            td { @if row.ran { "yes " } @else { "no " } }
            td { @if let Some(score) = row.utfallsrum_covered { (percent(score)) "% " } @else { small { "no space " } } }
            td.plain { (badge(tone_of(row.verdict), row.verdict.as_str())) " " }
            td.wide.plain {
                @match gap.map(|gap| branches_of(gap)) {
                    None | Some([]) => (prose(row.reason.as_deref().unwrap_or_default())),
                    Some(branches) => {
                        "no hit took "
                        ul.changes {
                            @for it in branches { li { code { (Text(&it.code)) } " " small { (Text(&it.place)) } " " } }
                        }
                    }
                }
                @if let Some(declaration) = gap.and_then(|gap| gap.declaration.as_ref()) {
                    " " div.paste { code { (Text(declaration)) } (copy_button("declaration")) }
                }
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
