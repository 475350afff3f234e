//! Tells apart what becomes of a sweep's inputs, and reports the borders between them.
//!
//! An outcome has more than the classes. `low <= n && n <= high` is false both for 0 and for the
//! greatest `n`, but in different ways, and that shows that there is something between them to find.

use std::collections::HashMap;

use super::search::{Gap, Mark};
use super::value::Value;
use crate::watch::{Numbers, Side, Watch, bit};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Outcome {
    pub(super) classes: Vec<usize>,
    /// See [`Watch::locate`].
    sides: Vec<Side>,
    /// The value of each part of the guards that `&&` or `||` joins, as far as they were evaluated.
    pub(super) conditions: Vec<bool>,
    pub(super) is_called: bool,
    /// Whether an argument panicked.
    is_refused: bool,
}

#[derive(Default)]
pub(super) struct Outcomes {
    known: Vec<Outcome>,
    /// The position of each in `known`. With many borders in several holes, there are thousands.
    positions: HashMap<Outcome, usize>,
    /// That of this round, with the rest of its [`Mark`].
    pub(super) current: Outcome,
    beside: u64,
    is_too_long: bool,
}

impl Outcomes {
    #[inline]
    pub(super) fn locate(&mut self, watch: &Watch, numbers: &Numbers) {
        self.beside = watch.locate(numbers, &mut self.current.sides);
    }

    #[inline]
    pub(super) fn refuse(&mut self, is_too_long: bool) {
        (self.current.is_refused, self.is_too_long) = (true, is_too_long);
    }

    /// Ends the round.
    #[inline]
    pub(super) fn mark(&mut self) -> Mark {
        let current = std::mem::take(&mut self.current);
        let outcome = *self.positions.entry(current).or_insert_with_key(|new| {
            self.known.push(new.clone());
            self.known.len() - 1
        });
        let (beside, is_too_long) = (
            std::mem::take(&mut self.beside),
            std::mem::take(&mut self.is_too_long),
        );
        Mark {
            outcome,
            beside,
            is_too_long,
        }
    }

    /// Tells `watch` of a gap that has closed: the relations whose border it is, and its two values.
    #[inline]
    pub(super) fn report(
        &self,
        watch: &Watch,
        border: &Gap,
        describe: &dyn Fn(&Value) -> (String, String),
    ) {
        let [(_, low_mark), (_, high_mark)] = &border.ends;
        let (low, high) = (
            &self.known[low_mark.outcome],
            &self.known[high_mark.outcome],
        );
        if low.is_refused || high.is_refused || !(low.is_called || high.is_called) {
            return;
        }
        let mut is_derived = false;
        for (position, sides) in low.sides.iter().zip(&high.sides).enumerate() {
            match sides {
                (Side::Unknown, _) | (_, Side::Unknown) => {}
                (low, high) if low == high => {}
                _ if position < watch.relations.len() => watch.place(position),
                _ => is_derived |= low_mark.beside & high_mark.beside & bit(position) != 0,
            }
        }
        // The report has a derived border already, in the guard's own words.
        if !is_derived && low.classes != high.classes {
            for (value, mark) in &border.ends {
                if self.known[mark.outcome].is_called {
                    watch.found(describe(value));
                }
            }
        }
    }
}
