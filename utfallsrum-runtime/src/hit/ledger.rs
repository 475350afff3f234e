//! Collects the proofs of calls that stand in a closure, a loop or an async block.
//!
//! Such a call may run many times, and on other threads. Each time it is checked by a [`Hit`] of its
//! own, which deposits the classes that it proved in a ledger. The outer hit credits them, once, if
//! its assertion holds.

use std::panic::Location;
use std::ptr;
use std::sync::{Mutex, OnceLock};

use crate::class_set::ClassSet;
use crate::site::Site;
use crate::watch::lock;

/// Belongs to one running hit at a time. It is `'static` so that any closure can capture it.
pub struct Ledger(Mutex<Option<Entries>>);

pub(super) struct Entries {
    site: &'static Site,
    pub(super) location: &'static Location<'static>,
    pub(super) proved: ClassSet,
}

/// Ledgers are reused, so a hit allocates one only if all of those before it are taken.
struct Pool([Ledger; 64], OnceLock<Box<Pool>>);

static POOL: Pool = Pool::new();

impl Pool {
    const fn new() -> Self {
        Self([const { Ledger(Mutex::new(None)) }; 64], OnceLock::new())
    }
}

impl Ledger {
    /// Takes a free ledger for the hit at `site`.
    pub(super) fn open(site: &'static Site, location: &'static Location<'static>) -> &'static Self {
        let mut pool = &POOL;
        loop {
            for ledger in &pool.0 {
                if let entries @ None = &mut *lock(&ledger.0) {
                    let proved = ClassSet::Empty;
                    *entries = Some(Entries {
                        site,
                        location,
                        proved,
                    });
                    return ledger;
                }
            }
            pool = pool.1.get_or_init(|| Box::new(Pool::new()));
        }
    }

    /// Does nothing if the hit at `site` is over, as it may be for a call on a detached thread.
    pub(super) fn with(&self, site: &Site, work: &mut dyn FnMut(&mut Entries)) {
        let mut entries = lock(&self.0);
        if let Some(entries) = entries.as_mut().filter(|e| ptr::eq(e.site, site)) {
            work(entries);
        }
    }

    /// Frees the ledger for another hit, and returns the classes that were deposited.
    pub(super) fn close(&self) -> ClassSet {
        let entries = lock(&self.0).take();
        entries.map_or(ClassSet::Empty, |entries| entries.proved)
    }
}
