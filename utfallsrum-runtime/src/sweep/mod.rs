//! One run of a `sweep!`. It only makes inputs: its expansion checks each with a [`Hit`] of its own.
//!
//! The expansion first declares each *hole*, and then runs *rounds*. The first round makes no call. It
//! evaluates the arguments, to learn the types of the holes and the values of the other arguments.
//!
//! Every function in this folder is generic or `#[inline]`, so that only a crate with a sweep pays for
//! turning it into machine code.

mod fit;
mod near;
mod outcome;
mod search;
mod seeds;
mod shape;
mod types;
mod value;

use std::mem;
use std::panic::{Location, resume_unwind};
use std::sync::Arc;

use utfallsrum_core::notation::Constant;

use crate::hit::Hit;
use crate::probe::{Payload, Ty, message};
use crate::site::{Link, Site};
use crate::watch::Numbers;
use fit::Conversion;
pub use fit::Fit;
use near::Kind;
pub use near::Sample;
use outcome::Outcomes;
use search::{MOST_INPUTS, Search};
pub use seeds::Hint;
use seeds::Hints;
use shape::{Input, Shape, Template};
pub use types::Spelling;
use types::Sweepable;
use value::Value;

pub struct Sweep {
    site: &'static Site,
    link: Link,
    /// The source of the call, cut at each hole.
    pieces: &'static [&'static str],
    /// The slot of the argument that each hole is in, and what reports call the hole.
    places: &'static [(usize, &'static str)],
    holes: Vec<Hole>,
    /// Set by the first round.
    template: Option<Arc<Template>>,
    search: Search,
    /// `None` in the first round.
    input: Option<Arc<Input>>,
    outcomes: Outcomes,
    /// Whether this round's arguments have been evaluated.
    has_arguments: bool,
    checked_any: bool,
}

struct Hole {
    shape: Shape,
    values: Values,
}

enum Values {
    Given(Vec<Value>),
    /// Those of the type, which the first round shows. A number that is a whole argument has its
    /// boundary values, and so needs only the hints from patterns.
    OfType {
        in_patterns: Hints,
        all: Hints,
        is_argument: bool,
    },
}

impl Sweep {
    #[inline]
    #[must_use]
    pub fn begin(
        site: &'static Site,
        pieces: &'static [&'static str],
        places: &'static [(usize, &'static str)],
    ) -> Self {
        Self {
            site,
            link: site.look_up(),
            pieces,
            places,
            holes: Vec::new(),
            template: None,
            search: Search::default(),
            input: None,
            outcomes: Outcomes::default(),
            has_arguments: false,
            checked_any: false,
        }
    }

    /// Declares a `_`.
    #[inline]
    pub fn vary(&mut self, is_argument: bool, patterns: &[Hint<'_>], others: &[Hint<'_>]) {
        let [mut in_patterns, mut all] = <[Hints; 2]>::default();
        in_patterns.add(patterns);
        all.add(patterns);
        all.add(others);
        let values = Values::OfType {
            in_patterns,
            all,
            is_argument,
        };
        self.holes.push(Hole {
            shape: Shape::Listed(""),
            values,
        });
    }

    /// Declares a hole whose values the expansion makes, from these sources.
    #[inline]
    #[track_caller]
    pub fn list(&mut self, sources: &[&str]) {
        let listed = |(position, source): (usize, &&str)| {
            Value::Listed(position, Some((*source).to_owned()))
        };
        self.give(
            Shape::Listed(""),
            sources.iter().enumerate().map(listed).collect(),
        );
    }

    /// Declares a `_ in VALUES`, and gives the values for the expansion to hold.
    #[track_caller]
    pub fn collect<I: IntoIterator>(
        &mut self,
        values: I,
        source: &'static str,
        spell: fn(&I::Item) -> Option<String>,
    ) -> Vec<I::Item> {
        let values = Vec::from_iter(values.into_iter().take(MOST_INPUTS + 1));
        let listed = |(position, value)| Value::Listed(position, spell(value));
        self.give(
            Shape::Listed(source),
            values.iter().enumerate().map(listed).collect(),
        );
        values
    }

    /// Declares a `_ near SAMPLES`, and tells whether its values are `str` or `[u8]`.
    #[track_caller]
    pub fn near<S: Sample>(&mut self, samples: impl IntoIterator<Item = S>) -> Ty<S::Kind> {
        let mut values = Vec::new();
        for sample in samples {
            near::add_edits(
                &mut values,
                sample.sample().as_ref(),
                S::Kind::IS_TEXT,
                MOST_INPUTS,
            );
            if values.len() > MOST_INPUTS {
                break;
            }
        }
        self.give(near::shape(S::Kind::IS_TEXT), values);
        Ty::NEW
    }

    #[inline]
    #[track_caller]
    fn give(&mut self, shape: Shape, values: Vec<Value>) {
        let source = self.site.source();
        match values.len() {
            0 => self.fail(&format!(
                "checked nothing: a hole in `{source}` has no values"
            )),
            1..=MOST_INPUTS => self.holes.push(Hole {
                shape,
                values: Values::Given(values),
            }),
            _ => self.fail(&format!(
                "refused: a hole in `{source}` has more than {MOST_INPUTS} values"
            )),
        }
    }

    /// The checker for the next round, unless every input has been tried.
    #[inline]
    #[track_caller]
    pub fn next_hit(&mut self) -> Option<Hit> {
        self.has_arguments = false;
        let Some(template) = &self.template else {
            return Some(Hit::begin(self.site));
        };
        let point = self.search.next();
        while let Some(border) = self.search.closed.pop() {
            let (name, shape) = (self.places[border.hole].1, &template.shapes[border.hole]);
            self.outcomes
                .report(&self.link.space.watch, &border, &|value| {
                    shape.boundary(name, value)
                });
        }
        if point.is_none() && !self.checked_any {
            let source = self.site.source();
            self.fail(&format!(
                "checked nothing: no value of `{source}` fits a class with a checked result"
            ));
        }
        let input = Arc::new(Input(template.clone(), point?));
        let mut hit = Hit::begin(self.site);
        hit.try_input(input.clone());
        self.input = Some(input);
        Some(hit)
    }

    /// This round's value of a `_` or a `_ near`. It may borrow from `held`.
    pub fn value<'a, T: Sweepable<'a>>(&mut self, hole: usize, held: &'a mut Option<T::Held>) -> T {
        T::lend(held.insert(match &self.input {
            Some(input) => T::hold(&input.1[hole]),
            None => T::hold(&self.first_value(hole, T::shape())),
        }))
    }

    #[inline]
    fn first_value(&mut self, hole: usize, shape: Shape) -> Value {
        let hole = &mut self.holes[hole];
        hole.shape = shape;
        match &hole.values {
            Values::Given(values) => values[0].clone(),
            Values::OfType { .. } => hole.shape.ordinary(),
        }
    }

    /// The position of this round's value among those that the expansion holds.
    #[inline]
    #[must_use]
    pub fn position(&self, hole: usize) -> usize {
        match self.input.as_ref().map(|input| &*input.1[hole]) {
            Some(Value::Listed(position, _)) => *position,
            _ => 0,
        }
    }

    /// Notes how a conversion is written. After the first round there are no holes left to note it in.
    #[inline]
    fn convert(&mut self, hole: usize, [before, after]: [&'static str; 2]) {
        if let Some(Hole { shape, .. }) = self.holes.get_mut(hole) {
            *shape = mem::replace(shape, Shape::Bool).wrapped(before, after);
        }
    }

    /// Follows the arguments. In the first round it chooses the values and returns `true`, so that the
    /// round ends there.
    #[inline]
    #[track_caller]
    pub fn plan(&mut self, numbers: &Numbers) -> bool {
        self.has_arguments = true;
        if self.template.is_some() {
            return false;
        }
        self.choose_values(numbers);
        // The first round has done what only the first hit at a site must do.
        let _ = self.site.warm.set(self.link);
        true
    }

    #[inline]
    #[track_caller]
    fn choose_values(&mut self, numbers: &Numbers) {
        let mut given = numbers.to_vec();
        for (slot, _) in self.places {
            given.get_mut(*slot).map(Option::take);
        }
        let (mut shapes, mut axes, mut count) = (Vec::new(), Vec::new(), 1_u128);
        for (Hole { shape, values }, (slot, _)) in self.holes.drain(..).zip(self.places) {
            let values = match (values, shape.is_number()) {
                (Values::Given(values), _) => values,
                (
                    Values::OfType {
                        in_patterns,
                        is_argument: true,
                        ..
                    },
                    Some(ty),
                ) => shape.seeds(
                    &in_patterns,
                    &self.link.space.watch.worth_trying(*slot, ty, &given),
                ),
                (Values::OfType { mut all, .. }, _) => {
                    all.numbers
                        .extend(given.iter().filter_map(|number| Constant::of((*number)?)));
                    shape.seeds(&all, &[])
                }
            };
            count = count.saturating_mul(values.len() as u128);
            axes.push(values.into_iter().map(Arc::new).collect());
            shapes.push(shape);
        }
        if count > MOST_INPUTS as u128 {
            self.fail(&format!(
                "refused: `{}` has {count} combinations, and the limit is {MOST_INPUTS}; \
                 give some of its `_` a value, or a few with `_ in`",
                self.site.source(),
            ));
        }
        self.template = Some(Arc::new(Template {
            pieces: self.pieces,
            shapes,
        }));
        self.search = Search::new(axes);
    }

    /// Passes on the value of one of the conditions that `&&` and `||` join in a guard.
    #[inline]
    pub fn condition(&mut self, holds: bool) -> bool {
        self.outcomes.current.conditions.push(holds);
        holds
    }

    /// Follows the guards.
    #[inline]
    pub fn compared(&mut self, numbers: &Numbers) {
        self.outcomes.locate(&self.link.space.watch, numbers);
    }

    /// Takes the end of a round that has a hole inside an argument. If that argument panicked, the input
    /// is skipped. Any other panic goes on.
    #[inline]
    #[track_caller]
    pub fn caught(&mut self, hit: &Hit, round: Result<(), Payload>) {
        match round {
            Ok(()) => {}
            Err(payload) if self.has_arguments || hit.is_over() => resume_unwind(payload),
            Err(_) if self.template.is_none() => self.choose_values(&[]),
            Err(payload) => self
                .outcomes
                .refuse(message(&payload) == Some("capacity overflow")),
        }
    }

    /// Ends a round: credits the classes that its call proved, and tells the search its outcome.
    #[inline]
    #[track_caller]
    pub fn end(&mut self, hit: &mut Hit) {
        if hit.has_checked_call() {
            self.checked_any = true;
            hit.asserted(false);
            self.outcomes.current.classes.extend(hit.fitted());
            self.outcomes.current.is_called = true;
        }
        if let Some(input) = &self.input {
            self.search.learn(&input.1, self.outcomes.mark());
        }
    }

    #[inline]
    #[track_caller]
    fn fail(&self, why: &str) -> ! {
        self.link.space.mark_failed(None, Location::caller());
        panic!("sweep of `{}` {why}", self.link.space.name());
    }
}

impl<'a, P, V> Conversion<'a, P, V> {
    /// The argument for this round's value of a hole.
    pub fn pass(self, value: &'a mut Option<V>, sweep: &mut Sweep, hole: usize) -> P {
        sweep.convert(hole, self.written);
        (self.convert)(value)
    }
}
