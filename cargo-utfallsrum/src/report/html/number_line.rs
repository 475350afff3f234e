//! The values of a numeric space: a lane for each class, the unclassed values, and the boundaries
//! tried.
//!
//! Ranges are in order but not to scale, since a range of one value matters as much as a
//! range of billions.

use maud::{Markup, html};
use utfallsrum_core::model::written_name;
use utfallsrum_core::report::ClassStatus::{Failed, Swept};
use utfallsrum_core::report::{Boundaries, ClassReport, NumberLine, Range, SpaceReport};

use super::{Text, class, tone};

/// A boundary value, and whether a hit tried it.
type Mark<'a> = (&'a str, bool);

pub(super) fn number_line(space: &SpaceReport, line: &NumberLine) -> Markup {
    let ranges = &line.ranges;
    let width = |range: &Range| {
        let share = if range.first == range.last { 1 } else { 3 };
        format!(" minmax({}ch,{share}fr)", range.label.chars().count() + 1)
    };
    let widths: String = ranges.iter().map(width).collect();
    let lanes = lanes(space, ranges);
    let prefix = format!("{} = ", line.subject);
    let value = |(text, is_tried)| Some((str::strip_prefix(text, &prefix)?, is_tried));
    let mut marks: Vec<Mark<'_>> = marks(&space.boundaries).filter_map(value).collect();
    marks.sort_by(|a, b| order(a.0, b.0));
    let axis = lanes.len() + 1;
    html! {
        figure.line {
            div.scroll {
                div.grid style={ "grid-template-columns:" (widths) } {
                    @for (index, range) in ranges.iter().enumerate() {
                        @if range.classes.is_empty() {
                            div.gap style={ "grid-area:1/" (index + 1) "/" (axis) } { "gap " }
                        }
                    }
                    @for (row, (name, held)) in lanes.iter().enumerate() {
                        @for (start, end) in stretches(ranges, name) {
                            div.lane.(class(tone(held))) title=(held.status.to_string())
                                style={ "grid-area:" (row + 1) "/" (start + 1) "/auto/" (end + 1) } { (Text(name)) " " }
                        }
                    }
                    @for (index, range) in ranges.iter().enumerate() {
                        div.range.apart[range.first == "NaN"] style={ "grid-area:" (axis) "/" (index + 1) } {
                            (ticks(range, &marks))
                            code { (Text(&range.label)) } " "
                        }
                    }
                }
            }
            figcaption {
                "Values of " code { (Text(&line.subject)) } ", not to scale. "
                span.tried { "boundary tried" } " " span.untried { "not tried" }
            }
        }
    }
}

/// The name of each lane, and the class whose status it shows. The cells of an `#[each]` share their
/// guard, and so a lane, which shows the worst of them.
fn lanes<'a>(space: &'a SpaceReport, ranges: &[Range]) -> Vec<(&'a str, &'a ClassReport)> {
    let mut lanes: Vec<(&str, &ClassReport)> = Vec::new();
    for class in &space.classes {
        let name = written_name(&class.name, &class.parts);
        match lanes.iter_mut().find(|(known, _)| *known == name) {
            Some((_, worst)) if worst.status == Swept || class.status == Failed => *worst = class,
            None if !stretches(ranges, name).is_empty() => lanes.push((name, class)),
            _ => {}
        }
    }
    lanes
}

/// The boundaries of a space that has no number line.
pub(super) fn boundaries(boundaries: &Boundaries) -> Markup {
    let lists = [
        ("Boundaries tried", &boundaries.seen, "tried"),
        ("Boundaries not tried", &boundaries.unseen, "untried"),
        ("Borders not placed", &boundaries.unplaced, "untried"),
    ];
    html! {
        @for (label, values, mark) in lists {
            @if !values.is_empty() {
                p.boundaries {
                    small { (label) } " "
                    @for value in values { code.(mark) { (Text(value)) } " " }
                }
            }
        }
    }
}

fn marks(boundaries: &Boundaries) -> impl Iterator<Item = Mark<'_>> {
    let tried = boundaries.seen.iter().map(|value| (value.as_str(), true));
    tried.chain((boundaries.unseen.iter()).map(|value| (value.as_str(), false)))
}

/// The boundary values in `range`, each drawn at the range's start, end or middle.
fn ticks(range: &Range, marks: &[Mark<'_>]) -> Markup {
    let start = marks.partition_point(|(value, _)| order(value, &range.first).is_lt());
    let inside = marks[start..]
        .iter()
        .take_while(|(value, _)| order(value, &range.last).is_le());
    let side = |value| match [&range.first, &range.last].map(|end| order(value, end).is_eq()) {
        [true, false] => "first",
        [false, true] => "last",
        _ => "middle",
    };
    html! {
        div.ticks {
            @for &(value, is_tried) in inside {
                span.tick.(side(value)).tried[is_tried].untried[!is_tried]
                    title=(if is_tried { "tried" } else { "not tried" }) { (Text(value)) " " }
            }
        }
    }
}

/// The runs of adjacent ranges that a class holds. NaN, which comes last, is adjacent to nothing.
fn stretches(ranges: &[Range], class: &str) -> Vec<(usize, usize)> {
    let mut stretches: Vec<(usize, usize)> = Vec::new();
    for (index, range) in ranges.iter().enumerate() {
        match stretches.last_mut() {
            _ if !range.classes.iter().any(|name| name == class) => {}
            Some((_, end)) if *end == index && range.first != "NaN" => *end += 1,
            _ => stretches.push((index, index + 1)),
        }
    }
    stretches
}

/// Compares two numbers given as text. Integers are compared as such, since a float would round them.
fn order(first: &str, second: &str) -> std::cmp::Ordering {
    let key = |text: &str| {
        let float = text.parse::<f64>().unwrap_or(f64::NAN) + 0.0;
        (float, text.parse::<i128>().ok(), text.parse::<u128>().ok())
    };
    match (key(first), key(second)) {
        ((_, Some(ours), _), (_, Some(theirs), _)) => ours.cmp(&theirs),
        ((.., Some(ours)), (.., Some(theirs))) => ours.cmp(&theirs),
        ((ours, ..), (theirs, ..)) => ours.total_cmp(&theirs),
    }
}
