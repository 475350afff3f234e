//! The pieces that reports are made of, in which users' text stays text.

use std::fmt::{self, Display, Formatter, Write};

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;
use utfallsrum_core::rollup::Printable;

/// Collects what `write` writes of a report.
pub(super) fn written<R>(report: &R, write: fn(&mut String, &R) -> fmt::Result) -> Result<String> {
    let mut text = String::new();
    write(&mut text, report)?;
    Ok(text)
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
