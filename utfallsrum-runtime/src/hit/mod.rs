//! The checker. The expansion of each `hit!`, and of each round of a `sweep!`, drives one [`Hit`]
//! through these steps:
//!
//! | Steps | Do | In |
//! |---|---|---|
//! | `begin`, `function` | Find the space, and make sure that the call is of its function | here |
//! | `enter`, `guard`.., `admit` | Choose the classes that the input fits | `choose` |
//! | `splits`, `split` | Narrow a class that has `#[each]` to a cell, here or after the call | `split` |
//! | `result`.., `always`.., `returned` or `panicked` | Hold the output to the results of those classes | `judge` |
//! | `compared` or `asserted` | Take the hit's own assertion, and credit the classes | here |
//!
//! A step that finds a fault marks the class as failed at once. The test panics at the next step that
//! has the values to show. A panic from elsewhere fails the class when the `Hit` is dropped.

mod choose;
mod failure;
mod judge;
mod ledger;
mod split;

use std::any::type_name;
use std::fmt::{Arguments, Display};
use std::mem::{self, ManuallyDrop};
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::panicking;

use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::Fact;

use crate::class_set::ClassSet;
use crate::probe::{Detail, SameFunction, Value, catch, text};
use crate::site::{Link, Site};
use crate::tracked::Class;
use crate::watch::Numbers;
use failure::{Fault, Notes};
use ledger::Ledger;
pub use split::Falls;

/// The fields that start as zeros stand together at the end, so that `begin` clears them in a few writes.
#[repr(C)]
pub struct Hit {
    site: &'static Site,
    link: Link,
    location: &'static Location<'static>,
    /// The classes at stake: the named one, or those that the input has been found to fit.
    classes: ClassSet,
    /// Whether no hit has passed at this site yet.
    pub is_first: bool,
    /// How much to format. A failure and the first hit of a class show values.
    pub detail: Detail,
    /// A hit in a `Drop` may run while its thread is already unwinding, through no fault of its own.
    was_panicking: bool,
    /// Dropped by hand, because in an unoptimised build drop glue would slow every hit down.
    extras: ManuallyDrop<Extras>,
    /// The position of the class whose guard or result the expansion is evaluating.
    awaited: usize,
    stage: Stage,
    /// Whether a `bool` guard has held, which rules out `else` and any later `else if`.
    any_held: bool,
    /// Whether a failure waits for the end of the hit, where the user's message is evaluated.
    awaits_message: bool,
}

/// Displays as the call that a sweep is making, in Rust.
type Input = Arc<dyn Display + Send + Sync>;

/// What most hits do without.
struct Extras {
    /// Where inner hits deposit what they prove, if this hit leaves the calls to them.
    ledger: Option<&'static Ledger>,
    /// The input that a sweep is trying.
    input: Option<Input>,
    notes: Option<Box<Notes>>,
}

const NO_EXTRAS: ManuallyDrop<Extras> = ManuallyDrop::new(Extras {
    ledger: None,
    input: None,
    notes: None,
});

/// It holds no data, which would make each change of stage several times slower in an unoptimised build.
#[derive(Clone, Copy)]
enum Stage {
    /// Waiting for no guard and no result.
    Open,
    /// Waiting for the guard of the `awaited` class.
    Guard,
    /// Waiting for the result of the `awaited` class.
    Result,
    Checked,
    Over,
    /// Over, and with no [`Extras`] to drop.
    Spotless,
}

impl Hit {
    #[inline]
    #[track_caller]
    #[must_use]
    pub fn begin(site: &'static Site) -> Self {
        let (link, is_first) = match site.warm.get() {
            Some(link) => (*link, false),
            None => (site.look_up(), true),
        };
        Self {
            site,
            link,
            location: Location::caller(),
            classes: match link.named {
                Some(class) => ClassSet::One(class.position),
                None => ClassSet::Empty,
            },
            stage: Stage::Open,
            awaited: 0,
            any_held: false,
            is_first,
            detail: if is_first {
                link.space.detail
            } else {
                Detail::Nothing
            },
            awaits_message: false,
            was_panicking: panicking(),
            extras: NO_EXTRAS,
        }
    }

    /// Makes this the check of one input of a sweep.
    pub(crate) fn try_input(&mut self, input: Input) {
        self.extras.input = Some(input);
    }

    /// Leaves the calls to inner hits.
    pub fn share(&mut self) -> &'static Ledger {
        let ledger = Ledger::open(self.site, self.location);
        self.extras.ledger.insert(ledger)
    }

    /// Begins the check of one call for the hit that shared `ledger`.
    #[must_use]
    #[track_caller]
    pub fn inner(site: &'static Site, ledger: &Ledger) -> Self {
        let mut hit = Self::begin(site);
        ledger.with(site, &mut |outer| hit.location = outer.location);
        hit
    }

    /// Ends an inner hit.
    pub fn deposit(&mut self, ledger: &Ledger) {
        for class in self.classes {
            self.leave_evidence(&self.link.space.classes[class]);
            ledger.with(self.site, &mut |outer| outer.proved.insert(class));
        }
        self.stage = Stage::Over;
    }

    /// For the meter: the id of the space's declaration.
    #[inline]
    #[must_use]
    pub fn space_id(&self) -> u64 {
        self.link.space.declaration.id.0
    }

    /// For the meter: the positions in the declaration of the classes at stake.
    #[inline]
    pub fn classes(&self) -> impl Iterator<Item = usize> + use<> {
        let classes = &self.link.space.classes;
        self.classes.filter_map(|class| classes[class].recorded)
    }

    pub fn await_message(&mut self) {
        self.awaits_message = true;
    }

    /// Gives back the called function. The bound makes it the one that the declared path names here.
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
    fn identify(&mut self, function: &'static str, scope: &str) {
        let space = self.link.space;
        let is_new = space.callee.first.get().is_none();
        self.site.calls_function.store(true, Relaxed);
        if let Some(namesake) = space.callee.refuse(function, scope, self.site.module) {
            self.blame_all(Fault::Namesake(namesake));
            self.raise();
        } else if is_new {
            let called = || Some(Fact::Called(function.to_owned()));
            space.recorder.write(&called);
        }
    }

    /// Takes the values of the guards' named constants, and the types of their expressions.
    pub fn describe(&self, constants: &Numbers, types: &[(usize, Option<NumberType>)]) {
        self.link.space.watch.describe(constants, types);
    }

    /// Fails the hit unless a witnessed call has run since the site's count was `before`.
    pub fn require_run(&mut self, before: usize) {
        self.collect();
        // A checked call that was skipped is another fault, and an input that a sweep skipped is none.
        let expects_run = self.has_checked_call() || self.is_described();
        if expects_run && self.site.runs() == before {
            self.blame_all(Fault::NotRun);
        }
    }

    /// Whether the hit fails, given whether its assertion did, and so needs the user's message.
    #[must_use]
    pub fn needs_message(&self, assertion_failed: bool) -> bool {
        assertion_failed || self.has_fault()
    }

    pub fn explain(&mut self, message: Arguments<'_>) {
        self.notes().message = Some(message.to_string());
    }

    /// Ends a hit whose assertion is a comparison.
    #[inline]
    #[track_caller]
    pub fn compared(&mut self, holds: bool, left: Value<'_>, right: Value<'_>) {
        if !(holds && self.count_repeat()) {
            self.end_comparison(holds, left, right);
        }
    }

    #[track_caller]
    fn end_comparison(&mut self, holds: bool, left: Value<'_>, right: Value<'_>) {
        let detail = if holds {
            self.detail
        } else {
            Detail::AllValues
        };
        // As evidence, the values of a checked call already have the output, which is one side.
        if !holds || (detail > Detail::Source && !self.has_checked_call()) {
            self.notes().sides = vec![("left", text(left, detail)), ("right", text(right, detail))];
        }
        self.end(holds);
    }

    /// Ends any other hit.
    #[inline]
    #[track_caller]
    pub fn asserted(&mut self, failed: bool) {
        if failed || !self.count_repeat() {
            self.end(!failed);
        }
    }

    /// The fast path of [`end`](Self::end), for a named class at a site where a hit has passed before.
    #[inline(always)]
    fn count_repeat(&mut self) -> bool {
        if let Some(class) = self.link.named
            && let Detail::Nothing = self.detail
            && (class.is_described || matches!(self.stage, Stage::Checked))
        {
            self.stage = Stage::Spotless;
            class.hits.fetch_add(1, Relaxed);
            return true;
        }
        false
    }

    /// Fails the hit, or credits its classes.
    #[track_caller]
    fn end(&mut self, assertion_holds: bool) {
        self.collect();
        if !assertion_holds {
            self.blame_all(Fault::Assertion);
        } else if !(self.has_checked_call() || self.is_described()) {
            self.blame_all(Fault::NoCall);
        }
        self.awaits_message = false;
        self.raise();

        let ran = self.site.calls_function.load(Relaxed);
        for class in self.classes {
            let class = &self.link.space.classes[class];
            self.leave_evidence(class);
            self.link.space.credit(class, ran);
        }
        self.stage = Stage::Over;
        if self.is_first {
            // The next hit here may land in another cell.
            let Link { space, named } = self.link;
            let named = named.map(|class| &space.classes[class.written]);
            let _ = self.site.warm.set(Link { space, named });
        }
    }

    /// Gives the class the source and the values of this hit, unless it has evidence already.
    fn leave_evidence(&self, class: &Class) {
        class.evidence.get_or_init(|| {
            let Extras { input, notes, .. } = &*self.extras;
            let source = input.as_ref().map(|call| call.to_string().into());
            let values = notes.as_deref().map(Notes::evidence).unwrap_or_default();
            (source.unwrap_or(self.site.source().into()), values)
        });
    }

    /// Takes over the classes that inner hits proved.
    fn collect(&mut self) {
        match self.extras.ledger.take().map(Ledger::close) {
            None | Some(ClassSet::Empty) => {}
            Some(proved) => {
                (self.classes, self.stage) = (proved, Stage::Checked);
                // These may be cells of the named class, which `count_repeat` would not credit.
                if self
                    .link
                    .named
                    .is_some_and(|class| class.recorded.is_none())
                {
                    self.detail = self.detail.max(Detail::Source);
                }
            }
        }
    }

    #[inline(always)]
    fn wait_for(&mut self, stage: Stage, class: usize) {
        self.stage = stage;
        self.awaited = class;
    }

    pub(crate) fn has_checked_call(&self) -> bool {
        matches!(self.stage, Stage::Checked)
    }

    /// For a sweep: the positions of the classes that the input fits.
    #[inline]
    pub(crate) fn fitted(&self) -> ClassSet {
        self.classes
    }

    /// For a sweep: whether the hit has reported its failure, or has otherwise ended.
    #[inline]
    pub(crate) fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Over)
    }

    fn is_described(&self) -> bool {
        self.link.named.is_some_and(|class| class.is_described)
    }

    fn has_fault(&self) -> bool {
        matches!(&self.extras.notes, Some(notes) if notes.fault.is_some())
    }

    fn notes(&mut self) -> &mut Notes {
        self.extras.notes.get_or_insert_default()
    }

    /// Formats the values from here on, if they will be the evidence of `class`.
    fn want_evidence(&mut self, class: &Class) {
        if class.is_unhit() && class.recorded.is_some() {
            self.detail = self.detail.max(self.link.space.detail);
        }
    }

    /// Marks `classes` as failed, or the space itself if there are none. The hit reports its first fault.
    #[cold]
    fn blame(&mut self, mut classes: ClassSet, fault: Fault) {
        self.notes().blamed.extend(classes);
        let first = classes.next();
        for class in [first].into_iter().chain(classes.map(Some)) {
            self.link.space.mark_failed(class, self.location);
        }
        self.detail = Detail::AllValues;
        self.notes().fault.get_or_insert((fault, first));
    }

    #[cold]
    fn blame_all(&mut self, fault: Fault) {
        self.blame(self.classes, fault);
    }

    /// Formats the values if they are wanted, and then panics if the hit has a fault.
    #[cold]
    #[track_caller]
    fn show(&mut self, values: &[Value<'_>]) {
        let (names, detail) = (self.site.names(), self.detail);
        if detail > Detail::Source {
            self.notes().set_values(names, values, detail);
        }
        self.raise();
    }

    /// Panics if the hit has a fault, unless the user's message is still to come.
    #[track_caller]
    fn raise(&mut self) {
        if self.has_fault() && !self.awaits_message {
            self.stage = Stage::Over;
            panic!("{}", self.report());
        }
    }

    fn report(&mut self) -> String {
        let mut notes = mem::take(self.notes());
        notes.spared = self
            .classes
            .into_iter()
            .find(|class| !notes.blamed.contains(class));
        notes.report(self.link.space, self.site, self.extras.input.as_ref())
    }

    /// Handles a hit that was left early: by a panic, by `?`, or as part of a future that was dropped.
    #[cold]
    fn abandon(&mut self) {
        let has_inner_hits = self.extras.ledger.is_some();
        self.collect();
        if panicking() && !self.was_panicking {
            match self.stage {
                Stage::Guard => self.blame_all(self.guard_panicked()),
                Stage::Result => self.blame(ClassSet::One(self.awaited), Fault::Interrupted),
                _ => self.blame_all(Fault::Interrupted),
            }
            // An inner hit has reported for itself. `eprintln!` goes through the harness's capture, but
            // it panics if stderr is closed, and a second panic would abort.
            if !has_inner_hits {
                let _ = catch(|| eprintln!("{}", self.report()));
            }
        } else if !panicking() {
            self.awaits_message = false;
            self.raise();
        }
    }

    fn clean_up(&mut self) {
        if !matches!(self.stage, Stage::Over) {
            self.abandon();
        }
        *self.extras = ManuallyDrop::into_inner(NO_EXTRAS);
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
