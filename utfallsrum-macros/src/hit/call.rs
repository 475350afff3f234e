//! Takes a call apart, so that the guards can see its arguments before it runs.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote_spanned, ToTokens};
use syn::{Error, Expr, ExprMethodCall, ExprPath, PathArguments, Result};

use super::check::{Checker, Context, Input, Output};
use super::located_at;
use super::place::{self, Hoisted};
use crate::arm::Selection;
use crate::borders::bare;
use crate::declaration::Parameter;
use crate::tokens::{local, mention, plain_name, SELF};

/// The check of `call`, which takes its place. It is a block whose last expression is a `match` on
/// the arguments, so that their temporaries live as long as they would have.
pub(super) fn expand(
    checker: &mut Checker,
    declared: &ExprPath,
    call: &Expr,
    context: Context,
) -> Result<TokenStream> {
    let p = &checker.arm.private;
    if context == Context::Repeated && checker.catches() {
        let message = "a class that `panics` cannot be checked in a closure or a loop; \
                       move the hit in there, around the call";
        return Err(Error::new_spanned(call, message));
    }
    let (written, is_awaited) = match call {
        Expr::Await(awaited) => (&*awaited.base, true),
        other => (other, false),
    };
    let (method, values): (_, Vec<&Expr>) = match written {
        Expr::MethodCall(call) => (
            Some(call),
            [&*call.receiver].into_iter().chain(&call.args).collect(),
        ),
        Expr::Call(call) => (None, call.args.iter().collect()),
        _ => return Err(Error::new_spanned(call, "expected a call")),
    };
    let (mut inputs, parameters) = inputs(checker, &values, method.is_some(), written)?;

    let types = Vec::from_iter((0..values.len()).map(|index| local("ty", index)));
    let mut setup = TokenStream::new();
    if context == Context::Repeated {
        let class = checker.class();
        setup.extend(code!(let mut hit = ledger.begin(#class);));
    }
    setup.extend(identify(p, declared, written));
    for (ty, parameter) in types.iter().zip(parameters) {
        setup.extend(
            match parameter.and_then(|parameter| parameter.ty.as_ref()) {
                Some(declared) => code!(let #ty = #p::Ty::<#declared>::NEW;),
                None => code!(let #ty = #p::Ty::NEW;),
            },
        );
    }
    let span = located_at(written);
    let dead_call = quote_spanned!(span=> function(#(#types.make()),*));
    setup.extend(match method {
        Some(_) => code!(let output = #p::Ty::NEW; if false { let _ = output.pass(#dead_call); }),
        None => code!(if false { let _ = #dead_call; }),
    });
    if values.iter().any(|value| is_closure(value)) {
        let exact = (0..values.len()).map(|_| code!(#p::Exact<_>));
        setup.extend(code!(let exact = #p::exact_parameters::<(#(#exact,)*), _>(&function);));
    }

    let mut hoisted = Hoisted::default();
    let skipped = usize::from(method.is_some());
    let receiver =
        method.map(|call| receiver(checker, call, &mut inputs[0], &mut setup, &mut hoisted));
    hoist_arguments(checker, &values, &inputs, skipped, &mut hoisted);

    let arguments = inputs[skipped..].iter().map(|input| &input.variable);
    let call = match method {
        Some(ExprMethodCall {
            method, turbofish, ..
        }) => {
            quote_spanned!(span=> output.pass(#receiver.#method #turbofish(#(#arguments),*)))
        }
        None => quote_spanned!(span=> function(#(#arguments),*)),
    };
    let output = match is_awaited {
        true => Output::Awaited(code!(#call.await)),
        false => Output::Value(call),
    };
    let binds = |name: &str| inputs.iter().any(|input| input.variable == name);
    let can_name = |expr: &Expr| {
        checker.arm.header.parameters.is_some()
            || ["x", "input", SELF]
                .iter()
                .any(|n| binds(n) && mention(expr.to_token_stream(), n).is_some())
    };
    let nameable = Vec::from_iter(checker.arm.watched.expressions.iter().map(can_name));
    let body = checker.expand(&inputs, &output, context, &nameable);
    let body = hoisted.around(&body);
    Ok(code!({ #setup #body }))
}

/// Binds `function`, once the types show that the written call is of the declared function.
fn identify(p: &TokenStream, declared: &ExprPath, call: &Expr) -> TokenStream {
    let mut declared = declared.clone();
    let (called, span) = match call {
        Expr::MethodCall(call) => {
            if let (Some(turbofish), Some(last)) =
                (&call.turbofish, declared.path.segments.last_mut())
            {
                last.arguments = PathArguments::AngleBracketed(turbofish.clone());
            }
            // An inherent method would win over the declared one of a trait.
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
    let first = declared
        .path
        .segments
        .first()
        .map(|first| first.ident.to_string());
    let is_anchored =
        declared.qself.is_some() || matches!(first.as_deref(), Some("crate" | "super"));
    let scope = match is_anchored {
        true => code!(""),
        false => code!({ enum Scope {} #p::type_name::<Scope>() }),
    };
    quote_spanned!(span=> let function = hit.function(#declared, #called, #scope);)
}

/// The receiver and the arguments as inputs, each with its declared parameter.
fn inputs<'a>(
    checker: &Checker<'a>,
    values: &[&Expr],
    is_method: bool,
    call: &Expr,
) -> Result<(Vec<Input>, Vec<Option<&'a Parameter>>)> {
    let header = &checker.arm.header;
    let written = header.target.as_written();
    let only_argument = match values.len() {
        1 => Some(0),
        2 if is_method => Some(1),
        _ => None,
    };
    match &header.parameters {
        Some(declared) if declared.len() != values.len() => {
            let message = format!(
                "`{written}` lists {} of this call's {} parameters; list them all, \
                 with `self` for a receiver and `_` for one that needs no name",
                declared.len(),
                values.len(),
            );
            return Err(Error::new_spanned(call, message));
        }
        None if only_argument.is_none() && checker.needs_number(0) => {
            let message = format!(
                "`x` is the only argument, but this call has {}; name the parameters, as in \
                 `{written}(x, _)`",
                values.len(),
            );
            return Err(Error::new_spanned(call, message));
        }
        _ => {}
    }

    let implicit = |names: &[&str]| {
        let watched = || {
            checker
                .arm
                .watched
                .expressions
                .iter()
                .map(ToTokens::to_token_stream)
        };
        let in_watched = |name| watched().find_map(|expr| mention(expr, name));
        names
            .iter()
            .find_map(|name| checker.mention(name).or_else(|| in_watched(name)))
    };
    let input = |(index, value): (usize, &&Expr)| {
        let parameter = header.parameters.as_ref().map(|declared| &declared[index]);
        let is_only = only_argument == Some(index);
        let name = match parameter {
            Some(parameter) => parameter.name.clone(),
            None => (index == 0)
                .then(|| implicit(&[SELF]))
                .flatten()
                .or_else(|| is_only.then(|| implicit(&["input", "x"])).flatten()),
        };
        let label = match &name {
            Some(name) => plain_name(name),
            None if is_method && index == 0 => "self".to_owned(),
            None if is_only && parameter.is_none() => "x".to_owned(),
            None => format!("argument {}", index + usize::from(!is_method)),
        };
        let variable = name.unwrap_or_else(|| local("argument", index));
        let input = Input {
            label,
            kept: code!(&#variable),
            variable,
            slot: if parameter.is_some() {
                Some(index)
            } else {
                is_only.then_some(0)
            },
            span: located_at(value),
            view: None,
            may_change: matches!(bare(value), Expr::Reference(r) if r.mutability.is_some()),
        };
        (input, parameter)
    };
    Ok(values.iter().enumerate().map(input).unzip())
}

/// Makes `input` a view of the receiver, and gives the expression to call the method on.
fn receiver(
    checker: &Checker,
    call: &ExprMethodCall,
    input: &mut Input,
    setup: &mut TokenStream,
    hoisted: &mut Hoisted,
) -> TokenStream {
    let p = &checker.arm.private;
    let receiver = bare(&call.receiver);
    let behind = |receiver| code!(#p::Behind::new(#receiver).pointee().pointee().pointee().get());
    let (viewed, called);
    let mut tell_temporary = None;
    if place::is_place(receiver) {
        called = place::stabilize(receiver, hoisted);
        viewed = behind(code!(&#called));
        input.kept = code!(&mode.keep(#viewed));
    } else {
        let temporary = hoisted.part(code!(&mut #p::Temporary::new(#receiver)));
        called = match checker.reads_again(&input.variable) {
            true => code!(#temporary.lend().get()),
            false => code!(#temporary.give().get()),
        };
        viewed = behind(code!(#temporary.value()));
        tell_temporary = Some(code!(#temporary.is_taken_as(&mode);));
        input.kept = code!(&#p::Fleeting(#viewed));
    }
    // Before the arguments, which can take their types from those of the receiver.
    let ty = local("ty", 0);
    let mode = quote_spanned!(located_at(&call.method)=> #p::Receiver::new(#viewed, #ty).mode());
    setup.extend(code!(let mode;));
    hoisted.push(code!(()), code!({ mode = #mode; #tell_temporary }));
    input.view = Some(code!(mode.view(#viewed).get()));
    input.may_change = true;
    called
}

fn hoist_arguments(
    checker: &Checker,
    values: &[&Expr],
    inputs: &[Input],
    skipped: usize,
    hoisted: &mut Hoisted,
) {
    let (mut holes, mut last) = (0_usize.., Vec::new());
    for (index, (value, input)) in values.iter().zip(inputs).enumerate().skip(skipped) {
        let (ty, span) = (local("ty", index), input.span);
        let passed = match bare(value) {
            Expr::Infer(_) if matches!(checker.arm.selection, Selection::Sweep) => {
                let (hole, slot) = (holes.next(), input.slot.unwrap_or(usize::MAX));
                let ty = Ident::new(&ty.to_string(), span);
                quote_spanned!(span=> hit.value(#hole, #slot, #ty))
            }
            _ if is_closure(value) => {
                let index = syn::Index::from(index);
                code!(exact.#index.pass(#value))
            }
            _ => code!(#ty.pass(#value)),
        };
        let variable = input.variable.to_token_stream();
        match is_read_later(value, &values[index + 1..]) {
            true => last.push((variable, passed)),
            false => hoisted.push(variable, passed),
        }
    }
    for (variable, passed) in last {
        hoisted.push(variable, passed);
    }
}

/// In `fill(buffer, buffer.len())`, a `&mut` is reborrowed only once the length has been read.
fn is_read_later(value: &Expr, later: &[&Expr]) -> bool {
    let Expr::Path(path) = value else {
        return false;
    };
    let Some(name) = path.path.get_ident().map(Ident::to_string) else {
        return false;
    };
    let later: TokenStream = later.iter().map(ToTokens::to_token_stream).collect();
    let may_write = |text: String| text.contains("mut") || text.contains('=');
    mention(later.clone(), &name).is_some() && !may_write(later.to_string())
}

fn is_closure(value: &Expr) -> bool {
    match bare(value) {
        Expr::Closure(_) => true,
        Expr::Reference(reference) => is_closure(&reference.expr),
        Expr::Call(call) => call.args.iter().any(is_closure),
        _ => false,
    }
}
