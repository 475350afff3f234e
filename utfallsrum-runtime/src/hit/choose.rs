//! Before the call: finds the classes that the input fits.
//!
//! The runtime evaluates quoted guards itself. Only the expansion can evaluate a guard in Rust, so
//! the search stops at one, and [`Hit::guard`] resumes it with the answer.

use utfallsrum_core::model::Guard;

use super::failure::Fault;
use super::{Hit, Stage};
use crate::class_set::ClassSet;
use crate::probe::{Detail, Payload, Value, is_overflow};
use crate::site::{Choice, Eligible::WithResult};
use crate::tracked::Class;
use crate::watch::Numbers;

impl Hit {
    /// Tries the guards, up to the first that is in Rust.
    #[inline]
    pub fn enter(&mut self, numbers: &Numbers) {
        let Some(named) = self.link.named else {
            return self.search(0, numbers);
        };
        if let Guard::Arithmetic(guard) = &named.declared.guard
            && guard.holds(numbers, &None)
        {
            return;
        }
        match &named.declared.guard {
            Guard::Arithmetic(_) => self.blame_all(Fault::OutsideClass),
            Guard::Any | Guard::Words => {}
            Guard::Rust(_) => self.enter_own(named.position),
            Guard::ElseIf(_) | Guard::Else => self.search(0, numbers),
        }
    }

    /// Stands for [`enter`](Self::enter) where the hit names a class whose guard in Rust is all it needs.
    #[inline]
    pub fn enter_own(&mut self, class: usize) {
        self.wait_for(Stage::Guard, class);
    }

    /// Takes the value of the guard of the named class.
    #[inline]
    pub fn own_guard(&mut self, holds: bool) {
        self.stage = Stage::Open;
        if !holds {
            self.blame_all(Fault::OutsideClass);
        }
    }

    /// Whether the search is waiting for the guard of this class.
    #[inline]
    #[must_use]
    pub fn asks(&self, class: usize) -> bool {
        matches!(self.stage, Stage::Guard) && self.awaited == class
    }

    /// Takes the value of the guard that the search is waiting for, and resumes the search.
    #[inline]
    pub fn guard(&mut self, holds: bool, numbers: &Numbers) {
        let class = self.awaited;
        self.stage = Stage::Open;
        if let Some(named) = self.link.named
            && named.position == class
        {
            self.own_guard(holds);
        } else if !(holds && self.accept(&self.link.space.classes[class])) {
            self.any_held |= holds;
            self.search(class + 1, numbers);
        }
    }

    /// Like [`guard`](Self::guard), for a sweep, which skips an input on which a guard overflows.
    pub fn caught_guard(&mut self, holds: Result<bool, Payload>, numbers: &Numbers) {
        match holds {
            Ok(holds) => self.guard(holds, numbers),
            Err(payload) if !is_overflow(&payload) => {
                self.blame(ClassSet::One(self.awaited), self.guard_panicked());
                self.notes().set_panic(&payload);
                self.stage = Stage::Open;
            }
            Err(_) => self.stage = Stage::Over,
        }
    }

    pub(super) fn guard_panicked(&self) -> Fault {
        Fault::GuardPanicked(&self.link.space.classes[self.awaited].declared.name)
    }

    /// Goes through the classes from position `from`.
    fn search(&mut self, mut from: usize, numbers: &Numbers) {
        let classes = &*self.link.space.classes;
        while from < self.link.space.written {
            let class = &classes[from];
            let is_settled = match &class.declared.guard {
                Guard::Rust(_) => return self.wait_for(Stage::Guard, from),
                Guard::ElseIf(_) if !self.any_held => return self.wait_for(Stage::Guard, from),
                Guard::Arithmetic(guard) if guard.holds(numbers, &None) => {
                    self.any_held = true;
                    self.accept(class)
                }
                Guard::Any => !class.has_result() && self.take(class),
                Guard::Arithmetic(_) | Guard::Words | Guard::ElseIf(_) | Guard::Else => false,
            };
            if is_settled {
                return;
            }
            from += 1;
        }
        if let (Some(otherwise), false) = (self.link.space.otherwise, self.any_held) {
            self.take(&classes[otherwise]);
        }
    }

    /// Handles a class whose `bool` guard held. Returns whether that ends the search.
    fn accept(&mut self, class: &Class) -> bool {
        // A hit that names its class searches only for `else` or `else if`, which this guard rules out.
        if self.link.named.is_some() {
            self.blame_all(Fault::OutsideClass);
            return true;
        }
        self.take(class)
    }

    /// Chooses a class that the input fits, if the hit may. Returns whether that ends the search.
    pub(super) fn take(&mut self, class: &Class) -> bool {
        match self.site.choice {
            Choice::Named(_) => return false,
            Choice::First(WithResult) | Choice::All(WithResult) if !class.has_result() => {
                return false;
            }
            Choice::First(_) => self.classes = ClassSet::One(class.position),
            Choice::All(_) => self.classes.insert(class.position),
        }
        // Don't format the arguments if an earlier `_` class could win: we would do so on every hit.
        let is_certain =
            !matches!(*self.link.space.fit_by_result, [first, ..] if first < class.position);
        if is_certain {
            self.want_evidence(class);
        }
        matches!(self.site.choice, Choice::First(_))
    }

    /// Whether to skip the input, as a sweep does with one that fits no class. Any other hit fails.
    fn skips_input(&mut self) -> bool {
        let has_none =
            matches!(self.classes, ClassSet::Empty) && self.link.space.fit_by_result.is_empty();
        match (self.site.choice, self.stage) {
            (_, Stage::Over) => return true,
            _ if !has_none || self.has_fault() => {}
            (Choice::All(_), _) => return true,
            _ => self.blame_all(Fault::NoClass),
        }
        false
    }

    /// Ends the search, and fails the hit if the input does not fit. Returns whether the function is
    /// to be called, which is always so except in a sweep.
    #[inline]
    #[track_caller]
    pub fn admit(&mut self, numbers: &Numbers, inputs: &[Value<'_>]) -> bool {
        if let None = self.link.named
            && self.skips_input()
        {
            return false;
        }
        if !matches!(self.detail, Detail::Nothing) {
            self.show(inputs);
        }
        self.link.space.watch.see(numbers);
        true
    }
}
