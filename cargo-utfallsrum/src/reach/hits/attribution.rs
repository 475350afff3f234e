//! Gives each class the branches that its hits took, and finds the hits whose function never ran.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use utfallsrum_core::gate::SurfaceKey;
use utfallsrum_scan::{Branch, Surface};

use super::children::Parent;
use super::commands::Commands;
use super::digest::{Class, Digest, UncheckedTest};
use super::footprint::Footprint;
use super::functions::{FunctionId, Functions};
use crate::folder::{MeasuredSpace, RunBranches, SpaceOfRun};

/// Everything that the programs of a run have shown.
pub(super) struct Attribution<'a> {
    pub(super) functions: Functions<'a>,
    footprints: HashMap<Class, HashSet<Footprint>>,
    unchecked: Vec<UncheckedTest>,
    /// What the programs that a test process started ran, by that process and its turn.
    children: BTreeMap<(String, u64), Vec<Footprint>>,
    /// The functions that ran in a program with a cleared environment, which hides who started it.
    of_orphans: HashSet<FunctionId>,
}

impl<'a> Attribution<'a> {
    pub(super) fn new(functions: Functions<'a>) -> Self {
        Self {
            functions,
            footprints: HashMap::new(),
            unchecked: Vec::new(),
            children: BTreeMap::new(),
            of_orphans: HashSet::new(),
        }
    }

    pub(super) fn add(&mut self, digest: Digest) {
        for (class, footprints) in digest.footprints {
            self.footprints.entry(class).or_default().extend(footprints);
        }
        self.unchecked.extend(digest.unchecked);
        digest.counted.iter().for_each(|it| self.functions.note(it));
    }

    pub(super) fn add_children(&mut self, children: Vec<(Parent, Vec<Footprint>)>) {
        for (parent, footprints) in children {
            let bodies = footprints
                .iter()
                .filter_map(|it| self.functions.with_body(&it.file, it.span));
            match parent {
                Parent::Unknown => self.of_orphans.extend(bodies),
                Parent::Test(process, turn) => self
                    .children
                    .entry((process, turn))
                    .or_default()
                    .extend(footprints),
            }
        }
    }

    /// Finds the bodies that the calls of a trait's function ran. A mock's is none of them, since
    /// test code is not on the surface.
    pub(super) fn follow_dispatch(&self, space: &mut SpaceOfRun) {
        let classes = space.classes.iter().enumerate();
        let mut ran = BTreeSet::new();
        for (position, _) in classes.filter(|(_, (_, has_hits))| *has_hits) {
            let footprints = || {
                self.footprints
                    .get(&(space.id, position))
                    .into_iter()
                    .flatten()
            };
            let has_run = |id: &&String| {
                let mut bodies =
                    footprints().filter_map(|it| self.functions.with_body(&it.file, it.span));
                bodies.any(|body| self.functions.counted(id).any(|it| it == body))
            };
            let of_class = Vec::from_iter(space.implementations.iter().filter(has_run).cloned());
            if of_class.is_empty() {
                return;
            }
            ran.extend(of_class);
        }
        if ran.len() == 1 {
            space.function = ran.first().cloned();
        }
        space.candidates.extend(ran.iter().cloned());
        space.dispatched_to = ran;
    }

    pub(super) fn finish(
        mut self,
        spaces: &[SpaceOfRun],
        surfaces: &[Surface],
        commands: &Commands<'_>,
    ) -> Result<RunBranches> {
        let handlers = handlers(surfaces);
        let mut empty_hits = self.settle_unchecked(spaces, &handlers);
        empty_hits.extend(commands.empty_hits(&self.unchecked));
        empty_hits.extend(self.shadowed(spaces).into_iter().map(|it| (it, u64::MAX)));
        let own = self.own_functions(spaces, &handlers);
        let function_of = |it: &Footprint| self.functions.at(&it.file, it.span.start);
        let ran = self.footprints.values().flatten().filter_map(function_of);
        let wanted = own.iter().flatten().copied().chain(ran).collect();

        let mut run = RunBranches::default();
        let mut listed: HashMap<FunctionId, (usize, Vec<Branch>)> = HashMap::new();
        for (id, function, branches) in self.functions.read(&wanted)? {
            listed.insert(id, (run.functions.len(), branches));
            run.functions.push(function);
        }
        for (space, own) in spaces.iter().zip(own) {
            let mut measured = MeasuredSpace {
                own: own
                    .iter()
                    .filter_map(|it| Some(listed.get(it)?.0))
                    .collect(),
                ..MeasuredSpace::default()
            };
            for (position, (class, has_hits)) in space.classes.iter().enumerate() {
                let footprints = self.footprints.get(&(space.id, position));
                measured.has_unmeasured_hits |= *has_hits && footprints.is_none();
                let empty = empty_hits.remove(&(space.id, position));
                measured
                    .empty_hits
                    .extend(empty.map(|hits| (class.clone(), hits)));
                for footprint in footprints.into_iter().flatten() {
                    if let Some((function, branches)) =
                        function_of(footprint).and_then(|it| listed.get(&it))
                    {
                        let taken = measured.ran.entry(*function).or_default();
                        for branch in taken_branches(footprint, branches) {
                            taken.entry(branch).or_default().insert(class.clone());
                        }
                    }
                }
            }
            run.spaces.insert(space.id, measured);
        }
        Ok(run)
    }

    /// For each space, the functions that may be its own.
    fn own_functions(
        &self,
        spaces: &[SpaceOfRun],
        handlers: &Handlers<'_>,
    ) -> Vec<BTreeSet<FunctionId>> {
        let own = |space: &SpaceOfRun| {
            let candidates = space.candidates.iter().map(String::as_str);
            let ids = candidates.chain(handlers_of(space, handlers));
            let counted = ids.flat_map(|id| self.functions.counted(id));
            counted
                .flat_map(|it| self.functions.with_nested(it))
                .collect()
        };
        spaces.iter().map(own).collect()
    }

    /// The classes whose hits all checked a call, though none of those calls ran the function. Rust cannot
    /// name the method that `value.take()` finds, so only the counters show that it was another.
    fn shadowed(&self, spaces: &[SpaceOfRun]) -> Vec<Class> {
        let unchecked = self.unchecked.iter().flat_map(|test| &test.hits);
        let unchecked: HashSet<Class> = unchecked.map(|(class, ..)| *class).collect();
        let mut shadowed = Vec::new();
        for space in spaces {
            let Some(id) = space.function.as_deref() else {
                continue;
            };
            if self.functions.counted(id).next().is_none() {
                continue;
            }
            let is_own = |footprint: &Footprint| {
                let function = self.functions.at(&footprint.file, footprint.span.start);
                function.is_some_and(|it| self.functions.serves(it, id))
            };
            let classes = (0..space.classes.len()).map(|position| (space.id, position));
            shadowed.extend(classes.filter(|class| {
                let footprints = self.footprints.get(class);
                !unchecked.contains(class) && footprints.is_some_and(|it| !it.iter().any(is_own))
            }));
        }
        shadowed
    }

    /// Gives each hit that showed no call what the programs of its test ran. Returns how many hits of
    /// each class checked no call, and passed before their function had run in their test.
    fn settle_unchecked(
        &mut self,
        spaces: &[SpaceOfRun],
        handlers: &Handlers<'_>,
    ) -> HashMap<Class, u64> {
        let bodies = |space: &SpaceOfRun| {
            let ids = space
                .function
                .as_deref()
                .into_iter()
                .chain(handlers_of(space, handlers));
            (
                space.id,
                Vec::from_iter(ids.flat_map(|id| self.functions.counted(id))),
            )
        };
        let bodies: HashMap<u64, Vec<FunctionId>> = spaces.iter().map(bodies).collect();
        let mut empty_hits = HashMap::new();
        for test in &self.unchecked {
            let children = |last_turn| {
                let turn = |turn| (test.process.clone(), turn);
                let all = self
                    .children
                    .range(turn(test.first_turn)..=turn(test.first_turn.max(last_turn)));
                all.flat_map(|((_, turn), all)| all.iter().map(|footprint| (*turn, footprint)))
            };
            // For each function that ran: how many counters had counted before, or in which turn.
            let (mut in_test, mut in_child) = (HashMap::new(), HashMap::new());
            for (file, span, earlier) in test.ran.iter().rev() {
                in_test.extend(
                    self.functions
                        .with_body(file, *span)
                        .map(|it| (it, *earlier)),
                );
            }
            let moments = test.hits.iter().flat_map(|(_, moments, _)| moments);
            for (turn, it) in children(moments.map(|it| it.turn).max().unwrap_or(0)).rev() {
                in_child.extend(
                    self.functions
                        .with_body(&it.file, it.span)
                        .map(|it| (it, turn)),
                );
            }

            for (class, moments, owned_turn) in &test.hits {
                let owned = owned_turn.iter().flat_map(|turn| children(*turn));
                self.footprints
                    .entry(*class)
                    .or_default()
                    .extend(owned.map(|(_, it)| it.clone()));
                let own = bodies.get(&class.0).map_or(&[][..], Vec::as_slice);
                for moment in moments.iter().filter(|_| !own.is_empty()) {
                    let had_run = |function| {
                        in_test.get(function).is_some_and(|it| *it < moment.counted)
                            || in_child.get(function).is_some_and(|it| *it <= moment.turn)
                            || self.of_orphans.contains(function)
                    };
                    if !own.iter().any(had_run) {
                        *empty_hits.entry(*class).or_default() += moment.hits;
                    }
                }
            }
        }
        empty_hits
    }
}

/// The ids of the functions behind each key: an entry point's handler, or the function itself.
type Handlers<'a> = HashMap<&'a SurfaceKey, Vec<&'a str>>;

fn handlers(surfaces: &[Surface]) -> Handlers<'_> {
    let mut handlers = Handlers::new();
    for surface in surfaces {
        let handler = surface.handler.as_deref();
        let handler = handler.or(surface.key.is_function().then_some(&surface.key.id));
        handlers.entry(&surface.key).or_default().extend(handler);
    }
    handlers
}

fn handlers_of<'a>(space: &SpaceOfRun, handlers: &Handlers<'a>) -> Vec<&'a str> {
    let of_surface = space.surface.as_ref().and_then(|key| handlers.get(key));
    of_surface.cloned().unwrap_or_default()
}

/// A call that got into a branch took those around it too.
fn taken_branches(footprint: &Footprint, branches: &[Branch]) -> impl Iterator<Item = usize> {
    let mut is_taken = vec![false; branches.len()];
    for (index, branch) in branches.iter().enumerate().rev() {
        is_taken[index] |= footprint.takes(branch);
        if let Some(parent) = branch.parent {
            is_taken[parent] |= is_taken[index];
        }
    }
    (0..branches.len()).filter(move |&index| is_taken[index])
}
