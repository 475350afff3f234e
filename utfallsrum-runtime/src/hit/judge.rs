//! From the call on: holds its output, or its panic, to the results of the chosen classes.
//!
//! A class that is guarded by `_` and has a checked result is *offered* the output: the input fits
//! it if that result holds. The result of any other chosen class must hold.

use utfallsrum_core::model::ClassResult;
use utfallsrum_core::number::Number;

use super::failure::Fault;
use super::{Hit, Stage};
use crate::class_set::ClassSet;
use crate::probe::{Detail, Payload, Value, message, text};
use crate::site::Choice;
use crate::tracked::Class;
use crate::watch::Numbers;

impl Hit {
    /// Follows the last `old(..)`, so that a panic of the call is not blamed on the class of that one.
    #[inline(always)]
    pub fn olds_are_taken(&mut self) {
        self.stage = Stage::Open;
    }

    /// Whether to evaluate the result of this class, or an `old(..)` of it. A hit that names its class
    /// does not ask.
    #[inline]
    pub fn checks(&mut self, class: usize) -> bool {
        match self.classes {
            ClassSet::One(chosen) if chosen != class => return false,
            _ if !self.classes.contains(class) => return false,
            _ => self.wait_for(Stage::Result, class),
        }
        true
    }

    /// The position of the class that `hit!(_, ..)` has chosen, or one that no class has.
    #[inline]
    #[must_use]
    pub fn only_class(&self) -> usize {
        match self.classes {
            ClassSet::One(chosen) => chosen,
            ClassSet::Empty | ClassSet::Many(_) => usize::MAX,
        }
    }

    /// Like [`checks`](Self::checks), for a class that is offered the output. The expansion asks about
    /// these first, since one may replace the chosen class.
    pub fn offers(&mut self, class: usize) -> bool {
        match (self.site.choice, &self.classes) {
            (Choice::Named(_), _) => return false,
            (Choice::First(_), &ClassSet::One(chosen)) if chosen < class => return false,
            (Choice::First(_) | Choice::All(_), _) => self.wait_for(Stage::Result, class),
        }
        true
    }

    /// Takes the value of the result that is being evaluated.
    #[inline]
    pub fn result(&mut self, holds: bool) {
        if let Stage::Result = self.stage {
            self.chosen_result(&self.link.space.classes[self.awaited], holds);
        } else if !holds {
            self.blame_all(Fault::WrongResult);
        }
    }

    fn chosen_result(&mut self, class: &Class, holds: bool) {
        self.stage = Stage::Open;
        match (class.fits_by_result(), holds) {
            (true, true) => _ = self.take(class),
            (false, false) => self.blame(ClassSet::One(class.position), Fault::WrongResult),
            (true, false) | (false, true) => {}
        }
    }

    /// Like [`result`](Self::result), for a result that is a value to equal.
    #[inline]
    pub fn equals(&mut self, holds: bool, expected: Value<'_>) {
        if holds && let Stage::Open = self.stage {
            return;
        }
        let had_fault = self.has_fault();
        self.result(holds);
        if self.has_fault() && !had_fault {
            self.notes().expected = Some(text(expected, Detail::AllValues));
        }
    }

    /// Takes the value of the space's `always(..)` at this position.
    pub fn always(&mut self, position: usize, holds: bool) {
        if !holds {
            self.blame_all(Fault::Always(&self.link.space.always[position]));
        }
    }

    /// Evaluates the quoted result of an offered class.
    pub fn offer(&mut self, class: usize, numbers: &Numbers, out: &Option<Number>) {
        if self.offers(class) {
            self.result(self.link.space.classes[class].allows_return(numbers, out));
        }
    }

    /// Ends the check of a call that returned. `values` are the inputs, then the output, and then
    /// whatever the call changed.
    #[inline]
    #[track_caller]
    pub fn returned(&mut self, values: &[Value<'_>]) {
        // The results in Rust have been judged by now.
        match self.link.named {
            Some(class) if !matches!(class.declared.result, ClassResult::Panics(_)) => {}
            _ => self.judge_return(&[], &None),
        }
        self.end_call(values);
    }

    /// Like [`returned`](Self::returned), where a result may be quoted arithmetic.
    #[inline]
    #[track_caller]
    pub fn returned_number(
        &mut self,
        numbers: &Numbers,
        out: &Option<Number>,
        values: &[Value<'_>],
    ) {
        match self.link.named {
            Some(class) if class.allows_return(numbers, out) => {}
            _ => self.judge_return(numbers, out),
        }
        self.end_call(values);
    }

    #[inline(always)]
    #[track_caller]
    fn end_call(&mut self, values: &[Value<'_>]) {
        self.stage = Stage::Checked;
        if !matches!(self.detail, Detail::Nothing) {
            self.show(values);
        }
    }

    fn judge_return(&mut self, numbers: &Numbers, out: &Option<Number>) {
        self.judge(Fault::NoClass, &|class| match class.declared.result {
            ClassResult::Panics(_) => Some(Fault::NoPanic),
            _ => (!class.allows_return(numbers, out)).then_some(Fault::WrongResult),
        });
    }

    /// Ends the check of a call that panicked.
    #[track_caller]
    pub fn panicked(&mut self, payload: Payload, inputs: &[Value<'_>]) {
        let message = message(&payload).unwrap_or_default();
        let fault = |class: &Class| match &class.declared.result {
            ClassResult::Panics(wanted) if wanted.is_empty() && is_unwritten(message) => {
                Some(Fault::Unwritten)
            }
            ClassResult::Panics(wanted) if message.contains(wanted) => None,
            ClassResult::Panics(_) => Some(Fault::WrongPanic),
            _ => Some(Fault::Panicked),
        };
        let space = self.link.space;
        for &class in &space.fit_by_result {
            if self.offers(class) && fault(&space.classes[class]).is_none() {
                self.take(&space.classes[class]);
            }
        }
        self.judge(Fault::Panicked, &fault);
        self.stage = Stage::Checked;
        if self.detail > Detail::Source {
            self.notes().set_panic(&payload);
            self.show(inputs);
        }
    }

    /// Blames each chosen class for which there is a `fault`, or notes `if_none` if none is chosen.
    fn judge(&mut self, if_none: Fault, fault: &dyn Fn(&Class) -> Option<Fault>) {
        if let ClassSet::Empty = self.classes {
            self.blame_all(if_none);
        }
        for position in self.classes {
            let class = &self.link.space.classes[position];
            self.want_evidence(class);
            if let Some(fault) = fault(class) {
                self.blame(ClassSet::One(position), fault);
            }
        }
    }
}

/// Whether a panic is that of `todo!` or `unimplemented!`, which std tells only by its message.
fn is_unwritten(message: &str) -> bool {
    let start = message.split(": ").next();
    matches!(start, Some("not yet implemented" | "not implemented"))
}
