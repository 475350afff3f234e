//! How the tests went.

use std::collections::BTreeSet;

use utfallsrum_core::gate::TestStatus;

/// What a run's file says of its tests.
#[derive(Clone, Debug)]
pub(crate) struct Tested {
    pub(crate) status: TestStatus,
    /// The names of the tests that failed.
    pub(crate) failed: BTreeSet<String>,
    pub(crate) ignored: u64,
    /// What left tests out, beside the arguments.
    pub(crate) filters: Vec<String>,
    /// Why the records cannot be taken for all that the tests found.
    pub(crate) damage: BTreeSet<String>,
}

impl Tested {
    /// No test has run yet.
    pub(crate) fn new(status: TestStatus) -> Self {
        Self {
            status,
            failed: BTreeSet::new(),
            ignored: 0,
            filters: Vec::new(),
            damage: BTreeSet::new(),
        }
    }
}
