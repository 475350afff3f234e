//! Evaluates the parts of a call once each. A *place*, such as `list` or `self.items[0]`, can be named
//! again for the guards and for the call. Any other expression is a value, and is bound to a variable.

use proc_macro2::TokenStream;
use quote::{quote_spanned, ToTokens};
use syn::{Expr, ExprPath, UnOp};
use utfallsrum_core::collect::pair_of_vecs;

use crate::expr::{bare, is_capitalised};
use crate::tokens::{local, located_at};

/// Values to evaluate in order, all in one `match` so that their temporaries outlive it.
#[derive(Default)]
pub(super) struct Hoisted {
    patterns: Vec<TokenStream>,
    values: Vec<TokenStream>,
    /// What a receiver has to compute, such as its index. The other values name these, so they are bound
    /// by an outer `match`.
    parts: Vec<(TokenStream, TokenStream)>,
}

impl Hoisted {
    pub(super) fn push(&mut self, pattern: TokenStream, value: TokenStream) {
        self.patterns.push(pattern);
        self.values.push(value);
    }

    pub(super) fn part(&mut self, value: TokenStream) -> TokenStream {
        let name = local("part", self.parts.len()).into_token_stream();
        self.parts.push((name.clone(), value));
        name
    }

    /// Like [`part`](Self::part), for a value that the test's own code can name and change.
    pub(super) fn named_part(&mut self, name: TokenStream, value: TokenStream) -> TokenStream {
        self.parts.push((code!(mut #name), value));
        name
    }

    pub(super) fn around(&self, body: &TokenStream) -> TokenStream {
        let (patterns, values, parts) = (&self.patterns, &self.values, &self.parts);
        let inner = match (patterns.as_slice(), values.as_slice()) {
            ([pattern], [value]) => code!(match #value { #pattern => { #body } }),
            _ => code!(match (#(#values,)*) { (#(#patterns,)*) => { #body } }),
        };
        if parts.is_empty() {
            return inner;
        }
        let (names, parts) = pair_of_vecs(parts.clone());
        code!(match (#(#parts,)*) { (#(#names,)*) => #inner })
    }
}

pub(super) fn is_place(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(path) => !is_value(path),
        Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// A variant, a unit struct or an associated constant, by the conventions for names.
fn is_value(path: &ExprPath) -> bool {
    let mut names = path.path.segments.iter().map(|s| s.ident.to_string());
    path.qself.is_some()
        || names.any(|name| {
            name.starts_with(char::is_uppercase)
                && (name.len() == 1 || name.contains(char::is_lowercase))
        })
}

/// Whether it is a variable or a field of one, which takes no code to reach.
pub(super) fn is_plain(place: &Expr) -> bool {
    match bare(place) {
        Expr::Field(field) => is_plain(&field.base),
        other => matches!(other, Expr::Path(_)),
    }
}

/// The same place, with whatever it has to compute moved to `hoisted`.
pub(super) fn stabilize(p: &TokenStream, place: &Expr, hoisted: &mut Hoisted) -> TokenStream {
    match bare(place) {
        // A constant would be a new temporary each time that it is named, and a static cannot move.
        Expr::Path(path) if is_capitalised(path) => {
            let borrowed = hoisted.part(code!(&#path));
            code!((*#borrowed))
        }
        Expr::Path(path) => path.to_token_stream(),
        Expr::Field(field) => {
            let (base, member) = (stabilize(p, &field.base, hoisted), &field.member);
            code!(#base.#member)
        }
        Expr::Index(indexed) => {
            let (base, index) = (stabilize(p, &indexed.expr, hoisted), &indexed.index);
            let index = match bare(index) {
                Expr::Lit(_) => index.to_token_stream(),
                _ => {
                    let index = hoisted.part(index.to_token_stream());
                    duplicate(p, &index)
                }
            };
            code!(#base[#index])
        }
        Expr::Unary(deref) if matches!(deref.op, UnOp::Deref(_)) => {
            let pointer = stabilize(p, &deref.expr, hoisted);
            code!((*#pointer))
        }
        value => {
            let value = hoisted.part(code!(&mut (#value)));
            code!((*#value))
        }
    }
}

/// Another value like that of a place. It is copied if possible: a `Clone` of the user's would count as
/// tested if it ran.
pub(super) fn duplicate(p: &TokenStream, place: &TokenStream) -> TokenStream {
    quote_spanned! {located_at(place)=>
        match #p::Bind::new(&#place).copy() {
            #p::Some(copy) => copy,
            #p::None => ::core::clone::Clone::clone(&#place),
        }
    }
}
