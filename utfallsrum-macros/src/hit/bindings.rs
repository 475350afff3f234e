//! `with(name = value, ..)`: checks a contract where no call is visible.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

use syn::{Error, Expr, Result, Type};
use utfallsrum_core::collect::vec_of;

use super::check::{Expander, Input, Output};
use super::constant;
use super::locate::Context;
use super::parse::Bindings;
use super::place::{self, Hoisted};
use crate::expr::bare;
use crate::tokens::{awaits, located_at, mention, plain_name, substitute, SELF};
use crate::variables::lone_name;

/// The check of a `with(..)`.
pub(super) struct Bound {
    hoisted: Hoisted,
    check: TokenStream,
    /// Binds the names that the assertion uses, if it uses any. It sees the check's value as `checked`.
    for_assertion: Option<TokenStream>,
}

impl Bound {
    /// The check, and then the statements of the assertion.
    pub(super) fn before(&self, assertion: &TokenStream) -> TokenStream {
        let check = &self.check;
        // Unless the assertion needs them, the values are dropped first, and with them what they borrow.
        let Some(names) = &self.for_assertion else {
            let check = self.hoisted.around(&code!(let _ = { #check };));
            return code!(#check; #assertion);
        };
        let both = self
            .hoisted
            .around(&code!(match { #check } { checked => { #names #assertion } };));
        code!(#both;)
    }
}

/// A bound name as the test's own `out` and assertion see it.
struct Alias {
    name: Ident,
    /// `None` if the variable exists already.
    value: Option<TokenStream>,
}

/// Binds the aliases that `expr` uses, if it uses any. `self` cannot be bound, so it is renamed in `expr`.
fn bind(aliases: &[Alias], expr: &mut Expr) -> Result<Option<TokenStream>> {
    let mut bound: Option<TokenStream> = None;
    for Alias { name, value } in aliases {
        if mention(expr.to_token_stream(), &name.to_string()).is_none() {
            continue;
        }
        let variable = alias_variable(name);
        if name == "self" {
            *expr = syn::parse2(substitute(expr.to_token_stream(), "self", &variable))?;
        }
        let binding = value
            .as_ref()
            .map(|value| code!(let mut #variable = #value;));
        bound.get_or_insert_default().extend(binding);
    }
    Ok(bound)
}

fn alias_variable(name: &Ident) -> TokenStream {
    match name == "self" {
        true => code!(bound_self),
        false => name.to_token_stream(),
    }
}

/// Whether the name is bound to the test's variable of that name, which it then goes on meaning.
fn is_itself(name: &Ident, value: &Expr) -> bool {
    match bare(value) {
        Expr::Reference(reference) => is_itself(name, &reference.expr),
        _ if name == "self" => mention(value.to_token_stream(), "self").is_some(),
        _ => lone_name(value).is_some_and(|it| it == *name),
    }
}

pub(super) fn expand(
    expander: &mut Expander,
    bindings: Bindings,
    assertion: Option<&mut Expr>,
) -> Result<Bound> {
    let (mut hoisted, mut inputs, mut out) = (Hoisted::default(), Vec::<Input>::new(), None);
    let mut aliases = Vec::new();
    for (name, value) in &bindings.list {
        let label = plain_name(name);
        let is_parameter = expander.arm.header.position_named(&label).is_some();
        let is_out = !is_parameter && matches!(label.as_str(), "out" | "output");
        if inputs.iter().any(|input| input.label == label) || (is_out && out.is_some()) {
            return Err(Error::new(name.span(), format!("`{name}` is bound twice")));
        } else if is_out {
            constant::reject_output(value)?;
            out = Some((name, value));
        } else {
            // A variable of this name must not capture the test's own in the value of another name.
            let mut others = bindings
                .list
                .iter()
                .filter(|(other, _)| other != name && other != "out" && other != "output");
            let is_free = !is_itself(name, value)
                && others.all(|(_, value)| {
                    mention(value.to_token_stream(), &name.to_string()).is_none()
                });
            let (input, alias) = input(expander, name, value, is_free, &mut hoisted)?;
            inputs.push(input);
            aliases.extend(Some(alias).filter(|_| !is_itself(name, value)));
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
        Some((_, value)) => output(expander, value.clone(), &aliases)?,
        None => Output::None,
    };
    expander.is_witnessed = matches!(output, Output::Value(_))
        && (expander.may_accept_future() || !expander.has_result());
    let check = expander.expand(&inputs, &output, Context::Once);

    if let Some((name, _)) = out.filter(|(name, value)| !is_itself(name, value)) {
        let p = &expander.arm.private;
        let value = match &output {
            Output::Place(place) => code!(#p::Bind::new(&(#place)).get()),
            Output::Borrowed(_) => code!(#p::Bind::new(checked).get()),
            _ => code!(checked),
        };
        let name = name.clone();
        aliases.insert(
            0,
            Alias {
                name,
                value: Some(value),
            },
        );
    }
    let for_assertion = assertion
        .map(|it| bind(&aliases, it))
        .transpose()?
        .flatten();
    Ok(Bound {
        hoisted,
        check,
        for_assertion,
    })
}

fn output(expander: &Expander, mut value: Expr, aliases: &[Alias]) -> Result<Output> {
    let names = bind(aliases, &mut value)?.unwrap_or_default();
    let is_awaited = awaits(value.to_token_stream());
    Ok(match (&value, names.is_empty()) {
        (_, false) if is_awaited => Output::Awaited(code!(({ #names #value }))),
        (_, false) => Output::Value(code!(({ #names #value }))),
        (place, _) if place::is_plain(place) && !expander.catches() => {
            Output::Place(place.to_token_stream())
        }
        _ if is_awaited => Output::Awaited(code!((#value))),
        (place, _) if place::is_place(place) => Output::Borrowed(code!(&(#place))),
        _ => Output::Value(code!((#value))),
    })
}

fn input(
    expander: &Expander,
    name: &Ident,
    value: &Expr,
    is_free: bool,
    hoisted: &mut Hoisted,
) -> Result<(Input, Alias)> {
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
    let (kept, view, value_of_alias) = match bare(value) {
        Expr::Reference(borrow) if place::is_place(&borrow.expr) => {
            let (place, mutability) = (
                place::stabilize(p, &borrow.expr, hoisted),
                &borrow.mutability,
            );
            (
                code!(&#p::Fleeting(&#place)),
                typed(code!(&#place)),
                Some(code!(&#mutability #place)),
            )
        }
        place if place::is_place(place) => {
            let place = place::stabilize(p, place, hoisted);
            let view = code!(#p::Bind::new(&#place).get());
            let view = match declared {
                Some(Type::Reference(_)) | None => typed(view),
                Some(ty) => code!({ #p::Ty::<#ty>::NEW.is(&#place); #view }),
            };
            (code!(&#place), view.clone(), Some(view))
        }
        // The test may pass on a value that it made here, so the alias is that value itself.
        _ => {
            let held = match is_free {
                true => hoisted.named_part(alias_variable(name), typed(value.to_token_stream())),
                false => hoisted.part(typed(value.to_token_stream())),
            };
            let view = code!(#p::Bind::new(&#held).get());
            (code!(&#held), view.clone(), (!is_free).then_some(view))
        }
    };
    let input = Input {
        label,
        variable,
        slot,
        span: located_at(value),
        kept,
        may_change: true,
        view: Some(view),
        later_view: None,
    };
    Ok((
        input,
        Alias {
            name: name.clone(),
            value: value_of_alias,
        },
    ))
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
    let out = expander.judges_output().then(|| "out".to_owned());
    vec_of(used.map(|(_, name)| name).chain(out))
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
