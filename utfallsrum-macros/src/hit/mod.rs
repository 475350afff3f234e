//! Expands `hit!` and `sweep!`: `locate` finds the call, `call` or `bindings` turns it into inputs, and
//! `check` writes the steps of the runtime's checker around it.

mod bindings;
mod call;
mod check;
mod compared;
mod constant;
mod guards;
mod inputs;
mod locate;
mod meter;
mod overflow;
mod parse;
mod place;
mod receiver;
mod results;
mod split;
mod sugar;
mod sweep;
mod witness;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::Parse;
use syn::{Error, Expr, ExprPath, Result};

pub(crate) use locate::{calls, closest, is_call, Callee};
pub(crate) use receiver::borrow_again;
pub(crate) use sugar::{all as sugars, Sugar};
pub(crate) use sweep::without_values;

use crate::arm::{self, Choice};
use crate::expr::{bare, operator};
use crate::header::Subject;
use crate::tokens::{normalize, parse_all};
use check::Expander;
use parse::Hit;

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let (arm, tokens) = arm::read(input)?;
    let tokens = normalize(tokens)?;
    if let Choice::All = arm.choice {
        return sweep::expand(&arm, tokens);
    }
    let mut hit = parse_all(tokens, Hit::parse)?;
    let mut expander = Expander::new(&arm);
    if let Some(assertion) = &hit.assertion {
        constant::reject_assertion(assertion, &expander)?;
    }

    let p = &arm.private;
    let (mut bound, mut is_whole, mut is_shared) = (None, false, false);
    if let Some(bindings) = hit.bindings.take() {
        expander.has_assertion = hit.assertion.is_some();
        bound = Some(bindings::expand(
            &mut expander,
            bindings,
            hit.assertion.as_mut(),
        )?);
    } else if let Some(assertion) = &mut hit.assertion {
        if expander.is_checked() {
            (is_whole, is_shared) = check_call(&mut expander, assertion)?;
        } else if let Choice::First = arm.choice {
            let message = "`_` never picks a class that is only described; name the class";
            return Err(Error::new_spanned(assertion, message));
        } else {
            is_whole = is_call(assertion);
            if let Subject::Function(function) = &arm.header.subject {
                expander.witness_calls(assertion, function);
                expander.meter_unwitnessed_call(assertion, function);
            }
        }
    }

    let site = expander.site(&hit.source);
    let (runs, require_run) = expander.witness_checks();
    let mut begin = code!(#site let mut hit = #p::Hit::begin(&UTFALLSRUM_SITE); #runs);
    begin.extend(meter::begin(p));
    if hit.message.is_some() {
        begin.extend(code!(hit.await_message();));
    }
    if is_shared {
        begin.extend(code!(let ledger = hit.share();));
    }
    // What comes between the evaluation of the assertion and the end of the hit.
    let explain = |failed: TokenStream| {
        let message = hit.message.as_ref().map(|message| {
            code!(if hit.needs_message(#failed) { hit.explain(#p::format_args!(#message)); })
        });
        (require_run.is_some() || message.is_some()).then(|| code!(#require_run #message))
    };
    let explain_contract = explain(code!(false));
    let passed = meter::passed(expander.checks_call);
    let finish = code!(#explain_contract hit.asserted(false); #passed);

    let end = match &hit.assertion {
        None => finish.clone(),
        Some(call) if !expander.has_assertion && expander.catches() => code!(#call; #finish),
        Some(call) if !expander.has_assertion => {
            let output = code!({ #begin match #call { out => { #finish out } } });
            return Ok(yielded(p, &output));
        }
        Some(assertion) => {
            let assert = assert(p, assertion, is_whole, &explain);
            code!(#assert #passed)
        }
    };
    let end = match bound {
        Some(bound) => bound.before(&end),
        None => end,
    };
    Ok(if expander.catches() && expander.has_assertion {
        // A panic that the class expects leaves nothing for the assertion to look at.
        code!({ #begin 'hit: { 'panicked: { #end break 'hit; } #finish } })
    } else {
        code!({ #begin #end })
    })
}

/// Replaces the call in `assertion` with its check. Tells whether the call is the whole of it, and
/// whether it may run many times.
fn check_call(expander: &mut Expander, assertion: &mut Expr) -> Result<(bool, bool)> {
    let function = expander.arm.header.function(assertion)?;
    let order = locate::best(assertion, &expander.arm.header, function)
        .first()
        .copied();
    // Under `fn = Size::from`, the call in `u64::from(n).into()` is the `.into()`.
    let may_be_sugar = function.qself.is_some() || function.path.segments.len() > 1;
    if may_be_sugar && order.is_none_or(|order| locate::is_far(assertion, order, function)) {
        if let Some(checked) = check_sugar(expander, assertion, function) {
            return checked;
        }
    }
    let Some(order) = order else {
        let message = format!(
            "this does not call `{}`, so the contract cannot be checked; call it here, or bind \
             its names with `{}`",
            expander.arm.header.subject.name(),
            bindings::example(expander),
        );
        return Err(Error::new_spanned(assertion, message));
    };
    let is_whole = order == 0 && is_call(assertion);
    expander.has_assertion = !(is_whole && expander.has_result());
    let (mut is_repeated, mut error) = (false, None);
    locate::replace(assertion, order, &mut |call, context| {
        is_repeated = context.repeats();
        let checked = call::expand(expander, function, call, context);
        checked.map_err(|e| error = Some(e)).unwrap_or_default()
    });
    error.map_or(Ok((is_whole, is_repeated)), Err)
}

/// Like [`check_call`], for a call through a trait. `None` if the assertion has none.
fn check_sugar(
    expander: &mut Expander,
    assertion: &mut Expr,
    function: &ExprPath,
) -> Option<Result<(bool, bool)>> {
    let whole = Sugar::of(bare(assertion), function);
    let is_whole = whole.is_some_and(|sugar| sugar.is_the_call());
    let mut outcome = None;
    locate::visit(assertion, &mut |part, context| {
        let sugar = Sugar::of(part, function)?;
        expander.has_assertion = !(is_whole && expander.has_result());
        expander.sugar = Some(sugar.method);
        let checked = call::expand(expander, function, &sugar.call(), context);
        outcome = Some(checked.clone().map(|_| (is_whole, context.repeats())));
        let checked = checked.unwrap_or_default();
        Some(if expander.has_assertion {
            sugar.finish(checked)
        } else {
            checked
        })
    });
    outcome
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
            let failed = match is_whole {
                true => code!(#p::is_false(#assertion)),
                false => code!(!(#assertion)),
            };
            let explain = explain(code!(failed));
            code!(let failed = #failed; #explain hit.asserted(failed);)
        }
    }
}

/// Gives `output` as an expression and drops it as a statement. The runtime's `yielded` says how.
fn yielded(p: &TokenStream, output: &TokenStream) -> TokenStream {
    code!({} [#p::Statement][0].take(#output))
}

/// A hit under a declaration that has a mistake. It checks nothing, but it still uses its variables and
/// has its type, so that the mistake is the only diagnostic.
pub(crate) fn expand_unchecked(
    p: &TokenStream,
    tokens: TokenStream,
    is_sweep: bool,
) -> Result<TokenStream> {
    let assertion = match is_sweep {
        true => None,
        false => syn::parse2::<Hit>(tokens)?.assertion,
    };
    Ok(match assertion {
        Some(call) if is_call(&call) => yielded(p, &call.to_token_stream()),
        Some(assertion) => code!({ let _ = #assertion; }),
        None => code!({}),
    })
}
