//! Branches for a terminal: a few lines under each space of a roll-up, and all of `explain`.

use std::fmt::{self, Write};

use utfallsrum_core::branches::{Branches, Listing};
use utfallsrum_core::gate::shell_word;
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::rollup::{Addition, Printable, Table, Tone};

use super::listing::{self, Line};
use super::{Lead, figure, leads};
use crate::report::paint;

/// The most lines about untaken branches under one space.
const LEADS: usize = 5;

/// The most complete spaces whose untaken branches the gate names.
const BRIEF_SPACES: usize = 10;

/// Labels stand in one column, unless their lines are longer than this.
const LABEL_COLUMN: usize = 60;

/// The lines of a roll-up, with each space's branches.
pub(in crate::report) fn table(f: &mut String, spaces: &[SpaceReport]) -> fmt::Result {
    let measured = spaces.iter().flat_map(|space| &space.branches);
    let digits = measured
        .map(|it| it.taken.to_string().len())
        .max()
        .unwrap_or(0);
    let add = |space: &SpaceReport| {
        let branches = space.branches.as_ref();
        let counted = branches.filter(|branches| branches.total > 0);
        let indent = counted.map_or(0, |it| digits - it.taken.to_string().len());
        Addition {
            figure: Some(" ".repeat(indent) + &figure(branches)),
            lines: branches
                .map(|it| what_to_test(space, it))
                .unwrap_or_default(),
        }
    };
    write!(
        f,
        "{}",
        Table {
            spaces,
            paint,
            add: &add
        }
    )
}

fn what_to_test(space: &SpaceReport, branches: &Branches) -> Vec<String> {
    let label = paint(Tone::Warning, "no hit took");
    let leads = leads(branches);
    let (shown, more) = leads.split_at(leads.len().min(LEADS));
    let width = shown
        .iter()
        .map(|lead| lead.first.place.chars().count())
        .max();
    let line = |lead: &Lead<'_>| {
        let (place, code) = (Printable(&lead.first.place), Printable(&lead.first.code));
        format!(
            "{label}  {place:width$}  {code}{}",
            lead.rest(),
            width = width.unwrap_or(0)
        )
    };
    let mut lines = Vec::from_iter(shown.iter().map(line));
    if !more.is_empty() {
        let (more, name) = (
            more.iter().map(Lead::branches).sum::<usize>(),
            &space.summary.function,
        );
        let name = Printable(&shell_word(name)).to_string();
        lines.push(format!("and {more} more: cargo utfallsrum explain {name}"));
    }
    lines.extend(uncounted_closures(branches));
    lines
}

/// A line for each of the first few of these spaces, with the first branch to test.
pub(in crate::report) fn brief(f: &mut String, spaces: &[&SpaceReport]) -> fmt::Result {
    if spaces.is_empty() {
        return Ok(());
    }
    writeln!(
        f,
        "{}",
        paint(
            Tone::Warning,
            "complete spaces with branches that no hit took"
        )
    )?;
    let (shown, more) = spaces.split_at(spaces.len().min(BRIEF_SPACES));
    let width = shown
        .iter()
        .map(|it| it.summary.function.chars().count())
        .max();
    for space in shown {
        let (name, branches) = (Printable(&space.summary.function), space.branches.as_ref());
        write!(f, "  {name:0$}  {1}", width.unwrap_or(0), figure(branches))?;
        if let Some(Lead { first, .. }) = branches.into_iter().flat_map(leads).next() {
            write!(
                f,
                "  {}  {}",
                Printable(&first.place),
                Printable(&first.code)
            )?;
        }
        writeln!(f)?;
    }
    if !more.is_empty() {
        writeln!(f, "  and {} more spaces", more.len())?;
    }
    writeln!(f, "  to see them all: cargo utfallsrum explain FUNCTION\n")
}

fn uncounted_closures(branches: &Branches) -> Option<String> {
    let mut places = branches.listings.iter().flat_map(|listing| {
        let closures = listing.uncounted_closures.iter();
        closures.map(|(line, _)| (Printable(&listing.code.file), line))
    });
    let (file, line) = places.next()?;
    let rest = match places.count() {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    Some(format!(
        "not measured: {file}:{line}  a closure whose body is only a value{rest}"
    ))
}

/// The report of `explain`.
pub(in crate::report) fn explain(f: &mut String, spaces: &[SpaceReport]) -> fmt::Result {
    for (index, space) in spaces.iter().enumerate() {
        let (summary, branches) = (&space.summary, space.branches.as_ref());
        let (name, swept, declared) = (
            Printable(&summary.function),
            summary.exercised,
            summary.declared,
        );
        f.push_str(if index == 0 { "" } else { "\n" });
        writeln!(
            f,
            "{name}: {swept} of {declared} classes swept; {}",
            figure(branches)
        )?;
        let width = space
            .classes
            .iter()
            .map(|class| class.name.chars().count())
            .max();
        for class in &space.classes {
            let (name, contract) = (Printable(&class.name), Printable(&class.contract));
            writeln!(
                f,
                "  {:7}  {name:width$}  {contract}",
                class.status,
                width = width.unwrap_or(0)
            )?;
        }
        let Some(branches) = branches else { continue };
        let is_shown = |it: &&Listing| !(listing::is_settled(it) && it.takers.is_empty());
        for listing in branches.listings.iter().filter(is_shown) {
            function(f, listing, branches)?;
        }
    }
    Ok(())
}

fn function(f: &mut String, listing: &Listing, branches: &Branches) -> fmt::Result {
    let code = &listing.code;
    let (name, file) = (Printable(&code.function), Printable(&code.file));
    let role = if listing.is_helper { "helper " } else { "" };
    write!(f, "\n{role}{name}  {file}:{}", code.line)?;
    if listing::is_settled(listing) {
        return writeln!(f, "  every branch is taken");
    }
    writeln!(f)?;

    let lines = listing::lines(listing, &branches.untaken);
    let shown = |text: &str| Printable(&text.replace('\t', "    ")).to_string();
    let width = |text: &str| shown(text).chars().count();
    let digits = lines.last().map_or(0, |line| line.number.to_string().len());
    let labelled = lines.iter().filter(|line| line.is_one_branch());
    let column = labelled
        .map(|line| width(line.text))
        .filter(|it| *it <= LABEL_COLUMN)
        .max();
    for line @ Line {
        number,
        text,
        marks,
    } in &lines
    {
        let is_open = marks.iter().any(|mark| mark.tone == Tone::Bad);
        let gutter = if is_open {
            paint(Tone::Bad, ">")
        } else {
            " ".to_owned()
        };
        let mut row = format!("{gutter} {number:digits$} | {}", shown(text));
        for mark in marks {
            let label = Printable(&mark.label);
            if line.is_one_branch() {
                let padding = " ".repeat(column.unwrap_or(0).saturating_sub(width(text)));
                row += &format!("{padding}  {}", paint(mark.tone, &format!("<- {label}")));
            } else {
                let padding = " ".repeat(width(&text[..mark.offset]));
                row += &format!(
                    "\n  {:digits$} | {padding}{}",
                    "",
                    paint(mark.tone, &format!("^ {label}"))
                );
            }
        }
        writeln!(f, "{}", row.trim_end())?;
    }
    Ok(())
}
