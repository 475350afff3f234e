//! The pieces that reports are made of, in which users' text stays text.

use std::fmt::{self, Display, Formatter, Write};

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;
use utfallsrum_core::rollup::Printable;

/// GitHub shows nothing of a summary above 1 MiB.
const MOST_MARKDOWN: usize = 1_000_000;

/// Collects what `write` writes of a report.
pub(super) fn written<R>(report: &R, write: fn(&mut String, &R) -> fmt::Result) -> Result<String> {
    let mut text = String::new();
    write(&mut text, report)?;
    Ok(text)
}

/// Collects Markdown, and keeps it within what a CI job's summary may hold. Short sections stay
/// whole, and the long ones share the rest evenly.
pub(super) fn markdown<R>(report: &R, write: fn(&mut String, &R) -> fmt::Result) -> Result<String> {
    const HEADING: &str = "\n### ";
    let text = written(report, write)?;
    let mut sections = Vec::from_iter(text.split(HEADING).map(str::to_owned));
    let mut shortest_first = Vec::from_iter(&mut sections);
    shortest_first.sort_by_key(|section| section.len());
    let (mut room, count) = (MOST_MARKDOWN, shortest_first.len());
    for (index, section) in shortest_first.into_iter().enumerate() {
        let share = room / (count - index);
        if section.len() > share {
            let last_line_end = section.as_bytes()[..share]
                .iter()
                .rposition(|it| *it == b'\n');
            let rest = section.split_off(last_line_end.map_or(0, |at| at + 1));
            let rest = rest.lines().filter(|line| !line.is_empty()).count();
            write!(section, "\n… and {rest} more, which `--format json` has\n")?;
        }
        room = room.saturating_sub(section.len());
    }
    Ok(sections.join(HEADING))
}

/// The file and the line of a place such as `src/lib.rs:7`.
pub(super) fn file_and_line(place: &str) -> Option<(&str, u32)> {
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse::<u32>().ok()?.max(1)))
}

/// Indented JSON, with a line end.
pub(super) fn json(report: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(report)? + "\n")
}

/// Puts text on one line, and replaces what XML cannot hold even when it is escaped.
pub(super) fn xml(text: &str) -> String {
    (Printable(text).to_string()).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// The status of a JUnit test that failed.
pub(super) fn failure() -> TestCaseStatus {
    TestCaseStatus::non_success(NonSuccessKind::Failure)
}

/// A JUnit test. One that passed drops the message.
pub(super) fn case(suite: &str, name: &str, mut status: TestCaseStatus, message: &str) -> TestCase {
    status.set_message(xml(message));
    let mut case = TestCase::new(xml(name), status);
    case.set_classname(xml(suite));
    case
}

/// Gives a JUnit test the attributes `file` and `line`. `folder` leads to the workspace.
pub(super) fn placed(mut case: TestCase, folder: &str, place: &str) -> TestCase {
    if let Some((file, line)) = file_and_line(place) {
        let file = in_repository(folder, file);
        case.extra.insert("file".into(), xml(&file).into());
        case.extra.insert("line".into(), line.to_string().into());
    }
    case
}

/// The path of a workspace's file from the root of the repository, which is how CI systems find it.
pub(super) fn in_repository(folder: &str, file: &str) -> String {
    let mut parts = Vec::new();
    let folder = if file.starts_with('/') { "" } else { folder };
    for part in folder.split_terminator('/').chain(file.split('/')) {
        match parts.last() {
            Some(last) if part == ".." && *last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A JUnit test for each test that failed.
pub(super) fn failed_cases(suite: &str, names: &[String]) -> impl Iterator<Item = TestCase> {
    (names.iter()).map(move |name| case(suite, name, failure(), "the test failed"))
}

/// The failed tests for a terminal, unless there are none.
pub(super) fn failed_lines(f: &mut String, title: &str, names: &[String]) -> fmt::Result {
    if !names.is_empty() {
        writeln!(f, "{title}")?;
    }
    (names.iter()).try_for_each(|name| writeln!(f, "  {}", Printable(name)))
}

/// The failed tests in Markdown, unless there are none.
pub(super) fn failed_table(f: &mut String, names: &[String]) -> fmt::Result {
    let rows = names.iter().map(|name| CodeCell(name).to_string());
    table(f, "Failed tests", &["Test"], rows)
}

/// A JUnit suite.
pub(super) fn suite(name: &str, cases: impl IntoIterator<Item = TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(xml(name));
    suite.add_test_cases(cases);
    suite
}

/// A Markdown table under a heading, unless it has no rows. Each row is its joined cells.
pub(super) fn table(
    f: &mut String,
    title: &str,
    columns: &[&str],
    rows: impl Iterator<Item = String>,
) -> fmt::Result {
    for (index, row) in rows.enumerate() {
        if index == 0 {
            writeln!(f, "\n### {title}\n\n| {} |", columns.join(" | "))?;
            writeln!(f, "|{}", "---|".repeat(columns.len()))?;
        }
        writeln!(f, "| {row} |")?;
    }
    Ok(())
}

/// Text on one line, escaped so that Markdown shows it as it is, even in a table's cell.
pub(super) struct Markdown<'a>(pub(super) &'a str);

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = Printable(self.0).to_string();
        text.chars().try_for_each(|c| match c {
            '<' => f.write_str("&lt;"),
            '&' => f.write_str("&amp;"),
            _ if r"\`*_[]|~$#>".contains(c) => write!(f, "\\{c}"),
            _ => f.write_char(c),
        })
    }
}

/// Text as a span of code in the cell of a Markdown table. There, a name is also safe from
/// becoming a link, a mention or an emoji.
pub(super) struct CodeCell<'a>(pub(super) &'a str);

impl Display for CodeCell<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = Printable(self.0).to_string();
        if text.trim().is_empty() {
            return Ok(());
        } else if text.contains("\\|") {
            // Renderers differ on where such a cell ends.
            return Markdown(self.0).fmt(f);
        }
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run + 1);
        let pad = if longest_run > 0 { " " } else { "" };
        write!(f, "{fence}{pad}{}{pad}{fence}", text.replace('|', "\\|"))
    }
}
