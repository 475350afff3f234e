//! Finds the holes of a sweep. `_ in VALUES` is no Rust, so each hole gives way to a *marker*: a name
//! that parses wherever a `_` does.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Result, Token};

use crate::hit::locate;
use crate::tokens::{is_mark, is_word, regrouped, substitute, written};
use crate::variables::lone_name;

const MARKER: &str = "__utfallsrum_hole";

mod keyword {
    syn::custom_keyword!(near);
}

pub(super) struct Hole {
    /// It has the span of the `_`.
    pub(super) marker: Ident,
    pub(super) source: Source,
}

pub(super) enum Source {
    Type,
    /// With the tokens that the values were written with.
    In(Expr, TokenStream),
    Near(Expr),
}

/// The call with a marker for each hole, and the holes in written order.
pub(super) fn find(tokens: TokenStream) -> Result<(TokenStream, Vec<Hole>)> {
    let (mut all, mut lengths) = (Vec::new(), Vec::new());
    let mut marked = mark(tokens, false, &mut all, &mut lengths)?;
    // Only the parser can tell a `_` that is a value from one in a pattern or a type.
    let first = |input: ParseStream| Ok((input.parse::<Expr>()?, input.parse::<TokenStream>()?));
    let mut values = lengths;
    if let Ok((mut call, _)) = first.parse2(marked.clone()) {
        locate::visit(&mut call, &mut |part, _| {
            values.extend(lone_name(part));
            None
        });
    }
    let (holes, others) = all.into_iter().partition(|hole: &Hole| {
        !matches!(hole.source, Source::Type) || values.contains(&hole.marker)
    });
    let others: Vec<Hole> = others;
    for Hole { marker, .. } in others {
        marked = substitute(
            marked,
            &marker.to_string(),
            &Ident::new("_", marker.span()).into_token_stream(),
        );
    }
    Ok((marked, holes))
}

/// The tokens of a sweep in a form that parses, for finding its space.
pub(crate) fn without_values(tokens: TokenStream) -> Result<TokenStream> {
    mark(tokens, false, &mut Vec::new(), &mut Vec::new())
}

/// Marks every `_`. Adds to `lengths` the one in `vec![item; _]`, where no visitor goes.
fn mark(
    tokens: TokenStream,
    is_macro: bool,
    holes: &mut Vec<Hole>,
    lengths: &mut Vec<Ident>,
) -> Result<TokenStream> {
    let parser = |input: ParseStream| {
        let mut marked: Vec<TokenTree> = Vec::new();
        while !input.is_empty() {
            let follows = |mark| marked.last().is_some_and(|last| is_mark(last, mark));
            let is_binding = marked
                .iter()
                .rev()
                .take_while(|it| !is_word(it, "in"))
                .any(|it| is_word(it, "for"));
            let token = match input.parse()? {
                TokenTree::Group(group) => {
                    regrouped(&group, mark(group.stream(), follows('!'), holes, lengths)?)
                }
                token if is_word(&token, "_") && !follows('\'') && !is_binding => {
                    let marker = Ident::new(&format!("{MARKER}{}_", holes.len()), token.span());
                    let source = source(input, &token)?;
                    lengths.extend(
                        (is_macro && follows(';') && input.is_empty()).then(|| marker.clone()),
                    );
                    holes.push(Hole {
                        marker: marker.clone(),
                        source,
                    });
                    marker.into()
                }
                token => token,
            };
            marked.push(token);
        }
        Ok(marked.into_iter().collect())
    };
    parser.parse2(tokens)
}

/// Reads what follows a `_`.
fn source(input: ParseStream, hole: &TokenTree) -> Result<Source> {
    const FORMS: &str = "a hole is `_`, `_ in VALUES` or `_ near SAMPLES`";
    let is_near = input.peek(keyword::near);
    if !is_near && !input.peek(Token![in]) {
        return match input.peek(syn::Ident) {
            true => Err(input.error(FORMS)),
            false => Ok(Source::Type),
        };
    }
    let word: TokenTree = input.parse()?;
    if input.is_empty() || input.peek(Token![,]) {
        return Err(Error::new_spanned(code!(#hole #word), FORMS));
    }
    let (values, tokens) = written(input)?;
    Ok(match is_near {
        true => Source::Near(values),
        false => Source::In(values, tokens),
    })
}

/// Cuts the source of a call at each hole.
pub(super) fn cut(mut rest: String, holes: &[Hole]) -> Vec<String> {
    let mut pieces = Vec::new();
    for hole in holes {
        let marker = hole.marker.to_string();
        // The parentheses of `(_ near ["1"]).parse()` are of no use around a literal.
        if !matches!(hole.source, Source::In(..)) {
            let enclosed = format!("({marker}).");
            let is_argument = |at: usize| {
                rest[..at].ends_with(|c: char| c.is_alphanumeric() || "_>)!".contains(c))
            };
            if rest.find(&enclosed).is_some_and(|at| !is_argument(at)) {
                rest = rest.replace(&enclosed, &format!("{marker}."));
            }
        }
        let (piece, after) = rest.split_once(&marker).unwrap_or((&rest, ""));
        pieces.push(piece.to_owned());
        rest = after.to_owned();
    }
    pieces.push(rest);
    pieces
}
