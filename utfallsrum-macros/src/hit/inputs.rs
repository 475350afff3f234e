//! Matches the receiver and the arguments of a call with the names in its contracts.

use syn::{Error, Expr, Result};
use utfallsrum_core::collect::pair_of_vecs;

use super::check::{Expander, Input};
use crate::expr::bare;
use crate::header::Parameter;
use crate::tokens::{local, located_at, plain_name, SELF};

/// The receiver and the arguments as inputs, each with its declared parameter.
pub(super) fn of_call<'a>(
    expander: &Expander<'a>,
    values: &[&Expr],
    is_method: bool,
    is_display: bool,
    call: &Expr,
) -> Result<(Vec<Input>, Vec<Option<&'a Parameter>>)> {
    let header = &expander.arm.header;

    let only_argument = match values.len() {
        1 => Some(0),
        2 if is_method => Some(1),
        _ => None,
    };
    match &header.parameters {
        // `.to_string()` supplies the formatter itself.
        Some(declared) if is_display && declared.len() == 2 => {}
        Some(declared) if declared.len() != values.len() => {
            let written = header.subject.as_written();
            let message = format!(
                "the arguments of this call ({}) do not match the parameters of `{written}` ({}); \
                 list them all, with `self` for a receiver and `_` for one that needs no name",
                values.len(),
                declared.len(),
            );
            return Err(Error::new_spanned(call, message));
        }
        None if only_argument.is_none() && expander.needs_number(0) => {
            let written = header.subject.as_written();
            let message = format!(
                "`x` needs a call with one argument, but this one has {}; name the parameters, \
                 as in `{written}(x, _)`",
                values.len(),
            );
            return Err(Error::new_spanned(call, message));
        }
        _ => {}
    }

    let implicit = |names: &[&str]| names.iter().find_map(|name| expander.mention(name));
    let input = |(index, value): (usize, &&Expr)| {
        let parameter = header.parameters.as_ref().map(|declared| &declared[index]);
        let is_only = only_argument == Some(index);
        let name = match parameter {
            Some(parameter) => parameter.name.clone(),
            None if index == 0 && implicit(&[SELF]).is_some() => implicit(&[SELF]),
            None => implicit(if is_only { &["input", "x"] } else { &[] }),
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
            slot: parameter.map_or(is_only.then_some(0), |_| Some(index)),
            span: located_at(value),
            view: None,
            later_view: None,
            may_change: matches!(bare(value), Expr::Reference(r) if r.mutability.is_some()),
        };
        (input, parameter)
    };
    Ok(pair_of_vecs(values.iter().enumerate().map(input)))
}
