//! The arithmetic notation of quoted contracts, such as `0 ≤ x ≤ 1 ⇒ x`.

mod literal;
mod parse;

use std::cmp::Ordering;
use std::fmt;

pub use literal::Literal;
pub(crate) use parse::sides;
pub use parse::{NotationError, parse};

use crate::number::Number;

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

/// Comparisons joined by "and" and "or". "And" binds tighter.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition(Box<[Box<[Comparison]>]>);

#[derive(Clone, Debug, PartialEq)]
struct Comparison {
    name: Name,
    operator: Operator,
    other: Operand,
}

#[derive(Clone, Debug, PartialEq)]
enum Operand {
    Literal(Literal),
    Name(Name),
    Negated(Name),
}

/// What a name in a contract stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    #[inline(always)]
    pub(crate) fn accepts(self, ordering: Option<Ordering>) -> bool {
        match ordering {
            Some(Ordering::Less) => matches!(self, Self::Less | Self::AtMost | Self::Unequal),
            Some(Ordering::Equal) => matches!(self, Self::AtMost | Self::Equal | Self::AtLeast),
            Some(Ordering::Greater) => {
                matches!(self, Self::Greater | Self::AtLeast | Self::Unequal)
            }
            None => matches!(self, Self::Unequal),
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

impl Condition {
    /// Whether it holds for these arguments, by position, and this output. A comparison of a
    /// missing value does not hold.
    // Every hit runs this, usually unoptimised, where slice patterns cost far less than iterators.
    #[must_use]
    #[inline]
    pub fn holds(&self, arguments: &[Option<Number>], output: &Option<Number>) -> bool {
        let mut alternatives = &*self.0;
        'alternatives: while let [alternative, rest @ ..] = alternatives {
            alternatives = rest;
            let mut comparisons = &**alternative;
            while let [comparison, rest @ ..] = comparisons {
                comparisons = rest;
                if !comparison.holds(arguments, output) {
                    continue 'alternatives;
                }
            }
            return true;
        }
        false
    }

    /// Every name in it, with repeats.
    pub fn names(&self) -> impl Iterator<Item = Name> + '_ {
        self.0.iter().flatten().flat_map(|comparison| {
            let other = match comparison.other {
                Operand::Literal(_) => None,
                Operand::Name(name) | Operand::Negated(name) => Some(name),
            };
            [comparison.name].into_iter().chain(other)
        })
    }

    /// Each comparison of two parameters, by position.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, Operator, usize)> {
        let comparisons = self.0.iter().flatten();
        comparisons.filter_map(|comparison| match (comparison.name, &comparison.other) {
            (Name::Parameter(left), &Operand::Name(Name::Parameter(right))) => {
                Some((left, comparison.operator, right))
            }
            _ => None,
        })
    }

    /// Each comparison of a parameter, by position, with a number.
    pub fn borders(&self) -> impl Iterator<Item = (usize, Operator, &Literal)> {
        let comparisons = self.0.iter().flatten();
        comparisons.filter_map(|comparison| match (comparison.name, &comparison.other) {
            (Name::Parameter(position), Operand::Literal(literal)) => {
                Some((position, comparison.operator, literal))
            }
            _ => None,
        })
    }
}

impl Comparison {
    #[inline(always)]
    fn holds(&self, arguments: &[Option<Number>], output: &Option<Number>) -> bool {
        let Some(value) = self.name.value(arguments, output) else {
            return false;
        };
        let (other, negate) = match &self.other {
            Operand::Literal(_) if value.is_nan() => return self.operator.accepts(None),
            Operand::Literal(literal) => {
                let position = literal.position(value.ty);
                return self.operator.accepts(Some(match value.rank {
                    rank if rank < position.rank => Ordering::Less,
                    rank if rank > position.rank => Ordering::Greater,
                    _ => position.tie,
                }));
            }
            Operand::Name(name) => (name, false),
            Operand::Negated(name) => (name, true),
        };
        let Some(other) = other.value(arguments, output) else {
            return false;
        };
        match value.compare(other, negate) {
            // `⇒ x` promises to give the input back, and NaN for NaN keeps that promise.
            None if self.name == Name::Output && self.operator == Operator::Equal => {
                value.is_nan() && other.is_nan()
            }
            ordering => self.operator.accepts(ordering),
        }
    }
}

impl Name {
    #[inline(always)]
    fn value<'a>(
        self,
        arguments: &'a [Option<Number>],
        output: &'a Option<Number>,
    ) -> &'a Option<Number> {
        match self {
            Self::Parameter(position) if position < arguments.len() => &arguments[position],
            Self::Parameter(_) => &None,
            Self::Output => output,
        }
    }
}
