//! Says of each surface whether it ran, by finding the compiled function at its place in the sources.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use utfallsrum_core::gate::{self, Location, Reach};
use utfallsrum_scan::{Arm, FunctionSpans, Origin, Position, Presence, Span, Surface, Witness};

use super::count::{Count, Region};
use super::trace::Trace;

/// What all programs say about the files that have surfaces.
pub(super) struct Join<'a> {
    surfaces: &'a [Surface],
    /// The canonical path for each path that the scan gives.
    canonical: HashMap<&'a Path, Arc<Path>>,
    files: HashMap<Arc<Path>, File>,
}

#[derive(Default)]
struct File {
    functions: BTreeSet<Span>,
    has_arms: bool,
    /// Whether each compiled function ran. The copies of a generic function share one entry.
    compiled: BTreeMap<Compiled, bool>,
    regions: BTreeSet<(Region, Compiled)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Compiled {
    span: Span,
    is_closure: bool,
}

impl<'a> Join<'a> {
    pub(super) fn new(root: &Path, surfaces: &'a [Surface]) -> Self {
        let mut canonical = HashMap::new();
        let mut files: HashMap<_, File> = HashMap::new();
        for surface in surfaces {
            for function in functions(&surface.witness) {
                let path = canonical.entry(&*function.file).or_insert_with(|| {
                    let path = root.join(&function.file);
                    Arc::from(path.canonicalize().unwrap_or(path))
                });
                let file = files.entry(Arc::clone(path)).or_default();
                file.functions.insert(function.item);
                file.has_arms |= matches!(surface.witness, Witness::Arms(_));
            }
        }
        Self {
            surfaces,
            canonical,
            files,
        }
    }

    /// Whether the regions of a file's functions are needed.
    pub(super) fn wants_regions(&self, path: &Path) -> bool {
        self.files.get(path).is_some_and(|file| file.has_arms)
    }

    pub(super) fn add(&mut self, traces: Vec<Trace>) {
        for trace in traces {
            let Some(file) = self.files.get_mut(&trace.file) else {
                continue;
            };
            let compiled = Compiled {
                span: trace.span,
                is_closure: trace.is_closure,
            };
            *file.compiled.entry(compiled).or_default() |= trace.ran;
            if file.has_arms {
                (file.regions).extend(trace.regions.into_iter().map(|region| (region, compiled)));
            }
        }
    }

    pub(super) fn finish(&self) -> Vec<gate::Surface> {
        // A package with only doctests has maps of nothing but what ran.
        let is_mapped = |f: &FunctionSpans| self.file(f).compiled.values().any(|ran| !ran);
        let mut seen = HashSet::new();
        let mapped: HashSet<_> = (self.surfaces.iter())
            .filter(|surface| {
                let mut all = functions(&surface.witness);
                all.any(|function| seen.insert(&function.file) && is_mapped(function))
            })
            .map(|surface| &surface.package)
            .collect();
        let fact = |surface: &Surface| gate::Surface {
            key: surface.key.clone(),
            package: surface.package.clone(),
            place: Location {
                file: surface.file.to_string_lossy().replace('\\', "/"),
                line: surface.line,
                column: surface.column,
            },
            public: surface.public,
            handler: surface.handler.clone(),
            reach: self.reach(surface, mapped.contains(&surface.package)),
        };
        self.surfaces.iter().map(fact).collect()
    }

    fn file(&self, function: &FunctionSpans) -> &File {
        &self.files[&self.canonical[&*function.file]]
    }

    fn reach(&self, surface: &Surface, is_mapped: bool) -> Reach {
        let of_function = |function: &FunctionSpans| self.file(function).ran(function);
        match (&surface.presence, &surface.witness) {
            // The compiler knows of `cfg` options that the scan cannot, as from a user's wrapper.
            (Presence::NotBuilt(needs), Witness::Function(function))
                if function.origin == Origin::Plain =>
            {
                of_function(function).map_or_else(|| Reach::NotBuilt(needs.clone()), reach)
            }
            (Presence::NotBuilt(needs), _) => Reach::NotBuilt(needs.clone()),
            (Presence::ReleaseOnly(needs), _) => Reach::ReleaseOnly(needs.clone()),
            (Presence::LeftOutByFeature(needs), _) => Reach::FeatureOff(needs.clone()),
            (Presence::Built, Witness::Hit) => Reach::NeedsHit,
            (Presence::Built, Witness::Arms(arms)) => {
                let each = arms.iter().map(|arm| self.file(&arm.function).arm(arm));
                each.max().unwrap_or(Reach::NeedsHit)
            }
            (Presence::Built, Witness::Function(function)) => match of_function(function) {
                Some(ran) => reach(ran),
                None if is_mapped => Reach::Unmeasurable(without_counter(&function.origin)),
                None => Reach::NotRun,
            },
        }
    }
}

impl File {
    /// `None` if the compiler made no counter for the function.
    fn ran(&self, function: &FunctionSpans) -> Option<bool> {
        let own = self.compiled_body(function)?;
        self.compiled.get(&own).copied()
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
            && (self.functions.range(from(outer.body.start)..))
                .take_while(|item| item.start <= position)
                .any(|item| (item.start..item.end).contains(&position))
    }

    fn arm(&self, arm: &Arm) -> Reach {
        let at = |start| {
            let region = Region {
                start,
                counted_at: None,
                count: Count::Zero,
            };
            (region, Compiled::default())
        };
        let inside = self.regions.range(at(arm.body.start)..at(arm.body.end));
        let own = self.compiled_body(&arm.function);
        let is_main = arm.function.is_main;
        let is_proof = |(region, within): &(Region, Compiled)| {
            region.counted_at.is_some_and(|at| at >= arm.whole.start)
                || region.count == Count::Proven
                || (region.count == Count::ProvenInMain && is_main && Some(*within) == own)
        };
        if inside.clone().any(is_proof) {
            return Reach::Ran;
        }

        let mut around = inside.filter(|(_, within)| within.span.start < arm.whole.start);
        let Some((entry, _)) = around.clone().next() else {
            // A macro such as `#[async_trait]` may leave a function's body without regions.
            return match self.ran(&arm.function) {
                Some(false) => Reach::NotRun,
                _ => Reach::NeedsHit,
            };
        };
        match around.any(|(region, _)| region.start == entry.start && region.count > Count::Zero) {
            true if arm.is_direct => Reach::Ran,
            true => Reach::NeedsHit,
            false => Reach::NotRun,
        }
    }
}

fn functions(witness: &Witness) -> impl Iterator<Item = &FunctionSpans> {
    let (function, arms) = match witness {
        Witness::Function(function) => (Some(function), &[][..]),
        Witness::Arms(arms) => (None, &arms[..]),
        Witness::Hit => (None, &[][..]),
    };
    function
        .into_iter()
        .chain(arms.iter().map(|arm| &arm.function))
}

fn reach(ran: bool) -> Reach {
    if ran { Reach::Ran } else { Reach::NotRun }
}

fn without_counter(origin: &Origin) -> String {
    match origin {
        Origin::Plain => "the compiler made no counter for it: no test program contains it, \
                          nothing can call it, or a macro rewrote it"
            .to_owned(),
        Origin::MacroBody(name) => format!("no use of `{name}!` made a copy of it with a counter"),
        Origin::MacroInput(name) => format!("`{name}!` rewrote it, so it has no counter"),
    }
}
