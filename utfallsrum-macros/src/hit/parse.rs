//! The arguments of `hit!` after the class.

use proc_macro2::{Ident, Span, TokenStream};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, LitStr, Result, Token};

use crate::tokens::{source_text, written};

pub(super) struct Hit {
    pub(super) bindings: Option<Bindings>,
    /// The assertion, or the bare call.
    pub(super) assertion: Option<Expr>,
    pub(super) message: Option<TokenStream>,
    pub(super) source: String,
}

/// `with(name = value, ..)`
pub(super) struct Bindings {
    pub(super) span: Span,
    pub(super) list: Vec<(Ident, Expr)>,
}

impl Parse for Hit {
    fn parse(input: ParseStream) -> Result<Self> {
        let (first, tokens) = written::<Expr>(input)?;
        let mut source = source_text(tokens);
        let bindings = bindings(&first);
        let mut assertion = bindings.is_none().then_some(first);
        let mut has_more = comma(input)?;
        let is_message =
            input.peek(LitStr) && (input.peek2(Token![,]) || input.peek2(syn::parse::End));
        if has_more && bindings.is_some() && !is_message {
            let (expr, tokens) = written(input)?;
            source = format!("{source}, {}", source_text(tokens));
            assertion = Some(expr);
            has_more = comma(input)?;
        }
        Ok(Self {
            bindings,
            assertion,
            message: has_more.then(|| input.parse()).transpose()?,
            source,
        })
    }
}

/// Takes a comma, and tells whether anything follows it.
fn comma(input: ParseStream) -> Result<bool> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(!input.is_empty())
}

/// A call of the user's own `with` has no assignments for arguments.
fn bindings(expr: &Expr) -> Option<Bindings> {
    let Expr::Call(call) = expr else {
        return None;
    };
    let name = |expr: &Expr| match expr {
        Expr::Path(path) => path.path.get_ident().cloned(),
        _ => None,
    };
    let binding = |argument: &Expr| match argument {
        Expr::Assign(assign) => Some((name(&assign.left)?, (*assign.right).clone())),
        _ => None,
    };
    if name(&call.func)? != "with" || call.args.is_empty() {
        return None;
    }
    let list = call.args.iter().map(binding).collect::<Option<_>>()?;
    let span = call.func.span();
    Some(Bindings { span, list })
}
