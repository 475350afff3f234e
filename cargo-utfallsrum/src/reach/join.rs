//! Says of each surface whether it ran, from what all programs show at its place in the sources.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use utfallsrum_core::gate::{self, Location, Reach};
use utfallsrum_scan::{Arm, FunctionSpans, Origin, Presence, Span, Surface, Witness};

use super::command::{self, Findings, Stops};
use super::debug_info::Place;
use super::files::SourceFiles;
use super::flags::LINUX;
use super::marks::{Marks, Run};
use super::source_file::SourceFile;
use super::trace::Trace;

/// What all programs say about the files that have surfaces.
pub(super) struct Join<'a> {
    surfaces: &'a [Surface],
    /// The canonical path for each path that the scan gives.
    canonical: HashMap<&'a Path, Arc<Path>>,
    files: HashMap<Arc<Path>, SourceFile>,
    /// For each function that has the arm of a command, by its file and its item.
    stops: HashMap<Arc<Path>, BTreeMap<Span, Stops>>,
    /// The arms that serve more than one command, by their file.
    shared_arms: HashMap<Arc<Path>, HashSet<Span>>,
    runs: Vec<Run>,
    /// The root files of the crates that were compiled into an instrumented program.
    instrumented_roots: HashSet<Arc<Path>>,
}

impl<'a> Join<'a> {
    pub(super) fn new(surfaces: &'a [Surface], files: &mut SourceFiles) -> Self {
        let mut join = Self {
            surfaces,
            canonical: HashMap::new(),
            files: HashMap::new(),
            stops: HashMap::new(),
            shared_arms: HashMap::new(),
            runs: Vec::new(),
            instrumented_roots: HashSet::new(),
        };
        let mut marked = Vec::new();
        for surface in surfaces {
            if let Some(root) = &surface.crate_root {
                join.add_path(root, files);
            }
            match &surface.witness {
                Witness::Function(function) => {
                    let path = join.add_function(function, files);
                    // Only a macro or an attribute leaves a function that can run without a counter.
                    if function.attribute.is_some() || function.origin != Origin::Plain {
                        marked.push(path);
                    }
                }
                Witness::Command(command) => {
                    for main in &command.mains {
                        join.add_function(main, files);
                    }
                    for arm in command.own.iter().chain(&command.shared) {
                        let path = join.add_function(&arm.function, files);
                        join.files.entry(Arc::clone(&path)).or_default().has_arms = true;
                        let stops = join.stops.entry(path).or_default();
                        stops.entry(arm.function.item).or_default();
                    }
                    for arm in &command.shared {
                        let path = join.add_path(&arm.function.file, files);
                        let spans = join.shared_arms.entry(path).or_default();
                        spans.insert(arm.whole);
                    }
                }
                Witness::Hit => {}
            }
        }
        files.want_only(marked.into_iter().chain(join.stops.keys().cloned()));
        join
    }

    fn add_path(&mut self, path: &'a Path, files: &mut SourceFiles) -> Arc<Path> {
        let canonical = self.canonical.entry(path);
        Arc::clone(canonical.or_insert_with(|| files.find(path.into())))
    }

    fn add_function(&mut self, function: &'a FunctionSpans, files: &mut SourceFiles) -> Arc<Path> {
        let path = self.add_path(&function.file, files);
        let file = self.files.entry(Arc::clone(&path)).or_default();
        file.written.insert(function.item);
        path
    }

    /// Whether the regions of a file's functions are needed.
    pub(super) fn wants_regions(&self, path: &Path) -> bool {
        self.files.get(path).is_some_and(|file| file.has_arms)
    }

    /// Whether it matters which process was at a place.
    pub(super) fn wants_per_run(&self, place: &Place) -> bool {
        let mut arms = self.shared_arms.get(&place.file).into_iter().flatten();
        arms.any(|&arm| command::holds(arm, place))
    }

    /// Takes in one program. `root` is the root file of the crate that it was built from.
    pub(super) fn add(&mut self, root: Option<Arc<Path>>, traces: Vec<Trace>, marks: Marks) {
        if !traces.is_empty() {
            self.instrumented_roots.extend(root);
        }
        self.add_stops(&traces, &marks.runs);
        for trace in traces {
            if let Some(file) = self.files.get_mut(&trace.file) {
                file.add_trace(trace);
            }
        }
        for (place, visit) in marks.places {
            if let Some(file) = self.files.get_mut(&place.file) {
                file.add_mark(&place, visit);
            }
        }
        self.runs.extend(marks.runs);
    }

    /// Counts the unfinished calls of each function with arms that the program holds.
    fn add_stops(&mut self, traces: &[Trace], runs: &[Run]) {
        for (file, functions) in &mut self.stops {
            let in_file: Vec<_> = traces.iter().filter(|it| it.file == *file).collect();
            for (item, stops) in functions {
                let is_held = |trace: &&Trace| (item.start..item.end).contains(&trace.span.start);
                if in_file.iter().any(is_held) {
                    runs.iter().for_each(|run| stops.add(run, file, *item));
                }
            }
        }
    }

    pub(super) fn finish(mut self) -> Vec<gate::Surface> {
        for surface in self.surfaces {
            if let (Some(root), Witness::Function(function)) =
                (&surface.crate_root, &surface.witness)
                && self.file(function).has_counter(function)
            {
                (self.instrumented_roots).insert(Arc::clone(&self.canonical[&**root]));
            }
        }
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
            function: match &surface.witness {
                Witness::Function(spans) => Some(gate::FunctionFacts {
                    parameters: surface.parameters.clone(),
                    is_async: spans.is_async,
                    last_line: spans.body.end.line,
                }),
                _ => None,
            },
            reach: self.reach(surface),
        };
        self.surfaces.iter().map(fact).collect()
    }

    fn path(&self, function: &FunctionSpans) -> &Arc<Path> {
        &self.canonical[&*function.file]
    }

    fn file(&self, function: &FunctionSpans) -> &SourceFile {
        &self.files[self.path(function)]
    }

    fn reach(&self, surface: &Surface) -> Reach {
        let of_function = |function: &FunctionSpans| {
            let ran = self.file(function).ran(function)?;
            Some(if ran { Reach::Ran } else { Reach::NotRun })
        };
        match (&surface.presence, &surface.witness) {
            // The compiler knows of `cfg` options that the scan cannot, as from a user's wrapper.
            (Presence::NotBuilt(needs), Witness::Function(function))
                if function.origin == Origin::Plain =>
            {
                of_function(function).unwrap_or_else(|| Reach::NotBuilt(needs.clone()))
            }
            (Presence::NotBuilt(needs), _) => Reach::NotBuilt(needs.clone()),
            (Presence::ReleaseOnly(needs), _) => Reach::ReleaseOnly(needs.clone()),
            (Presence::LeftOutByFeature(needs), _) => Reach::FeatureOff(needs.clone()),
            (Presence::Built, Witness::Hit) => Reach::NeedsHit,
            (Presence::Built, Witness::Command(code)) => {
                // Only Linux records processes. Elsewhere `main` stands for a program without
                // subcommands.
                let main = code.mains.iter().filter_map(of_function).max();
                match (command::reach(code, self), main) {
                    (Reach::Unmeasurable(_), Some(main)) if main == Reach::NotRun || !LINUX => main,
                    (reach, _) => reach,
                }
            }
            (Presence::Built, Witness::Function(function)) => {
                of_function(function).unwrap_or_else(|| self.without_counter(surface, function))
            }
        }
    }

    /// Why nothing counts a function, and what helps.
    fn without_counter(&self, surface: &Surface, function: &FunctionSpans) -> Reach {
        const HIT_HELPS: &str = "a hit that checks a call of it proves that it ran";
        let is_in_program = (surface.crate_root.as_ref())
            .is_some_and(|root| self.instrumented_roots.contains(&self.canonical[&**root]));
        match (&function.origin, &function.attribute) {
            _ if !is_in_program => Reach::Unmeasurable(
                "no instrumented program contains it; add a test in `tests/` that runs it"
                    .to_owned(),
            ),
            (Origin::MacroBody(name), _) => Reach::NoCounter(format!(
                "no use of `{name}!` made a copy of it with a counter; {HIT_HELPS}"
            )),
            (Origin::MacroInput(name), _) => Reach::NoCounter(format!(
                "`{name}!` rewrote it, so it has no counter; {HIT_HELPS}"
            )),
            (Origin::Plain, Some(attribute)) => Reach::NoCounter(format!(
                "`#[{attribute}]` leaves it without a counter; {HIT_HELPS}"
            )),
            (Origin::Plain, None) => Reach::Unmeasurable(
                "the compiler found that nothing can call it; excuse it in the allowlist"
                    .to_owned(),
            ),
        }
    }
}

impl Findings for Join<'_> {
    fn arm_ran(&self, arm: &Arm) -> Option<bool> {
        let stops = &self.stops[self.path(&arm.function)][&arm.function.item];
        command::arm_ran(arm, self.file(&arm.function), stops)
    }

    fn path_of(&self, arm: &Arm) -> &Path {
        self.path(&arm.function)
    }

    fn runs(&self) -> &[Run] {
        &self.runs
    }
}
