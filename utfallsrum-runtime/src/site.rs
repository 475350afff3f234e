//! One `hit!` or `sweep!` in the sources.

use std::sync::OnceLock;

use crate::hit::Ledger;
use crate::recording;
use crate::tracked::{Class, Sides, Tracked};

/// The static of one hit. Nested modules cannot name their space's static, so it looks that up.
pub struct Site {
    /// A hash of the declaration.
    pub(crate) key: u64,
    /// The declaration, where no registry has it.
    #[cfg(not(all(feature = "recording", not(miri), not(target_family = "wasm"))))]
    pub(crate) spec: &'static str,
    /// The module, the names and the source, a line each. Every pointer in a static costs each test
    /// process a relocation, and under nextest that adds up.
    text: &'static str,
    /// Set once a hit here has passed.
    pub(crate) warm: OnceLock<Link>,
    pub(crate) ledger: OnceLock<Box<Ledger>>,
}

/// The space of a hit, with its class and that class's arithmetic if it names one.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) space: &'static Tracked,
    pub(crate) named: Option<&'static Class>,
    pub(crate) sides: &'static Sides,
}

impl Link {
    #[cold]
    pub(crate) fn look_up(site: &Site, class: usize) -> Self {
        let space = recording::space_of(site);
        let named = space.classes.get(class);
        let sides = named.unwrap_or(&space.classes[0]).sides();
        Self {
            space,
            named,
            sides,
        }
    }
}

impl Site {
    #[must_use]
    pub const fn new(key: u64, _spec: &'static str, text: &'static str) -> Self {
        Self {
            key,
            #[cfg(not(all(feature = "recording", not(miri), not(target_family = "wasm"))))]
            spec: _spec,
            text,
            warm: OnceLock::new(),
            ledger: OnceLock::new(),
        }
    }

    pub(crate) fn module(&self) -> &'static str {
        self.line(0)
    }

    /// The names of the values that the hit shows, separated by commas.
    pub(crate) fn names(&self) -> &'static str {
        self.line(1)
    }

    pub(crate) fn source(&self) -> &'static str {
        self.line(2)
    }

    fn line(&self, number: usize) -> &'static str {
        self.text.splitn(3, '\n').nth(number).unwrap_or_default()
    }
}
