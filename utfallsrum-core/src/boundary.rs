//! The values at the borders between classes, and the ranges that classes hold.

use std::cmp::Ordering;
use std::fmt::Display;

use crate::collect::{flat_vec_of, vec_of};
use crate::notation::{Condition, Constant, Literal, Operator};
use crate::number::{Number, NumberType};
use crate::sorted;

/// A comparison in a guard between a numeric expression and a constant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Border {
    /// The expression as written, such as `x` or `s.len()`.
    pub subject: String,
    /// How the subject is compared with the constant.
    pub operator: Operator,
    /// The value of the constant, in decimal.
    pub constant: String,
}

impl Border {
    /// The border `subject operator constant`.
    #[must_use]
    pub fn new(subject: &str, operator: Operator, constant: &dyn Display) -> Self {
        let (subject, constant) = (subject.to_owned(), constant.to_string());
        Self {
            subject,
            operator,
            constant,
        }
    }

    /// The integers on either side of the border, or the float itself, as far as `ty` has them.
    #[must_use]
    pub fn values(&self, ty: NumberType) -> Vec<Number> {
        flat_vec_of(Literal::parse(&self.constant), |literal| {
            values(self.operator, &literal.constant, ty)
        })
    }
}

/// [`Border::values`] for a constant that is already parsed. It allocates nothing.
pub fn values(
    operator: Operator,
    constant: &Constant,
    ty: NumberType,
) -> impl Iterator<Item = Number> + use<> {
    let position = constant.position(ty);
    let offsets: &[i128] = match (position.tie, operator) {
        _ if ty.is_float() => &[0],
        (Ordering::Greater, _) => &[],
        (Ordering::Less, _) | (_, Operator::AtMost | Operator::Greater) => &[0, 1],
        (_, Operator::Less | Operator::AtLeast) => &[-1, 0],
        (_, Operator::Equal | Operator::Unequal) => &[-1, 0, 1],
    };
    nearby(ty, position.rank, offsets)
}

fn ascending(values: Vec<Number>) -> Vec<Number> {
    let mut distinct = Vec::new();
    for value in values {
        sorted::insert(&mut distinct, value, Number::cmp);
    }
    distinct
}

fn nearby(ty: NumberType, rank: i128, offsets: &[i128]) -> impl Iterator<Item = Number> {
    let offsets = offsets.iter();
    offsets.filter_map(move |offset| ty.at(rank.checked_add(*offset)?))
}

/// What `sweep!` tries for one argument, in ascending order: each boundary value and its
/// neighbours, -1, 0, 1 and the limits of the type, with the infinities and NaN for a float.
#[inline]
#[must_use]
pub fn sweep_values(ty: NumberType, boundaries: &[Number]) -> Vec<Number> {
    let (lowest, highest) = ty.ranks().into_inner();
    let finite = i128::from(ty.is_float());
    let limits = [lowest, lowest + finite, highest - finite, highest];
    let small = ["-1", "0", "1"].map(|text| Literal::parse(text)?.value(ty));

    let mut values: Vec<Number> = small.into_iter().flatten().collect();
    values.extend(limits.into_iter().filter_map(|rank| ty.at(rank)));
    values.extend(ty.nan());
    for boundary in boundaries {
        values.extend(nearby(ty, boundary.rank, &[-1, 0, 1]));
    }
    ascending(values)
}

/// Adjacent values that the same classes hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stretch {
    pub(crate) first: Number,
    pub(crate) last: Number,
    /// Whether the stretch starts just above a written constant, not at one.
    starts_open: bool,
    ends_open: bool,
    /// The positions of the guards that hold.
    pub(crate) guards: Vec<usize>,
}

/// Cuts the values of `ty` wherever one of the guards changes, and ends with NaN for a float. Each
/// guard comes with the position of the one parameter that it compares with numbers. One that
/// `is_else_if` gives way to any earlier guard.
pub(crate) fn stretches(
    ty: NumberType,
    guards: &[(usize, &Condition)],
    is_else_if: &dyn Fn(usize) -> bool,
) -> Vec<Stretch> {
    let borders = flat_vec_of(guards, |(_, guard)| guard.borders());
    let number = |rank| Number { ty, rank };
    let constants = borders
        .iter()
        .map(|(.., literal)| literal.constant.position(ty).rank);
    let written = ascending(vec_of(constants.map(number)));
    let is_written = |rank| written.binary_search(&number(rank)).is_ok();

    let (lowest, highest) = ty.ranks().into_inner();
    let mut starts: Vec<Number> = vec_of(ty.at(lowest));
    for limit in &written {
        starts.extend(nearby(ty, limit.rank, &[0, 1]));
    }
    let starts = ascending(starts);
    let ends = starts.iter().skip(1).map(|next| next.rank - 1);
    let ends = ends.chain([highest]).map(number);

    let mut stretches: Vec<Stretch> = Vec::new();
    let nan = ty.nan().map(|nan| (nan, nan));
    for (first, last) in starts.iter().copied().zip(ends).chain(nan) {
        let holds = |(position, guard): &(usize, &Condition)| {
            guard.holds(&vec![Some(first); position + 1], &None)
        };
        let mut guards: Vec<usize> = vec_of((0..guards.len()).filter(|&i| holds(&guards[i])));
        let earliest = guards.first().copied();
        guards.retain(|&guard| Some(guard) == earliest || !is_else_if(guard));
        let ends_open = ty.is_float() && !is_written(last.rank);
        match stretches.last_mut() {
            Some(previous) if previous.guards == guards && !first.is_nan() => {
                previous.last = last;
                previous.ends_open = ends_open;
            }
            _ => stretches.push(Stretch {
                first,
                last,
                starts_open: ty.is_float() && !is_written(first.rank),
                ends_open,
                guards,
            }),
        }
    }
    stretches
}

impl Stretch {
    /// The stretch as a guard on `subject`: `x = 5`, `0 < x ≤ 1`, `x ≥ 10`.
    pub(crate) fn describe(&self, subject: &str) -> String {
        let ty = self.first.ty;
        if self.first == self.last {
            return format!("{subject} = {}", self.first);
        }
        let before = self.first.rank.checked_sub(1).and_then(|rank| ty.at(rank));
        let after = self.last.rank.checked_add(1).and_then(|rank| ty.at(rank));
        let lower = before.map(|before| match self.starts_open {
            true => (before, "<", ">"),
            false => (self.first, "≤", "≥"),
        });
        let upper = after.map(|after| match self.ends_open {
            true => format!("< {after}"),
            false => format!("≤ {}", self.last),
        });
        match (lower, upper) {
            (Some((low, sign, _)), Some(upper)) => format!("{low} {sign} {subject} {upper}"),
            (Some((low, _, sign)), None) => format!("{subject} {sign} {low}"),
            (None, Some(upper)) => format!("{subject} {upper}"),
            (None, None) => format!("any {subject}"),
        }
    }
}
