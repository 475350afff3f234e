//! The inputs of a sweep: every combination of the values of its `_`s.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use utfallsrum_core::number::Number;

/// One combination. It displays as the call with those values, in Rust.
#[derive(Clone)]
pub(crate) struct Input {
    pub(crate) plan: Arc<Plan>,
    /// Counts through the combinations, with the last hole changing fastest.
    pub(crate) index: usize,
}

pub(crate) struct Plan {
    /// The source of the call, cut at each `_`.
    pub(crate) template: &'static [&'static str],
    /// For each `_`, its values, and for how many inputs in a row it keeps each.
    pub(crate) holes: Vec<(Vec<Number>, usize)>,
}

impl Input {
    pub(crate) fn value(&self, hole: usize) -> Number {
        let (values, stride) = &self.plan.holes[hole];
        values[self.index / stride % values.len()]
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.plan.template[0])?;
        for (hole, piece) in self.plan.template[1..].iter().enumerate() {
            write!(f, "{}{piece}", literal(self.value(hole)))?;
        }
        Ok(())
    }
}

fn literal(number: Number) -> String {
    let (ty, digits) = (number.ty, number.to_string());
    match digits.as_str() {
        "NaN" => format!("{ty}::NAN"),
        "inf" => format!("{ty}::INFINITY"),
        "-inf" => format!("{ty}::NEG_INFINITY"),
        _ if ty.is_float() && !digits.contains(['.', 'e']) => digits + ".0",
        _ => digits,
    }
}
