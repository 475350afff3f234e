//! One run of a `sweep!`. Its expansion loops over the steps of a hit's call, but an input is
//! checked against every class that it fits, and one that fits none is skipped.

use std::any::type_name;
use std::cell::Cell;
use std::panic::Location;
use std::thread::panicking;

use utfallsrum_core::boundary::sweep_values;
use utfallsrum_core::number::{Number, NumberType};
use utfallsrum_core::record::Evidence;
use utfallsrum_core::spec::{GuardKind, ResultKind};

use crate::hit::failure::{Cause, Notes, named, print_while_panicking};
use crate::probe::{Overflow, Payload, SameFunction, Sweepable, Ty, Value, message, text};
use crate::recording;
use crate::site::Site;
use crate::tracked::{Class, Numbers, Tracked};

/// The most combinations of values that one sweep tries.
const MOST_COMBINATIONS: u128 = 1_000_000;

pub struct Sweep {
    site: &'static Site,
    space: &'static Tracked,
    location: &'static Location<'static>,
    /// The source of the call, cut at each `_`.
    template: &'static [&'static str],
    holes: Vec<Hole>,
    /// The first round makes no call. It shows the types, the constants and the other arguments.
    pub is_first: bool,
    pub wants_values: bool,
    is_started: bool,
    checked_any: bool,
    has_failed: Cell<bool>,
    input: Input,
}

struct Hole {
    slot: usize,
    ty: NumberType,
    values: Vec<Number>,
    at: usize,
}

/// The check of one combination.
#[derive(Default)]
struct Input {
    /// The class whose guard or result the expansion is evaluating.
    at: Option<usize>,
    guard_held: bool,
    /// The classes to check, each with whether its result held.
    candidates: Vec<(usize, bool)>,
    guard_panic: Option<(usize, Payload)>,
    expected: Option<String>,
}

impl Sweep {
    #[track_caller]
    #[must_use]
    pub fn begin(site: &'static Site, template: &'static [&'static str]) -> Self {
        Self {
            site,
            space: recording::space_of(site),
            location: Location::caller(),
            template,
            holes: Vec::new(),
            is_first: true,
            wants_values: true,
            is_started: false,
            checked_any: false,
            has_failed: Cell::new(false),
            input: Input::default(),
        }
    }

    #[track_caller]
    pub fn function<D, C: SameFunction<D>>(&mut self, _: D, called: C, scope: &str) -> C {
        if self.is_first
            && let Err(namesake) = self
                .space
                .identify(type_name::<C>(), scope, self.site.module())
        {
            self.fail(None, Cause::Namesake(namesake), Notes::default());
        }
        called
    }

    pub fn describe(&self, constants: &Numbers, types: &[(usize, Option<NumberType>)]) {
        self.space.watch.describe(constants, types);
    }

    /// Moves to the next combination, and tells whether there is one.
    #[track_caller]
    pub fn advance(&mut self) -> bool {
        self.input = Input::default();
        if !self.is_started {
            self.is_started = true;
            return true;
        } else if self.is_first {
            self.is_first = false;
            return true;
        }
        for hole in self.holes.iter_mut().rev() {
            hole.at = (hole.at + 1) % hole.values.len();
            if hole.at > 0 {
                return true;
            }
        }
        assert!(
            self.checked_any,
            "sweep of `{}` checked nothing: no value of `{}` fits a class with a checked result",
            self.space.name(),
            self.site.source(),
        );
        false
    }

    /// The current value of a `_`, which stands for the parameter in `slot`.
    pub fn value<T: Sweepable>(&mut self, hole: usize, slot: usize, _: Ty<T>) -> T {
        if self.is_first {
            let ty = T::number_type();
            let values = sweep_values(ty, &[]);
            self.holes.push(Hole {
                slot,
                ty,
                values,
                at: 0,
            });
        }
        let hole = &self.holes[hole];
        T::from_number(hole.values[hole.at])
    }

    #[track_caller]
    pub fn enter(&mut self, numbers: &Numbers) {
        match self.is_first {
            true => self.plan(numbers),
            false => self.search(0, numbers),
        }
    }

    #[track_caller]
    fn plan(&mut self, numbers: &Numbers) {
        let mut given = numbers.to_vec();
        for hole in &self.holes {
            given.get_mut(hole.slot).map(Option::take);
        }
        let mut combinations = 1_u128;
        for hole in &mut self.holes {
            let boundaries = self.space.watch.worth_trying(hole.slot, hole.ty, &given);
            hole.values = sweep_values(hole.ty, &boundaries);
            combinations = combinations.saturating_mul(hole.values.len() as u128);
        }
        assert!(
            combinations <= MOST_COMBINATIONS,
            "sweep of `{}` refused: `{}` has {combinations} combinations, and the limit is \
             {MOST_COMBINATIONS}; give some of its `_` a value",
            self.space.name(),
            self.site.source(),
        );
    }

    #[must_use]
    pub fn asks(&self, class: usize) -> bool {
        self.input.at == Some(class)
    }

    pub fn guard(&mut self, holds: Result<bool, Payload>, numbers: &Numbers) {
        let Some(at) = self.input.at.take() else {
            return;
        };
        match holds {
            Ok(holds) => {
                self.consider(at, holds);
                self.search(at + 1, numbers);
            }
            Err(payload) => {
                self.input.candidates.clear();
                let overflowed = payload.is::<Overflow>()
                    || message(&payload).is_some_and(|message| message.ends_with("with overflow"));
                self.input.guard_panic = (!overflowed).then_some((at, payload));
            }
        }
    }

    fn search(&mut self, from: usize, numbers: &Numbers) {
        let classes = &*self.space.classes;
        for (at, class) in classes.iter().enumerate().skip(from) {
            match class.spec.guard {
                GuardKind::Rust => return self.input.at = Some(at),
                GuardKind::Arithmetic => {
                    self.consider(at, class.sides().guard.holds(numbers, &None))
                }
                GuardKind::Any | GuardKind::Else | GuardKind::Words => {}
            }
        }
        for (at, class) in classes.iter().enumerate() {
            let is_else = class.spec.guard == GuardKind::Else && class.has_result();
            if class.fits_by_result() || (is_else && !self.input.guard_held) {
                self.input.candidates.push((at, false));
            }
        }
    }

    fn consider(&mut self, class: usize, guard_holds: bool) {
        self.input.guard_held |= guard_holds;
        if guard_holds && self.space.classes[class].has_result() {
            self.input.candidates.push((class, false));
        }
    }

    /// Whether the function is to be called with this input.
    #[track_caller]
    pub fn admit(&mut self, numbers: &Numbers, inputs: &[Value<'_>]) -> bool {
        if let Some((class, payload)) = self.input.guard_panic.take() {
            let cause = Cause::GuardPanicked(self.space.classes[class].name().to_owned());
            self.fail(Some(class), cause, self.notes(inputs, Some(&payload)));
        }
        let fits = !self.input.candidates.is_empty();
        if fits {
            self.space.watch.see(numbers);
        }
        fits
    }

    #[must_use]
    pub fn may_check(&self, class: usize) -> bool {
        self.input.candidates.iter().any(|(c, _)| *c == class)
    }

    pub fn checks(&mut self, class: usize) -> bool {
        self.input.at = Some(class);
        self.may_check(class)
    }

    pub fn result(&mut self, holds: bool) {
        for (class, held) in &mut self.input.candidates {
            *held |= holds && self.input.at == Some(*class);
        }
    }

    pub fn equals(&mut self, holds: bool, expected: Value<'_>) {
        let is_owed = |class: usize| !self.space.classes[class].fits_by_result();
        if !holds && self.input.at.is_some_and(is_owed) {
            self.input.expected.get_or_insert_with(|| text(expected));
        }
        self.result(holds);
    }

    #[track_caller]
    pub fn returned(&mut self, numbers: &Numbers, out: &Option<Number>, values: &[Value<'_>]) {
        for (class, held) in &mut self.input.candidates {
            *held |= self.space.classes[*class]
                .sides()
                .result
                .holds(numbers, out);
        }
        self.judge(values, None);
    }

    #[track_caller]
    pub fn panicked(&mut self, payload: Payload, inputs: &[Value<'_>]) {
        for (class, held) in &mut self.input.candidates {
            *held = self.space.classes[*class].expects_panic(message(&payload));
        }
        self.judge(inputs, Some(&payload));
    }

    #[track_caller]
    fn judge(&mut self, values: &[Value<'_>], panic: Option<&Payload>) {
        let classes = &*self.space.classes;
        let candidates = || self.input.candidates.iter().copied();
        let held = || candidates().filter_map(|(class, held)| held.then_some(class));
        let is_broken = |&(class, held): &(usize, bool)| !held && !classes[class].fits_by_result();
        let broken: Vec<usize> = candidates().filter(is_broken).map(|(c, _)| c).collect();
        if !broken.is_empty() || held().next().is_none() {
            for &class in &broken {
                self.space.mark_failed(class, self.location);
            }
            let class = broken.first().map(|&class| &classes[class]);
            let cause = match (panic, class.map(|class| class.spec.result)) {
                (Some(_), _) => Cause::of_panic(class),
                (None, Some(ResultKind::Panics)) => Cause::NoPanic,
                (None, Some(_)) => Cause::WrongResult,
                (None, None) => Cause::NoClass,
            };
            self.fail(broken.first().copied(), cause, self.notes(values, panic));
        }
        for class in held() {
            self.space.credit(class, &mut || Evidence {
                source: self.call(),
                values: self.notes(values, panic).evidence(),
            });
        }
        self.checked_any = true;
    }

    fn notes(&self, values: &[Value<'_>], panic: Option<&Payload>) -> Notes {
        let mut notes = Notes {
            expected: self.input.expected.clone(),
            panic: panic.map(|payload| text(&message(payload).unwrap_or("<not text>"))),
            ..Notes::default()
        };
        notes.set_values(named(self.site.names(), values));
        notes
    }

    /// The call with the current values, as Rust.
    fn call(&self) -> String {
        let values = self.holes.iter().map(|hole| literal(hole.values[hole.at]));
        let values = values.chain(std::iter::repeat(String::new()));
        let pieces = self.template.iter().zip(values);
        pieces
            .map(|(piece, value)| format!("{piece}{value}"))
            .collect()
    }

    #[track_caller]
    fn fail(&self, class: Option<usize>, cause: Cause, notes: Notes) -> ! {
        panic!("{}", self.report(class, cause, notes));
    }

    /// Fails the class, and says why.
    fn report(&self, class: Option<usize>, cause: Cause, mut notes: Notes) -> String {
        self.has_failed.set(true);
        if let Some(class) = class {
            self.space.mark_failed(class, self.location);
        }
        let class = class.map(|class| &self.space.classes[class]);
        let name = class.map_or("_", Class::name);
        notes.to_paste = Some(format!("hit!({name}, {});", self.call()));
        notes.cause = Some(cause);
        notes.report(self.space, class, self.site.source())
    }
}

/// A result that panics must not leave its class with the credit of earlier inputs.
impl Drop for Sweep {
    fn drop(&mut self) {
        if let Some(class) = self.input.at
            && panicking()
            && self.input.candidates.contains(&(class, false))
            && !self.has_failed.get()
        {
            let notes = Notes::default();
            print_while_panicking(&self.report(Some(class), Cause::Interrupted, notes));
        }
    }
}

fn literal(number: Number) -> String {
    let (ty, digits) = (number.ty, number.to_string());
    match digits.as_str() {
        "NaN" => format!("{ty}::NAN"),
        "inf" => format!("{ty}::INFINITY"),
        "-inf" => format!("{ty}::NEG_INFINITY"),
        _ if ty.is_float() && !digits.contains(['.', 'e']) => digits + ".0",
        _ => digits,
    }
}
