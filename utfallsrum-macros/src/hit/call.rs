//! Takes a call apart, so that the guards can see its arguments before it runs.

use std::iter::once;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote_spanned, ToTokens};
use syn::{Error, Expr, ExprPath, PathArguments, Result, Stmt};
use utfallsrum_core::collect::vec_of;

use super::check::{Expander, Input, Output};
use super::locate::Context;
use super::place::Hoisted;
use super::sugar::Method;
use super::{inputs, meter, receiver};
use crate::expr::{bare, is_literal};
use crate::tokens::{local, located_at, mention};

/// The check of `call`, which takes its place. It is a block whose last expression is a `match` on
/// the arguments, so that their temporaries live as long as they would have.
pub(super) fn expand(
    expander: &mut Expander,
    declared: &ExprPath,
    call: &Expr,
    context: Context,
) -> Result<TokenStream> {
    let p = &expander.arm.private;
    if context.repeats() && expander.catches() {
        let message =
            "a class that `panics` cannot be checked in a closure, a loop or an async block; \
                       move the hit in there, around the call";
        return Err(Error::new_spanned(call, message));
    }
    let (written, is_awaited) = match call {
        Expr::Await(awaited) => (&*awaited.base, true),
        other => (other, false),
    };
    // Where the call is the whole hit, only the contract's result looks at the output.
    let may_be_future =
        context != Context::Direct || (!expander.has_assertion && expander.may_accept_future());
    expander.is_witnessed = may_be_future && !is_awaited;
    let (method, values): (_, Vec<&Expr>) = match written {
        Expr::MethodCall(call) => (Some(call), vec_of(once(&*call.receiver).chain(&call.args))),
        Expr::Call(call) => (None, vec_of(call.args.iter())),
        _ => return Err(Error::new_spanned(call, "expected a call")),
    };
    let has_receiver = method.is_some() || expander.sugar.is_some_and(Method::has_receiver);
    let is_display = expander.sugar.is_some_and(Method::is_display);
    let (mut inputs, parameters) =
        inputs::of_call(expander, &values, has_receiver, is_display, written)?;

    let types = vec_of((0..values.len()).map(|index| local("ty", index)));
    let mut setup = TokenStream::new();
    if context.repeats() {
        setup.extend(code!(let mut hit = #p::Hit::inner(&UTFALLSRUM_SITE, ledger);));
    }
    setup.extend(identify(p, declared, written));
    if is_display {
        setup.extend(code!(let function = #p::displayed(function);));
    }
    for (ty, parameter) in types.iter().zip(parameters) {
        let declared = parameter.and_then(|parameter| parameter.ty.as_ref());
        let declared = declared.map(|declared| code!(::<#declared>));
        setup.extend(code!(let #ty = #p::Ty #declared::NEW;));
    }
    let span = located_at(written);
    let dead_call = quote_spanned!(span=> function(#(#types.make()),*));
    setup.extend(match method {
        Some(_) => code! {
            let mode; let output = #p::Ty::NEW; if false { let _ = output.pass(#dead_call); }
        },
        None => code!(if false { let _ = #dead_call; }),
    });
    if values.iter().any(|value| is_closure(value)) {
        let exact = (0..values.len()).map(|_| code!(#p::Exact<_>));
        setup.extend(code!(let exact = #p::exact_parameters::<(#(#exact,)*), _>(&function);));
    }

    let mut hoisted = Hoisted::default();
    let skipped = usize::from(method.is_some());
    let arguments = vec_of(inputs[skipped..].iter().map(|input| input.variable.clone()));
    let call = match method {
        Some(call) => receiver::call(expander, call, &mut inputs[0], &arguments, &mut hoisted),
        None => quote_spanned!(span=> function(#(#arguments),*)),
    };
    let copies = hoist_arguments(expander, &values, &inputs, skipped, &mut hoisted);
    setup.extend(meter::declare_call());
    expander.checks_call = true;
    let call = meter::around(call, is_awaited);
    let output = match is_awaited {
        true => Output::Awaited(call),
        false => Output::Value(call),
    };
    let body = expander.expand(&inputs, &output, context);
    // A literal or a borrow survives any call.
    let may_move =
        |&at: &usize| !matches!(values[at], Expr::Reference(_)) && !is_literal(values[at]);
    let survive = (0..values.len()).filter(may_move);
    let survive = survive.filter_map(|at| expander.require_survival(&inputs[at], &types[at]));
    let body = hoisted.around(&code!(#(#survive)* #body));
    Ok(code!({ #setup #copies #body }))
}

/// Binds `function`. It compiles only if the written call is of the declared function.
fn identify(p: &TokenStream, declared: &ExprPath, call: &Expr) -> TokenStream {
    let mut declared = declared.clone();
    let (called, span) = match call {
        Expr::MethodCall(call) => {
            if let (Some(turbofish), Some(last)) =
                (&call.turbofish, declared.path.segments.last_mut())
            {
                last.arguments = PathArguments::AngleBracketed(turbofish.clone());
            }
            // Under `<T as Trait>::f`, resolve `T::f` too: if that is an inherent method, the call would find it.
            let called = match (&declared.qself, declared.path.segments.last()) {
                (Some(qself), Some(last)) => {
                    let owner = &qself.ty;
                    quote_spanned!(located_at(&call.method)=> <#owner>::#last)
                }
                _ => declared.to_token_stream(),
            };
            (called, located_at(&call.method))
        }
        Expr::Call(call) => (call.func.to_token_stream(), located_at(&call.func)),
        _ => (declared.to_token_stream(), Span::mixed_site()),
    };
    // A namesake beside the hit cannot capture a path that starts at `crate`, `super` or a type.
    let first = &declared.path.segments[0].ident;
    let is_anchored = declared.qself.is_some() || first == "crate" || first == "super";
    let scope = match is_anchored {
        true => code!(""),
        false => code!({ enum Scope {} #p::type_name::<Scope>() }),
    };
    quote_spanned!(span=> let function = hit.function(#declared, #called, #scope);)
}

/// Adds the arguments to `hoisted`. Returns the `let`s that must come before them.
fn hoist_arguments(
    expander: &Expander,
    values: &[&Expr],
    inputs: &[Input],
    skipped: usize,
    hoisted: &mut Hoisted,
) -> TokenStream {
    let p = &expander.arm.private;
    let (mut last, mut declared) = (Vec::new(), TokenStream::new());
    for (index, (value, input)) in values.iter().zip(inputs).enumerate().skip(skipped) {
        let ty = local("ty", index);
        let passed = match is_closure(value) {
            true => {
                let index = syn::Index::from(index);
                code!(exact.#index.pass(#value))
            }
            false => code!(#ty.pass(#value)),
        };
        let variable = input.variable.to_token_stream();
        if is_read_later(value, &values[index + 1..]) {
            // Imitates a two-phase borrow. In `fill(buffer, buffer.len())`, the `&mut` must be reborrowed
            // after the length is read. A value that is `Copy` is still copied in its written turn.
            let copy = local("copy", index);
            declared.extend(code!(let #copy;));
            hoisted.push(code!(()), code!({ #copy = #p::Bind::new(&#value).copy(); }));
            let value =
                code!(match #copy { #p::Some(copy) => #ty.pass(copy), #p::None => #passed });
            last.push((variable, value));
        } else {
            hoisted.push(variable, passed);
        }
    }
    for (variable, passed) in last {
        hoisted.push(variable, passed);
    }
    declared
}

fn is_read_later(value: &Expr, later: &[&Expr]) -> bool {
    let Expr::Path(path) = value else {
        return false;
    };
    let name = path.path.get_ident().map(Ident::to_string);

    name.filter(|name| !name.starts_with(char::is_uppercase))
        .is_some_and(|name| mention(code!(#(#later)*), &name).is_some())
}

fn is_closure(value: &Expr) -> bool {
    match bare(value) {
        Expr::Closure(_) => true,
        Expr::Reference(reference) => is_closure(&reference.expr),
        Expr::Call(call) => call.args.iter().any(is_closure),
        Expr::Block(block) => {
            matches!(block.block.stmts.last(), Some(Stmt::Expr(last, None)) if is_closure(last))
        }
        _ => false,
    }
}
