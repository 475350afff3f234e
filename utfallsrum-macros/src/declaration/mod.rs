//! Declarations: what the attribute and the item form share.

mod cfg;
mod expand;
mod parse;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, ToTokens};
use syn::{Expr, ExprPath, LitStr, Type};

pub(crate) use expand::{dispatcher_name, expand, Expansion, Form};

use crate::contract::Contract;
use crate::tokens::{plain_name, source_text};

struct Declarations {
    krate: Option<TokenStream>,
    spaces: Vec<Space>,
    /// A predicate of a class's `#[cfg]`, which must be settled before anything else.
    open_cfg: Option<TokenStream>,
}

struct Space {
    header: Header,
    header_tokens: TokenStream,
    classes: Vec<Class>,
}

/// `fn = div(a, b)` or `surface = ".."`.
pub(crate) struct Header {
    span: Span,
    pub(crate) target: Target,
    pub(crate) parameters: Option<Vec<Parameter>>,
}

pub(crate) enum Target {
    Function(ExprPath),
    Surface(LitStr),
}

pub(crate) struct Parameter {
    /// `None` for `_`.
    pub(crate) name: Option<Ident>,
    pub(crate) ty: Option<Type>,
}

struct Class {
    name: Ident,
    at_least: u64,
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
            let (predicates, declarations): (Vec<_>, Vec<_>) = variants.into_iter().unzip();
            quote!(#(#[cfg(#predicates)] #krate::outcome_spaces! { #declarations })*)
        }
    }
}

impl Header {
    /// The declared names, with `_` for a parameter that has none.
    pub(crate) fn parameter_names(&self) -> Vec<String> {
        let name = |p: &Parameter| p.name.as_ref().map_or("_".to_owned(), plain_name);
        self.parameters.iter().flatten().map(name).collect()
    }

    /// With no declared parameters there is still one slot, for `x`.
    pub(crate) fn parameter_slots(&self) -> usize {
        self.parameters.as_ref().map_or(0, Vec::len).max(1)
    }

    /// The position of the parameter that `expr` is, if it is one.
    pub(crate) fn position_of(&self, expr: &Expr) -> Option<usize> {
        match expr {
            Expr::Path(path) => self.position_named(&plain_name(path.path.get_ident()?)),
            _ => None,
        }
    }

    pub(crate) fn position_named(&self, name: &str) -> Option<usize> {
        match self.parameters {
            Some(_) => self.parameter_names().iter().position(|n| n == name),
            None => matches!(name, "x" | "input").then_some(0),
        }
    }
}

impl Target {
    /// The path or the key.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Function(path) => source_text(path.to_token_stream())
                .replace(" ::", "::")
                .replace(":: ", "::"),
            Self::Surface(key) => key.value(),
        }
    }

    pub(crate) fn as_written(&self) -> String {
        match self {
            Self::Function(_) => format!("fn = {}", self.name()),
            Self::Surface(key) => format!("surface = {:?}", key.value()),
        }
    }
}
