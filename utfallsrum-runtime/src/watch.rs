//! Notes which boundary values the hits of a space have tried, and which borders its sweeps found.

use std::cmp::Ordering;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use utfallsrum_core::boundary::{self, Border};
use utfallsrum_core::notation::{Constant, Literal, Operator};
use utfallsrum_core::number::{Number, NumberType};
use utfallsrum_core::record::{Fact, SpaceId};
use utfallsrum_core::sorted;
use utfallsrum_core::spec::{BorderSpec, Limit};

use crate::relation::Relation;

/// The numbers of one call, by slot. `Spec::slots` says what each one is.
pub(crate) type Numbers = [Option<Number>];

const TYPES: usize = NumberType::ALL.len();

/// A prime, because the low bits of round floats are all zero.
const BUCKETS: usize = 127;

/// The most found values that one process notes for a space. A border that depends on another argument
/// is found once for each value of that.
const MOST_FOUND: usize = 64;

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
    pub(crate) relations: Box<[Relation]>,
    /// The subject and the value of each [`Fact::Found`].
    found: Mutex<Vec<(String, String)>>,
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
        let relations = Relation::all(&subjects, &borders).into();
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
        Self {
            recorder,
            slots,
            relations,
            found: Mutex::new(Vec::new()),
        }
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
            for relation in &self.relations {
                if relation.see_type(slot) {
                    self.recorder.write(&|| relation.fact());
                }
            }
        }
    }

    /// Notes the numbers of an input that is passed to the function.
    #[inline(always)]
    pub(crate) fn see(&self, mut numbers: &Numbers) {
        if let [_, ..] = *self.relations {
            self.see_relations(numbers);
        }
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

    fn see_relations(&self, numbers: &Numbers) {
        for relation in &self.relations {
            if relation.see(numbers) {
                self.recorder.write(&|| relation.fact());
            }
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
            for value in slot.boundary_values(ty, &[]) {
                sorted::insert(&mut points.values, (value, false), |a, b| a.0.cmp(&b.0));
            }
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
    #[inline]
    pub(crate) fn worth_trying(&self, slot: usize, ty: NumberType, given: &Numbers) -> Vec<Number> {
        let slot = self.slots.get(slot).into_iter();
        Vec::from_iter(slot.flat_map(|slot| slot.boundary_values(ty, given)))
    }

    /// Adds to `sides`, for each relation and then for each border with a constant, which side of it
    /// the input is on. Returns a [`bit`] for each of the latter that the input lies right beside.
    #[inline]
    pub(crate) fn locate(&self, numbers: &Numbers, sides: &mut Vec<Side>) -> u64 {
        for relation in &self.relations {
            sides.push(Side::of(relation.operator, relation.order(numbers)));
        }
        let mut beside = 0;
        for (at, slot) in self.slots.iter().enumerate() {
            let value = numbers.get(at).and_then(Option::as_ref);
            for (border, named) in &slot.borders {
                let (order, is_beside) = match (value, &border.limit, named.get()) {
                    (_, Limit::Slot(_), _) => continue,
                    (Some(value), Limit::Literal(Literal { constant, .. }), _) => {
                        (constant.order_of(value), constant.is_beside(value))
                    }
                    (Some(value), _, Some(limit)) => (
                        value.compare(limit, false),
                        value.rank.abs_diff(limit.rank) <= 1,
                    ),
                    _ => (None, false),
                };
                beside |= if is_beside { bit(sides.len()) } else { 0 };
                sides.push(Side::of(border.operator, order));
            }
        }
        beside
    }

    /// Notes that a sweep has found the border of the relation at this position.
    #[inline]
    pub(crate) fn place(&self, relation: usize) {
        let relation = &self.relations[relation];
        if relation.place() {
            self.recorder.write(&|| relation.fact());
        }
    }

    /// Notes a value that a sweep tried beside a border that it found.
    #[inline]
    pub(crate) fn found(&self, found: (String, String)) {
        let mut known = lock(&self.found);
        if known.len() < MOST_FOUND && !known.contains(&found) {
            self.recorder.write(&|| Some(found_fact(&found)));
            known.push(found);
        }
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
        for relation in &self.relations {
            facts.extend(relation.fact());
        }
        for found in &*lock(&self.found) {
            facts.push(found_fact(found));
        }
        facts
    }
}

fn found_fact((subject, value): &(String, String)) -> Fact {
    let (subject, value) = (subject.clone(), value.clone());
    Fact::Found { subject, value }
}

/// Where an input lies with respect to one comparison.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    /// The guards did not get that far, or did not compare numbers.
    Unknown,
    Below,
    /// Only `==` and `!=` have this third side.
    On,
    Above,
}

impl Side {
    #[inline]
    fn of(operator: Operator, order: Option<Ordering>) -> Self {
        match (order, operator) {
            (None, _) => Self::Unknown,
            (Some(Ordering::Equal), Operator::Equal | Operator::Unequal) => Self::On,
            (Some(Ordering::Less), _) => Self::Below,
            (Some(Ordering::Equal), Operator::AtMost | Operator::Greater) => Self::Below,
            (Some(_), _) => Self::Above,
        }
    }
}

/// Stands for a position in a set. Far positions share a bit, which can only hide a found value.
#[inline]
pub(crate) fn bit(position: usize) -> u64 {
    1 << (position % 64)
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
                Limit::Slot(other) => Constant::of((*given.get(*other)?)?)?,
            };
            Some(boundary::values(border.operator, &constant, ty))
        });
        borders.flatten()
    }

    fn typed(&self, ty: NumberType) -> Option<Fact> {
        let subject = self.subject.clone();
        let has_constant = |(border, _): &(BorderSpec, _)| !matches!(border.limit, Limit::Slot(_));
        self.borders
            .iter()
            .any(has_constant)
            .then_some(Fact::Typed { subject, ty })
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
