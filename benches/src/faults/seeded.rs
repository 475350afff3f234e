//! Switches on one fault at a time, so that a single build has them all.

use std::cell::Cell;
use std::ops::{Add, Sub};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// `<` for `<=`, or the reverse.
    Strictness,
    OneMore,
    OneLess,
    /// Whatever the function does where it asks [`slips`].
    Slip,
}

thread_local! {
    /// The fault in force, and the number of the comparison or the slip that has it.
    pub static SEEDED: Cell<Option<(usize, Fault)>> = const { Cell::new(None) };
}

/// `value < limit`, or `<=` if `inclusive`, unless comparison `number` has the fault.
pub fn compare<T>(number: usize, value: T, limit: T, inclusive: bool) -> bool
where
    T: PartialOrd + Add<Output = T> + Sub<Output = T> + From<bool>,
{
    let fault = SEEDED.get().filter(|(at, _)| *at == number);
    let (limit, inclusive) = match fault {
        Some((_, Fault::Strictness)) => (limit, !inclusive),
        Some((_, Fault::OneMore)) => (limit + true.into(), inclusive),
        Some((_, Fault::OneLess)) => (limit - true.into(), inclusive),
        Some((_, Fault::Slip)) | None => (limit, inclusive),
    };
    value < limit || (inclusive && value == limit)
}

pub fn slips(number: usize) -> bool {
    SEEDED.get() == Some((number, Fault::Slip))
}

/// Whether `c` is from `first` to `last`. Slip `number` widens that downwards by one, and the next upwards.
pub fn within(number: usize, c: impl Into<u32>, first: char, last: char) -> bool {
    let (first, last) = (u32::from(first), u32::from(last));
    (first - u32::from(slips(number))..=last + u32::from(slips(number + 1))).contains(&c.into())
}

/// A function, and three ways to test it against the same contracts.
pub struct Subject {
    pub kind: &'static str,
    pub comparisons: usize,
    pub slips: usize,
    pub sweep: fn(),
    pub mid_class: fn(),
    pub random: fn(u64),
}

impl Subject {
    pub fn faults(&self) -> Vec<(usize, Fault)> {
        let of_comparison =
            |at| [Fault::Strictness, Fault::OneMore, Fault::OneLess].map(|fault| (at, fault));
        let slips = (0..self.slips).map(|at| (at, Fault::Slip));
        (0..self.comparisons)
            .flat_map(of_comparison)
            .chain(slips)
            .collect()
    }
}

/// proptest's default 256 cases. Shrinking is off: it finds no further fault.
pub fn random<S: Strategy>(seed: u64, strategy: S, check: impl Fn(S::Value)) {
    let config = Config {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let check = |value| {
        check(value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, check).unwrap();
}

/// Each row has the kind of its faults, how many comparisons and slips have one, the space, the sweep,
/// a call from the middle of each class, and the types and the call for proptest.
macro_rules! subjects {
    ($(
        $kind:literal, $comparisons:literal, $slips:literal, space $space:tt
        sweep $sweep:tt mid [$($mid:expr),+] random($($name:ident: $ty:ty),+) $call:expr;
    )*) => {
        vec![$({
            #[utfallsrum::outcome_space $space]
            fn subject() -> $crate::faults::seeded::Subject {
                $crate::faults::seeded::Subject {
                    kind: $kind,
                    comparisons: $comparisons,
                    slips: $slips,
                    sweep: || utfallsrum::sweep! $sweep,
                    mid_class: || { $(utfallsrum::hit!(_, $mid);)+ },
                    random: |seed| {
                        let strategy = proptest::prelude::any::<($($ty,)+)>();
                        $crate::faults::seeded::random(seed, strategy, |($($name,)+)| {
                            utfallsrum::hit!(_, $call);
                        });
                    },
                }
            }

            subject()
        }),*]
    };
}

pub(super) use subjects;
