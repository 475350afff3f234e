//! What some counters say, in terms of the sources: which functions ran, and where in each.
//!
//! The compiler derives most counts from others, as if every call ran to its end. Where a panic or
//! an `exit` stops a call, those counts read as if it had gone on, once. So a derived count proves
//! that its region ran only if it is higher than the number of stops, or if the region lies before them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utfallsrum_scan::{Branch, Position, Span};

use crate::reach::count;
use crate::reach::debug_info::Place;
use crate::reach::map::MappedFunction;
use crate::reach::profile::{FunctionKey, Sample};

/// Where some calls have been in one compiled function.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Footprint {
    pub(super) file: Arc<Path>,
    pub(super) span: Span,
    is_closure: bool,
    /// Sorted: the starts of the regions that surely ran, and the places where calls stopped.
    visited: Vec<Position>,
    /// Sorted: the starts of the regions whose counts the stops may account for.
    doubtful: Vec<Position>,
    stops: Vec<Position>,
}

/// Where the calls of a sample stopped.
#[derive(Default)]
pub(super) struct Stopped {
    pub(super) places: Vec<Place>,
    /// How many more may have stopped in any one function, at places that are not known.
    pub(super) unlocated: u64,
}

impl Footprint {
    pub(super) fn takes(&self, branch: &Branch) -> bool {
        let has_any = |positions: &[Position]| {
            let first = positions.partition_point(|it| *it < branch.inside.start);
            positions
                .get(first)
                .is_some_and(|it| *it < branch.inside.end)
        };
        let is_before_stops = self.stops.iter().all(|it| branch.is_behind(*it));
        has_any(&self.visited) || (is_before_stops && has_any(&self.doubtful))
    }

    fn encloses(&self, inner: &Self) -> bool {
        self.file == inner.file && self.span != inner.span && self.span.contains(inner.span.start)
    }

    /// Whether this is a closure that one of `calls` made, and that ran `afterwards`. That is how the
    /// closures of a returned iterator run. If its function ran again afterwards, it may be that call's.
    pub(super) fn was_made_by(&self, calls: &[Self], afterwards: &[Self]) -> bool {
        self.is_closure
            && calls.iter().any(|outer| outer.encloses(self))
            && !(afterwards.iter()).any(|outer| !outer.is_closure && outer.encloses(self))
    }
}

/// The footprints of the functions that have counts in one sample.
pub(super) fn of_sample(
    map: &HashMap<FunctionKey, MappedFunction>,
    counts: impl IntoIterator<Item = (FunctionKey, Vec<u64>)>,
    stopped: &Stopped,
) -> Vec<Footprint> {
    let footprint = |(key, counts)| {
        let function = map.get(&key)?;
        let is_inside =
            |it: &&Place| it.file == function.file && function.span.contains(it.position);
        // A stop in a closure is also taken for one in its function, which can only cost credit.
        let stops = Vec::from_iter(
            stopped
                .places
                .iter()
                .filter(is_inside)
                .map(|it| it.position),
        );
        let explained = (stops.len() as u64).saturating_add(stopped.unlocated);
        let (mut visited, mut doubtful) = (stops.clone(), Vec::new());
        for region in count::regions(function, &[Sample { counts }]) {
            // A counter counts where the first of its regions starts.
            let is_counted_here = !region.is_derived && region.first == region.start;
            match region.count {
                0 => {}
                count if is_counted_here || count > explained => visited.push(region.start),
                count if count > stopped.unlocated => doubtful.push(region.start),
                _ => {}
            }
        }
        visited.sort_unstable();
        doubtful.sort_unstable();
        Some(Footprint {
            file: Arc::clone(&function.file),
            span: function.span,
            is_closure: function.is_closure,
            visited,
            doubtful,
            stops,
        })
    };
    counts.into_iter().filter_map(footprint).collect()
}
