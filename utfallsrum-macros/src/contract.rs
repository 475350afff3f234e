//! Contracts. Both notations lower to one guard and one result.

use proc_macro2::TokenStream;
use quote::{quote_spanned, ToTokens};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprClosure, LitStr, Pat, Result, Token};
use utfallsrum_core::notation::{self, Condition, Expected, NotationError};
use utfallsrum_core::spec::{GuardKind, ResultKind};

use crate::declaration::Header;
use crate::hit::is_literal;
use crate::pattern;
use crate::tokens::written;

/// The most bytes of a quoted contract.
const LONGEST: usize = 10_000;

mod keyword {
    syn::custom_keyword!(matches);
    syn::custom_keyword!(panics);
}

/// A contract as it is written.
pub(crate) enum Syntax {
    Quoted(LitStr),
    Rust(Box<Contract>),
}

pub(crate) struct Contract {
    pub(crate) guard: Guard,
    pub(crate) result: Check,
}

pub(crate) enum Guard {
    Words,
    Arithmetic(Condition),
    Rust(Box<Expr>),
    Any,
    Else,
}

pub(crate) enum Check {
    Nothing,
    Arithmetic(Condition),
    Equals(TokenStream),
    Matches(Box<Pat>, Option<TokenStream>),
    Predicate(Box<ExprClosure>),
    Panics(String),
}

impl Parse for Syntax {
    fn parse(input: ParseStream) -> Result<Self> {
        // Before a name or an attribute, only a comma is missing.
        let precedes_class = input.peek2(syn::Ident) || input.peek2(Token![#]);
        if input.peek(LitStr) && (ends_after_one(input) || precedes_class) {
            return input.parse().map(Self::Quoted);
        }
        let guard = if input.parse::<Option<Token![_]>>()?.is_some() {
            Guard::Any
        } else if input.parse::<Option<Token![else]>>()?.is_some() {
            Guard::Else
        } else {
            let guard: Expr = input.parse()?;
            if is_literal(&guard) {
                let message = "this guard is constant; write `_` for any input";
                return Err(Error::new_spanned(guard, message));
            }
            Guard::Rust(Box::new(guard))
        };
        let result = match input.parse::<Option<Token![=>]>>()? {
            Some(_) => input.parse()?,
            None => Check::Nothing,
        };
        Ok(Self::Rust(Box::new(Contract { guard, result })))
    }
}

impl Parse for Check {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.peek(keyword::panics) && (input.peek2(LitStr) || ends_after_one(input)) {
            input.parse::<keyword::panics>()?;
            let text: Option<LitStr> = input.parse()?;
            Ok(Self::Panics(text.map(|t| t.value()).unwrap_or_default()))
        } else if input.peek(keyword::matches) && !input.peek2(Token![!]) {
            input.parse::<keyword::matches>()?;
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let condition = input
                .parse::<Option<Token![if]>>()?
                .map(|_| input.parse::<Expr>());
            let condition = condition.transpose()?;
            if pattern::takes_all(&pattern) && condition.as_ref().is_none_or(is_literal) {
                return Err(Error::new_spanned(pattern, ALWAYS_HOLDS));
            }
            Ok(Self::Matches(
                Box::new(pattern),
                condition.map(Expr::into_token_stream),
            ))
        } else if input.peek(Token![|]) {
            let closure: ExprClosure = input.parse()?;
            if closure.inputs.len() != 1 {
                let message = "a predicate takes the output alone, as in `|out| out.is_ok()`";
                return Err(Error::new_spanned(closure, message));
            } else if is_literal(&closure.body) {
                return Err(Error::new_spanned(closure.body, ALWAYS_HOLDS));
            }
            Ok(Self::Predicate(Box::new(closure)))
        } else if input.peek(keyword::panics) && input.peek2(syn::token::Paren) {
            Err(input.error("write `panics \"text\"`, without parentheses"))
        } else {
            Ok(Self::Equals(written::<Expr>(input)?.1))
        }
    }
}

const ALWAYS_HOLDS: &str =
    "this result does not depend on the output; say what the output must be, or leave out the `=>`";

fn ends_after_one(input: ParseStream) -> bool {
    input.peek2(Token![,]) || input.peek2(syn::parse::End)
}

impl Syntax {
    pub(crate) fn lower(self, header: &Header) -> Result<Contract> {
        let literal = match self {
            Self::Rust(mut contract) => {
                if let Check::Matches(pattern, condition) = &mut contract.result {
                    pattern::pin_names(pattern, condition.as_ref(), header)?;
                }
                return Ok(*contract);
            }
            Self::Quoted(literal) => literal,
        };
        let text = literal.value();
        if text.len() > LONGEST {
            let message = format!("a quoted contract has at most {LONGEST} bytes");
            return Err(Error::new(literal.span(), message));
        }
        let arithmetic = notation::parse(&text, &header.parameter_names())
            .map_err(|error| Error::new(literal.span(), explain(&error, header)))?;
        let Some(arithmetic) = arithmetic else {
            return Ok(Contract {
                guard: Guard::Words,
                result: Check::Nothing,
            });
        };
        Ok(Contract {
            guard: arithmetic.guard.map_or(Guard::Any, Guard::Arithmetic),
            result: match arithmetic.result {
                None => Check::Nothing,
                Some(Expected::Number(condition)) => Check::Arithmetic(condition),
                Some(Expected::Bool(value)) => {
                    Check::Equals(quote_spanned!(literal.span()=> #value))
                }
            },
        })
    }
}

fn explain(error: &NotationError, header: &Header) -> String {
    let NotationError::UnknownNames(names) = error else {
        return error.to_string();
    };
    match header.parameter_names().as_slice() {
        [] => format!(
            "{error}; name the parameters, as in `{}({})`",
            header.target.as_written(),
            names.join(", ")
        ),
        declared => format!("{error}; the declared ones are `{}`", declared.join("`, `")),
    }
}

impl Check {
    /// The Rust of a result that can name parameters.
    pub(crate) fn rust(&self) -> Option<TokenStream> {
        match self {
            Self::Equals(tokens) | Self::Matches(_, Some(tokens)) => Some(tokens.clone()),
            Self::Predicate(closure) => Some(closure.body.to_token_stream()),
            _ => None,
        }
    }
}

impl Contract {
    pub(crate) fn kinds(&self) -> (GuardKind, ResultKind) {
        let guard = match self.guard {
            Guard::Words => GuardKind::Words,
            Guard::Arithmetic(_) => GuardKind::Arithmetic,
            Guard::Rust(_) => GuardKind::Rust,
            Guard::Any => GuardKind::Any,
            Guard::Else => GuardKind::Else,
        };
        let result = match self.result {
            Check::Nothing => ResultKind::Unchecked,
            Check::Arithmetic(_) => ResultKind::Arithmetic,
            Check::Equals(_) | Check::Matches(..) | Check::Predicate(_) => ResultKind::Rust,
            Check::Panics(_) => ResultKind::Panics,
        };
        (guard, result)
    }
}
