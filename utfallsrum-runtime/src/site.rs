//! One `hit!` or `sweep!` in the sources.

use std::sync::OnceLock;

use crate::hit::Ledger;
use crate::recording;
use crate::tracked::{Class, Sides, Tracked};

/// The static of one hit. Nested modules cannot name their space's static, so it looks that up.
pub struct Site {
    /// A hash of the declaration.
    pub(crate) key: u64,
    #[cfg_attr(
        feature = "recording",
        allow(dead_code, reason = "the registry has it then")
    )]
    pub(crate) spec: &'static str,
    pub(crate) module: &'static str,
    pub(crate) source: &'static str,
    /// The names of the values that the hit shows, separated by commas.
    pub(crate) names: &'static str,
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
    pub const fn new(
        key: u64,
        spec: &'static str,
        module: &'static str,
        source: &'static str,
        names: &'static str,
    ) -> Self {
        Self {
            key,
            spec,
            module,
            source,
            names,
            warm: OnceLock::new(),
            ledger: OnceLock::new(),
        }
    }
}
