//! Notes which boundary values the hits of a space have tried.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use utfallsrum_core::boundary::{self, Border};
use utfallsrum_core::number::{Number, NumberType};
use utfallsrum_core::record::{Fact, SpaceId};
use utfallsrum_core::spec::{BorderSpec, Limit};

use crate::recording;
use crate::tracked::Numbers;

const TYPES: usize = NumberType::ALL.len();

/// A prime, as the low bits of round floats are all zero.
const BUCKETS: usize = 127;

pub(crate) struct Watch {
    space: SpaceId,
    slots: Box<[Slot]>,
}

struct Slot {
    subject: String,
    borders: Box<[(BorderSpec, OnceLock<String>)]>,
    /// The sorted boundary values for each type. A generic function may be hit with several.
    points: [OnceLock<Box<[Point]>>; TYPES],
    /// For each type, and each rank modulo [`BUCKETS`], whether a boundary value may be untried. It
    /// spares nearly every hit the search.
    untried: [[AtomicBool; BUCKETS]; TYPES],
}

struct Point {
    value: Number,
    is_seen: AtomicBool,
}

impl Watch {
    pub(crate) fn new(space: SpaceId, subjects: Vec<String>, borders: Vec<BorderSpec>) -> Self {
        let mut by_slot = vec![Vec::new(); subjects.len()];
        for border in borders {
            let constant = match &border.limit {
                Limit::Literal(text) => OnceLock::from(text.clone()),
                Limit::Constant(_) | Limit::Parameter(_) => OnceLock::new(),
            };
            by_slot[border.slot].push((border, constant));
        }
        let slot = |(subject, borders): (String, Vec<_>)| Slot {
            subject,
            untried: const { [const { [const { AtomicBool::new(true) }; BUCKETS] }; TYPES] },
            borders: borders.into(),
            points: Default::default(),
        };
        let slots = subjects.into_iter().zip(by_slot).map(slot).collect();
        Self { space, slots }
    }

    /// The borders that are known before any hit.
    pub(crate) fn literal_borders(&self) -> Vec<Border> {
        self.slots.iter().flat_map(Slot::known_borders).collect()
    }

    /// Takes the values of the named constants, and the types of the slots that are expressions.
    pub(crate) fn describe(&self, constants: &Numbers, types: &[(usize, Option<NumberType>)]) {
        for slot in &self.slots {
            for (border, constant) in &slot.borders {
                if let Limit::Constant(position) = border.limit
                    && let Some(value) = constants[position]
                    && constant.set(value.to_string()).is_ok()
                {
                    let border = slot.border(border, value.to_string());
                    recording::record(self.space, Fact::Border(border));
                }
            }
        }
        for &(slot, ty) in types {
            if let Some(ty) = ty {
                self.points(&self.slots[slot], ty);
            }
        }
    }

    /// Notes the numbers of an input that is passed to the function.
    #[inline(always)]
    pub(crate) fn see(&self, numbers: &Numbers) {
        let (mut numbers, mut slots) = (numbers, &*self.slots);
        while let [number, other_numbers @ ..] = numbers
            && let [slot, other_slots @ ..] = slots
        {
            if let Some(number) = number
                && slot.untried[number.ty as usize][number.rank as usize % BUCKETS].load(Relaxed)
            {
                self.look_up(slot, number);
            }
            numbers = other_numbers;
            slots = other_slots;
        }
    }

    #[cold]
    fn look_up(&self, slot: &Slot, number: &Number) {
        let points = self.points(slot, number.ty);
        if let Ok(at) = points.binary_search_by_key(&number.rank, |point| point.value.rank)
            && !points[at].is_seen.load(Relaxed)
            && !points[at].is_seen.swap(true, Relaxed)
        {
            let (subject, value) = (slot.subject.clone(), number.to_string());
            recording::record(self.space, Fact::Seen { subject, value });
            slot.note_untried(number.ty, points);
        }
    }

    /// The boundary values of a slot, with the values of the parameters that it is compared with.
    pub(crate) fn worth_trying(&self, slot: usize, ty: NumberType, known: &Numbers) -> Vec<Number> {
        let Some(slot) = self.slots.get(slot) else {
            return Vec::new();
        };
        let mut values: Vec<Number> = self.points(slot, ty).iter().map(|p| p.value).collect();
        for (border, _) in &slot.borders {
            if let Limit::Parameter(other) = border.limit
                && let Some(Some(value)) = known.get(other)
            {
                values.extend(slot.border(border, value.to_string()).values(ty));
            }
        }
        values
    }

    fn points<'a>(&self, slot: &'a Slot, ty: NumberType) -> &'a [Point] {
        slot.points[ty as usize].get_or_init(|| {
            let subject = slot.subject.clone();
            if !slot.borders.is_empty() {
                recording::record(self.space, Fact::Typed { subject, ty });
            }
            let values = boundary::values(&Vec::from_iter(slot.known_borders()), ty);
            let point = |value| Point {
                value,
                is_seen: AtomicBool::new(false),
            };
            let points: Box<[Point]> = values.into_iter().map(point).collect();
            slot.note_untried(ty, &points);
            points
        })
    }
}

impl Slot {
    fn note_untried(&self, ty: NumberType, points: &[Point]) {
        let mut buckets = [false; BUCKETS];
        for point in points.iter().filter(|point| !point.is_seen.load(Relaxed)) {
            buckets[point.value.rank as usize % BUCKETS] = true;
        }
        for (bucket, is_untried) in self.untried[ty as usize].iter().zip(buckets) {
            bucket.store(is_untried, Relaxed);
        }
    }

    fn known_borders(&self) -> impl Iterator<Item = Border> {
        let borders = self.borders.iter();
        borders.filter_map(|(border, constant)| Some(self.border(border, constant.get()?.clone())))
    }

    fn border(&self, border: &BorderSpec, constant: String) -> Border {
        Border {
            subject: self.subject.clone(),
            operator: border.operator,
            constant,
        }
    }
}
