//! Finds the Rust code in the input of a macro, whose own syntax is not known.

use proc_macro2::TokenTree;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Macro, Token, token};

/// An expression in a macro's input.
pub(super) struct Piece {
    /// If it follows a `=>`, the offset at which what leads to it starts.
    pub(super) arm_start: Option<usize>,
    pub(super) code: Expr,
}

/// Every stretch that parses as an expression. One that the macro does not use as code gets no
/// counter from the compiler, and so its branches are never reported.
pub(super) fn pieces(call: &Macro) -> Vec<Piece> {
    call.parse_body_with(parse).unwrap_or_default()
}

fn parse(input: ParseStream<'_>) -> syn::Result<Vec<Piece>> {
    let (mut pieces, mut start) = (Vec::new(), None);
    while !input.is_empty() {
        if input.parse::<Option<Token![,]>>()?.is_some() && start.is_none() {
            continue;
        }
        let head = *start.get_or_insert(input.span().byte_range().start);
        let is_arm = input.parse::<Option<Token![=>]>>()?.is_some();
        let ahead = input.fork();
        // What follows an arm's block is the next arm, and not the rest of an expression.
        let code = match is_arm && ahead.peek(token::Brace) {
            true => ahead.parse().map(Expr::Block),
            false => ahead.parse(),
        };
        if let Ok(code) = code {
            input.advance_to(&ahead);
            let arm_start = is_arm.then_some(head);
            pieces.push(Piece { arm_start, code });
        } else if let Some(TokenTree::Group(group)) = input.parse()? {
            pieces.extend(parse.parse2(group.stream())?);
        }
        if is_arm || input.parse::<Option<Token![;]>>()?.is_some() {
            start = None;
        }
    }
    Ok(pieces)
}
