//! A TOML file that a user wrote, and errors that point into it.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use toml_edit::Document;

/// The text of a file, byte for byte, and the name that messages call it by.
#[derive(Debug)]
pub(crate) struct TomlFile {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl TomlFile {
    pub(crate) fn new(name: String, text: String) -> Self {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let first = if text.starts_with('\u{feff}') { 3 } else { 0 };
        let line_starts = [first].into_iter().chain(after_breaks).collect();
        Self {
            name,
            text,
            line_starts,
        }
    }

    pub(crate) fn parse(&self) -> Result<Document<&str>> {
        Document::parse(self.text.as_str())
            .map_err(|error| self.error(error.span(), error.message()))
    }

    /// The number of the line that holds a byte, from 1.
    pub(crate) fn line(&self, offset: usize) -> usize {
        (self.line_starts.partition_point(|start| *start <= offset)).max(1)
    }

    /// The whole lines that a span touches, with the last one's line end and without a BOM.
    pub(crate) fn lines_around(&self, span: &Range<usize>) -> Range<usize> {
        let next = self.line_starts.get(self.line(span.end));
        self.line_starts[self.line(span.start) - 1]..next.copied().unwrap_or(self.text.len())
    }

    pub(crate) fn error(&self, span: Option<Range<usize>>, message: impl Display) -> Error {
        match span {
            Some(span) => anyhow!("{}:{}: {message}", self.name, self.line(span.start)),
            None => anyhow!("{}: {message}", self.name),
        }
    }
}

/// A path as reports show it: relative to the workspace root, where it is below that.
pub(crate) fn name_below(root: &Path, path: &Path) -> String {
    let path = path.strip_prefix(root).unwrap_or(path);
    path.display().to_string()
}
