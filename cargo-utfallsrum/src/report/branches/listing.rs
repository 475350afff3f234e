//! A function's source with a mark at each branch, as `explain` and the HTML page both show it.

use utfallsrum_core::branches::{Listing, Takers, UntakenBranch};
use utfallsrum_core::rollup::Tone;

/// The most classes that one mark names.
const NAMED: usize = 6;

/// A closure with braces is counted, and a return type keeps rustfmt from removing them.
const UNCOUNTED: &str = "not measured: give it a return type";

pub(in crate::report) struct Line<'a> {
    pub(in crate::report) number: u32,
    /// Without the indentation that all the function's lines share.
    pub(in crate::report) text: &'a str,
    /// From left to right.
    pub(in crate::report) marks: Vec<Mark>,
}

pub(in crate::report) struct Mark {
    /// Where in the line's text the branch starts, in bytes.
    pub(in crate::report) offset: usize,
    pub(in crate::report) tone: Tone,
    /// Who took the branch, after its kind where the source does not show that.
    pub(in crate::report) label: String,
}

impl Line<'_> {
    /// Whether the line is one branch, so that a label at its end needs no pointer.
    pub(in crate::report) fn is_one_branch(&self) -> bool {
        matches!(&self.marks[..], [only] if self.text[..only.offset].trim().is_empty())
    }
}

/// A helper's source matters only while it has something to test.
pub(in crate::report) fn is_settled(listing: &Listing) -> bool {
    listing.is_helper
        && !listing.takers.contains(&Takers::Nobody)
        && listing.uncounted_closures.is_empty()
}

/// `untaken` are the untaken branches of the listing's space, which have the excuses.
pub(in crate::report) fn lines<'a>(
    listing: &'a Listing,
    untaken: &[UntakenBranch],
) -> Vec<Line<'a>> {
    let code = &listing.code;
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let written = code.source.lines().filter(|line| !line.trim().is_empty());
    let shared = written.map(indentation).min().unwrap_or(0);
    let line = |(text, number): (&'a str, u32)| Line {
        number,
        text: text.get(shared..).unwrap_or_default(),
        marks: Vec::new(),
    };
    let mut lines = Vec::from_iter(code.source.lines().zip(code.line..).map(line));
    let excused = Vec::from_iter(
        untaken
            .iter()
            .filter(|it| it.excuse.is_some() && it.function == code.function),
    );
    let branches = (code.branches.iter().zip(&listing.takers)).map(|(branch, takers)| {
        let excuse = excused.iter().find(|it| it.code == branch.code);
        let label = label(takers, excuse.and_then(|it| it.excuse.as_deref()));
        ((branch.line, branch.column), label)
    });
    let closures = (listing.uncounted_closures.iter())
        .map(|&place| (place, (Tone::Warning, UNCOUNTED.to_owned())));
    for ((number, column), (tone, takers)) in branches.chain(closures) {
        let offset = (column as usize).saturating_sub(1 + shared);
        let line = lines.get_mut(number.wrapping_sub(code.line) as usize);
        if let Some(line) = line.filter(|line| line.text.is_char_boundary(offset)) {
            let label = format!("{}{takers}", kind(&line.text[offset..]));
            line.marks.push(Mark {
                offset,
                tone,
                label,
            });
        }
    }
    for line in &mut lines {
        line.marks.sort_by_key(|mark| mark.offset);
    }
    lines
}

fn label(takers: &Takers, excuse: Option<&str>) -> (Tone, String) {
    match (takers, excuse) {
        (Takers::Classes(classes), _) if classes.len() > NAMED => {
            let (named, more) = (classes[..NAMED - 1].join(", "), classes.len() - NAMED + 1);
            (Tone::Good, format!("{named} and {more} more"))
        }
        (Takers::Classes(classes), _) => (Tone::Good, classes.join(", ")),
        (Takers::OtherSpace(space), _) => (Tone::Good, format!("hits of {space}")),
        (Takers::Nobody, Some(reason)) => (Tone::Warning, format!("excused: {reason}")),
        (Takers::Nobody, None) => (Tone::Bad, "NO HIT".to_owned()),
    }
}

/// Names the branches that have no code of their own. `marked` is the source from the mark on.
fn kind(marked: &str) -> &'static str {
    match marked.as_bytes() {
        [b'}', ..] => "else: ",
        [b'?', ..] => "early return: ",
        _ => "",
    }
}
