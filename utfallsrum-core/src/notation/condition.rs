//! Comparisons of numbers, and their evaluation. Every hit of a quoted contract runs this, usually in
//! an unoptimised build.

use std::cmp::Ordering;

use super::{Literal, Name, Operator};
use crate::collect::flat_vec_of;
use crate::number::{Number, NumberType};

/// Comparisons joined by "and" and "or".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Vec<Vec<Comparison>>"))]
pub struct Condition {
    /// The condition holds if all the comparisons of any one alternative do.
    pub(crate) alternatives: Vec<Vec<Comparison>>,
    shortcut: Shortcut,
}

/// Most conditions have one of two shapes, which take a third of the time to evaluate this way.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Shortcut {
    /// One name is in one range. It has the lowest and the highest rank for each type.
    Range(Name, Box<[(i128, i128); NumberType::ALL.len()]>),
    /// `⇒ x`, for the parameter at this position.
    GivesBack(usize),
    None,
}

impl From<Vec<Vec<Comparison>>> for Condition {
    fn from(alternatives: Vec<Vec<Comparison>>) -> Self {
        let shortcut = shortcut(&alternatives).unwrap_or(Shortcut::None);
        Self {
            alternatives,
            shortcut,
        }
    }
}

fn shortcut(alternatives: &[Vec<Comparison>]) -> Option<Shortcut> {
    let [all] = alternatives else { return None };
    let name = all.first()?.name;
    let mut ranges = NumberType::ALL.map(|ty| ty.ranks().into_inner());
    for comparison in all {
        let constant = match (comparison.name, comparison.operator, &comparison.other) {
            (Name::Output, Operator::Equal, &Operand::Name(Name::Parameter(slot)))
                if all.len() == 1 =>
            {
                return Some(Shortcut::GivesBack(slot));
            }
            (left, operator, Operand::Literal(literal))
                if left == name && operator != Operator::Unequal =>
            {
                literal.constant
            }
            _ => return None,
        };
        for (ty, (low, high)) in NumberType::ALL.into_iter().zip(&mut ranges) {
            let position = constant.position(ty);
            let excludes = |order| !comparison.operator.accepts(Some(order));
            let step = i128::from(excludes(position.tie));
            if excludes(Ordering::Less) {
                *low = position.rank.checked_add(step)?.max(*low);
            }
            if excludes(Ordering::Greater) {
                *high = position.rank.checked_sub(step)?.min(*high);
            }
        }
    }
    Some(Shortcut::Range(name, Box::new(ranges)))
}

/// One comparison, turned so that it has a plain name on its left.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Comparison {
    /// The left side.
    pub name: Name,
    /// How the sides are compared.
    pub operator: Operator,
    /// The right side.
    pub other: Operand,
}

/// The right side of a comparison.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Operand {
    /// A written number.
    Literal(Literal),
    /// A parameter or the output.
    Name(Name),
    /// A parameter or the output, after a minus.
    Negated(Name),
}

// A macro, because an unoptimised build copies the arguments of even an inlined function.
macro_rules! value {
    ($name:expr, $arguments:ident, $output:ident) => {
        match $name {
            Name::Output => $output,
            Name::Parameter(slot) if slot < $arguments.len() => &$arguments[slot],
            Name::Parameter(_) => &None,
        }
    };
}

impl Condition {
    /// Whether it holds for these arguments, by position, and this output. A comparison of a
    /// missing value does not hold.
    #[must_use]
    #[inline(always)]
    pub fn holds(&self, arguments: &[Option<Number>], output: &Option<Number>) -> bool {
        if let Shortcut::Range(name, ranges) = &self.shortcut {
            let Some(value) = value!(*name, arguments, output) else {
                return false;
            };
            let range = &ranges[value.ty as usize];
            return range.0 <= value.rank && value.rank <= range.1;
        }
        if let Shortcut::GivesBack(slot) = self.shortcut
            && slot < arguments.len()
            && let Some(given) = &arguments[slot]
            && let Some(out) = output
            && given.rank == out.rank
            && given.ty as u8 == out.ty as u8
        {
            return true;
        }
        self.holds_by_comparisons(arguments, output)
    }

    fn holds_by_comparisons(&self, arguments: &[Option<Number>], output: &Option<Number>) -> bool {
        let holds = |comparison: &Comparison| comparison.holds(arguments, output) == Some(true);
        self.alternatives.iter().any(|all| all.iter().all(holds))
    }

    /// Every comparison, whichever alternative it is in.
    pub fn comparisons(&self) -> impl Iterator<Item = &Comparison> {
        flat_vec_of(&self.alternatives, |all| all).into_iter()
    }

    /// Every name in it, with repeats.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        let mut names = Vec::new();
        for comparison in self.comparisons() {
            names.push(comparison.name);
            if let Operand::Name(other) | Operand::Negated(other) = comparison.other {
                names.push(other);
            }
        }
        names.into_iter()
    }

    /// Each comparison of two parameters, by position.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, Operator, usize)> {
        self.comparisons().filter_map(|c| match (c.name, &c.other) {
            (Name::Parameter(a), &Operand::Name(Name::Parameter(b))) => Some((a, c.operator, b)),
            _ => None,
        })
    }

    /// Each comparison of a parameter, by position, with a number.
    pub fn borders(&self) -> impl Iterator<Item = (usize, Operator, &Literal)> {
        self.comparisons().filter_map(|c| match (c.name, &c.other) {
            (Name::Parameter(slot), Operand::Literal(literal)) => Some((slot, c.operator, literal)),
            _ => None,
        })
    }
}

impl Comparison {
    /// `None` if a value is missing.
    fn holds(&self, arguments: &[Option<Number>], output: &Option<Number>) -> Option<bool> {
        let value = value!(self.name, arguments, output).as_ref()?;
        let (other, is_negated) = match self.other {
            Operand::Literal(ref literal) => {
                return Some(self.operator.accepts(literal.constant.order_of(value)));
            }
            Operand::Name(other) => (value!(other, arguments, output).as_ref()?, false),
            Operand::Negated(other) => (value!(other, arguments, output).as_ref()?, true),
        };
        // `⇒ x` promises to give the input back, and NaN for NaN keeps that promise.
        let gives_back = self.name == Name::Output && self.operator == Operator::Equal;
        let keeps_nan = gives_back && value.is_nan() && other.is_nan();
        Some(keeps_nan || self.operator.accepts(value.compare(other, is_negated)))
    }
}
