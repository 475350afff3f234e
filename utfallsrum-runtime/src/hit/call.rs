//! Checks one call: finds the class of its input, and holds the output to that class's result.

use std::sync::atomic::Ordering::Relaxed;

use utfallsrum_core::number::Number;
use utfallsrum_core::spec::{GuardKind, ResultKind};

use super::failure::{Cause, named};
use super::{Hit, Stage, UNKNOWN};
use crate::probe::{Payload, Value, message, text};
use crate::tracked::{Class, Numbers};

/// How far the search for the class has come.
pub(super) struct Choice {
    /// The class whose guard or result the expansion is evaluating.
    at: usize,
    /// Whether any `bool` guard held, which rules `else` out.
    guard_held: bool,
    fits: bool,
    /// Whether a result in Rust held.
    result_held: bool,
}

impl Choice {
    pub(super) const NONE: Self = Self {
        at: UNKNOWN,
        guard_held: false,
        fits: true,
        result_held: false,
    };
}

impl Hit {
    /// Tries the guards, up to the first that is in Rust.
    #[inline]
    pub fn enter(&mut self, numbers: &Numbers) {
        self.stage = Stage::Guards;
        match self.link.named {
            Some(class) => match class.spec.guard {
                GuardKind::Arithmetic if self.link.sides.guard.holds(numbers, &None) => {}
                GuardKind::Arithmetic => self.decide(false),
                GuardKind::Any | GuardKind::Words => {}
                GuardKind::Rust => self.choice.at = self.class,
                GuardKind::Else => self.search(0, numbers),
            },
            None => self.search(0, numbers),
        }
    }

    /// Whether the guard of this class is the next to try.
    #[inline(always)]
    #[must_use]
    pub fn asks(&self, class: usize) -> bool {
        self.choice.at == class
    }

    /// Takes the value of a guard in Rust, and goes on to the next.
    #[inline]
    pub fn guard(&mut self, holds: bool, numbers: &Numbers) {
        let at = self.choice.at;
        if at == self.class {
            self.decide(holds);
        } else if !(holds && self.accept(at)) {
            self.search(at + 1, numbers);
        }
    }

    fn search(&mut self, mut at: usize, numbers: &Numbers) {
        let classes = &*self.link.space.classes;
        while at < classes.len() {
            let class = &classes[at];
            let is_settled = match class.spec.guard {
                GuardKind::Rust => return self.choice.at = at,
                GuardKind::Arithmetic => {
                    class.sides().guard.holds(numbers, &None) && self.accept(at)
                }
                GuardKind::Any => !self.is_named() && !class.has_result() && self.take(at),
                GuardKind::Words | GuardKind::Else => false,
            };
            if is_settled {
                return;
            }
            at += 1;
        }

        let is_else = |class: &Class| matches!(class.spec.guard, GuardKind::Else);
        match classes.iter().position(is_else) {
            _ if self.is_named() => self.decide(true),
            Some(otherwise) if !self.choice.guard_held && self.take(otherwise) => {}
            _ => self.decide(!self.link.space.fit_by_result.is_empty()),
        }
    }

    /// The `bool` guard of a class held. Tells whether that ends the search.
    fn accept(&mut self, class: usize) -> bool {
        self.choice.guard_held = true;
        if self.is_named() {
            // The named class is `else`.
            self.decide(false);
        }
        self.is_named() || self.take(class)
    }

    fn take(&mut self, class: usize) -> bool {
        let can_prove = self.has_assertion || self.link.space.classes[class].has_result();
        if can_prove {
            self.class = class;
            // An earlier class may yet take the hit, each time, and this one would always lack it.
            let is_final = self
                .link
                .space
                .fit_by_result
                .first()
                .is_none_or(|first| class < *first);
            self.wants_values |= is_final && self.lacks_evidence();
            self.decide(true);
        }
        can_prove
    }

    #[inline(always)]
    fn decide(&mut self, fits: bool) {
        self.choice.at = UNKNOWN;
        if !fits {
            self.choice.fits = false;
            self.wants_values = true;
        }
    }

    fn lacks_evidence(&self) -> bool {
        self.link.space.classes[self.class].hits.load(Relaxed) == 0
    }

    pub(super) fn guard_being_tried(&self) -> String {
        let class = self.link.space.classes.get(self.choice.at);
        class.map(Class::name).unwrap_or_default().to_owned()
    }

    /// Lets the call go ahead, if the input fits.
    #[inline]
    #[track_caller]
    pub fn admit(&mut self, numbers: &Numbers, inputs: &[Value<'_>]) {
        self.stage = Stage::Admitted;
        if self.wants_values {
            self.note_inputs(inputs);
            if !self.choice.fits {
                return self.fail(match self.is_named() {
                    true => Cause::OutsideClass,
                    false => Cause::NoClass,
                });
            }
        }
        self.link.space.watch.see(numbers);
    }

    /// Whether this class may still turn out to be the one, so that its `old(..)` is needed.
    #[must_use]
    pub fn may_check(&self, class: usize) -> bool {
        class == self.class
            || (class < self.class && self.link.space.classes[class].fits_by_result())
    }

    /// Whether the result of this class is to be evaluated. Those guarded by `_` are offered first.
    pub fn checks(&mut self, class: usize) -> bool {
        self.choice.at = class;
        !self.choice.result_held && self.may_check(class)
    }

    /// Takes the value of a result in Rust.
    #[inline(always)]
    pub fn result(&mut self, holds: bool) {
        self.choice.result_held = holds;
        if holds && self.choice.at != UNKNOWN {
            self.class = self.choice.at;
        }
    }

    /// Takes the value of a result that is an expression to equal.
    #[inline]
    pub fn equals(&mut self, holds: bool, expected: Value<'_>) {
        if !holds && (self.is_named() || self.choice.at == self.class) {
            self.notes().expected = Some(text(expected));
        }
        self.result(holds);
    }

    /// Ends the check of a call that returned. `values` are the inputs, then the output, and then
    /// whatever the call changed.
    #[inline]
    #[track_caller]
    pub fn returned(&mut self, numbers: &Numbers, out: &Option<Number>, values: &[Value<'_>]) {
        let (class, sides) = match self.link.named {
            Some(class) => (class, self.link.sides),
            None => match self.prefer_earlier(&|class| class.sides().result.holds(numbers, out)) {
                Some(class) => (class, class.sides()),
                None => return self.refuse(Cause::NoClass, values),
            },
        };
        match class.spec.result {
            ResultKind::Unchecked => {}
            ResultKind::Rust if self.choice.result_held => {}
            ResultKind::Arithmetic if sides.result.holds(numbers, out) => {}
            ResultKind::Rust | ResultKind::Arithmetic => {
                return self.refuse(Cause::WrongResult, values);
            }
            ResultKind::Panics => return self.refuse(Cause::NoPanic, values),
        }
        self.pass(values);
    }

    #[cold]
    #[track_caller]
    fn refuse(&mut self, cause: Cause, values: &[Value<'_>]) {
        self.note_inputs(values);
        self.fail(cause);
    }

    /// Ends the check of a call that panicked.
    #[track_caller]
    pub fn panicked(&mut self, payload: Payload, inputs: &[Value<'_>]) {
        let message = message(&payload);
        let class = self
            .link
            .named
            .or_else(|| self.prefer_earlier(&|class| class.expects_panic(message)));
        self.notes().panic = Some(text(&message.unwrap_or("<not text>")));
        match class {
            Some(class) if class.expects_panic(message) => self.pass(inputs),
            class => self.refuse(Cause::of_panic(class), inputs),
        }
    }

    /// Moves to an earlier class that is guarded by `_` and whose result holds, if there is one,
    /// and gives the class at stake.
    fn prefer_earlier(&mut self, holds: &dyn Fn(&Class) -> bool) -> Option<&'static Class> {
        let earlier = self.link.space.fit_by_result.iter();
        let mut earlier = earlier.take_while(|&&class| class < self.class);
        if let Some(&class) = earlier.find(|&&class| holds(&self.link.space.classes[class])) {
            self.class = class;
        }
        self.wants_values |= self.class != UNKNOWN && self.lacks_evidence();
        self.link.space.classes.get(self.class)
    }

    fn is_named(&self) -> bool {
        self.link.named.is_some()
    }

    #[inline(always)]
    fn pass(&mut self, values: &[Value<'_>]) {
        self.stage = Stage::Checked;
        if self.wants_values {
            self.note_inputs(values);
        }
    }

    #[cold]
    fn note_inputs(&mut self, values: &[Value<'_>]) {
        let names = self.site.names();
        self.notes().set_values(named(names, values));
    }
}
