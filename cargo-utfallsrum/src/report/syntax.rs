//! Keeps users' text from meaning anything in the syntax of a format.

use std::fmt::{self, Display, Formatter, Write};

use anyhow::Result;
use serde::Serialize;
use utfallsrum_core::rollup::Printable;

/// Indented JSON, with a line end.
pub(super) fn json(report: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(report)? + "\n")
}

/// Text on one line that XML can hold, once the XML writer has escaped it.
pub(super) fn xml(text: &str) -> String {
    (Printable(text).to_string()).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Text on one line that is no markup in Markdown, even in a table's cell.
pub(super) struct Markdown<'a>(pub(super) &'a str);

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printable(self.0)
            .to_string()
            .chars()
            .try_for_each(|c| match c {
                '<' => f.write_str("&lt;"),
                '&' => f.write_str("&amp;"),
                '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' | '>' => {
                    write!(f, "\\{c}")
                }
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
