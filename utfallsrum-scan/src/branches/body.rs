//! The text of a function's body: where its tokens stand, and how a stretch reads on one line.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use syn::Block;

use crate::{Position, Span};

/// The most characters of a branch's code, or of one part of it, that are shown.
const LONGEST_CODE: usize = 100;

pub(super) struct Body<'a> {
    text: &'a str,
    start: Position,
    /// The offset of each line but the first.
    line_starts: Vec<usize>,
    /// The bytes of each token and bracket, in order. What lies between is space or a comment.
    tokens: Vec<Range<usize>>,
}

impl<'a> Body<'a> {
    pub(super) fn parse(text: &'a str, start: Position) -> Option<(Self, Block)> {
        let stream: TokenStream = text.parse().ok()?;
        let mut tokens = Vec::new();
        flatten(stream.clone(), &mut tokens);
        let body = Self {
            text,
            start,
            line_starts: text.match_indices('\n').map(|(at, _)| at + 1).collect(),
            tokens,
        };
        Some((body, syn::parse2(stream).ok()?))
    }

    /// For a walk that only asks whether there are branches. All their code reads as empty.
    pub(super) fn without_text() -> Self {
        Self {
            text: "",
            start: Position::default(),
            line_starts: Vec::new(),
            tokens: Vec::new(),
        }
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let lines_before = self.line_starts.partition_point(|&start| start <= offset);
        let column = match lines_before {
            0 => self.start.column as usize + offset,
            _ => offset - self.line_starts[lines_before - 1] + 1,
        };
        Position {
            line: self.start.line + lines_before as u32,
            column: column as u32,
        }
    }

    pub(super) fn span(&self, bytes: Range<usize>) -> Span {
        Span {
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        }
    }

    /// The tokens in `bytes` without comments, as rustfmt would write them on one line. So the
    /// text stays the same when only its layout changes.
    pub(super) fn on_one_line(&self, bytes: Range<usize>) -> String {
        let first = (self.tokens).partition_point(|token| token.start < bytes.start);
        let tokens = self.tokens[first..].iter();
        let (mut line, mut written) = (String::new(), bytes.start);
        for token in tokens.take_while(|token| token.end <= bytes.end) {
            // All the tokens that a doc comment becomes have the place of the comment.
            let text = &self.text[token.clone()];
            if token.start < written || text.starts_with("//") || text.starts_with("/*") {
                continue;
            }
            let between = &self.text[written..token.start];
            if between.contains('\n') && matches!(text, ")" | "]" | "}") && line.ends_with(',') {
                line.pop();
            }
            let is_tight = between.contains('\n')
                && (matches!(text, "." | ")" | "]") || line.ends_with(['(', '[']));
            if !(between.is_empty() || line.is_empty() || is_tight) {
                line.push(' ');
            }
            // A string may hold line ends.
            line.extend(text.lines().map(str::trim_start));
            written = token.end;
            if let Some((cut, _)) = line.char_indices().nth(LONGEST_CODE) {
                line.truncate(cut);
                return line + "…";
            }
        }
        line
    }
}

fn flatten(stream: TokenStream, tokens: &mut Vec<Range<usize>>) {
    for token in stream {
        match token {
            TokenTree::Group(group) => {
                tokens.push(group.span_open().byte_range());
                flatten(group.stream(), tokens);
                tokens.push(group.span_close().byte_range());
            }
            token => tokens.push(token.span().byte_range()),
        }
    }
}
