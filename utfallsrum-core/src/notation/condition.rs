//! Evaluates comparisons.
//!
//! Every hit runs this, usually unoptimised. So comparisons with numbers are worked out ahead as
//! ranges of ranks, and the loops use slice patterns, which cost far less than iterators there.

use std::cmp::Ordering;

use super::{Literal, Name, Operator};
use crate::number::{Number, NumberType};

/// Comparisons joined by "and" and "or". "And" binds tighter.
#[derive(Clone, Debug, PartialEq)]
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
    /// The position of the first test after this one's "and"s.
    next_alternative: usize,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Within(Box<Ranks>),
    Outside(Box<Ranks>),
    Against {
        operator: Operator,
        other: Name,
        negate: bool,
    },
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
                    (Some(Test { name: same, kind: Kind::Within(both), .. }), Kind::Within(ranks))
                        if *same == name =>
                    {
                        for (both, (low, high)) in both.iter_mut().zip(**ranks) {
                            *both = (low.max(both.0), high.min(both.1));
                        }
                    }
                    _ => tests.push(Test { name, kind, next_alternative: 0 }),
                }
                written.push(comparison);
            }
            let next = tests.len();
            for test in &mut tests[first..] {
                test.next_alternative = next;
            }
        }
        Self { written, tests: tests.into() }
    }

    /// Whether it holds for these arguments, by position, and this output. A comparison of a
    /// missing value does not hold.
    #[must_use]
    #[inline(always)]
    pub fn holds(&self, arguments: &[Option<Number>], output: &Option<Number>) -> bool {
        macro_rules! value {
            ($name:expr) => {
                match $name {
                    Name::Parameter(position) if position < arguments.len() => &arguments[position],
                    Name::Parameter(_) => &None,
                    Name::Output => output,
                }
            };
        }

        let (tests, mut at) = (&*self.tests, 0);
        while at < tests.len() {
            let test = &tests[at];
            let holds = match (value!(test.name), &test.kind) {
                (None, _) => false,
                (Some(value), Kind::Within(ranks)) => {
                    let ranks = &ranks[value.ty as usize];
                    ranks.0 <= value.rank && value.rank <= ranks.1
                }
                (Some(value), Kind::Outside(ranks)) => {
                    let ranks = &ranks[value.ty as usize];
                    value.rank < ranks.0 || ranks.1 < value.rank
                }
                (Some(value), &Kind::Against { operator, other, negate }) => match value!(other) {
                    None => false,
                    // `⇒ x` promises to give the input back, and NaN for NaN keeps that promise.
                    Some(other) if matches!((test.name, operator), (Name::Output, Operator::Equal)) => {
                        (value.rank == other.rank && value.ty as u8 == other.ty as u8 && !negate)
                            || (value.is_nan() && other.is_nan())
                            || operator.accepts(value.compare(other, negate))
                    }
                    Some(other) => operator.accepts(value.compare(other, negate)),
                },
            };
            at = if holds { at + 1 } else { test.next_alternative };
            if holds && at == test.next_alternative {
                return true;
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
        let within = |operator, literal| Box::new(NumberType::ALL.map(|ty| ranks(ty, operator, literal)));
        match self.other {
            Operand::Literal(ref literal) if operator == Operator::Unequal => {
                Kind::Outside(within(Operator::Equal, literal))
            }
            Operand::Literal(ref literal) => Kind::Within(within(operator, literal)),
            Operand::Name(other) => Kind::Against { operator, other, negate: false },
            Operand::Negated(other) => Kind::Against { operator, other, negate: true },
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
