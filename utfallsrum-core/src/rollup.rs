//! The lines of a roll-up, which a test binary and `cargo utfallsrum` both print.

use std::fmt::{self, Display, Formatter, Write};

use crate::collect::vec_of;
use crate::report::{ClassReport, ClassStatus, SpaceReport};

/// From this many hits on, a space shows how they were distributed.
const MANY_HITS: u64 = 50;

/// The most items that one line lists.
const LISTED: usize = 12;

/// What a word means to the reader, and so which colour it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Nothing to do.
    Good,
    /// Something is left to prove.
    Warning,
    /// Something is wrong.
    Bad,
}

/// Colours a word, or leaves it plain.
pub type Paint = fn(Tone, &str) -> String;

/// Users' text on one line, with control characters escaped so that a terminal obeys none.
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for c in self.0.chars() {
            match c.is_control() {
                true => text.extend(c.escape_debug()),
                false => text.push(c),
            }
        }
        f.pad(&text)
    }
}

/// A line per space, each followed by what it lacks.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    /// The spaces, in the order to show them.
    pub spaces: &'a [SpaceReport],
    /// Colours the statuses.
    pub paint: Paint,
    /// What else is known of a space. Only the subcommand knows its branches.
    pub add: &'a dyn Fn(&SpaceReport) -> Addition,
}

/// More about one space of a [`Table`].
#[derive(Default)]
pub struct Addition {
    /// It follows the status.
    pub figure: Option<String>,
    /// They follow the classes that are not swept.
    pub lines: Vec<String>,
}

/// Says why this number of a class's hits earn nothing.
#[derive(Clone, Copy, Debug)]
pub struct EmptyHits(pub u64);

impl Display for EmptyHits {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            1 => f.write_str("1 hit earns nothing: the function did not run for it"),
            hits => write!(
                f,
                "{hits} hits earn nothing: the function did not run for them"
            ),
        }
    }
}

/// The counts that end a roll-up: `1 of 2 spaces complete; 3 of 5 classes swept`.
#[derive(Clone, Copy, Debug)]
pub struct Totals<'a>(pub &'a [SpaceReport]);

impl Display for Totals<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let summaries = || self.0.iter().map(|space| &space.summary);
        write!(
            f,
            "{} of {} spaces complete; {} of {} classes swept",
            summaries().filter(|summary| summary.complete).count(),
            self.0.len(),
            summaries().map(|summary| summary.exercised).sum::<usize>(),
            summaries().map(|summary| summary.declared).sum::<usize>(),
        )
    }
}

impl Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let fraction = |s: &SpaceReport| format!("{}/{}", s.summary.exercised, s.summary.declared);
        let name_width = widest(self.spaces.iter().map(|space| &space.summary.function));
        let fraction_width = self.spaces.iter().map(|s| fraction(s).len()).max();
        for space in self.spaces {
            let addition = (self.add)(space);
            writeln!(
                f,
                "  {:name_width$}  {:>fraction_width$}  {:>3}%  {}",
                Printable(&space.summary.function),
                fraction(space),
                space.percent(),
                self.status(space, addition.figure),
                fraction_width = fraction_width.unwrap_or(0),
            )?;
            self.open_classes(f, space)?;
            for line in addition.lines {
                writeln!(f, "      {line}")?;
            }
            notes(f, space)?;
        }
        Ok(())
    }
}

impl Table<'_> {
    fn status(&self, space: &SpaceReport, figure: Option<String>) -> String {
        let places = space.places.join(", ");
        let places = Printable(&places);
        let mut status = if space.has_failure() {
            format!("{}    {places}", (self.paint)(Tone::Bad, "FAILED"))
        } else if space.summary.complete {
            (self.paint)(Tone::Good, "complete")
        } else {
            format!("{}   {places}", (self.paint)(Tone::Warning, "PARTIAL"))
        };
        if let Some(figure) = figure {
            let _ = write!(status, "    {figure}");
        }
        let described = space.classes.iter().filter(|c| !c.checked).count();
        if described > 0 {
            let _ = write!(status, "  ({described} described)");
        }
        status
    }

    fn open_classes(&self, f: &mut Formatter<'_>, space: &SpaceReport) -> fmt::Result {
        let open = || (space.classes.iter()).filter(|class| class.status != ClassStatus::Swept);
        let width = widest(open().map(|class| &class.name));
        for class in open() {
            let tone = match class.status {
                ClassStatus::Failed => Tone::Bad,
                _ => Tone::Warning,
            };
            let status = (self.paint)(tone, &format!("{:7}", class.status));
            let (name, contract) = (Printable(&class.name), Printable(&class.contract));
            let line = format!("      {status}  {name:width$}  {contract}");
            write!(f, "{}", line.trim_end())?;
            if let Some(place) = &class.failed_at {
                write!(f, "  (at {})", Printable(place))?;
            } else if class.empty_hits > 0 {
                write!(f, "  ({})", EmptyHits(class.empty_hits))?;
            } else if class.hits < class.at_least && class.at_least > 1 {
                write!(f, "  ({} of {} hits)", class.hits, class.at_least)?;
            }
            writeln!(f)?;
        }
        for disagreement in &space.disagreements {
            let label = (self.paint)(Tone::Bad, "declarations disagree");
            writeln!(f, "      {label} on {}:", Printable(&disagreement.class))?;
            for (contract, place) in disagreement.contracts.iter().zip(&disagreement.places) {
                writeln!(f, "        {}  {}", Printable(place), Printable(contract))?;
            }
        }
        Ok(())
    }
}

fn notes(f: &mut Formatter<'_>, space: &SpaceReport) -> fmt::Result {
    list(f, "undeclared hits", &space.summary.undeclared_hits)?;
    list(f, "hits", &distribution(&space.classes))?;
    list(f, "boundaries tried", &space.boundaries.seen)?;
    list(f, "boundaries not tried", &space.boundaries.unseen)?;
    list(f, "borders not placed", &space.boundaries.unplaced)?;
    // Nearly every float space starts without NaN, so that waits until its classes are swept.
    let only_nan = matches!(space.gaps.as_slice(), [gap] if gap.ends_with("NaN"));
    if space.summary.complete || !only_nan {
        list(f, "no class holds", &space.gaps)?;
    }
    Ok(())
}

fn distribution(classes: &[ClassReport]) -> Vec<String> {
    let total = (classes.iter()).fold(0, |total, class| class.hits.saturating_add(total));
    let has_quota = classes.iter().any(|class| class.at_least > 1);
    if total == 0 || (total < MANY_HITS && !has_quota) {
        return Vec::new();
    }
    let share = |class: &ClassReport| {
        let percent = 100.0 * class.hits as f64 / total as f64;
        format!("{} {} ({percent:.0}%)", class.name, class.hits)
    };
    vec_of(classes.iter().map(share))
}

fn list(f: &mut Formatter<'_>, label: &str, items: &[String]) -> fmt::Result {
    if items.is_empty() {
        return Ok(());
    }
    let (shown, more) = items.split_at(items.len().min(LISTED));
    write!(f, "      {label}: {}", Printable(&shown.join(", ")))?;
    match more.len() {
        0 => writeln!(f),
        count => writeln!(f, ", and {count} more"),
    }
}

/// One very long name does not push every other line aside.
fn widest<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    let widths = names.map(|name| name.chars().count());
    widths.filter(|width| *width <= 60).max().unwrap_or(0)
}
