//! What a test binary's file says of it. A file that cannot be read says no to every question.

use std::fs::{self, File};
use std::path::Path;

use object::{Object, ObjectSection, ReadCache};

/// What runs the tests inside a binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Harness {
    /// The standard library's, which always announces its tests and prints a summary.
    Libtest,
    /// One that can print libtest's summary, such as libtest-mimic. It may also return at once.
    Lookalike,
    /// Any other `main`, or a doctest. Its exit status is all that it has to say.
    Other,
}

impl Harness {
    /// The manifest cannot tell: it knows nothing of doctests, nor of custom test frameworks. So we
    /// look for text that each harness holds. That reads the whole file, and is only done in doubt.
    pub(super) fn of(binary: &Path) -> Self {
        let bytes = fs::read(binary).unwrap_or_default();
        let has = |text: &str| memchr::memmem::find(&bytes, text.as_bytes()).is_some();
        if has("RUST_TEST_SHUFFLE_SEED") {
            Self::Libtest
        } else if has(" measured; ") && has(" filtered out") {
            Self::Lookalike
        } else {
            Self::Other
        }
    }
}

/// Whether the linker gathered any space. The runtime's `linkme` slice is a section of this name.
pub(super) fn holds_spaces(binary: &Path) -> bool {
    let is_registry = |name: &str| name.starts_with("linkme_UTFALLSRUM_");
    File::open(binary).is_ok_and(|file| {
        object::File::parse(&ReadCache::new(file)).is_ok_and(|file| {
            (file.sections()).any(|it| it.size() > 0 && it.name().is_ok_and(is_registry))
        })
    })
}
