//! Hands out the counts, as they are collected, to the test, the calls and the hits under way.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;
use std::time::Instant;

use crate::children::Children;
use crate::counters::Counters;
use crate::sample::{Calls, Counts, Stops};
use crate::test::Test;

/// `None` unless the run measures branches.
static STATE: Mutex<Option<State>> = Mutex::new(None);

/// Tells the calls that wait for their turn that a window has closed.
pub(crate) static CLOSED: Condvar = Condvar::new();

pub(crate) fn lock() -> MutexGuard<'static, Option<State>> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct State {
    pub(crate) counters: Counters,
    pub(crate) children: Children,
    pub(crate) test: Test,
    /// The hits under way.
    pub(crate) hits: HashMap<u64, Pending>,
    /// The calls whose code is running now, outermost first.
    pub(crate) windows: Vec<Window>,
    /// How many threads wait for [`CLOSED`].
    pub(crate) waiting: usize,
    last_id: u64,
    /// Kept for its memory.
    collected: Vec<(usize, u64)>,
}

/// What a hit has gathered. It counts only if the hit passes.
#[derive(Default)]
pub(crate) struct Pending {
    /// The address of the hit's static, and the thread on which it began.
    pub(crate) site: Option<(usize, ThreadId)>,
    /// By the position of the class.
    pub(crate) calls: BTreeMap<usize, Calls>,
    pub(crate) afterwards: Counts,
    /// Whether one of its calls has returned.
    pub(crate) has_called: bool,
}

/// The time during which a call runs. A future has one for each time that it is polled.
pub(crate) struct Window {
    pub(crate) id: u64,
    pub(crate) thread: ThreadId,
    pub(crate) opened: Instant,
    pub(crate) counts: Counts,
    pub(crate) stops: Stops,
}

impl State {
    pub(crate) fn new(counters: Counters, children: Children) -> Self {
        Self {
            counters,
            children,
            test: Test::default(),
            hits: HashMap::new(),
            windows: Vec::new(),
            waiting: 0,
            last_id: 0,
            collected: Vec::new(),
        }
    }

    pub(crate) fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Gives what has counted since the last time to everything that was under way meanwhile.
    pub(crate) fn collect(&mut self) {
        let collected = &mut self.collected;
        collected.clear();
        self.counters
            .collect(|index, count| collected.push((index, count)));
        self.test.add(collected);
        for window in &mut self.windows {
            window.counts.add(collected);
        }
        if self.windows.is_empty() {
            let after_their_calls = self.hits.values_mut().filter(|hit| hit.has_called);
            after_their_calls.for_each(|hit| hit.afterwards.add(collected));
        }
    }
}
