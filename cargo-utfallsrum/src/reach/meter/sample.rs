//! What ran during some calls.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

/// The most panics whose stacks one sample keeps.
const MOST_STACKS: usize = 64;

/// The return addresses of a thread as a panic starts to unwind it, as offsets in the program.
pub(crate) type Stack = Vec<usize>;

/// The calls that a panic, or an overlap with another thread's call, has cut short. The counts that
/// the compiler derives are wrong for the code after the point where such a call stopped.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stops {
    stacks: Vec<Stack>,
    /// Whether a call stopped at a point that `stacks` does not show.
    pub(crate) has_unknown: bool,
}

impl Stops {
    pub(crate) fn add(&mut self, stack: &Stack) {
        match self.stacks.len() {
            MOST_STACKS => self.has_unknown = true,
            _ => self.stacks.push(stack.clone()),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.stacks.is_empty() && !self.has_unknown
    }
}

/// As JSON.
impl Display for Stops {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            r#"{{"stacks":{:?},"has_unknown":{}}}"#,
            self.stacks, self.has_unknown
        )
    }
}

/// The counters that counted, by index.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Counts(BTreeMap<usize, u64>);

impl Counts {
    pub(crate) fn add(&mut self, counts: &[(usize, u64)]) {
        for &(index, count) in counts {
            *self.0.entry(index).or_default() += count;
        }
    }

    fn merge(&mut self, other: &Self) {
        for (&index, &count) in &other.0 {
            *self.0.entry(index).or_default() += count;
        }
    }

    /// The same for two calls that differ only in how often a loop went round.
    fn outline(&self) -> Vec<(usize, u64)> {
        self.0
            .iter()
            .map(|(&index, &count)| (index, count.min(3)))
            .collect()
    }
}

/// As JSON: pairs of an index and a count.
impl Display for Counts {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let pairs = self.0.iter().map(|(&index, &count)| [index as u64, count]);
        f.debug_list().entries(pairs).finish()
    }
}

/// The calls that proved one class.
#[derive(Default)]
pub(crate) struct Calls {
    /// The sum of those that ran to their end. Derived counts are right for a sum too.
    pub(crate) whole: Counts,
    /// One example of each way in which a call stopped.
    pub(crate) stopped: BTreeMap<(Stops, Vec<(usize, u64)>), Counts>,
    /// What ran in the hits after the calls, such as the closures of an iterator that one returned.
    pub(crate) afterwards: Counts,
}

impl Calls {
    pub(crate) fn add(&mut self, counts: &Counts, stops: &Stops) {
        if stops.is_empty() {
            self.whole.merge(counts);
        } else {
            let way = (stops.clone(), counts.outline());
            self.stopped.entry(way).or_insert_with(|| counts.clone());
        }
    }

    pub(crate) fn merge(&mut self, other: Self, afterwards: &Counts) {
        self.whole.merge(&other.whole);
        self.stopped.extend(other.stopped);
        self.afterwards.merge(afterwards);
    }
}
