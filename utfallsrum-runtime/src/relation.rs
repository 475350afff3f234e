//! A comparison in a guard that has no constant side, such as `count <= u64::MAX / unit`. Its border
//! moves with the input, so it has no boundary values. It is *placed* once both sides of it are tried.
//! An ordering of values that are no numbers, such as `wait > LONGEST`, is watched in the same way.

use std::cmp::Ordering;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use utfallsrum_core::notation::Operator;
use utfallsrum_core::number::Number;
use utfallsrum_core::record::Fact;
use utfallsrum_core::spec::{BorderSpec, Limit};

/// The bits of [`Relation::shown`].
const IS_NUMERIC: u8 = 1;
const BELOW: u8 = 2;
const ABOVE: u8 = 4;
const PLACED: u8 = IS_NUMERIC | BELOW | ABOVE;

pub(crate) struct Relation {
    left: usize,
    pub(crate) operator: Operator,
    right: usize,
    text: String,
    /// What the hits have shown of it.
    shown: AtomicU8,
}

impl Relation {
    /// One for each border. `a < b`, `a >= b` and `b > a` have the same border, named by the first.
    pub(crate) fn all(subjects: &[String], borders: &[BorderSpec]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for border in borders {
            let (left, operator, &Limit::Slot(right)) =
                (border.slot, border.operator, &border.limit)
            else {
                continue;
            };
            let is_same = |known: &Self| {
                let known = (known.left, below(known.operator), known.right);
                known == (left, below(operator), right)
                    || known == (right, below(operator.flipped()), left)
            };
            if left != right && !all.iter().any(is_same) {
                let text = format!("{} {operator} {}", subjects[left], subjects[right]);
                let shown = AtomicU8::new(0);
                all.push(Self {
                    left,
                    operator,
                    right,
                    text,
                    shown,
                });
            }
        }
        all
    }

    fn sides(&self, numbers: &[Option<Number>]) -> Option<(Number, Number)> {
        Some(((*numbers.get(self.left)?)?, (*numbers.get(self.right)?)?))
    }

    #[inline]
    pub(crate) fn order(&self, numbers: &[Option<Number>]) -> Option<Ordering> {
        let (left, right) = self.sides(numbers)?;
        left.compare(&right, false)
    }

    /// Notes an input that is passed to the function. Returns whether that showed something new.
    pub(crate) fn see(&self, numbers: &[Option<Number>]) -> bool {
        let Some((left, right)) = self.sides(numbers) else {
            // The guard stopped short of one side.
            let is_number = |slot| matches!(numbers.get(slot), Some(Some(_)));
            return (is_number(self.left) || is_number(self.right)) && self.note(IS_NUMERIC);
        };
        let tried = match below(self.operator) {
            Some(below) if !left.ty.is_float() && !right.ty.is_float() => {
                match left.rank.saturating_sub(right.rank).saturating_sub(below) {
                    0 => BELOW,
                    1 => ABOVE,
                    _ => 0,
                }
            }
            // An equality has one value to try, and so has a border between floats.
            _ if left.compare(&right, false) == Some(Ordering::Equal) => PLACED,
            _ => 0,
        };
        self.note(IS_NUMERIC | tried)
    }

    /// Notes that a slot is of a numeric type. Returns whether that showed something new.
    pub(crate) fn see_type(&self, slot: usize) -> bool {
        (slot == self.left || slot == self.right) && self.note(IS_NUMERIC)
    }

    /// Returns whether it was not placed before.
    #[inline]
    pub(crate) fn place(&self) -> bool {
        self.note(PLACED)
    }

    fn note(&self, bits: u8) -> bool {
        self.shown.load(Relaxed) & bits != bits && self.shown.fetch_or(bits, Relaxed) & bits != bits
    }

    pub(crate) fn fact(&self) -> Option<Fact> {
        let shown = self.shown.load(Relaxed);
        (shown != 0).then(|| Fact::Related {
            relation: self.text.clone(),
            below: shown & BELOW != 0,
            above: shown & ABOVE != 0,
        })
    }
}

/// `left - right` for the last integers below the border. An equality has none.
fn below(operator: Operator) -> Option<i128> {
    match operator {
        Operator::Less | Operator::AtLeast => Some(-1),
        Operator::AtMost | Operator::Greater => Some(0),
        Operator::Equal | Operator::Unequal => None,
    }
}
