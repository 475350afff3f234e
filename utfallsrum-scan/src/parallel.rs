//! Runs work that parses Rust on all cores, with room for deeply nested code.

use std::sync::{Mutex, OnceLock};
use std::thread;

/// syn recurses as deeply as the code nests, and generated code nests deeply.
const STACK_SIZE: usize = 512 << 20;

/// The result of `work` for each item, in their order.
pub fn in_parallel<T: Sync, R: Send + Sync>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let results = Vec::from_iter(items.iter().map(|_| OnceLock::new()));
    let queue = Mutex::new(items.iter().zip(&results));
    let next = || queue.lock().ok()?.next();
    let worker = || {
        while let Some((item, result)) = next() {
            result.get_or_init(|| work(item));
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for _ in 0..cores.min(items.len()) {
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            if builder.spawn_scoped(scope, worker).is_err() {
                worker();
            }
        }
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
