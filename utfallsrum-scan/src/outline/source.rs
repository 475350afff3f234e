//! The text of a file, and the lines and columns of its tokens.

use std::path::Path;
use std::sync::Arc;

use crate::{Position, Span};

/// Text to outline.
pub(crate) struct Source<'a> {
    pub(super) file: Arc<Path>,
    pub(super) text: &'a str,
    pub(super) mentions_spaces: bool,
    /// Whether to outline arms and clap's builder, which only a workspace that uses clap needs.
    pub(super) wants_arms: bool,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(file: Arc<Path>, text: &'a str, wants_arms: bool) -> Self {
        let text = without_shebang(text.strip_prefix('\u{feff}').unwrap_or(text));
        let after_newlines = text.match_indices('\n').map(|(index, _)| index + 1);
        Self {
            file,
            text,
            mentions_spaces: text.contains("outcome_space"),
            wants_arms,
            line_starts: std::iter::once(0).chain(after_newlines).collect(),
        }
    }

    /// From the start of `first` to the end of `last`.
    pub(super) fn span(&self, first: proc_macro2::Span, last: proc_macro2::Span) -> Span {
        Span {
            start: self.start(first),
            end: self.position(last.byte_range().end),
        }
    }

    pub(super) fn line(&self, span: proc_macro2::Span) -> u32 {
        self.start(span).line
    }

    pub(super) fn start(&self, span: proc_macro2::Span) -> Position {
        self.position(span.byte_range().start)
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position {
            line: line as u32,
            column: (offset - self.line_starts[line - 1] + 1) as u32,
        }
    }
}

/// Removes a `#!` line but for its line end, so that the other lines keep their numbers.
fn without_shebang(text: &str) -> &str {
    match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => {
            &text[text.find('\n').unwrap_or(text.len())..]
        }
        _ => text,
    }
}
