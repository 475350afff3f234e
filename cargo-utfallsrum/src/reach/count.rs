//! Works out how often each region ran.
//!
//! The compiler gives few regions a counter. The others' counts are derived, as if every call
//! returned: the last arm of a `match` ran as often as the function, less the other arms. A call
//! that exits, panics or is killed before the `match` thus adds one to that arm.

use std::collections::HashMap;

use llvm_profparser::{Counter, CounterType, ExprKind, Expression};
use serde::{Deserialize, Serialize};
use utfallsrum_scan::Position;

use super::map::MappedFunction;
use super::profile::Sample;

/// A stretch of code without branches, in a function that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Region {
    pub(super) start: Position,
    /// Where the first region with the same counter starts. A real counter counts there, and a call
    /// may end before it reaches the later regions.
    pub(super) first: Position,
    /// Whether its count is worked out from other counters.
    pub(super) is_derived: bool,
    /// In all programs together.
    pub(super) count: u64,
}

/// Evaluates a function's regions, in time linear in its size.
pub(super) fn regions(function: &MappedFunction, samples: &[Sample]) -> Vec<Region> {
    let mut first_uses = HashMap::new();
    for &(span, counter) in &function.regions {
        let first = first_uses.entry(counter).or_insert(span.start);
        *first = span.start.min(*first);
    }
    let values = |sample| Values::new(sample, &function.expressions);
    let values: Vec<_> = samples.iter().map(|it| values(&it.counts)).collect();
    let regions = function.regions.iter().map(|&(span, counter)| {
        let counts = values.iter().filter_map(|values| values.of(counter));
        Region {
            start: span.start,
            first: first_uses[&counter],
            is_derived: !counter.is_instrumentation(),
            count: (counts.filter_map(|count| count.try_into().ok())).fold(0, u64::saturating_add),
        }
    });
    regions.collect()
}

/// The values of a function's counters and expressions.
pub(super) struct Values<'a> {
    counts: &'a [u64],
    /// The two operands of each expression. The map says whether to add or subtract them where it
    /// refers to the expression, not in the expression itself.
    operands: Vec<Option<(i128, i128)>>,
}

impl<'a> Values<'a> {
    /// An expression may refer to a later one, so each is evaluated after its operands, depth first.
    pub(super) fn new(counts: &'a [u64], expressions: &[Expression]) -> Self {
        let mut values = Self {
            counts,
            operands: vec![None; expressions.len()],
        };
        let mut is_opened = vec![false; expressions.len()];
        let mut stack: Vec<usize> = (0..expressions.len()).collect();
        while let Some(&index) = stack.last() {
            let Expression { lhs, rhs, .. } = expressions[index];
            if std::mem::replace(&mut is_opened[index], true) {
                values.operands[index] = values.of(lhs).zip(values.of(rhs));
                stack.pop();
            } else {
                let inner = [lhs, rhs].into_iter().filter(Counter::is_expression);
                let inner = inner.filter_map(|operand| usize::try_from(operand.id).ok());
                stack.extend(inner.filter(|&it| is_opened.get(it) == Some(&false)));
            }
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
