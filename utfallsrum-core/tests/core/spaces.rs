//! The tests call these in place of the functions themselves, so that each call is also a hit.

use utfallsrum::{hit, outcome_space};
use utfallsrum_core::boundary::Border;
use utfallsrum_core::notation::{self, Arithmetic, NotationError};
use utfallsrum_core::number::{Number, NumberType};

#[outcome_space(fn = notation::parse(text, names), classes(
    checked = _ => matches Ok(Some(Arithmetic { guard: Some(_), result: Some(_) })),
    guard_only = _ => matches Ok(Some(Arithmetic { guard: Some(_), result: None })),
    result_only = _ => matches Ok(Some(Arithmetic { guard: None, result: Some(_) })),
    words = _ => Ok(None),
    unknown_name = _ => matches Err(NotationError::UnknownNames(unknown)) if text.contains(&unknown[0]),
    slip = _ => matches Err(error) if !matches!(error, NotationError::UnknownNames(_)),
))]
pub fn parse(text: &str, names: &[String]) -> Result<Option<Arithmetic>, NotationError> {
    hit!(_, notation::parse(text, names))
}

#[outcome_space(fn = Border::values(self, ty), classes(
    no_value = _ => [],
    neighbours = _ => |values| (1..=3).contains(&values.len()) && values.iter().all(|it| it.ty == ty),
))]
pub fn values(border: &Border, ty: NumberType) -> Vec<Number> {
    hit!(_, border.values(ty))
}
