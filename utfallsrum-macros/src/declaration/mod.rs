//! Declarations: what the attribute and the item form share.

mod cfg;
mod counts;
mod expand;
mod parse;
mod valid;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, ToTokens};

pub(crate) use expand::{expand, Expansion, Form};

use crate::contract::{Check, Contract};
use crate::each::Each;
use crate::header::Header;

#[derive(Default)]
struct Declarations {
    krate: Option<TokenStream>,
    spaces: Vec<Space>,
    /// The predicate of a class's `#[cfg]`, if one is still open. See [`cfg`](mod@cfg).
    open_cfg: Option<TokenStream>,
}

struct Space {
    header: Header,
    header_tokens: TokenStream,
    always: Vec<(Check, TokenStream)>,
    classes: Vec<Class>,
}

struct Class {
    name: Ident,
    at_least: u64,
    /// Each `#[each(..)]`, with the tokens inside it.
    lists: Vec<(Each, TokenStream)>,
    contract: Contract,
    text: String,
    tokens: TokenStream,
}

/// Expands `outcome_spaces!`, whose input is `$crate` and then the declarations.
pub(crate) fn expand_items(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let facade = input.next().into_token_stream();
    match expand(input.collect(), facade, &Form::Items) {
        Expansion::Items(items) => items,
        Expansion::Split(krate, variants) => {
            let [holding, failing] = variants.map(|(predicate, declarations)| {
quote!(#[cfg(#predicate)] #krate::outcome_spaces! { #declarations })
});
            quote!(#holding #failing)
        }
    }
}
