//! Parses `#[each(EXPR in [PATTERN, ..])]`, which splits a class into a cell for each pattern.

use proc_macro2::{Ident, TokenStream};
use syn::parse::{Parse, ParseStream};
use syn::{bracketed, parenthesized, Error, Expr, Pat, Result, Token};
use utfallsrum_core::collect::vec_of;
use utfallsrum_core::model::Part;

use crate::header::Header;
use crate::pattern;
use crate::tokens::{mention, source_text};

const SHAPE: &str = "as in `#[each(unit in [Unit::Byte, Unit::Kilo])]`";

mod keyword {
    syn::custom_keyword!(never);
}

pub(crate) struct Each {
    /// The expression that the patterns are matched against.
    pub(crate) subject: TokenStream,
    pub(crate) cases: Vec<Case>,
    /// Whether the list ends in `..`.
    pub(crate) is_open: bool,
}

pub(crate) struct Case {
    pub(crate) pattern: Pat,
    pub(crate) tokens: TokenStream,
    pub(crate) is_never: bool,
}

impl Each {
    /// The name by which the expression reads the output, if it does.
    pub(crate) fn output(&self, header: &Header) -> Option<Ident> {
        let names = ["out", "output"].into_iter();
        let mut names = names.filter(|name| header.position_named(name).is_none());
        names.find_map(|name| mention(self.subject.clone(), name))
    }

    /// The cases that make classes.
    pub(crate) fn counted(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| !case.is_never)
    }

    pub(crate) fn parts(&self) -> Vec<Part> {
        let of = source_text(self.subject.clone());
        let part = |case: &Case| Part {
            of: of.clone(),
            pattern: source_text(case.tokens.clone()),
        };
        vec_of(self.counted().map(part))
    }
}

impl Parse for Each {
    fn parse(input: ParseStream) -> Result<Self> {
        let (expr, subject) = crate::tokens::written::<Expr>(input)?;
        if crate::expr::is_value(&expr) {
            let message = "this is constant; split by a parameter or by `out`";
            return Err(Error::new_spanned(subject, message));
        } else if !(input.peek(Token![in]) && input.peek2(syn::token::Bracket)) {
            return Err(input.error(format!("expected `in` and a list of patterns, {SHAPE}")));
        }
        input.parse::<Token![in]>()?;
        let list;
        let brackets = bracketed!(list in input);
        let mut cases = vec_of(list.parse_terminated(Case::parse, Token![,])?);
        let is_rest = |case: &mut Case| matches!(case.pattern, Pat::Rest(_)) && !case.is_never;
        let is_open = cases.pop_if(is_rest).is_some();
        let each = Self {
            subject,
            cases,
            is_open,
        };
        if each.counted().next().is_none() {
            let message = format!("this list makes no class; give it a pattern, {SHAPE}");
            return Err(Error::new(brackets.span.join(), message));
        }
        Ok(each)
    }
}

impl Parse for Case {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.peek(keyword::never) && input.peek2(syn::token::Paren) {
            input.parse::<keyword::never>()?;
            let inner;
            parenthesized!(inner in input);
            let case = inner.parse()?;
            return Ok(Self {
                is_never: true,
                ..case
            });
        }
        let (Alternatives(mut pattern), tokens) = crate::tokens::written(input)?;
        if input.peek(Token![if]) {
            return Err(input.error(
                "a pattern here takes no `if`; split by the condition, as in \
                 `#[each(n % 2 == 0 in [true, false])]`",
            ));
        }
        pattern::pin_items(&mut pattern)?;
        Ok(Self {
            pattern,
            tokens,
            is_never: false,
        })
    }
}

/// A pattern that may have `|` at its top.
struct Alternatives(Pat);

impl Parse for Alternatives {
    fn parse(input: ParseStream) -> Result<Self> {
        Pat::parse_multi_with_leading_vert(input).map(Self)
    }
}
