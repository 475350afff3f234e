//! Calls that stand in a closure, a loop or an async block. They may run many times and on other
//! threads, so each is checked as a `Hit` of its own, and leaves its proof here for the outer one.

use std::panic::Location;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::failure::Notes;
use super::{Hit, Stage};
use crate::site::Site;

/// Belongs to one running hit at a time. It is `'static` so that any closure can capture it.
pub struct Ledger {
    site: &'static Site,
    location: &'static Location<'static>,
    is_taken: AtomicBool,
    proofs: Box<[Proof]>,
    /// For a hit that runs at the same site at the same time.
    next: OnceLock<Box<Ledger>>,
}

#[derive(Default)]
struct Proof {
    exists: AtomicBool,
    has_notes: AtomicBool,
    notes: Mutex<Option<Box<Notes>>>,
}

impl Hit {
    /// The ledger for this hit's calls.
    pub fn share(&mut self) -> &'static Ledger {
        let mut link = &self.site.ledger;
        loop {
            let ledger: &'static Ledger = link.get_or_init(|| {
                Box::new(Ledger {
                    site: self.site,
                    location: self.location,
                    is_taken: AtomicBool::new(false),
                    proofs: self
                        .link
                        .space
                        .classes
                        .iter()
                        .map(|_| Proof::default())
                        .collect(),
                    next: OnceLock::new(),
                })
            });
            if !ledger.is_taken.swap(true, AcqRel) {
                for (_, proof) in ledger.proofs_for(self) {
                    proof.exists.store(false, Release);
                }
                return self.ledger.insert(ledger);
            }
            link = &ledger.next;
        }
    }

    /// Ends a call that a ledger began.
    pub fn deposit(&mut self, ledger: &Ledger) {
        let proof = &ledger.proofs[self.class];
        if self.notes.is_some() {
            *proof.notes.lock().unwrap_or_else(PoisonError::into_inner) = self.notes.take();
            proof.has_notes.store(true, Release);
        }
        proof.exists.store(true, Release);
        self.stage = Stage::Over;
    }
}

impl Ledger {
    /// Begins the check of one call.
    #[must_use]
    pub fn begin(&self, class: usize) -> Hit {
        let mut call = Hit::begin(self.site, class);
        call.location = self.location;
        call
    }

    /// Credits each class that a call proved, and tells whether there was one.
    pub(super) fn redeem(&self, hit: &mut Hit) -> bool {
        let mut any = false;
        for (class, proof) in self.proofs_for(hit) {
            if proof.exists.load(Acquire) {
                if proof.has_notes.swap(false, AcqRel) {
                    *hit.notes = proof
                        .notes
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .take();
                }
                hit.credit(class);
                any = true;
            }
        }
        any
    }

    /// Fails each class that a call landed in.
    pub(super) fn forfeit(&self, hit: &Hit) {
        for (class, proof) in self.proofs_for(hit) {
            if proof.exists.load(Acquire) {
                hit.link.space.mark_failed(class, hit.location);
            }
        }
    }

    pub(super) fn release(&self) {
        self.is_taken.store(false, Release);
    }

    fn proofs_for(&self, hit: &Hit) -> impl Iterator<Item = (usize, &Proof)> + use<'_> {
        let classes = match hit.link.named.is_some() {
            true => hit.class..hit.class + 1,
            false => 0..self.proofs.len(),
        };
        classes.map(|class| (class, &self.proofs[class]))
    }
}
