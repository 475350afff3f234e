//! `sweep!`: the check of one call, in a loop over the values of its holes.

mod hints;
mod holes;
mod supply;

use std::iter::once;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{parse_quote, Error, Expr, ExprPath, Result, Token};
use utfallsrum_core::collect::vec_of;

use super::check::Expander;
use super::locate::{self, is_call, Context};
use super::place::Hoisted;
use super::sugar::{Method, Sugar};
use super::{call, inputs, meter};
use crate::arm::Arm;
use crate::expr::bare;
use crate::tokens::{awaits, local, mention, parse_all, rebuilt_text, source_text, substitute};
use crate::variables::lone_name;
pub(crate) use holes::without_values;
use holes::{Hole, Source};
use supply::{supply, Place};

pub(super) fn expand(arm: &Arm, tokens: TokenStream) -> Result<TokenStream> {
    let source = source_text(tokens.clone());
    let (marked, holes) = holes::find(tokens)?;
    let written = parse_all(marked, |input| {
        let call: Expr = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(bare(&call).clone())
    })?;
    let declared = arm.header.function(&written)?;
    let mut expander = Expander::new(arm);
    expander.has_assertion = false;
    let mut call = declared_call(&mut expander, &written, declared)?;
    if holes.is_empty() {
        let message = "a sweep needs a `_` for each argument to vary; for one input, use `hit!`";
        return Err(Error::new_spanned(written, message));
    }

    let (sugar, mut pieces) = (
        expander.sugar,
        holes::cut(rebuilt_text(written.to_token_stream()), &holes),
    );
    let is_method = matches!(unawaited(&mut call), Expr::MethodCall(_));
    let has_receiver = is_method || sugar.is_some_and(Method::has_receiver);
    let values = vec_of(values_of(&mut call).into_iter().map(|value| value.clone()));
    let is_display = sugar.is_some_and(Method::is_display);
    let (inputs, _) = inputs::of_call(
        &expander,
        &vec_of(&values),
        has_receiver,
        is_display,
        &written,
    )?;

    let whole = |index: usize| {
        holes
            .iter()
            .find(|hole| is_hole(&values[index], hole, sugar))
    };
    let by_path = is_method
        && whole(0).is_some_and(|hole| supply::is_untyped(arm, hole, &inputs[0].variable));
    for (index, value) in values_of(&mut call).into_iter().enumerate() {
        if let Some(Hole { marker, .. }) = whole(index) {
            *value = parse_quote!(#marker);
        }
    }
    if by_path {
        pieces = call_by_path(&mut call, declared, &holes);
    }

    let (mut call, mut declarations) = (call.into_token_stream(), Hoisted::default());
    let (mut each_round, mut places, mut has_inner_hole) = (TokenStream::new(), Vec::new(), false);
    for (number, hole) in holes.iter().enumerate() {
        let marker = hole.marker.to_string();
        let holds_it = |value: &Expr| mention(value.to_token_stream(), &marker).is_some();
        let Some(index) = values.iter().position(holds_it) else {
            return Err(Error::new(
                hole.marker.span(),
                "a hole stands in an argument or in the receiver",
            ));
        };
        let (input, is_whole) = (&inputs[index], is_hole(&values[index], hole, sugar));
        let is_receiver = index == 0 && is_method && !by_path;
        let ty = (is_whole && !is_receiver).then(|| local("ty", index));
        let supply = supply(
            arm,
            number,
            hole,
            &Place {
                parameter: &input.variable,
                is_whole,
                ty,
            },
        );
        declarations.push(supply.state, supply.declaration);
        each_round.extend(supply.each_round);
        call = substitute(call, &marker, &supply.value);
        has_inner_hole |= !is_whole;

        let name = match is_whole {
            true => input.label.clone(),
            false => inner_name(&values[index], hole, &holes),
        };
        let slot = input.slot.unwrap_or(u32::MAX as usize);
        places.push(code!((#slot, #name)));
    }

    let is_awaited = awaits(call.clone());
    let check = call::expand(
        &mut expander,
        declared,
        &syn::parse2(call)?,
        Context::Direct,
    )?;
    let (p, site) = (&arm.private, expander.site(source.trim_end_matches(',')));
    // A closure around the argument alone would end the life of its temporaries, as in `f(&Size(_))`.
    let round = match (code!('round: { #check; }), has_inner_hole, is_awaited) {
        (round, false, _) => round,
        (round, true, false) => code!(let round = #p::catch(|| #round); sweep.caught(&hit, round);),
        (round, true, true) => {
            code!(let round = #p::catch_async(async { #round }).await; sweep.caught(&hit, round);)
        }
    };
    let (begin, passed) = (meter::begin(p), meter::passed(true));
    let (runs, require_run) = expander.witness_checks();
    let rounds = declarations.around(&code! {
        while let #p::Some(mut hit) = sweep.next_hit() {
            #begin #runs #each_round #round #require_run sweep.end(&mut hit); #passed
        }
    });
    Ok(code!({
        #site
        let mut sweep = #p::Sweep::begin(&UTFALLSRUM_SITE, &[#(#pieces),*], &[#(#places),*]);
        #rounds;
    }))
}

/// The call to check: the written one, or the one that `.parse()` or an operator is short for.
fn declared_call(expander: &mut Expander, written: &Expr, declared: &ExprPath) -> Result<Expr> {
    let (header, mut call) = (&expander.arm.header, written.clone());
    let is_declared =
        is_call(&call) && locate::best(&mut call, header, declared).first() == Some(&0);
    let sugar = Sugar::of(&call, declared).filter(|sugar| !is_declared && sugar.is_the_call());
    let name = header.subject.name();
    let message = if !is_declared && sugar.is_none() {
        format!("a sweep is one call of the function, as in `sweep!({name}(_))`")
    } else if !expander.has_result() {
        format!("`{name}` has no class with a checked result, so a sweep proves nothing")
    } else {
        expander.sugar = sugar.as_ref().map(|sugar| sugar.method);
        return Ok(sugar.map_or(call, |sugar| sugar.call()));
    };
    Err(Error::new_spanned(call, message))
}

fn unawaited(call: &mut Expr) -> &mut Expr {
    match call {
        Expr::Await(awaited) => &mut awaited.base,
        call => call,
    }
}

/// The receiver and the arguments.
fn values_of(call: &mut Expr) -> Vec<&mut Expr> {
    match unawaited(call) {
        Expr::MethodCall(call) => vec_of(once(&mut *call.receiver).chain(&mut call.args)),
        Expr::Call(call) => vec_of(call.args.iter_mut()),
        _ => Vec::new(),
    }
}

/// Whether an argument is nothing but the hole. A `_` takes the parameter's type with its `&`, so `&_`
/// counts too, unless the `&` is an operator's own.
fn is_hole(value: &Expr, hole: &Hole, sugar: Option<Method>) -> bool {
    match bare(value) {
        Expr::Reference(reference) if !sugar.is_some_and(Method::has_receiver) => {
            (sugar.is_some() || matches!(hole.source, Source::Type))
                && is_hole(&reference.expr, hole, sugar)
        }
        value => lone_name(value).is_some_and(|name: Ident| name == hole.marker),
    }
}

/// A `_` has no methods, so as a receiver it becomes an argument of the declared path. Returns the
/// pieces of the new call.
fn call_by_path(call: &mut Expr, declared: &ExprPath, holes: &[Hole]) -> Vec<String> {
    let values = vec_of(values_of(call).into_iter().map(|value| value.clone()));
    let texts = vec_of(
        values
            .iter()
            .map(|value| rebuilt_text(value.to_token_stream())),
    );
    let suffix = if matches!(call, Expr::Await(_)) {
        ".await"
    } else {
        ""
    };
    *unawaited(call) = parse_quote!(#declared(#(#values),*));
    let path = source_text(declared.to_token_stream());
    holes::cut(format!("{path}({}){suffix}", texts.join(", ")), holes)
}

/// What a report calls a hole inside an argument: `Size(_)`, or `Size::new(_, …)` beside another hole.
fn inner_name(argument: &Expr, hole: &Hole, holes: &[Hole]) -> String {
    let argument = match argument {
        Expr::Reference(reference) => &reference.expr,
        argument => argument,
    };
    let text = rebuilt_text(argument.to_token_stream()).replace(&hole.marker.to_string(), "_");
    holes.iter().fold(text, |text, other| {
        text.replace(&other.marker.to_string(), "…")
    })
}
