//! Settles `#[cfg]` on classes. A macro cannot evaluate a predicate, so it declares the spaces
//! again under that predicate and under its negation, and rustc keeps one.

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, ToTokens};
use utfallsrum_core::collect::vec_of;

use crate::tokens::{is_word, regrouped};

/// A predicate, and the declarations that hold under it.
pub(crate) type Variant = (TokenStream, TokenStream);

pub(super) fn split(declarations: TokenStream, predicate: &TokenStream) -> [Variant; 2] {
    let wanted = text(predicate);
    let holding = replace(declarations.clone(), &wanted, &quote!(doc = ""));
    let failing = replace(declarations, &wanted, &quote!(cfg(any())));
    [
        (quote!(all(#predicate)), holding),
        (quote!(not(#predicate)), failing),
    ]
}

pub(super) fn is_never(predicate: &TokenStream) -> bool {
    text(predicate) == "any ()"
}

fn replace(tokens: TokenStream, predicate: &str, attribute: &TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = vec_of(tokens);
    if let [name, TokenTree::Group(arguments)] = tokens.as_slice() {
        if is_word(name, "cfg") && text(&arguments.stream()) == predicate {
            return attribute.clone();
        }
    }
    let replaced = tokens.into_iter().map(|token| match token {
        TokenTree::Group(group) if group.to_string().contains("cfg") => {
            regrouped(&group, replace(group.stream(), predicate, attribute))
        }
        other => other,
    });
    TokenStream::from_iter(vec_of(replaced))
}

fn text(predicate: &TokenStream) -> String {
    let tokens = predicate.to_token_stream().into_iter();
    vec_of(tokens.map(|token| token.to_string())).join(" ")
}
