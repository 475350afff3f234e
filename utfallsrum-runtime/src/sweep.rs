//! One run of a `sweep!`. It only makes inputs: its expansion checks each with a [`Hit`] of its own.

use std::panic::Location;
use std::sync::Arc;

use utfallsrum_core::boundary::sweep_values;
use utfallsrum_core::number::{Number, NumberType};

use crate::hit::Hit;
use crate::inputs::{Input, Plan};
use crate::probe::{Sweepable, Ty};
use crate::site::{Link, Site};
use crate::watch::Numbers;

/// The most combinations of values that one sweep tries.
const MOST_COMBINATIONS: u128 = 1_000_000;

pub struct Sweep {
    site: &'static Site,
    link: Link,
    template: &'static [&'static str],
    round: Round,
    checked_any: bool,
}

enum Round {
    /// The first round makes no call. It evaluates the arguments to learn the slot and the type of
    /// each `_`, and the values of the other arguments.
    Planning(Vec<(usize, NumberType)>),
    /// The input to check, and the number of inputs.
    Checking(Input, usize),
}

impl Sweep {
    /// `template` is the source of the call, cut at each `_`.
    #[must_use]
    pub fn begin(site: &'static Site, template: &'static [&'static str]) -> Self {
        Self {
            site,
            link: site.look_up(),
            template,
            round: Round::Planning(Vec::new()),
            checked_any: false,
        }
    }

    /// The checker for the next round, unless every input has been tried.
    #[track_caller]
    pub fn next_hit(&self) -> Option<Hit> {
        match &self.round {
            Round::Planning(_) => Some(Hit::begin(self.site)),
            Round::Checking(input, count) if input.index < *count => {
                let mut hit = Hit::begin(self.site);
                hit.try_input(input.clone());
                Some(hit)
            }
            Round::Checking(..) if self.checked_any => None,
            Round::Checking(..) => {
                let source = self.site.source();
                self.fail(&format!(
                    "checked nothing: no value of `{source}` fits a class with a checked result"
                ))
            }
        }
    }

    /// The current value of a `_`, which stands for the parameter in `slot`.
    pub fn value<T: Sweepable>(&mut self, hole: usize, slot: usize, _: Ty<T>) -> T {
        T::from_number(match &mut self.round {
            Round::Checking(input, _) => input.value(hole),
            Round::Planning(holes) => {
                holes.push((slot, T::number_type()));
                Number::from(0)
            }
        })
    }

    /// In the first round, chooses the values and returns `true`, so that the round ends there.
    #[track_caller]
    pub fn plan(&mut self, numbers: &Numbers) -> bool {
        let Round::Planning(typed) = &self.round else {
            return false;
        };
        let mut given = numbers.to_vec();
        for (slot, _) in typed {
            given.get_mut(*slot).map(Option::take);
        }
        let (mut holes, mut count) = (Vec::new(), 1_u128);
        for &(slot, ty) in typed.iter().rev() {
            let values = sweep_values(ty, &self.link.space.watch.worth_trying(slot, ty, &given));
            let stride = count as usize;
            count = count.saturating_mul(values.len() as u128);
            holes.insert(0, (values, stride));
        }
        if count > MOST_COMBINATIONS {
            self.fail(&format!(
                "refused: `{}` has {count} combinations, and the limit is {MOST_COMBINATIONS}; \
                 give some of its `_` a value",
                self.site.source(),
            ));
        }
        // The first round has done what only the first hit at a site must do.
        let _ = self.site.warm.set(self.link);
        let template = self.template;
        let plan = Arc::new(Plan { template, holes });
        self.round = Round::Checking(Input { plan, index: 0 }, count as usize);
        true
    }

    #[track_caller]
    fn fail(&self, why: &str) -> ! {
        self.link.space.mark_failed(None, Location::caller());
        panic!("sweep of `{}` {why}", self.link.space.name());
    }

    /// Ends a round: credits the classes that its call proved, and moves to the next input.
    #[track_caller]
    pub fn end(&mut self, hit: &mut Hit) {
        if hit.has_checked_call() {
            self.checked_any = true;
            hit.asserted(false);
        }
        if let Round::Checking(input, _) = &mut self.round {
            input.index += 1;
        }
    }
}
