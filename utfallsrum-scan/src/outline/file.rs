//! Parses the text of a file into its outline.

use cargo_metadata::Edition;
use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::visit::Visit;
use syn::{Attribute, Block};

use super::items::Outliner;
use super::{Item, Source, legacy};
use crate::Position;

/// The deepest nesting of brackets that is read. Much deeper, syn would overflow the stack.
const MOST_NESTING: usize = 2_000;

impl Source<'_> {
    /// Outlines the file of a module. An error is a message that starts with its place.
    pub(crate) fn module(&self, edition: Edition) -> Result<Vec<Item>, String> {
        self.outline(edition, |outliner, tokens| {
            let file: syn::File = syn::parse2(tokens)?;
            outliner.under(&file.attrs, |outliner, _| {
                file.items.iter().for_each(|item| outliner.visit_item(item));
            });
            Ok(())
        })
    }

    /// Outlines a doctest or an included file, which may hold statements or an expression.
    pub(crate) fn fragment(&self, edition: Edition) -> Result<Vec<Item>, String> {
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
    ) -> Result<Vec<Item>, String> {
        let mut outliner = Outliner::new(self);
        let result = match self.tokens().and_then(|tokens| read(&mut outliner, tokens)) {
            Err(_) if edition < Edition::E2021 => (self.tokens())
                .and_then(|tokens| read(&mut outliner, legacy::modernize(tokens, edition))),
            result => result,
        };
        let result = result.map_err(|error| self.syntax_error(&error));
        // proc-macro2 keeps the text of every file that this thread has read, until this call.
        proc_macro2::extra::invalidate_current_thread_spans();
        result.map(|()| outliner.items)
    }

    fn tokens(&self) -> syn::Result<TokenStream> {
        let tokens: TokenStream = self.text.parse().map_err(|error: proc_macro2::LexError| {
            let message = "an unmatched delimiter, or a token that Rust does not have";
            syn::Error::new(error.span(), message)
        })?;
        // Counting brackets is much cheaper than walking the tokens, and few files have so many.
        let mut brackets = self.text.bytes().filter(|byte| b"([{".contains(byte));
        if brackets.nth(MOST_NESTING).is_some()
            && let Some(span) = too_deep(tokens.clone(), MOST_NESTING)
        {
            let message = format!("brackets nest more than {MOST_NESTING} deep");
            return Err(syn::Error::new(span, message));
        }
        Ok(tokens)
    }

    fn syntax_error(&self, error: &syn::Error) -> String {
        let (file, range) = (self.file.display(), error.span().byte_range());
        // syn puts this error at the start of the file.
        let is_at_end =
            range.is_empty() && error.to_string().starts_with("unexpected end of input");
        let Position { line, column } = self.position(match is_at_end {
            true => self.text.trim_end().len(),
            false => range.start,
        });
        format!("{file}:{line}:{column}: the file does not parse: {error}")
    }
}

fn too_deep(tokens: TokenStream, levels: usize) -> Option<proc_macro2::Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) if levels == 0 => Some(group.span_open()),
        TokenTree::Group(group) => too_deep(group.stream(), levels - 1),
        _ => None,
    })
}
