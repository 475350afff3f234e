//! Evaluates comparisons.
//!
//! Every hit runs this, usually unoptimised. So comparisons with numbers are worked out ahead as
//! ranges of ranks, and the loops use slice patterns, which cost far less than iterators there.

use std::cmp::Ordering;

use super::{Literal, Name, Operator};
use crate::number::{Number, NumberType};

/// Comparisons joined by "and" and "or". "And" binds tighter. The default never holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    written: Vec<Comparison>,
    tests: Box<[Test]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Comparison {
    pub(super) name: Name,
    pub(super) operator: Operator,
    pub(super) other: Operand,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Operand {
    Literal(Literal),
    Name(Name),
    Negated(Name),
}

#[derive(Clone, Debug, PartialEq)]
struct Test {
    name: Name,
    kind: Kind,
    /// How many tests after this one are joined to it by "and".
    joined: usize,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Within(Box<Ranks>),
    Outside(Box<Ranks>),
    Against(Pair),
}

#[derive(Clone, Debug, PartialEq)]
struct Pair {
    operator: Operator,
    other: Name,
    negate: bool,
    /// Whether it holds for two values that are the same, even if they are NaN.
    takes_same: bool,
    /// `⇒ x` promises to give the input back, and NaN for NaN keeps that promise.
    takes_two_nans: bool,
}

impl Pair {
    fn holds(&self, value: &Number, other: &Number) -> bool {
        (self.takes_two_nans && value.is_nan() && other.is_nan())
            || self.operator.accepts(value.compare(other, self.negate))
    }
}

// Macros, as even an inlined function copies its arguments when unoptimised.
macro_rules! within {
    ($value:ident, $ranks:ident) => {{
        let ranks = &$ranks[$value.ty as usize];
        ranks.0 <= $value.rank && $value.rank <= ranks.1
    }};
}

macro_rules! value {
    ($name:expr, $arguments:ident, $output:ident) => {
        match $name {
            Name::Output => $output,
            Name::Parameter(position) if position < $arguments.len() => &$arguments[position],
            Name::Parameter(_) => &None,
        }
    };
}

/// The lowest and the highest rank, for each type. NaN is outside all of them.
type Ranks = [(i128, i128); NumberType::ALL.len()];

impl Condition {
    pub(super) fn new(alternatives: Vec<Vec<Comparison>>) -> Self {
        let (mut written, mut tests) = (Vec::new(), Vec::<Test>::new());
        for alternative in alternatives {
            let first = tests.len();
            for comparison in alternative {
                let (name, kind) = (comparison.name, comparison.kind());
                match (tests[first..].last_mut(), &kind) {
                    (
                        Some(Test {
                            name: same,
                            kind: Kind::Within(both),
                            ..
                        }),
                        Kind::Within(ranks),
                    ) if *same == name => {
                        for (both, (low, high)) in both.iter_mut().zip(**ranks) {
                            *both = (low.max(both.0), high.min(both.1));
                        }
                    }
                    _ => tests.push(Test {
                        name,
                        kind,
                        joined: 0,
                    }),
                }
                written.push(comparison);
            }
            for (joined, test) in tests[first..].iter_mut().rev().enumerate() {
                test.joined = joined;
            }
        }
        Self {
            written,
            tests: tests.into(),
        }
    }

    /// Whether it holds for these arguments, by position, and this output. A comparison of a
    /// missing value does not hold.
    #[must_use]
    #[inline(always)]
    pub fn holds(&self, arguments: &[Option<Number>], output: &Option<Number>) -> bool {
        // Most conditions are one range, or `⇒ x`.
        if let [test] = &*self.tests
            && let Some(value) = value!(test.name, arguments, output)
        {
            match &test.kind {
                Kind::Within(ranks) => return within!(value, ranks),
                Kind::Against(pair) if pair.takes_same => {
                    if let Some(other) = value!(pair.other, arguments, output)
                        && value.rank == other.rank
                        && value.ty as u8 == other.ty as u8
                    {
                        return true;
                    }
                }
                Kind::Outside(_) | Kind::Against(_) => {}
            }
        }
        self.run_tests(arguments, output)
    }

    fn run_tests(&self, arguments: &[Option<Number>], output: &Option<Number>) -> bool {
        let mut tests = &*self.tests;
        while let [test, rest @ ..] = tests {
            let holds = match value!(test.name, arguments, output) {
                None => false,
                Some(value) => match &test.kind {
                    Kind::Within(ranks) => within!(value, ranks),
                    Kind::Outside(ranks) => !within!(value, ranks),
                    Kind::Against(pair) => match value!(pair.other, arguments, output) {
                        None => false,
                        Some(other) => pair.holds(value, other),
                    },
                },
            };
            match test.joined {
                0 if holds => return true,
                _ if holds => tests = rest,
                joined => tests = &rest[joined..],
            }
        }
        false
    }

    /// Every name in it, with repeats.
    pub fn names(&self) -> impl Iterator<Item = Name> + '_ {
        self.written.iter().flat_map(|comparison| {
            let other = match comparison.other {
                Operand::Literal(_) => None,
                Operand::Name(name) | Operand::Negated(name) => Some(name),
            };
            [comparison.name].into_iter().chain(other)
        })
    }

    pub(super) fn constrains_output(&self) -> bool {
        let mut comparisons = self.written.iter();
        comparisons.any(|c| c.name == Name::Output && c.other != Operand::Name(Name::Output))
    }

    /// Each comparison of two parameters, by position.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, Operator, usize)> {
        let comparisons = self.written.iter();
        comparisons.filter_map(|comparison| match (comparison.name, &comparison.other) {
            (Name::Parameter(left), &Operand::Name(Name::Parameter(right))) => {
                Some((left, comparison.operator, right))
            }
            _ => None,
        })
    }

    /// Each comparison of a parameter, by position, with a number.
    pub fn borders(&self) -> impl Iterator<Item = (usize, Operator, &Literal)> {
        let comparisons = self.written.iter();
        comparisons.filter_map(|comparison| match (comparison.name, &comparison.other) {
            (Name::Parameter(position), Operand::Literal(literal)) => {
                Some((position, comparison.operator, literal))
            }
            _ => None,
        })
    }
}

impl Comparison {
    fn kind(&self) -> Kind {
        let operator = self.operator;
        let within =
            |operator, literal| Box::new(NumberType::ALL.map(|ty| ranks(ty, operator, literal)));
        match self.other {
            Operand::Literal(ref literal) if operator == Operator::Unequal => {
                Kind::Outside(within(Operator::Equal, literal))
            }
            Operand::Literal(ref literal) => Kind::Within(within(operator, literal)),
            Operand::Name(other) | Operand::Negated(other) => {
                let negate = matches!(self.other, Operand::Negated(_));
                let takes_two_nans = self.name == Name::Output && operator == Operator::Equal;
                Kind::Against(Pair {
                    operator,
                    other,
                    negate,
                    takes_same: takes_two_nans && !negate,
                    takes_two_nans,
                })
            }
        }
    }
}

/// The ranks of the values of `ty` that compare with `literal` as `operator` says.
fn ranks(ty: NumberType, operator: Operator, literal: &Literal) -> (i128, i128) {
    let (position, (lowest, highest)) = (literal.position(ty), ty.ranks().into_inner());
    let has_position = operator.accepts(Some(position.tie));
    let end = |side, limit, step| match operator.accepts(Some(side)) {
        true => Some(limit),
        false if has_position => Some(position.rank),
        false => position.rank.checked_add(step),
    };
    let ends = end(Ordering::Less, lowest, 1).zip(end(Ordering::Greater, highest, -1));
    ends.unwrap_or((1, 0))
}
