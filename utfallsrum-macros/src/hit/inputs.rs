//! Matches the receiver and the arguments of a call with the names in its contracts.

use syn::{Error, Expr, Result};

use super::check::{Checker, Input};
use super::located_at;
use crate::borders::bare;
use crate::declaration::Parameter;
use crate::tokens::{local, plain_name, SELF};

/// The receiver and the arguments as inputs, each with its declared parameter.
pub(super) fn of_call<'a>(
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
                "the arguments of this call ({}) do not match the parameters of `{written}` ({}); \
                 list them all, with `self` for a receiver and `_` for one that needs no name",
                values.len(),
                declared.len(),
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

    let implicit = |names: &[&str]| names.iter().find_map(|name| checker.mention(name));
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
