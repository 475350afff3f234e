//! What all programs of a run say about one source file, and so whether a function in it ran.

use std::collections::{BTreeMap, BTreeSet};

use utfallsrum_scan::{FunctionSpans, Position, Span};

use super::count::Region;
use super::debug_info::Place;
use super::marks::Visit;
use super::trace::Trace;

#[derive(Default)]
pub(super) struct SourceFile {
    /// The items of the functions that are written in it.
    pub(super) written: BTreeSet<Span>,
    /// Whether it has an arm that runs a command. Only then are its regions kept.
    pub(super) has_arms: bool,
    /// Whether each compiled function ran. The copies of a generic function share one entry.
    compiled: BTreeMap<Compiled, bool>,
    regions: BTreeMap<Position, Vec<(Region, Compiled)>>,
    /// The places that have a mark, by their positions and by whether they are in a closure.
    marks: BTreeMap<(Position, bool), Visit>,
}

/// A function, closure or `async` body that has coverage counters.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Compiled {
    pub(super) span: Span,
    is_closure: bool,
}

impl SourceFile {
    pub(super) fn with_arms() -> Self {
        Self {
            has_arms: true,
            ..Self::default()
        }
    }

    pub(super) fn add_trace(&mut self, trace: Trace) {
        let compiled = Compiled {
            span: trace.span,
            is_closure: trace.is_closure,
        };
        *self.compiled.entry(compiled).or_default() |= trace.ran;
        for region in trace.regions.into_iter().filter(|_| self.has_arms) {
            let known = self.regions.entry(region.start).or_default();
            if !known.contains(&(region, compiled)) {
                known.push((region, compiled));
            }
        }
    }

    pub(super) fn add_mark(&mut self, place: &Place, visit: Visit) {
        // Without a column, the place could be in either of two arms that share its line.
        if place.position.line > 0 && place.position.column > 0 {
            let key = (place.position, place.in_closure);
            let known = self.marks.entry(key).or_default();
            *known = visit.max(*known);
        }
    }

    /// The regions that start in `span`, in order, each with the function that it is part of.
    pub(super) fn regions(&self, span: Span) -> impl Iterator<Item = &(Region, Compiled)> + Clone {
        let inside = self.regions.range(span.start..span.end);
        inside.flat_map(|(_, regions)| regions)
    }

    /// Whether a process was seen in `span`. `None` if there is no mark in it.
    pub(super) fn was_visited(&self, span: Span) -> Option<bool> {
        self.marks_in(span).map(|(_, &it)| it == Visit::Seen).max()
    }

    fn marks_in(&self, span: Span) -> impl Iterator<Item = (&(Position, bool), &Visit)> {
        self.marks.range((span.start, false)..(span.end, false))
    }

    /// Whether the body of a function ran. `None` if no counter and no mark can tell.
    pub(super) fn ran(&self, function: &FunctionSpans) -> Option<bool> {
        let compiled = self.compiled_body(function);
        let counted = compiled.map(|compiled| self.compiled[&compiled]);
        // A counter in a closure somewhere in the body proves that the body ran, but not the reverse.
        let is_whole =
            compiled.is_some_and(|it| !it.is_closure || it.span.start <= function.body.start);
        // `#[async_trait]` leaves a counter only in the function that boxes the future.
        let is_only_boxing = function.is_async && compiled.is_some_and(|it| !it.is_closure);
        match counted {
            Some(true) if is_only_boxing => self.ran_by_marks(function).or(counted),
            Some(true) => counted,
            Some(false) if is_whole => counted,
            _ => self.ran_by_marks(function),
        }
    }

    fn ran_by_marks(&self, function: &FunctionSpans) -> Option<bool> {
        // An `async` body is a closure, which a macro may place at the `async` in the signature.
        // The code around that closure only makes the future.
        let start = match function.is_async {
            true => function.signature.start,
            false => function.body.start,
        };
        let own = self
            .marks_in(Span {
                start,
                ..function.body
            })
            .filter(|&(&(at, in_closure), _)| {
                (in_closure || !function.is_async) && !self.is_in_nested_function(function, at)
            });
        match own.map(|(_, visit)| visit).max()? {
            Visit::Seen => Some(true),
            Visit::Never if function.is_async => Some(false),
            Visit::Never | Visit::PassedBy => None,
        }
    }

    /// Whether the function, or a closure in it, has a coverage counter.
    pub(super) fn has_counter(&self, function: &FunctionSpans) -> bool {
        self.compiled_body(function).is_some()
    }

    /// The compiled function that holds the body of `function`: the first whose span overlaps it.
    ///
    /// An `async fn` becomes a function that spans its signature and a closure that spans its body.
    /// A macro may make more functions that stand at an attribute or at the name.
    fn compiled_body(&self, function: &FunctionSpans) -> Option<Compiled> {
        let start = match function.is_async {
            true => function.body.start,
            false => function.signature.start,
        };
        let at = |start| Compiled {
            span: Span {
                start,
                end: Position::default(),
            },
            is_closure: false,
        };
        let mut inside = (self.compiled.range(at(start)..at(function.item.end)))
            .map(|(compiled, _)| *compiled)
            .filter(|compiled| compiled.span.end > function.body.start);
        let first = inside.next()?;
        let rivals = inside.take_while(|other| other.span.start == first.span.start);
        let rank = |compiled: &Compiled| {
            let is_body = compiled.is_closure == function.is_async;
            (is_body, self.compiled[compiled])
        };
        let own = rivals.chain([first]).max_by_key(rank)?;
        (!self.is_in_nested_function(function, own.span.start)).then_some(own)
    }

    fn is_in_nested_function(&self, outer: &FunctionSpans, position: Position) -> bool {
        let from = |start| Span { start, end: start };
        position > outer.body.start
            && (self.written.range(from(outer.body.start)..))
                .take_while(|item| item.start <= position)
                .any(|item| (item.start..item.end).contains(&position))
    }
}
