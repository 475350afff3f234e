//! Runs the `Debug` of a hit's values for its evidence, so that no counter and no mark shows it.

use std::{fs, slice};

use crate::process::fewest_threads;
use crate::state::lock;

unsafe extern "C" {
    // The ends of the marks. The shim makes sure that their section exists.
    static mut __start___sancov_cntrs: u8;
    static mut __stop___sancov_cntrs: u8;
}

/// Runs `work`, which must not panic, and forgets what it counted. It does not run `work` if the
/// meter is off, or if another thread exists, whose counts would be forgotten too.
pub fn uncounted(work: &mut dyn FnMut()) {
    let is_alone =
        || fs::read_dir("/proc/self/task").is_ok_and(|it| it.count() <= fewest_threads());
    let Some(stops) = lock().as_mut().filter(|_| is_alone()).map(|state| {
        state.collect();
        state.test.stops.clone()
    }) else {
        return;
    };
    let start = &raw mut __start___sancov_cntrs;
    let length = (&raw mut __stop___sancov_cntrs).addr() - start.addr();
    // SAFETY: the marks are plain bytes, and no other thread runs code that sets them.
    let marks = unsafe { slice::from_raw_parts(start, length) }.to_vec();
    work();
    // SAFETY: as above.
    unsafe { start.copy_from_nonoverlapping(marks.as_ptr(), length) };
    if let Some(state) = lock().as_mut() {
        state.counters.discard();
        state.test.stops = stops;
    }
}
