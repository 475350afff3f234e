//! Expands `hit!` and `sweep!`.

mod bindings;
mod call;
mod check;
mod constant;
mod guards;
mod inputs;
mod locate;
mod parse;
mod place;
mod receiver;
mod results;
mod sweep;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprPath, Result};

pub(crate) use constant::is_literal;
pub(crate) use locate::{calls, is_call, Callee};

use crate::arm::{self, Arm, Selection};
use crate::borders::{bare, operator};
use crate::declaration::Target;
use crate::tokens::{normalize, parse_all};
use check::{Checker, Context};
use parse::Hit;

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let (arm, tokens) = arm::read(input)?;
    let tokens = normalize(tokens)?;
    if let Selection::Sweep = arm.selection {
        return sweep::expand(&arm, parse_all(tokens)?);
    }
    let mut hit: Hit = parse_all(tokens)?;
    let mut checker = Checker::new(&arm);
    if let Some(assertion) = &hit.assertion {
        constant::reject_assertion(assertion, &checker)?;
    }

    let p = &arm.private;
    let (mut start, mut is_whole, mut is_shared) = (TokenStream::new(), false, false);
    if let Some(bindings) = hit.bindings.take() {
        checker.has_assertion = hit.assertion.is_some();
        start = bindings::expand(&mut checker, bindings)?;
    } else if let Some(assertion) = &mut hit.assertion {
        if checker.is_checked() {
            (is_whole, is_shared) = check_call(&mut checker, assertion)?;
        } else if let Selection::Any = arm.selection {
            let message = "`_` never picks a class that is only described; name the class";
            return Err(Error::new_spanned(assertion, message));
        } else {
            is_whole = is_call(assertion);
        }
    }

    let (class, site) = (checker.class(), site(&arm, &hit.source, &checker.names));
    let mut begin = code!(let mut hit = #p::Hit::begin(#site, #class););
    if hit.message.is_some() {
        begin.extend(code!(hit.await_message();));
    }
    if is_shared {
        begin.extend(code!(let ledger = hit.share();));
    }
    let explain = |failed: TokenStream| {
        let message = hit.message.as_ref()?;
        Some(code!(if hit.needs_message(#failed) { hit.explain(#p::format_args!(#message)); }))
    };
    let explain_contract = explain(code!(false));
    let finish = code!(#explain_contract hit.asserted(false););

    let end = match &hit.assertion {
        None => finish.clone(),
        Some(call) if !checker.has_assertion && checker.catches() => code!(#call; #finish),
        Some(call) if !checker.has_assertion => {
            return Ok(yielded(
                p,
                &code!({ #begin match #call { out => { #finish out } } }),
            ));
        }
        Some(assertion) => assert(p, assertion, is_whole, &explain),
    };
    Ok(if checker.catches() && checker.has_assertion {
        // A panic that the class expects leaves nothing for the assertion to look at.
        code!({ #begin 'hit: { 'panicked: { #start #end break 'hit; } #finish } })
    } else {
        code!({ #begin #start #end })
    })
}

/// Replaces the call in `assertion` with its check. Tells whether the call is the whole of it, and
/// whether it may run many times.
fn check_call(checker: &mut Checker, assertion: &mut Expr) -> Result<(bool, bool)> {
    let function = function(checker.arm, assertion)?;
    let Some(order) = locate::best(assertion, &checker.arm.header, function) else {
        let message = format!(
            "this does not call `{}`, so the contract cannot be checked; call it here, or bind \
             its names with `{}`",
            checker.arm.header.target.name(),
            bindings::example(checker),
        );
        return Err(Error::new_spanned(assertion, message));
    };
    let is_whole = order == 0 && is_call(assertion);
    checker.has_assertion = !(is_whole && checker.has_result());
    let mut outcome = Ok(false);
    locate::replace(assertion, order, &mut |call, repeats| {
        let context = if repeats {
            Context::Repeated
        } else {
            Context::Once
        };
        let checked = call::expand(checker, function, call, context);
        outcome = checked.as_ref().map(|_| repeats).map_err(Error::clone);
        checked.unwrap_or_default()
    });
    Ok((is_whole, outcome?))
}

fn function<'a>(arm: &'a Arm, hit: &Expr) -> Result<&'a ExprPath> {
    match &arm.header.target {
        Target::Function(path) => Ok(path),
        Target::Surface(_) => Err(Error::new_spanned(
            hit,
            "a surface has no function to call; bind the contract's names, as in `with(out = ..)`",
        )),
    }
}

fn assert(
    p: &TokenStream,
    assertion: &Expr,
    is_whole: bool,
    explain: &dyn Fn(TokenStream) -> Option<TokenStream>,
) -> TokenStream {
    match bare(assertion) {
        Expr::Binary(comparison) if operator(comparison.op).is_some() => {
            let (left, op, right) = (&comparison.left, comparison.op, &comparison.right);
            let mut holds = code!(*left #op *right);
            let explain = explain(code!(!holds)).map(|explain| {
                let holds = std::mem::replace(&mut holds, code!(holds));
                code!(let holds = #holds; #explain)
            });
            code!(match (&(#left), &(#right)) {
                (left, right) => {
                    #explain
                    hit.compared(#holds, #p::Show(left).get(), #p::Show(right).get());
                }
            };)
        }
        _ => {
            let failed = if is_whole {
                code!(#p::is_false(#assertion))
            } else {
                code!(!(#assertion))
            };
            let explain = explain(code!(failed));
            code!(let failed = #failed; #explain hit.asserted(failed);)
        }
    }
}

/// The static of a hit. `names` are those of the values that it shows.
fn site(arm: &Arm, source: &str, names: &[String]) -> TokenStream {
    let Arm {
        private: p,
        key,
        spec,
        ..
    } = arm;
    let text = format!("\n{}\n{source}", names.join(","));
    code!({
        static SITE: #p::Site = #p::Site::new(#key, #spec, #p::concat!(#p::module_path!(), #text));
        &SITE
    })
}

fn yielded(p: &TokenStream, output: &TokenStream) -> TokenStream {
    code!({} [#p::Statement][0].take(#output))
}

/// After a declaration with a mistake, a hit keeps its names in use and its type, and no more.
pub(crate) fn expand_unchecked(
    p: &TokenStream,
    tokens: TokenStream,
    is_sweep: bool,
) -> Result<TokenStream> {
    let assertion = syn::parse2::<Hit>(tokens)?.assertion.filter(|_| !is_sweep);
    Ok(match assertion {
        Some(call) if is_call(&call) => yielded(p, &call.to_token_stream()),
        Some(assertion) => code!({ let _ = #assertion; }),
        None => code!({}),
    })
}

/// A span for generated code whose errors should point at `node`, with no lint of its own.
fn located_at(node: &impl Spanned) -> proc_macro2::Span {
    proc_macro2::Span::mixed_site().located_at(node.span())
}
