//! A space's code, with each branch marked by the classes that took it.

use std::collections::HashMap;

use maud::{Markup, html};
use utfallsrum_core::branches::{Branches, Listing};
use utfallsrum_core::report::SpaceReport;

use super::{Text, class};
use crate::report::branches::{self, listing};

/// The helpers whose source the page has shown, each with the number in its anchor. Many spaces may
/// share a helper, and the others link to it.
pub(super) type Listed<'a> = HashMap<(&'a str, u32), usize>;

/// For the summary of a space's card.
pub(super) fn figure(space: &SpaceReport) -> Markup {
    html! { small.figure.bad[space.has_open_branches()] { (branches::figure(space.branches.as_ref())) } }
}

pub(super) fn section<'a>(branches: &'a Branches, listed: &mut Listed<'a>) -> Markup {
    let is_settled = |it: &&Listing| listing::is_settled(it);
    let (settled, shown): (Vec<_>, Vec<_>) = branches.listings.iter().partition(is_settled);
    html! {
        // A stored run keeps no sources.
        @if branches.listings.is_empty() && !branches.untaken.is_empty() {
            ul.untaken {
                @for branch in &branches.untaken {
                    li {
                        @match &branch.excuse {
                            Some(reason) => span.mark.warning { "excused: " (Text(reason)) },
                            None => span.mark.bad { "NO HIT" },
                        }
                        " " code { (Text(&branch.code)) } " " small { (Text(&branch.place)) }
                    }
                }
            }
        }
        @for listing in shown { (function(listing, branches, listed)) }
        @if settled.iter().any(|it| !it.takers.is_empty()) {
            p.helpers {
                small { "Helpers with every branch taken: " }
                @for it in settled.iter().filter(|it| !it.takers.is_empty()) { code { (Text(&it.code.function)) } " " }
            }
        }
    }
}

fn function<'a>(listing: &'a Listing, branches: &Branches, listed: &mut Listed<'a>) -> Markup {
    let code = &listing.code;
    let (next, mut anchor) = (listed.len(), None);
    if listing.is_helper {
        let number = *listed.entry((&code.function, code.line)).or_insert(next);
        anchor = Some(format!("helper-{number}"));
        if number != next {
            return html! {
                p.helpers {
                    small { "A helper with branches that no hit took: " }
                    a href={ "#helper-" (number) } { code { (Text(&code.function)) } }
                }
            };
        }
    }
    html! {
        figure.source id=[anchor] {
            figcaption {
                @if listing.is_helper { "helper " }
                code { (Text(&code.function)) } " " (Text(&code.file)) ":" (code.line)
                @if !listing.takers.is_empty() { span.key { "beside each branch: the classes that took it" } }
            }
            div.listing { @for it in listing::lines(listing, &branches.untaken) { (line(&it)) } }
        }
    }
}

/// The labels stand beside the source. A pin shows where in the line each one's branch starts.
fn line(line: &listing::Line<'_>) -> Markup {
    let tones = line.marks.iter().map(|mark| mark.tone);
    let worst = tones.max_by_key(|tone| *tone as u8);
    let pinned = if line.is_one_branch() {
        &[]
    } else {
        &line.marks[..]
    };
    let offsets = pinned.iter().map(|mark| mark.offset);
    let starts = [0].into_iter().chain(offsets.clone());
    let pieces = starts.zip(offsets.chain([line.text.len()]));
    let pin = |index: usize, tone| html! { i.pin.(class(tone)) data-pin=(index + 1) {} };
    html! {
        div.row.(worst.map_or("", class)) data-line=(line.number) {
            code {
                @for (index, (start, end)) in pieces.enumerate() {
                    (Text(&line.text[start..end].replace('\t', "    ")))
                    @if let Some(mark) = pinned.get(index) { (pin(index, mark.tone)) }
                }
            }
            @if !line.marks.is_empty() {
                span.marks {
                    @for (index, mark) in line.marks.iter().enumerate() {
                        span.mark.(class(mark.tone)) {
                            @if !pinned.is_empty() { (pin(index, mark.tone)) }
                            (Text(&mark.label))
                        }
                    }
                }
            }
        }
    }
}
