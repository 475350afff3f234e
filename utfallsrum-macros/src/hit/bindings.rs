//! `with(name = value, ..)`: checks a contract where no call is visible.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

use syn::{Error, Expr, Result, Type};

use super::check::{Context, Expander, Input, Output};
use super::constant;
use super::parse::Bindings;
use super::place::{self, Hoisted};
use crate::expr::bare;
use crate::tokens::{awaits, located_at, plain_name, SELF};

pub(super) fn expand(expander: &mut Expander, bindings: Bindings) -> Result<TokenStream> {
    let (mut hoisted, mut inputs, mut out) = (Hoisted::default(), Vec::<Input>::new(), None);
    for (name, value) in &bindings.list {
        let label = plain_name(name);
        let is_parameter = expander.arm.header.position_named(&label).is_some();
        let is_out = !is_parameter && matches!(label.as_str(), "out" | "output");
        if inputs.iter().any(|input| input.label == label) || (is_out && out.is_some()) {
            return Err(Error::new(name.span(), format!("`{name}` is bound twice")));
        } else if is_out {
            constant::reject_output(value)?;
            out = Some(value);
        } else {
            inputs.push(input(expander, name, value, &mut hoisted)?);
        }
    }

    let is_bound = |name: &str| {
        let slot = expander.arm.header.position_named(name);
        let mut inputs = inputs.iter();
        inputs.any(|i| i.label == name || (slot.is_some() && i.slot == slot))
    };
    let mut missing = needed(expander);
    missing.retain(|name| !(is_bound(name) || (name == "out" && out.is_some())));
    if !missing.is_empty() {
        let missing = missing.join(" = ..`, `");
        let message = format!("the contract also needs `{missing} = ..`");
        return Err(Error::new(bindings.span, message));
    } else if !expander.has_assertion && !expander.has_result() {
        let message = "this class has no checked result, so `with(..)` needs an assertion after it";
        return Err(Error::new(bindings.span, message));
    }

    let output = match out {
        Some(place) if place::is_plain(place) && !expander.catches() => {
            Output::Place(place.to_token_stream())
        }
        Some(place) if place::is_place(place) && !awaits(place.to_token_stream()) => {
            Output::Borrowed(code!(&(#place)))
        }
        Some(value) if awaits(value.to_token_stream()) => Output::Awaited(code!((#value))),
        Some(value) => Output::Value(code!((#value))),
        None => Output::None,
    };
    expander.is_witnessed = matches!(output, Output::Value(_))
        && (expander.may_accept_future() || !expander.has_result());
    let body = expander.expand(&inputs, &output, Context::Once);
    let body = hoisted.around(&code!(let _ = { #body };));
    Ok(code!(#body;))
}

fn input(expander: &Expander, name: &Ident, value: &Expr, hoisted: &mut Hoisted) -> Result<Input> {
    let (p, header, label) = (
        &expander.arm.private,
        &expander.arm.header,
        plain_name(name),
    );
    let slot = header.position_named(&label);
    if header.parameters.is_some() && slot.is_none() {
        let declared = header.parameter_names().join("`, `");
        let message = format!("`{name}` is not a parameter; the declared ones are `{declared}`");
        return Err(Error::new(name.span(), message));
    }
    let parameter = slot.and_then(|slot| header.parameters.as_ref()?.get(slot));
    let spelling = name.to_string();
    let mut spellings = vec![variable_name(&spelling)];
    if parameter.is_none() && slot.is_some() {
        spellings.extend(["input", "x"]);
    }
    let variable = (parameter.and_then(|parameter| parameter.name.clone()))
        .or_else(|| spellings.iter().find_map(|name| expander.mention(name)))
        .unwrap_or_else(|| Ident::new(&format!("bound_{label}"), Span::mixed_site()));

    let declared = parameter.and_then(|parameter| parameter.ty.as_ref());
    let typed = |value: TokenStream| match declared {
        Some(ty) => code!(#p::Ty::<#ty>::NEW.pass(#value)),
        None => value,
    };
    // A name is a copy of its value or a reference to it, so the expression of `out` can still use it.
    let (kept, view) = match bare(value) {
        Expr::Reference(borrow) if place::is_place(&borrow.expr) => {
            let place = place::stabilize(p, &borrow.expr, hoisted);
            (code!(&#p::Fleeting(&#place)), Some(typed(code!(&#place))))
        }
        place if place::is_place(place) => {
            let place = place::stabilize(p, place, hoisted);
            let view = code!(#p::Bind::new(&#place).get());
            let view = match declared {
                Some(Type::Reference(_)) | None => typed(view),
                Some(ty) => code!({ #p::Ty::<#ty>::NEW.is(&#place); #view }),
            };
            (code!(&#place), Some(view))
        }
        _ => {
            let held = hoisted.part(typed(value.to_token_stream()));
            (code!(&#held), Some(code!(#p::Bind::new(&#held).get())))
        }
    };
    Ok(Input {
        label,
        variable,
        slot,
        span: located_at(value),
        kept,
        may_change: view.is_some(),
        view,
    })
}

/// The names that the contracts of this hit use.
fn needed(expander: &Expander) -> Vec<String> {
    let mut names = expander.arm.header.parameter_names();
    if names.is_empty() && expander.needs_number(0) {
        names.push("x".to_owned());
    }
    let is_used = |(slot, name): &(usize, String)| {
        expander.needs_number(*slot)
            || (name != "_" && expander.mention(variable_name(name)).is_some())
    };
    let used = names.into_iter().enumerate().filter(is_used);
    let out = expander.has_result().then(|| "out".to_owned());
    used.map(|(_, name)| name).chain(out).collect()
}

fn variable_name(name: &str) -> &str {
    match name {
        "self" => SELF,
        _ => name,
    }
}

/// The `with(..)` that would serve this hit.
pub(super) fn example(expander: &Expander) -> String {
    let mut names = needed(expander);
    if names.is_empty() {
        names.push("x".to_owned());
    }
    format!("with({} = ..)", names.join(" = .., "))
}
