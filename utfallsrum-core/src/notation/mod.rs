//! The arithmetic notation of quoted contracts, such as `0 ≤ x ≤ 1 ⇒ x`.

mod condition;
mod literal;
mod parse;

use std::cmp::Ordering;
use std::fmt;

pub use condition::{Comparison, Condition, Operand};
pub use literal::{Constant, Literal};
#[cfg(feature = "serde")]
pub(crate) use parse::sides;
pub use parse::{NotationError, parse};

/// What a quoted contract checks, when it is not just words.
#[derive(Clone, Debug, PartialEq)]
pub struct Arithmetic {
    /// The inputs that belong to the class; `None` for any input.
    pub guard: Option<Condition>,
    /// What the output must be; `None` when that side is words.
    pub result: Option<Expected>,
}

/// The right side of an arithmetic contract.
#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    /// `true` or `false`.
    Bool(bool),
    /// A term, which the output must be, or comparisons, which must hold.
    Number(Condition),
}

/// What a name in a contract stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Name {
    /// The parameter at this position.
    Parameter(usize),
    /// The result of the call.
    Output,
}

/// A comparison operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Operator {
    /// `<`
    #[cfg_attr(feature = "serde", serde(rename = "<"))]
    Less,
    /// `<=`
    #[cfg_attr(feature = "serde", serde(rename = "<="))]
    AtMost,
    /// `>`
    #[cfg_attr(feature = "serde", serde(rename = ">"))]
    Greater,
    /// `>=`
    #[cfg_attr(feature = "serde", serde(rename = ">="))]
    AtLeast,
    /// `==`
    #[cfg_attr(feature = "serde", serde(rename = "=="))]
    Equal,
    /// `!=`
    #[cfg_attr(feature = "serde", serde(rename = "!="))]
    Unequal,
}

impl Operator {
    /// Whether it holds between two numbers that compare so. `None` is for NaN.
    fn accepts(self, ordering: Option<Ordering>) -> bool {
        match ordering {
            Some(Ordering::Less) => matches!(self, Self::Less | Self::AtMost | Self::Unequal),
            Some(Ordering::Equal) => matches!(self, Self::AtMost | Self::Equal | Self::AtLeast),
            Some(_) => matches!(self, Self::Greater | Self::AtLeast | Self::Unequal),
            None => self == Self::Unequal,
        }
    }

    /// The operator that says the same with its operands swapped.
    #[must_use]
    pub fn flipped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::Unequal => self,
        }
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Equal => "==",
            Self::Unequal => "!=",
        })
    }
}
