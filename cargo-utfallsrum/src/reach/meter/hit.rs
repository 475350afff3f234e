//! What the expansion of a hit calls. The macros may be of another version, so a change here takes a
//! new `METER_VARIABLE`.

use std::future::{Future, IntoFuture};
use std::pin::Pin;
use std::sync::PoisonError;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use crate::sample::{Counts, Stops};
use crate::state::{CLOSED, Pending, State, Window, lock};

/// How long a call that has begun keeps the calls of other threads waiting. The counters are the
/// whole process's, so calls take turns. But one may be waiting for another, as a `recv` for a `send`.
const TURN: Duration = Duration::from_millis(10);

/// A hit under way. If it is dropped before it has passed, nothing that it ran counts.
pub struct Hit(u64);

/// Names a [`Hit`] by the address of a reference to it. A closure around a call can capture such a
/// reference without `move`, and take it to another thread.
pub struct HitId(());

/// Where a hit keeps the calls of a described class, until it has passed.
const UNCHECKED: usize = usize::MAX;

impl Hit {
    /// Begins a hit. `site` is the static of its place in the sources.
    #[must_use]
    pub fn begin<T>(site: &'static T) -> Self {
        let id = lock().as_mut().map(|state| {
            let id = state.new_id();
            let site = Some((ptr::from_ref(site).addr(), thread::current().id()));
            state.hits.insert(
                id,
                Pending {
                    site,
                    ..Pending::default()
                },
            );
            id
        });
        Self(id.unwrap_or(1))
    }

    /// Its name.
    #[must_use]
    pub fn id(&self) -> &'static HitId {
        // SAFETY: any address but 0 is valid for a type of no size, and ids start at 1.
        unsafe { &*ptr::without_provenance(self.0 as usize) }
    }

    /// The hit has passed. Each call counts for the classes that it was [settled](Call::settle) with.
    pub fn passed(&self, space: u64) {
        self.pass(|state, pending| {
            for (class, calls) in pending.calls {
                state
                    .test
                    .calls
                    .entry((space, class))
                    .or_default()
                    .merge(calls, &pending.afterwards);
            }
        });
    }

    /// The hit has passed in this class, and checked no call.
    pub fn passed_unchecked(&self, space: u64, mut class: impl Iterator<Item = usize>) {
        let Some(class) = class.next() else { return };
        self.pass(|state, mut pending| {
            let shown = pending.calls.remove(&UNCHECKED);
            state
                .test
                .add_unchecked((space, class), state.children.turn, shown.is_some());
            state.children.next_turn(state.test.first_turn);
            if let Some(calls) = shown {
                state
                    .test
                    .calls
                    .entry((space, class))
                    .or_default()
                    .merge(calls, &pending.afterwards);
            }
        });
    }

    fn pass(&self, credit: impl FnOnce(&mut State, Pending)) {
        if let Some(state) = lock().as_mut() {
            state.collect();
            let pending = state.hits.remove(&self.0).unwrap_or_default();
            credit(state, pending);
        }
    }
}

impl Drop for Hit {
    fn drop(&mut self) {
        if let Some(state) = lock().as_mut() {
            state.hits.remove(&self.0);
        }
    }
}

impl HitId {
    /// A call of the hit that has not started yet.
    #[must_use]
    pub fn call(&self) -> Call {
        let (counts, stops, classes) = Default::default();
        Call {
            hit: ptr::from_ref(self).addr() as u64,
            counts,
            stops,
            classes,
        }
    }
}

/// One call of a space's function. When it is dropped, its hit gets what it ran.
pub struct Call {
    hit: u64,
    counts: Counts,
    stops: Stops,
    classes: Vec<usize>,
}

impl Call {
    /// A call that no contract checks, of the hit that is under way at `site`. If there are several,
    /// it is of this thread's latest.
    #[must_use]
    pub fn unchecked<T>(site: &'static T) -> Self {
        let (site, thread) = (ptr::from_ref(site).addr(), thread::current().id());
        let latest = lock().as_ref().and_then(|state| {
            let rank = |(&id, hit): (&u64, &Pending)| {
                hit.site
                    .filter(|it| it.0 == site)
                    .map(|it| (it.1 == thread, id))
            };
            state.hits.iter().filter_map(rank).max()
        });
        let (counts, stops) = Default::default();
        let hit = latest.map_or(0, |(_, id)| id);
        Self {
            hit,
            counts,
            stops,
            classes: vec![UNCHECKED],
        }
    }

    /// The call's code runs from now until the result is used up or dropped.
    pub fn open(&mut self) -> Running<'_> {
        let window = self.open_window();
        Running {
            call: Some(self),
            window,
        }
    }

    /// Says which classes the call proves. Without this it counts for none.
    pub fn settle(&mut self, classes: impl Iterator<Item = usize>) {
        self.classes = classes.collect();
    }

    fn open_window(&mut self) -> Option<u64> {
        let (mut state, thread) = (lock(), thread::current().id());
        let state = loop {
            let now = state.as_mut()?;
            let others = now.windows.iter().filter(|window| window.thread != thread);
            let left = others
                .map(|window| TURN.saturating_sub(window.opened.elapsed()))
                .max();
            let Some(left) = left.filter(|left| !left.is_zero()) else {
                break now;
            };
            now.waiting += 1;
            state = CLOSED
                .wait_timeout(state, left)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
            state.iter_mut().for_each(|state| state.waiting -= 1);
        };
        // Each of two calls that overlap may see a part of the other.
        for other in state
            .windows
            .iter_mut()
            .filter(|window| window.thread != thread)
        {
            (other.stops.has_unknown, self.stops.has_unknown) = (true, true);
        }
        state.windows.reserve(1);
        state.collect();
        let id = state.new_id();
        let (counts, stops) = (mem::take(&mut self.counts), mem::take(&mut self.stops));
        state.windows.push(Window {
            id,
            thread,
            opened: Instant::now(),
            counts,
            stops,
        });
        Some(id)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let mut state = lock();
        if let Some(hit) = state
            .as_mut()
            .and_then(|state| state.hits.get_mut(&self.hit))
        {
            for &class in &self.classes {
                hit.calls
                    .entry(class)
                    .or_default()
                    .add(&self.counts, &self.stops);
            }
        }
    }
}

/// A [`Call`] whose code is running. A panic drops it, and so ends that.
pub struct Running<'a> {
    call: Option<&'a mut Call>,
    window: Option<u64>,
}

impl<'a> Running<'a> {
    /// The call has returned this.
    pub fn close<T>(self, output: T) -> T {
        output
    }

    /// The call has made this future, and goes on each time that it is polled.
    pub fn polling<F: IntoFuture>(mut self, future: F) -> Polling<'a, F::IntoFuture> {
        let future = future.into_future();
        let call = self.end().expect("only this and the drop end it");
        Polling(call, Box::pin(future))
    }

    fn end(&mut self) -> Option<&'a mut Call> {
        let call = self.call.take()?;
        if let Some(state) = lock().as_mut() {
            state.collect();
            if let Some(at) = state
                .windows
                .iter()
                .position(|it| Some(it.id) == self.window)
            {
                let window = state.windows.remove(at);
                (call.counts, call.stops) = (window.counts, window.stops);
            }
            if let Some(hit) = state.hits.get_mut(&call.hit) {
                hit.has_called = true;
            }
            if state.waiting > 0 {
                CLOSED.notify_all();
            }
        }
        Some(call)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

/// Between two polls the thread runs other tasks, which are no part of the call.
pub struct Polling<'a, F>(&'a mut Call, Pin<Box<F>>);

impl<F: Future> Future for Polling<'_, F> {
    type Output = F::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let Self(call, future) = &mut *self;
        call.open().close(future.as_mut().poll(context))
    }
}
