//! Notes which boundary values the hits of a space have tried.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use utfallsrum_core::boundary::{self, Border};
use utfallsrum_core::notation::Constant;
use utfallsrum_core::number::{Number, NumberType};
use utfallsrum_core::record::{Fact, SpaceId};
use utfallsrum_core::spec::{BorderSpec, Limit};

/// The numbers of one call, by slot. `Spec::slots` says what each one is.
pub(crate) type Numbers = [Option<Number>];

const TYPES: usize = NumberType::ALL.len();

/// A prime, because the low bits of round floats are all zero.
const BUCKETS: usize = 127;

/// Where the facts of one space go as they happen: to a record file, or nowhere.
#[derive(Clone, Copy)]
pub(crate) struct Recorder(pub(crate) SpaceId, pub(crate) Option<fn(SpaceId, Fact)>);

impl Recorder {
    /// Makes the fact only if it will be written, since making one allocates.
    pub(crate) fn write(self, fact: &dyn Fn() -> Option<Fact>) {
        if let Some(write) = self.1
            && let Some(fact) = fact()
        {
            write(self.0, fact);
        }
    }
}

/// Locks a mutex even if a failing test has poisoned it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Watch {
    recorder: Recorder,
    slots: Box<[Slot]>,
}

/// One expression that guards compare.
struct Slot {
    subject: String,
    /// Each comparison, with the value of its named constant once a hit has shown that.
    borders: Vec<(BorderSpec, OnceLock<Number>)>,
    points: Mutex<Points>,
    /// For each type, and each rank modulo [`BUCKETS`], the number of untried boundary values, plus
    /// one until the type is known. A zero spares a hit the lock and the search.
    untried: [[AtomicU32; BUCKETS]; TYPES],
}

struct Points {
    /// The types that hits have shown. A generic function may be hit with several.
    is_known: [bool; TYPES],
    /// The sorted boundary values of those types, each with whether a hit tried it.
    values: Vec<(Number, bool)>,
}

impl Watch {
    pub(crate) fn new(recorder: Recorder, subjects: Vec<String>, borders: Vec<BorderSpec>) -> Self {
        let mut by_slot = vec![Vec::new(); subjects.len()];
        for border in borders {
            by_slot[border.slot].push((border, OnceLock::new()));
        }
        let slot = |(subject, borders): (String, Vec<_>)| Slot {
            subject,
            points: Mutex::new(Points {
                is_known: [false; TYPES],
                // A border has at most three values of each type, so no hit has to allocate.
                values: Vec::with_capacity(3 * TYPES * borders.len()),
            }),
            borders,
            untried: const { [const { [const { AtomicU32::new(1) }; BUCKETS] }; TYPES] },
        };
        let slots = subjects.into_iter().zip(by_slot).map(slot).collect();
        Self { recorder, slots }
    }

    /// Takes the values of the named constants, and the types of the slots that are expressions.
    pub(crate) fn describe(&self, constants: &Numbers, types: &[(usize, Option<NumberType>)]) {
        for slot in &self.slots {
            for (border, constant) in &slot.borders {
                if let Limit::Constant(position) = border.limit
                    && let Some(value) = constants[position]
                    && constant.set(value).is_ok()
                {
                    self.recorder.write(&|| slot.named_border(border, constant));
                }
            }
        }
        for (slot, ty) in types.iter().filter_map(|&(slot, ty)| Some((slot, ty?))) {
            drop(self.points(&self.slots[slot], ty));
        }
    }

    /// Notes the numbers of an input that is passed to the function.
    #[inline(always)]
    pub(crate) fn see(&self, mut numbers: &Numbers) {
        let mut slots = &*self.slots;
        while let [number, other_numbers @ ..] = numbers
            && let [slot, other_slots @ ..] = slots
        {
            if let Some(number) = number
                && slot.untried[number.ty as usize][number.rank as usize % BUCKETS].load(Relaxed)
                    > 0
            {
                self.mark_tried(slot, *number);
            }
            numbers = other_numbers;
            slots = other_slots;
        }
    }

    #[cold]
    fn mark_tried(&self, slot: &Slot, number: Number) {
        let values = &mut self.points(slot, number.ty).values;
        if let Ok(at) = values.binary_search(&(number, false)) {
            values[at].1 = true;
            slot.bucket(number).fetch_sub(1, Relaxed);
            self.recorder.write(&|| Some(slot.seen(number)));
        }
    }

    /// The points of a slot, after adding those of `ty` if that type is new.
    fn points<'a>(&self, slot: &'a Slot, ty: NumberType) -> MutexGuard<'a, Points> {
        let mut points = lock(&slot.points);
        if !std::mem::replace(&mut points.is_known[ty as usize], true) {
            let values = slot.boundary_values(ty, &[]);
            points.values.extend(values.map(|value| (value, false)));
            points.values.sort_unstable();
            points.values.dedup();
            for (value, _) in points.values.iter().filter(|(value, _)| value.ty == ty) {
                slot.bucket(*value).fetch_add(1, Relaxed);
            }
            for bucket in &slot.untried[ty as usize] {
                bucket.fetch_sub(1, Relaxed);
            }
            self.recorder.write(&|| slot.typed(ty));
        }
        points
    }

    /// The boundary values of a slot, and those around the `given` parameters that it is compared with.
    pub(crate) fn worth_trying(&self, slot: usize, ty: NumberType, given: &Numbers) -> Vec<Number> {
        let slot = self.slots.get(slot).into_iter();
        Vec::from_iter(slot.flat_map(|slot| slot.boundary_values(ty, given)))
    }

    /// All that has been noted so far.
    pub(crate) fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for slot in &self.slots {
            let points = lock(&slot.points);
            let types = NumberType::ALL.into_iter().zip(points.is_known);
            facts.extend(types.filter_map(|(ty, is_known)| slot.typed(ty).filter(|_| is_known)));
            let borders = slot.borders.iter();
            facts.extend(borders.filter_map(|(border, value)| slot.named_border(border, value)));
            let tried = points.values.iter().filter(|(_, is_tried)| *is_tried);
            facts.extend(tried.map(|(value, _)| slot.seen(*value)));
        }
        facts
    }
}

impl Slot {
    fn bucket(&self, number: Number) -> &AtomicU32 {
        &self.untried[number.ty as usize][number.rank as usize % BUCKETS]
    }

    fn boundary_values(&self, ty: NumberType, given: &Numbers) -> impl Iterator<Item = Number> {
        let borders = self.borders.iter().filter_map(move |(border, named)| {
            let constant = match &border.limit {
                Limit::Literal(literal) => literal.constant,
                Limit::Constant(_) => Constant::of(*named.get()?)?,
                Limit::Parameter(other) => Constant::of((*given.get(*other)?)?)?,
            };
            Some(boundary::values(border.operator, &constant, ty))
        });
        borders.flatten()
    }

    fn typed(&self, ty: NumberType) -> Option<Fact> {
        let subject = self.subject.clone();
        (!self.borders.is_empty()).then_some(Fact::Typed { subject, ty })
    }

    fn seen(&self, value: Number) -> Fact {
        let (subject, value) = (self.subject.clone(), value.to_string());
        Fact::Seen { subject, value }
    }

    fn named_border(&self, border: &BorderSpec, value: &OnceLock<Number>) -> Option<Fact> {
        let border = Border::new(&self.subject, border.operator, value.get()?);
        Some(Fact::Border(border))
    }
}
