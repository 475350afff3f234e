//! One `hit!` or `sweep!` in the sources.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::probe::Witness;
use crate::recording::Key;
use crate::tracked::{Class, Tracked};

/// The static that the expansion of a hit declares.
pub struct Site {
    /// Finds the space. A hit cannot name the static of its declaration, which is in another scope.
    key: Key,
    pub(crate) choice: Choice,
    pub(crate) module: &'static str,
    /// The names of the values, and on the next line the source. They share one string
    /// because each pointer in a static costs every test process a relocation when it starts.
    text: &'static str,
    /// Set once a hit here has passed. Later hits skip the work that only the first must do.
    pub(crate) warm: OnceLock<Link>,
    /// Whether the hit calls the declared function itself. One with words or `with(..)` does not.
    pub(crate) calls_function: AtomicBool,
    /// How many witnessed calls have run here. It is in the static, so that a closure around a call
    /// captures nothing.
    runs: AtomicUsize,
}

/// Which classes a call is checked against.
#[derive(Clone, Copy)]
pub enum Choice {
    /// The class at this position, as in `hit!(neg, ..)`. An input outside it fails the hit.
    Named(usize),
    /// The first class that the input fits, as in `hit!(_, ..)`. An input that fits none fails.
    First(Eligible),
    /// Every class that the input fits, as in `sweep!`. An input that fits none is skipped.
    All(Eligible),
}

/// Which classes an input can choose. A described class is never among them.
#[derive(Clone, Copy, PartialEq)]
pub enum Eligible {
    /// The hit has an assertion, which can prove a class that has only a guard.
    Any,
    /// The hit has no assertion, so only a checked result can prove a class.
    WithResult,
}

/// The space of a site, and the class if the site names one.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) space: &'static Tracked,
    pub(crate) named: Option<&'static Class>,
}

impl Site {
    #[must_use]
    pub const fn new(
        key: u64,
        spec: &'static str,
        choice: Choice,
        module: &'static str,
        text: &'static str,
    ) -> Self {
        Self {
            key: Key::new(key, spec),
            choice,
            module,
            text,
            warm: OnceLock::new(),
            calls_function: AtomicBool::new(false),
            runs: AtomicUsize::new(0),
        }
    }

    #[must_use]
    pub fn witness(&'static self) -> Witness {
        Witness(&self.runs)
    }

    #[must_use]
    pub fn runs(&self) -> usize {
        self.runs.load(Relaxed)
    }

    #[cold]
    pub(crate) fn look_up(&self) -> Link {
        let space = self.key.space(self.module);
        let named = match self.choice {
            Choice::Named(position) => Some(&space.classes[position]),
            Choice::First(_) | Choice::All(_) => None,
        };
        Link { space, named }
    }

    /// The names of the values that the hit shows, separated by commas.
    pub(crate) fn names(&self) -> &'static str {
        self.line(0)
    }

    pub(crate) fn source(&self) -> &'static str {
        self.line(1)
    }

    fn line(&self, number: usize) -> &'static str {
        self.text.splitn(2, '\n').nth(number).unwrap_or_default()
    }
}
