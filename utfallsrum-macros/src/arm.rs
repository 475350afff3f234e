//! What an arm of the dispatcher hands to `expand!`: the writer, and the reader.
//!
//! ```text
//! $crate key spec {header} {expressions} {parameters} {constants} {selection} {classes} (hit)
//! ```

use proc_macro2::{Literal, Span, TokenStream, TokenTree};
use quote::{quote, ToTokens};
use syn::{Error, Result};

use crate::borders::Watched;
use crate::contract::{Contract, Syntax};
use crate::declaration::Header;
use crate::tokens::{is_word, isolate};

/// A class as an arm carries it: its position, and its contract.
pub(crate) struct ArmClass(TokenStream);

impl ArmClass {
    pub(crate) fn new(position: usize, contract: &TokenStream) -> Self {
        let contract = isolate(contract.clone());
        Self(quote!(#position { #contract }))
    }
}

/// The part that all arms of a space share.
pub(crate) fn shared(
    key: &Literal,
    spec: &Literal,
    header: TokenStream,
    watched: &Watched,
) -> TokenStream {
    let Watched {
        parameters,
        expressions,
        constants,
    } = watched;
    let constants = constants.iter().map(|(slot, expr)| quote!(#slot { #expr }));
    let named = isolate(quote!({ #header } { #({ #expressions })* }));
    quote!(#key #spec #named { #(#parameters)* } { #(#constants)* })
}

/// `selection` is the position of a class, `_` or `sweep`.
pub(crate) fn arm(
    pattern: &TokenStream,
    shared: &TokenStream,
    selection: &TokenStream,
    classes: &[ArmClass],
) -> TokenStream {
    let classes = classes.iter().map(|class| &class.0);
    quote! {
        (#pattern $krate:tt $hit:tt) => {
            $krate::__private::expand! { $krate #shared { #selection } { #(#classes)* } $hit }
        };
    }
}

/// A hit, with what it needs to know of its space.
pub(crate) struct Arm {
    /// The path of the facade's hidden module.
    pub(crate) private: TokenStream,
    pub(crate) key: TokenTree,
    pub(crate) spec: TokenTree,
    pub(crate) header: Header,
    pub(crate) watched: Watched,
    pub(crate) selection: Selection,
    pub(crate) classes: Vec<Class>,
}

pub(crate) enum Selection {
    Named { position: usize },
    Any,
    Sweep,
}

pub(crate) struct Class {
    pub(crate) position: usize,
    pub(crate) contract: Contract,
}

/// Reads an arm, and gives the tokens of the hit with it.
pub(crate) fn read(input: TokenStream) -> Result<(Arm, TokenStream)> {
    let trees: Vec<TokenTree> = input.into_iter().collect();
    let Ok([krate, key, spec, header, expressions, parameters, constants, selection, classes, hit]) =
        <[TokenTree; 10]>::try_from(trees)
    else {
        return Err(Error::new(Span::call_site(), "use `hit!` or `sweep!`"));
    };
    let header: Header = syn::parse2(content(&header))?;

    let mut watched = Watched::default();
    for expression in content(&expressions) {
        watched.expressions.push(syn::parse2(content(&expression))?);
    }
    watched.parameters = content(&parameters)
        .into_iter()
        .map(|p| number(&p))
        .collect();
    for (slot, constant) in numbered(&constants) {
        watched.constants.push((slot, syn::parse2(constant)?));
    }

    let selection = match Vec::from_iter(content(&selection)).as_slice() {
        [position @ TokenTree::Literal(_)] => Selection::Named {
            position: number(position),
        },
        [form] if is_word(form, "sweep") => Selection::Sweep,
        _ => Selection::Any,
    };
    let class = |(position, tokens): (usize, TokenStream)| {
        let contract = syn::parse2::<Syntax>(tokens)?.lower(&header)?;
        Ok(Class { position, contract })
    };
    let classes = numbered(&classes)
        .into_iter()
        .map(class)
        .collect::<Result<_>>()?;
    let arm = Arm {
        private: code!(#krate::__private),
        key,
        spec,
        header,
        watched,
        selection,
        classes,
    };
    Ok((arm, content(&hit)))
}

pub(crate) fn content(token: &TokenTree) -> TokenStream {
    match token {
        TokenTree::Group(group) => group.stream(),
        other => other.to_token_stream(),
    }
}

fn number(token: &TokenTree) -> usize {
    let digits = token.to_string();
    digits.trim_end_matches("usize").parse().unwrap_or_default()
}

fn numbered(list: &TokenTree) -> Vec<(usize, TokenStream)> {
    let tokens = Vec::from_iter(content(list));
    let pairs = tokens.chunks_exact(2);
    pairs
        .map(|pair| (number(&pair[0]), content(&pair[1])))
        .collect()
}
