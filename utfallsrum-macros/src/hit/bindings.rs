//! `with(name = value, ..)`: checks a contract where no call is visible.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

use syn::{Error, Expr, Result, Type};

use super::check::{Checker, Context, Input, Output};
use super::parse::Bindings;
use super::place::{self, Hoisted};
use super::{constant, located_at};
use crate::borders::bare;
use crate::tokens::{awaits, plain_name, SELF};

pub(super) fn expand(checker: &mut Checker, bindings: Bindings) -> Result<TokenStream> {
    let (mut hoisted, mut inputs, mut out) = (Hoisted::default(), Vec::<Input>::new(), None);
    for (name, value) in &bindings.list {
        let label = plain_name(name);
        let is_parameter = checker.arm.header.position_named(&label).is_some();
        let is_out = !is_parameter && matches!(label.as_str(), "out" | "output");
        if inputs.iter().any(|input| input.label == label) || (is_out && out.is_some()) {
            return Err(Error::new(name.span(), format!("`{name}` is bound twice")));
        } else if is_out {
            constant::reject_output(value)?;
            out = Some(value);
        } else {
            inputs.push(input(checker, name, value, &mut hoisted)?);
        }
    }

    let is_bound = |name: &str| {
        let slot = checker.arm.header.position_named(name);
        inputs
            .iter()
            .any(|i| i.label == name || (slot.is_some() && i.slot == slot))
    };
    let mut missing = needed(checker);
    missing.retain(|name| {
        if name == "out" && !is_bound(name) {
            out.is_none()
        } else {
            !is_bound(name)
        }
    });
    if !missing.is_empty() {
        let message = format!(
            "the contract also needs `{} = ..`",
            missing.join(" = ..`, `")
        );
        return Err(Error::new(bindings.span, message));
    } else if !checker.has_assertion && !checker.has_result() {
        let message = "this class has no checked result, so `with(..)` needs an assertion after it";
        return Err(Error::new(bindings.span, message));
    }

    let output = match out {
        Some(place) if place::is_plain(place) && !checker.catches() => {
            Output::Place(place.to_token_stream())
        }
        Some(place) if place::is_place(place) && !awaits(place.to_token_stream()) => {
            Output::Borrowed(code!(&(#place)))
        }
        Some(value) if awaits(value.to_token_stream()) => Output::Awaited(code!((#value))),
        Some(value) => Output::Value(code!((#value))),
        None => Output::None,
    };
    let body = checker.expand(&inputs, &output, Context::Once);
    let body = hoisted.around(&code!(let _ = { #body };));
    Ok(code!(#body;))
}

fn input(checker: &Checker, name: &Ident, value: &Expr, hoisted: &mut Hoisted) -> Result<Input> {
    let (p, header, label) = (&checker.arm.private, &checker.arm.header, plain_name(name));
    let slot = header.position_named(&label);
    let parameter = header.parameters.as_ref().map(|declared| match slot {
        Some(slot) => Ok(&declared[slot]),
        None => Err(Error::new(
            name.span(),
            format!(
                "`{name}` is not a parameter; the declared ones are `{}`",
                header.parameter_names().join("`, `")
            ),
        )),
    });
    let parameter = parameter.transpose()?;
    let aliases = if parameter.is_none() && slot.is_some() {
        &["input", "x"][..]
    } else {
        &[]
    };
    let spelling = if label == "self" {
        SELF.to_owned()
    } else {
        name.to_string()
    };
    let mut spellings = [spelling.as_str()]
        .into_iter()
        .chain(aliases.iter().copied());
    let variable = (parameter.and_then(|parameter| parameter.name.clone()))
        .or_else(|| spellings.find_map(|name| checker.mention(name)))
        .unwrap_or_else(|| Ident::new(&format!("bound_{label}"), Span::mixed_site()));

    let declared = parameter.and_then(|parameter| parameter.ty.as_ref());
    let typed = |value: TokenStream| match declared {
        Some(ty) => code!(#p::Ty::<#ty>::NEW.pass(#value)),
        None => value,
    };
    // A value is only viewed, so that `out` can still use it, and change it.
    let (kept, view) = match bare(value) {
        Expr::Reference(borrow) if place::is_place(&borrow.expr) => {
            let place = place::stabilize(&borrow.expr, hoisted);
            (code!(&#p::Fleeting(&#place)), Some(typed(code!(&#place))))
        }
        place if place::is_place(place) => {
            let place = place::stabilize(place, hoisted);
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
fn needed(checker: &Checker) -> Vec<String> {
    let mut names = checker.arm.header.parameter_names();
    if names.is_empty() && checker.needs_number(0) {
        names.push("x".to_owned());
    }
    let is_used = |(slot, name): &(usize, String)| {
        checker.needs_number(*slot)
            || (name != "_" && checker.mention(variable_name(name)).is_some())
    };
    let used = names
        .into_iter()
        .enumerate()
        .filter(is_used)
        .map(|(_, name)| name);
    used.chain(checker.has_result().then(|| "out".to_owned()))
        .collect()
}

fn variable_name(name: &str) -> &str {
    if name == "self" {
        SELF
    } else {
        name
    }
}

/// The `with(..)` that would serve this hit.
pub(super) fn example(checker: &Checker) -> String {
    let mut names = needed(checker);
    if names.is_empty() {
        names.push("x".to_owned());
    }
    format!("with({} = ..)", names.join(" = .., "))
}
