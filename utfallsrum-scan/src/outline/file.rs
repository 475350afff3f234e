//! Parses the text of a file, and finds the places of its tokens.

use std::path::Path;
use std::sync::Arc;

use cargo_metadata::Edition;
use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::visit::Visit;
use syn::{Attribute, Block};

use super::items::Outliner;
use super::{Item, legacy};
use crate::{Position, Span};

/// The deepest nesting of brackets that is read.
const MOST_NESTING: usize = 2_000;

/// Text to outline.
pub(crate) struct Source<'a> {
    pub(super) file: Arc<Path>,
    pub(super) text: &'a str,
    pub(super) mentions_spaces: bool,
    /// Whether to outline `match` and `if let`, which only a workspace that uses clap needs.
    pub(super) wants_arms: bool,
    line_starts: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct SyntaxError {
    pub(crate) position: Position,
    pub(crate) message: String,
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

    /// Outlines the file of a module.
    pub(crate) fn module(&self, edition: Edition) -> Result<Vec<Item>, SyntaxError> {
        self.outline(edition, |outliner, tokens| {
            let file: syn::File = syn::parse2(tokens)?;
            outliner.under(&file.attrs, |outliner, _| {
                file.items.iter().for_each(|item| outliner.visit_item(item));
            });
            Ok(())
        })
    }

    /// Outlines a doctest or an included file, which may hold statements or an expression.
    pub(crate) fn fragment(&self, edition: Edition) -> Result<Vec<Item>, SyntaxError> {
        let statements = |input: ParseStream<'_>| {
            input.call(Attribute::parse_inner)?;
            Block::parse_within(input)
        };
        self.outline(edition, |outliner, tokens| {
            outliner.statements(&statements.parse2(tokens)?);
            Ok(())
        })
    }

    fn outline(
        &self,
        edition: Edition,
        read: impl Fn(&mut Outliner<'_>, TokenStream) -> syn::Result<()>,
    ) -> Result<Vec<Item>, SyntaxError> {
        let mut outliner = Outliner::new(self);
        let result = match self.tokens().and_then(|tokens| read(&mut outliner, tokens)) {
            Err(_) if edition < Edition::E2021 => (self.tokens())
                .and_then(|tokens| read(&mut outliner, legacy::modernize(tokens, edition))),
            result => result,
        };
        let result = result.map_err(|error| self.syntax_error(&error));
        // Otherwise this thread would keep the text of every file that it has read.
        proc_macro2::extra::invalidate_current_thread_spans();
        result.map(|()| outliner.items)
    }

    fn tokens(&self) -> syn::Result<TokenStream> {
        let tokens: TokenStream = self.text.parse().map_err(|error: proc_macro2::LexError| {
            let message = "an unmatched delimiter, or a token that Rust does not have";
            syn::Error::new(error.span(), message)
        })?;
        // Few files have enough brackets to be worth the walk.
        let has_many = self
            .text
            .bytes()
            .filter(|byte| b"([{".contains(byte))
            .nth(MOST_NESTING)
            .is_some();
        match has_many
            .then(|| too_deep(tokens.clone(), MOST_NESTING))
            .flatten()
        {
            Some(span) => Err(syn::Error::new(
                span,
                format!("brackets nest more than {MOST_NESTING} deep"),
            )),
            None => Ok(tokens),
        }
    }

    fn syntax_error(&self, error: &syn::Error) -> SyntaxError {
        let message = error.to_string();
        let range = error.span().byte_range();
        let is_at_end = range.is_empty() && message.starts_with("unexpected end of input");
        let offset = match is_at_end {
            true => self.text.trim_end().len(),
            false => range.start,
        };
        SyntaxError {
            position: self.position(offset),
            message,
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

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position {
            line: line as u32,
            column: (offset - self.line_starts[line - 1] + 1) as u32,
        }
    }
}

fn too_deep(tokens: TokenStream, levels: usize) -> Option<proc_macro2::Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) if levels == 0 => Some(group.span_open()),
        TokenTree::Group(group) => too_deep(group.stream(), levels - 1),
        _ => None,
    })
}

/// Keeps the line end, so that lines keep their numbers.
fn without_shebang(text: &str) -> &str {
    match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => {
            &text[text.find('\n').unwrap_or(text.len())..]
        }
        _ => text,
    }
}
