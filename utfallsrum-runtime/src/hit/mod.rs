//! One run of a `hit!`, which its expansion drives step by step.
//!
//! A checked call goes `enter`, `guard` (for each guard in Rust), `admit`, the call itself,
//! `result` (for each result in Rust) and `returned` or `panicked`. The class gets its credit in
//! the last step, `compared` or `asserted`. A panic on the way there fails it.

mod call;
pub(crate) mod failure;
mod ledger;

use std::any::type_name;
use std::fmt::Arguments;
use std::mem::{self, ManuallyDrop};
use std::panic::Location;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::panicking;

use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::Evidence;
use utfallsrum_core::spec::GuardKind;

use crate::probe::{SameFunction, Value, text};
use crate::site::{Link, Site};
use crate::tracked::Numbers;
use failure::{Cause, Notes};
pub(crate) use ledger::Ledger;

/// The class of a `hit!(_, ..)` until the input settles it.
const UNKNOWN: usize = usize::MAX;

pub struct Hit {
    site: &'static Site,
    link: Link,
    location: &'static Location<'static>,
    /// The class at stake.
    class: usize,
    has_assertion: bool,
    /// Whether no hit has passed at this site yet.
    pub is_first: bool,
    /// Whether the arguments should be kept as text, since they are likely to be shown.
    pub wants_values: bool,
    was_panicking: bool,
    stage: Stage,
    choice: call::Choice,
    /// Holds a failure back until the user's message can be added.
    awaits_message: bool,
    ledger: Option<&'static Ledger>,
    /// Dropped by hand, so that a hit with none runs no drop glue.
    notes: ManuallyDrop<Option<Box<Notes>>>,
}

#[derive(Clone, Copy)]
enum Stage {
    BeforeCall,
    Guards,
    Admitted,
    Checked,
    Over,
    /// Over, with nothing to clean up.
    Spotless,
}

impl Hit {
    /// `hit!(_, ..)` with an assertion.
    pub const ANY: usize = UNKNOWN;
    /// `hit!(_, ..)` without one, which only a class with a checked result can take.
    pub const ANY_CHECKED: usize = UNKNOWN - 1;

    #[inline]
    #[track_caller]
    #[must_use]
    pub fn begin(site: &'static Site, class: usize) -> Self {
        let warm = site.warm.get();
        let is_first = warm.is_none();
        Self {
            site,
            link: match warm {
                Some(link) => *link,
                None => Link::look_up(site, class),
            },
            location: Location::caller(),
            class: if class == Self::ANY_CHECKED {
                UNKNOWN
            } else {
                class
            },
            has_assertion: class != Self::ANY_CHECKED,
            is_first,
            wants_values: is_first,
            was_panicking: panicking(),
            stage: Stage::BeforeCall,
            choice: call::Choice::NONE,
            awaits_message: false,
            ledger: None,
            notes: ManuallyDrop::new(None),
        }
    }

    pub fn await_message(&mut self) {
        self.awaits_message = true;
    }

    /// Gives back the called function, which the types prove to be the declared one.
    #[inline]
    #[track_caller]
    pub fn function<D, C: SameFunction<D>>(&mut self, _: D, called: C, scope: &str) -> C {
        if self.is_first {
            self.identify(type_name::<C>(), scope);
        }
        called
    }

    #[cold]
    #[track_caller]
    fn identify(&mut self, function: &str, scope: &str) {
        if let Err(namesake) = self
            .link
            .space
            .identify(function, scope, self.site.module())
        {
            self.fail(Cause::Namesake(namesake));
        }
    }

    pub fn describe(&self, constants: &Numbers, types: &[(usize, Option<NumberType>)]) {
        self.link.space.watch.describe(constants, types);
    }

    /// Whether the hit fails, given whether its assertion did, and so needs the user's message.
    #[must_use]
    pub fn needs_message(&self, assertion_failed: bool) -> bool {
        assertion_failed || self.notes.as_ref().is_some_and(|n| n.cause.is_some())
    }

    pub fn explain(&mut self, message: Arguments<'_>) {
        self.notes().message = Some(message.to_string());
    }

    #[inline]
    #[track_caller]
    pub fn compared(&mut self, holds: bool, left: Value<'_>, right: Value<'_>) {
        if !(holds && self.count_repeat()) {
            // A call's values already hold the output, which is one of the two sides.
            if !holds || (self.is_first && matches!(self.stage, Stage::BeforeCall)) {
                self.note_sides(left, right);
            }
            self.settle(!holds);
        }
    }

    #[cold]
    fn note_sides(&mut self, left: Value<'_>, right: Value<'_>) {
        self.notes().sides = vec![("left", text(left)), ("right", text(right))];
    }

    #[inline]
    #[track_caller]
    pub fn asserted(&mut self, failed: bool) {
        if failed || !self.count_repeat() {
            self.settle(failed);
        }
    }

    /// Counts the hit and ends it, if it is like one that has passed here before.
    #[inline(always)]
    fn count_repeat(&mut self) -> bool {
        if let Some(class) = self.link.named
            && !self.wants_values
        {
            match self.stage {
                Stage::Checked => {}
                _ if matches!(class.spec.guard, GuardKind::Words) => {}
                _ => return false,
            }
            class.hits.fetch_add(1, Relaxed);
            self.stage = Stage::Spotless;
            return true;
        }
        false
    }

    #[track_caller]
    fn settle(&mut self, failed: bool) {
        self.awaits_message = false;
        if self.needs_message(failed) {
            return self.fail(Cause::Assertion);
        }
        if let Some(ledger) = self.ledger {
            if !ledger.redeem(self) {
                return self.fail(Cause::NoCall);
            }
        } else if matches!(self.stage, Stage::Checked) || self.is_described() {
            self.credit(self.class);
        } else {
            return self.fail(Cause::NoCall);
        }
        self.stage = Stage::Over;
        if self.is_first {
            let _ = self.site.warm.set(self.link);
        }
    }

    fn is_described(&self) -> bool {
        self.link
            .named
            .is_some_and(|class| class.spec.guard == GuardKind::Words)
    }

    #[inline(always)]
    fn credit(&mut self, class: usize) {
        let (site, notes) = (self.site, &self.notes);
        self.link.space.credit(class, &mut || Evidence {
            source: site.source().to_owned(),
            values: notes.as_ref().map(|n| n.evidence()).unwrap_or_default(),
        });
    }

    fn notes(&mut self) -> &mut Notes {
        self.wants_values = true;
        self.notes.get_or_insert_default()
    }

    /// Fails the class, and the test too unless the user's message is still to come. The first
    /// cause stands.
    #[cold]
    #[track_caller]
    fn fail(&mut self, cause: Cause) {
        self.mark_failed();
        self.notes().cause.get_or_insert(cause);
        if !self.awaits_message {
            self.stage = Stage::Over;
            panic!("{}", self.report());
        }
    }

    fn mark_failed(&self) {
        if self.class != UNKNOWN {
            self.link.space.mark_failed(self.class, self.location);
        }
        if let Some(ledger) = self.ledger {
            ledger.forfeit(self);
        }
    }

    fn report(&mut self) -> String {
        let notes = mem::take(self.notes());
        notes.report(
            self.link.space,
            self.link.space.classes.get(self.class),
            self.site.source(),
        )
    }

    fn clean_up(&mut self) {
        if !matches!(self.stage, Stage::Over) {
            self.abandon();
        }
        if let Some(ledger) = self.ledger {
            ledger.release();
        }
        *self.notes = None;
    }

    /// The hit was left early: by a panic, by `?`, or as part of a future that was dropped.
    #[cold]
    fn abandon(&mut self) {
        if panicking() && !self.was_panicking {
            let cause = match self.stage {
                Stage::Guards => Cause::GuardPanicked(self.guard_being_tried()),
                _ => Cause::Interrupted,
            };
            self.notes().cause.get_or_insert(cause);
            self.mark_failed();
            // A call in a closure reports for itself.
            if self.ledger.is_none() {
                failure::print_while_panicking(&self.report());
            }
        } else if self.needs_message(false) && !panicking() {
            panic!("{}", self.report());
        }
    }
}

impl Drop for Hit {
    #[inline]
    fn drop(&mut self) {
        if !matches!(self.stage, Stage::Spotless) {
            self.clean_up();
        }
    }
}
