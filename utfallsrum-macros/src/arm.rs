//! Writes and reads the tokens that an arm of the dispatcher hands to `expand!`. They tell a hit what
//! it needs to know of its space:
//!
//! ```text
//! $crate key spec {header always..} {expressions} {parameters} {constants} {choice} {classes} (hit)
//! ```
//!
//! Each class is `position (lists) kind (guard) kind (result)`. The declaration has checked the contract,
//! so with the kinds a hit seldom has to parse it again, which is slow in an unoptimised macro.

use proc_macro2::{Ident, Literal, Spacing, Span, TokenStream, TokenTree};
use quote::{quote, ToTokens};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Result, Token};
use utfallsrum_core::collect::vec_of;
use utfallsrum_core::notation::{Condition, Name};

use crate::borders::Watched;
use crate::contract::{self, Contract};
use crate::each::Each;
use crate::header::Header;
use crate::tokens::{dollar, is_mark, is_word, isolate, isolate_trees, report_once};

/// Of quoted arithmetic, a hit needs only the positions of the parameters that it names.
pub(crate) type Guard = contract::Guard<Vec<usize>>;
pub(crate) type Check = contract::Check<Vec<usize>>;

/// A class as an arm carries it. `lists` are the inside of each `#[each(..)]`, and `written` is the contract.
pub(crate) fn class(
    position: usize,
    lists: &[TokenStream],
    contract: &Contract,
    written: &TokenStream,
) -> TokenStream {
    use contract::{Check, Guard};
    let written = vec_of(written.clone());
    let mut arrow = 0;
    while arrow < written.len() && !starts_with_arrow(&written[arrow..]) {
        arrow += 1;
    }
    let (kind_of_guard, guard) = match &contract.guard {
        Guard::Words => ("words", TokenStream::new()),
        Guard::Arithmetic(guard) => ("numbers", parameters(guard)),
        Guard::Rust(_) => ("rust", isolate_trees(&written[..arrow])),
        Guard::ElseIf(_) => ("else_if", isolate_trees(&written[2..arrow])),
        Guard::Any => ("any", TokenStream::new()),
        Guard::Else => ("else", TokenStream::new()),
    };
    let (kind_of_result, result) = match &contract.result {
        Check::Nothing => ("nothing", TokenStream::new()),
        Check::Arithmetic(result) => ("numbers", parameters(result)),
        Check::Equals(expected) => ("equals", isolate(expected.clone())),
        _ => ("other", isolate_trees(&written[arrow + 2..])),
    };
    let lists = isolate(quote!(#((#lists))*));
    let kind_of_guard = Ident::new(kind_of_guard, Span::call_site());
    let kind_of_result = Ident::new(kind_of_result, Span::call_site());
    quote!(#position (#lists) #kind_of_guard (#guard) #kind_of_result (#result))
}

fn starts_with_arrow(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(first), second, ..]
        if first.as_char() == '=' && first.spacing() == Spacing::Joint && is_mark(second, '>'))
}

fn parameters(condition: &Condition) -> TokenStream {
    let mut positions = TokenStream::new();
    for name in condition.names() {
        if let Name::Parameter(position) = name {
            position.to_tokens(&mut positions);
        }
    }
    positions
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
    let dollar = dollar();
    quote! {
        (#pattern #dollar krate:tt #dollar hit:tt) => {
            #dollar krate::__private::expand! {
                #dollar krate #shared { #choice } { #(#classes)* } #dollar hit
            }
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
    pub(crate) guard: Guard,
    pub(crate) result: Check,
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
    let trees = vec_of(input);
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
    let (header, written_always) = parse_header.parse2(content(&header))?;
    let mut always = Vec::new();
    for result in written_always {
        always.push(syn::parse2::<Check>(report_once(result, of_test))?.lower(&header)?);
    }

    let mut watched = Watched {
        parameters: numbers(&parameters),
        expressions: Vec::new(),
        constants: Vec::new(),
    };
    for expression in content(&expressions) {
        watched.expressions.push(syn::parse2(content(&expression))?);
    }
    for pair in vec_of(content(&constants)).chunks_exact(2) {
        watched
            .constants
            .push((number(&pair[0]), syn::parse2(content(&pair[1]))?));
    }

    let choice = match vec_of(content(&choice)).as_slice() {
        [position @ TokenTree::Literal(_)] => Choice::Named(number(position)),
        [form] if is_word(form, "sweep") => Choice::All,
        _ => Choice::First,
    };
    // A hit copies a guard as it is, unless it must look for the expressions that the guard compares.
    let opens_guards = matches!(choice, Choice::All) || !watched.expressions.is_empty();
    let (written_classes, mut classes) = (vec_of(content(&classes)), Vec::new());
    let mut rest = written_classes.as_slice();
    while let Some((class, others)) = rest.split_first_chunk() {
        classes.push(read_class(class, &header, of_test, opens_guards)?);
        rest = others;
    }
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

fn read_class(
    [position, written_lists, kind_of_guard, guard, kind_of_result, result]: &[TokenTree; 6],
    header: &Header,
    of_test: Span,
    opens_guard: bool,
) -> Result<Class> {
    let rust = |group: &TokenTree| report_once(content(group), of_test);
    let condition = || match opens_guard {
        true => syn::parse2(rust(guard)),
        false => Ok(Box::new(Expr::Verbatim(rust(guard)))),
    };
    let mut lists = Vec::new();
    for list in content(written_lists) {
        lists.push(syn::parse2(rust(&list))?);
    }
    Ok(Class {
        position: number(position),
        lists,
        guard: match kind_of_guard.to_string().as_str() {
            "words" => Guard::Words,
            "numbers" => Guard::Arithmetic(numbers(guard)),
            "rust" => Guard::Rust(condition()?),
            "else_if" => Guard::ElseIf(condition()?),
            "any" => Guard::Any,
            _ => Guard::Else,
        },
        result: match kind_of_result.to_string().as_str() {
            "nothing" => Check::Nothing,
            "numbers" => Check::Arithmetic(numbers(result)),
            "equals" => Check::Equals(rust(result)),
            _ => syn::parse2::<Check>(rust(result))?.lower(header)?,
        },
    })
}

pub(crate) fn content(token: &TokenTree) -> TokenStream {
    match token {
        TokenTree::Group(group) => group.stream(),
        other => other.to_token_stream(),
    }
}

fn number(token: &TokenTree) -> usize {
    let digits = token.to_string();
    digits
        .strip_suffix("usize")
        .unwrap_or(&digits)
        .parse()
        .unwrap_or_default()
}

fn numbers(list: &TokenTree) -> Vec<usize> {
    let mut numbers = Vec::new();
    for token in content(list) {
        numbers.push(number(&token));
    }
    numbers
}
