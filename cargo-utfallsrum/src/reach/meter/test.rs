//! What the running test and its passing hits have run, until it ends and that is written down.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display, Formatter};

use crate::sample::{Calls, Stops};

/// The id of a space, and the position of one of its classes.
pub(crate) type Class = (u64, usize);

#[derive(Default)]
pub(crate) struct Test {
    /// The counters that have counted, in the order in which each first did, and their counts.
    order: Vec<usize>,
    counts: Vec<u64>,
    position: HashMap<usize, usize>,
    pub(crate) stops: Stops,
    /// The first turn whose programs this test started. See `process::Children`.
    pub(crate) first_turn: u64,
    pub(crate) calls: BTreeMap<Class, Calls>,
    unchecked: BTreeMap<Class, Unchecked>,
}

/// The hits of one class that checked no call.
#[derive(Default)]
struct Unchecked {
    /// How many counters had counted by a hit, its turn, and the number of such hits.
    moments: Vec<[u64; 3]>,
    /// The test's counts, stops and turn at the last hit that showed no call at all.
    owned: Option<(Vec<u64>, Stops, u64)>,
}

impl Test {
    pub(crate) fn add(&mut self, counts: &[(usize, u64)]) {
        for &(index, count) in counts {
            let position = *self.position.entry(index).or_insert(self.order.len());
            if position == self.order.len() {
                self.order.push(index);
                self.counts.push(0);
            }
            self.counts[position] += count;
        }
    }

    /// Notes a passing hit that checked no call. If it shows none either, it owns the test so far.
    pub(crate) fn add_unchecked(&mut self, class: Class, turn: u64, shows_call: bool) {
        let (hits, counted) = (
            self.unchecked.entry(class).or_default(),
            self.order.len() as u64,
        );
        match hits.moments.last_mut() {
            Some([earlier, same, number]) if (*earlier, *same) == (counted, turn) => *number += 1,
            _ => hits.moments.push([counted, turn, 1]),
        }
        if !shows_call {
            hits.owned = Some((self.counts.clone(), self.stops.clone(), turn));
        }
    }

    pub(crate) fn has_hits(&self) -> bool {
        !(self.calls.is_empty() && self.unchecked.is_empty())
    }
}

/// One line of JSON, which `reach::hits::log` reads.
impl Display for Test {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let calls = self.calls.iter().map(|((space, class), calls)| {
            let stopped = (calls.stopped.iter()).map(|((stops, _), counts)| format!("[{counts},{stops}]"));
            let (whole, afterwards, stopped) = (&calls.whole, &calls.afterwards, list(stopped));
            format!(r#"{{"space":{space},"class":{class},"whole":{whole},"stopped":{stopped},"afterwards":{afterwards}}}"#)
        });
        let unchecked = self.unchecked.iter().map(|((space, class), hits)| {
            let owned = (hits.owned.as_ref())
                .map(|(counts, stops, turn)| format!("[{counts:?},{stops},{turn}]"));
            let (moments, owned) = (&hits.moments, owned.as_deref().unwrap_or("null"));
            format!(r#"{{"space":{space},"class":{class},"moments":{moments:?},"owned":{owned}}}"#)
        });
        let order = if self.unchecked.is_empty() {
            &[][..]
        } else {
            &self.order
        };
        let (calls, unchecked, first_turn) = (list(calls), list(unchecked), self.first_turn);
        writeln!(
            f,
            r#"{{"first_turn":{first_turn},"order":{order:?},"calls":{calls},"unchecked":{unchecked}}}"#
        )
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}
