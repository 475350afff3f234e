//! What the count of a region proves.
//!
//! The compiler gives few regions a counter. The others' counts are derived, as if every call
//! returned: the last arm of a `match` ran as often as the function, less the other arms. A call
//! that exits, panics or is killed before the `match` thus adds one to that arm.

use std::collections::HashMap;

use llvm_profparser::{Counter, CounterType, ExprKind, Expression};
use serde::{Deserialize, Serialize};
use utfallsrum_scan::{Position, Span};

use super::map::MappedFunction;
use super::profile::{Sample, Unfinished};

/// A stretch of code without branches, in a function that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Region {
    pub(super) start: Position,
    /// If the region has a real counter that is above zero: where the first region that shares
    /// the counter starts. That one ran. The call may have ended before it reached a later one.
    pub(super) counted_at: Option<Position>,
    pub(super) count: Count,
}

/// A count, compared with the number of calls that never returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Count {
    Zero,
    /// Above zero, but unfinished calls may account for all of it.
    Positive,
    /// Above the number of unfinished calls of `main`, so the region ran if it is in `main`.
    ProvenInMain,
    /// Above the number of unfinished calls of any function, so the region ran.
    Proven,
}

impl Count {
    fn new(count: i128, unfinished: Unfinished) -> Self {
        let exceeds = |bound: Option<u64>| bound.is_some_and(|bound| count > i128::from(bound));
        match count {
            ..=0 => Self::Zero,
            _ if exceeds(unfinished.of_any) => Self::Proven,
            _ if exceeds(unfinished.of_main) => Self::ProvenInMain,
            _ => Self::Positive,
        }
    }
}

/// Evaluates a function's regions, in time linear in its size. Each region gets the best count
/// that any sample gives it.
pub(super) fn regions(function: &MappedFunction, samples: &[Sample]) -> Vec<Region> {
    let (regions, expressions) = (&function.regions, &function.expressions);
    let mut first_uses = HashMap::new();
    for &(Span { start, .. }, counter) in regions.iter().filter(|(_, c)| c.is_instrumentation()) {
        let first = first_uses.entry(counter).or_insert(start);
        *first = start.min(*first);
    }
    let values: Vec<_> = (samples.iter().map(|s| Values::new(&s.counts, expressions))).collect();
    let evaluate = |&(Span { start, .. }, counter): &(Span, Counter)| {
        let counts = (values.iter().zip(samples))
            .map(|(values, sample)| Count::new(values.of(counter).unwrap_or(0), sample.unfinished));
        let count = counts.max().unwrap_or(Count::Zero);
        let first_use = first_uses.get(&counter).copied();
        Region {
            start,
            counted_at: first_use.filter(|_| count > Count::Zero),
            count,
        }
    };
    regions.iter().map(evaluate).collect()
}

/// The values of a function's counters and expressions.
pub(super) struct Values<'a> {
    counts: &'a [u64],
    /// The two operands of each expression. The map says whether to add or subtract them where it
    /// refers to the expression, not in the expression itself.
    operands: Vec<Option<(i128, i128)>>,
}

impl<'a> Values<'a> {
    /// One pass is enough, since the compiler lists an expression after its operands.
    pub(super) fn new(counts: &'a [u64], expressions: &[Expression]) -> Self {
        let mut values = Self {
            counts,
            operands: Vec::with_capacity(expressions.len()),
        };
        for expression in expressions {
            let operands = values.of(expression.lhs).zip(values.of(expression.rhs));
            values.operands.push(operands);
        }
        values
    }

    /// `None` if the map is malformed. A derived count may be negative.
    pub(super) fn of(&self, counter: Counter) -> Option<i128> {
        let index = usize::try_from(counter.id).ok()?;
        match counter.kind {
            CounterType::Zero => Some(0),
            // The optimizer drops the last counters if it finds their code unreachable.
            CounterType::ProfileInstrumentation => {
                Some(self.counts.get(index).copied().unwrap_or(0).into())
            }
            CounterType::Expression(kind) => {
                let (left, right) = (*self.operands.get(index)?)?;
                match kind {
                    ExprKind::Add => left.checked_add(right),
                    ExprKind::Subtract => left.checked_sub(right),
                }
            }
        }
    }
}
