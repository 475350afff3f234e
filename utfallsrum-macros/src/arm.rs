//! Writes and reads the tokens that an arm of the dispatcher hands to `expand!`. They tell a hit what
//! it needs to know of its space:
//!
//! ```text
//! $crate key spec {header always..} {expressions} {parameters} {constants} {choice} {classes} (hit)
//! ```

use proc_macro2::{Literal, Span, TokenStream, TokenTree};
use quote::{quote, ToTokens};
use syn::parse::{ParseStream, Parser};
use syn::{parenthesized, token, Error, Result, Token};

use crate::borders::Watched;
use crate::collect::vec_of;
use crate::contract::{Check, Contract, Syntax};
use crate::each::Each;
use crate::header::Header;
use crate::tokens::{is_word, isolate, report_once};

/// A class as an arm carries it: its position, the inside of each `#[each(..)]`, and its contract.
pub(crate) fn class(position: usize, lists: &[TokenStream], contract: &TokenStream) -> TokenStream {
    let contract = isolate(quote!(#(@(#lists))* #contract));
    quote!(#position { #contract })
}

/// The part that all arms of a space share.
pub(crate) fn shared(
    key: &Literal,
    spec: &Literal,
    header: &TokenStream,
    always: &[TokenStream],
    watched: &Watched,
) -> TokenStream {
    let (parameters, expressions) = (&watched.parameters, &watched.expressions);
    let constants = &watched.constants;
    let constants = constants.iter().map(|(slot, expr)| quote!(#slot { #expr }));
    let named = isolate(quote!({ #header #(; (#always))* } { #({ #expressions })* }));
    quote!(#key #spec #named { #(#parameters)* } { #(#constants)* })
}

/// `choice` is the position of a class, `_` or `sweep`.
pub(crate) fn arm(
    pattern: &TokenStream,
    shared: &TokenStream,
    choice: &TokenStream,
    classes: &[TokenStream],
) -> TokenStream {
    quote! {
        (#pattern $krate:tt $hit:tt) => {
            $krate::__private::expand! { $krate #shared { #choice } { #(#classes)* } $hit }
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
    pub(crate) always: Vec<Check>,
    /// Has the hygiene of the test's own tokens. See [`Arm::once`].
    of_test: Span,
    pub(crate) watched: Watched,
    pub(crate) choice: Choice,
    pub(crate) classes: Vec<Class>,
}

/// Which classes a call is checked against. It becomes the runtime's `Choice`.
pub(crate) enum Choice {
    /// The class at this position.
    Named(usize),
    /// `hit!(_, ..)`
    First,
    /// `sweep!`
    All,
}

pub(crate) struct Class {
    pub(crate) position: usize,
    pub(crate) lists: Vec<Each>,
    pub(crate) contract: Contract,
}

impl Arm {
    /// The place of `span`, with the hygiene of the test. Each expansion has a hygiene of its own, so
    /// only at such a span does rustc see that the hits of a class repeat one error, and report it once.
    pub(crate) fn once(&self, span: Span) -> Span {
        span.resolved_at(self.of_test)
    }
}

/// Reads an arm, and gives the tokens of the hit with it.
pub(crate) fn read(input: TokenStream) -> Result<(Arm, TokenStream)> {
    let trees: Vec<TokenTree> = input.into_iter().collect();
    let Ok([krate, key, spec, header, expressions, parameters, constants, choice, classes, hit]) =
        <[TokenTree; 10]>::try_from(trees)
    else {
        return Err(Error::new(Span::call_site(), "use `hit!` or `sweep!`"));
    };
    let hit = content(&hit);
    let of_test = hit
        .clone()
        .into_iter()
        .next()
        .map_or_else(Span::call_site, |it| it.span());
    let contract = |tokens| report_once(tokens, of_test);
    let (header, always) = parse_header.parse2(content(&header))?;
    let always = always
        .into_iter()
        .map(|it| syn::parse2::<Check>(contract(it))?.lower(&header));
    let always = always.collect::<Result<_>>()?;

    let expressions = content(&expressions)
        .into_iter()
        .map(|e| syn::parse2(content(&e)));
    let constants = numbered(&constants).map(|(slot, constant)| Ok((slot, syn::parse2(constant)?)));
    let watched = Watched {
        parameters: vec_of(content(&parameters).into_iter().map(|p| number(&p))),
        expressions: expressions.collect::<Result<_>>()?,
        constants: constants.collect::<Result<_>>()?,
    };

    let choice = match vec_of(content(&choice)).as_slice() {
        [position @ TokenTree::Literal(_)] => Choice::Named(number(position)),
        [form] if is_word(form, "sweep") => Choice::All,
        _ => Choice::First,
    };
    let class = |(position, tokens): (usize, TokenStream)| {
        let (lists, syntax) = parse_class.parse2(contract(tokens))?;
        let contract = syntax.lower(&header)?;
        Ok(Class {
            position,
            lists,
            contract,
        })
    };
    let classes = numbered(&classes).map(class).collect::<Result<_>>()?;
    let arm = Arm {
        private: code!(#krate::__private),
        key,
        spec,
        header,
        always,
        of_test,
        watched,
        choice,
        classes,
    };
    Ok((arm, hit))
}

fn parse_header(input: ParseStream) -> Result<(Header, Vec<TokenStream>)> {
    let (header, mut always) = (input.parse()?, Vec::new());
    while input.parse::<Option<Token![;]>>()?.is_some() {
        always.push(content(&input.parse()?));
    }
    Ok((header, always))
}

fn parse_class(input: ParseStream) -> Result<(Vec<Each>, Syntax)> {
    let mut lists = Vec::new();
    while input.parse::<Option<token::At>>()?.is_some() {
        let list;
        parenthesized!(list in input);
        lists.push(list.parse()?);
    }
    Ok((lists, input.parse()?))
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

/// Reads a list of the form `0 { .. } 1 { .. }`.
fn numbered(list: &TokenTree) -> impl Iterator<Item = (usize, TokenStream)> {
    let mut tokens = content(list).into_iter();
    std::iter::from_fn(move || Some((number(&tokens.next()?), content(&tokens.next()?))))
}
