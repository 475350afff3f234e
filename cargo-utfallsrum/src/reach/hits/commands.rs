//! Finds the hits on a command's space that passed before their test had tried the command.
//!
//! It asks [`command`] what the gate asks of a whole run, of what one test did.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use utfallsrum_scan::{Arm, CommandCode, Presence, Surface, Witness};

use super::children::Parent;
use super::digest::{Class, UncheckedTest};
use super::excerpt::Excerpt;
use crate::folder::SpaceOfRun;
use crate::reach::command::{self, Findings, Stops};
use crate::reach::files::SourceFiles;
use crate::reach::marks::{Run, Visit};
use crate::reach::source_file::SourceFile;

/// The commands that have spaces, and what the tests' programs show of them.
pub(super) struct Commands<'a> {
    /// By the id of the space. Twins share a space.
    of_space: HashMap<u64, Vec<&'a CommandCode>>,
    /// The canonical path of each file with one of their arms.
    files: HashMap<&'a Path, Arc<Path>>,
    children: BTreeMap<Parent, Excerpt>,
}

impl<'a> Commands<'a> {
    pub(super) fn new(
        surfaces: &'a [Surface],
        spaces: &[SpaceOfRun],
        files: &mut SourceFiles,
    ) -> Self {
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        for surface in surfaces {
            if let (Witness::Command(code), Presence::Built) = (&surface.witness, &surface.presence)
            {
                by_key.entry(&surface.key).or_default().push(code);
            }
        }
        let of_space: HashMap<_, _> = (spaces.iter())
            .filter_map(|space| Some((space.id, by_key.get(space.surface.as_ref()?)?.clone())))
            .collect();
        let arms = (of_space.values().flatten()).flat_map(|it| it.own.iter().chain(&it.shared));
        let paths = arms.map(|arm| &*arm.function.file);
        Self {
            files: paths.map(|path| (path, files.find(path.into()))).collect(),
            of_space,
            children: BTreeMap::new(),
        }
    }

    /// Whether a file has an arm of one of the commands.
    pub(super) fn wants(&self, file: &Path) -> bool {
        self.files.values().any(|it| **it == *file)
    }

    pub(super) fn add_children(&mut self, excerpts: BTreeMap<Parent, Excerpt>) {
        for (parent, excerpt) in excerpts.into_iter().filter(|_| !self.of_space.is_empty()) {
            let known = self.children.entry(parent).or_default();
            known.traces.extend(excerpt.traces);
            known.runs.extend(excerpt.runs);
        }
    }

    /// How many hits of each class earn nothing.
    pub(super) fn empty_hits(&self, tests: &[UncheckedTest]) -> HashMap<Class, u64> {
        let mut in_orphans = HashMap::new();
        let mut empty_hits = HashMap::new();
        for test in tests {
            for (class, moments, _) in &test.hits {
                let Some(commands) = self.of_space.get(&class.0) else {
                    continue;
                };
                let shows_it = |excerpt: &Excerpt| {
                    let findings = InExcerpt {
                        excerpt,
                        files: &self.files,
                    };
                    commands.iter().any(|it| command::was_tried(it, &findings))
                };
                let orphans = || self.children.get(&Parent::Unknown).is_some_and(shows_it);
                let in_test = |(of, excerpt): &(Class, Excerpt)| of == class && shows_it(excerpt);
                if *in_orphans.entry(class.0).or_insert_with(orphans)
                    || test.excerpts.iter().any(in_test)
                {
                    continue;
                }
                let last_turn = moments.iter().map(|it| it.turn).max().unwrap_or(0);
                let first_run = (test.first_turn..=last_turn).find(|&turn| {
                    let parent = Parent::Test(test.process.clone(), turn);
                    self.children.get(&parent).is_some_and(shows_it)
                });
                for moment in moments
                    .iter()
                    .filter(|it| first_run.is_none_or(|turn| it.turn < turn))
                {
                    *empty_hits.entry(*class).or_default() += moment.hits;
                }
            }
        }
        empty_hits
    }
}

struct InExcerpt<'a> {
    excerpt: &'a Excerpt,
    files: &'a HashMap<&'a Path, Arc<Path>>,
}

impl Findings for InExcerpt<'_> {
    fn arm_ran(&self, arm: &Arm) -> Option<bool> {
        let (path, item) = (&self.files[&*arm.function.file], arm.function.item);
        let (mut file, mut stops, mut was_called) =
            (SourceFile::with_arms(), Stops::default(), false);
        for trace in &self.excerpt.traces {
            if trace.file == *path && item.contains(trace.span.start) {
                file.add_trace(trace.clone());
                was_called = true;
            }
        }
        for run in self.runs() {
            stops.add(run, path, item);
            for place in run.visited.iter().filter(|it| it.file == *path) {
                file.add_mark(place, Visit::Seen);
                was_called |= item.contains(place.position);
            }
        }
        match was_called {
            true => command::arm_ran(arm, &file, &stops),
            false => Some(false),
        }
    }

    fn path_of(&self, arm: &Arm) -> &Path {
        &self.files[&*arm.function.file]
    }

    fn runs(&self) -> &[Run] {
        &self.excerpt.runs
    }
}
