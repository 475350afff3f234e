//! Parses contracts. Both notations become one [`Guard`] and one [`Check`], which keep the user's Rust
//! so that each hit can expand it. [`Contract::model`] turns them into core's model.

use proc_macro2::TokenStream;
use quote::{quote_spanned, ToTokens};
use syn::parse::{Parse, ParseStream};
use syn::{BinOp, Error, Expr, ExprClosure, LitStr, Pat, Result, Token};
use utfallsrum_core::model::{self, ClassResult};
use utfallsrum_core::notation::{
    self, Comparison, Condition, Expected, Name, NotationError, Operand,
};

use crate::expr::{self, is_literal};
use crate::header::Header;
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
    /// `"words" => RESULT`
    QuotedGuard(LitStr, Check),
    Rust(Box<Contract>),
}

pub(crate) struct Contract {
    pub(crate) guard: Guard,
    pub(crate) result: Check,
}

/// `A` is what is known of quoted arithmetic. A hit knows less of it than the declaration does.
pub(crate) enum Guard<A = Condition> {
    Words,
    Arithmetic(A),
    Rust(Box<Expr>),
    ElseIf(Box<Expr>),
    Any,
    Else,
}

pub(crate) enum Check<A = Condition> {
    Nothing,
    Arithmetic(A),
    Equals(TokenStream),
    Matches(Box<Pat>, Option<TokenStream>),
    Predicate(Box<ExprClosure>),
    Panics(String),
}

impl Parse for Syntax {
    fn parse(input: ParseStream) -> Result<Self> {
        // A string that the next class follows at once is a contract with a missing comma, not a guard.
        let precedes_class = input.peek2(syn::Ident) || input.peek2(Token![#]);
        if input.peek(LitStr) && (ends_after_one(input) || precedes_class) {
            return input.parse().map(Self::Quoted);
        }
        if input.peek(LitStr) && input.peek2(Token![=>]) {
            let guard = input.parse()?;
            input.parse::<Token![=>]>()?;
            return Ok(Self::QuotedGuard(guard, input.parse()?));
        }
        let guard = if input.parse::<Option<Token![_]>>()?.is_some() {
            Guard::Any
        } else if input.parse::<Option<Token![else]>>()?.is_some() {
            match input.parse::<Option<Token![if]>>()? {
                Some(_) => Guard::ElseIf(condition(input, "`else if` takes a condition in Rust")?),
                None => Guard::Else,
            }
        } else {
            Guard::Rust(condition(input, "write `_` for any input")?)
        };
        let result = match input.parse::<Option<Token![=>]>>()? {
            Some(_) => input.parse()?,
            None => Check::Nothing,
        };
        Ok(Self::Rust(Box::new(Contract { guard, result })))
    }
}

fn condition(input: ParseStream, advice: &str) -> Result<Box<Expr>> {
    let guard: Box<Expr> = input.parse()?;
    match is_literal(&guard) {
        true => Err(Error::new_spanned(
            guard,
            format!("this guard is constant; {advice}"),
        )),
        false => Ok(guard),
    }
}

impl<A> Parse for Check<A> {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.peek(keyword::panics) && (input.peek2(LitStr) || ends_after_one(input)) {
            input.parse::<keyword::panics>()?;
            let text: Option<LitStr> = input.parse()?;
            Ok(Self::Panics(text.map(|t| t.value()).unwrap_or_default()))
        } else if input.peek(keyword::matches) && !input.peek2(Token![!]) {
            input.parse::<keyword::matches>()?;
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let keyword: Option<Token![if]> = input.parse()?;
            let condition = keyword.map(|_| input.parse::<Expr>()).transpose()?;
            if pattern::takes_all(&pattern) && condition.as_ref().is_none_or(is_literal) {
                return Err(Error::new_spanned(pattern, ALWAYS_HOLDS));
            }
            let condition = condition.map(Expr::into_token_stream);
            Ok(Self::Matches(Box::new(pattern), condition))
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

pub(crate) const ALWAYS_HOLDS: &str =
    "this result does not depend on the output; say what the output must be, or leave out the `=>`";

fn ends_after_one(input: ParseStream) -> bool {
    input.peek2(Token![,]) || input.peek2(syn::parse::End)
}

impl Syntax {
    pub(crate) fn lower(self, header: &Header) -> Result<Contract> {
        match self {
            Self::Rust(contract) => Ok(Contract {
                result: contract.result.lower(header)?,
                guard: contract.guard,
            }),
            Self::Quoted(literal) => Self::lower_quoted(&literal, header),
            Self::QuotedGuard(literal, result) => match Self::lower_quoted(&literal, header)? {
                Contract {
                    guard,
                    result: Check::Nothing,
                } => {
                    let result = result.lower(header)?;
                    Ok(Contract { guard, result })
                }
                _ => Err(Error::new(
                    literal.span(),
                    "this contract has two results; keep one",
                )),
            },
        }
    }

    fn lower_quoted(literal: &LitStr, header: &Header) -> Result<Contract> {
        let text = literal.value();
        if text.len() > LONGEST {
            let message = format!("a quoted contract has at most {LONGEST} bytes");
            return Err(Error::new(literal.span(), message));
        } else if text.split('⇒').any(|side| side.trim() == "…") {
            let message =
                "replace the `…` with this class's inputs and result, as in `x < 0 => None`";
            return Err(Error::new(literal.span(), message));
        }
        let arithmetic = notation::parse(&text, &header.parameter_names())
            .map_err(|error| Error::new(literal.span(), explain(&error, header)))?;
        let Some(arithmetic) = arithmetic else {
            let (guard, result) = (Guard::Words, Check::Nothing);
            return Ok(Contract { guard, result });
        };
        let guard = arithmetic.guard.map_or(Guard::Any, Guard::Arithmetic);
        let result = match arithmetic.result {
            None => Check::Nothing,
            Some(Expected::Number(condition)) => Check::Arithmetic(condition),
            Some(Expected::Bool(value)) => Check::Equals(quote_spanned!(literal.span()=> #value)),
        };
        Ok(Contract { guard, result })
    }
}

fn explain(error: &NotationError, header: &Header) -> String {
    let NotationError::UnknownNames(names) = error else {
        return error.to_string();
    };
    match header.parameter_names().as_slice() {
        [] => format!(
            "{error}; name the parameters, as in `{}({})`",
            header.subject.as_written(),
            names.join(", ")
        ),
        declared => format!("{error}; the declared ones are `{}`", declared.join("`, `")),
    }
}

impl<A> Guard<A> {
    /// The `bool` expression, if it is in Rust.
    pub(crate) fn rust(&self) -> Option<&Expr> {
        match self {
            Self::Rust(guard) | Self::ElseIf(guard) => Some(guard),
            _ => None,
        }
    }
}

impl<A> Check<A> {
    pub(crate) fn lower(mut self, header: &Header) -> Result<Self> {
        if let Self::Matches(pattern, condition) = &mut self {
            pattern::pin_names(pattern, condition.as_ref(), header)?;
        }
        Ok(self)
    }

    /// The pattern whose names its [`rust`](Self::rust) sees.
    pub(crate) fn pattern(&self) -> Option<&Pat> {
        match self {
            Self::Matches(pattern, _) => Some(pattern),
            Self::Predicate(closure) => closure.inputs.first(),
            _ => None,
        }
    }

    /// Its [`rust`](Self::rust), parsed.
    pub(crate) fn expression(&self) -> Option<Expr> {
        match self {
            Self::Predicate(closure) => Some((*closure.body).clone()),
            _ => syn::parse2(self.rust()?).ok(),
        }
    }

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
    /// The contract as the runtime and the records have it, without its Rust.
    pub(crate) fn model(&self, header: &Header) -> (model::Guard, ClassResult) {
        let guard = match &self.guard {
            Guard::Words => model::Guard::Words,
            Guard::Arithmetic(guard) => model::Guard::Arithmetic(guard.clone()),
            Guard::Rust(guard) => {
                model::Guard::Rust(alternatives(guard, header).map(Condition::from))
            }
            Guard::ElseIf(guard) => {
                model::Guard::ElseIf(alternatives(guard, header).map(Condition::from))
            }
            Guard::Any => model::Guard::Any,
            Guard::Else => model::Guard::Else,
        };
        let result = match &self.result {
            Check::Nothing => ClassResult::Unchecked,
            Check::Arithmetic(result) => ClassResult::Arithmetic(result.clone()),
            Check::Equals(_) | Check::Matches(..) | Check::Predicate(_) => ClassResult::Rust,
            Check::Panics(text) => ClassResult::Panics(text.clone()),
        };
        (guard, result)
    }
}

/// The comparisons of a guard in Rust, if it only compares parameters with literals: `x > 0 && x < 10`.
fn alternatives(guard: &Expr, header: &Header) -> Option<Vec<Vec<Comparison>>> {
    let Expr::Binary(binary) = guard else {
        return None;
    };
    let (left, right) = (&*binary.left, &*binary.right);
    let part = |part| alternatives(part, header);
    Some(match binary.op {
        BinOp::Or(_) => [part(left)?, part(right)?].concat(),
        // Without parentheses, each side of `&&` has one alternative.
        BinOp::And(_) => vec![[part(left)?.concat(), part(right)?.concat()].concat()],
        op => {
            let (parameter, operator, literal) = match expr::literal(left) {
                Some(literal) => (right, expr::operator(op)?.flipped(), literal),
                None => (left, expr::operator(op)?, expr::literal(right)?),
            };
            let name = Name::Parameter(header.position_of(parameter)?);
            let other = Operand::Literal(literal);
            vec![vec![Comparison {
                name,
                operator,
                other,
            }]]
        }
    })
}
