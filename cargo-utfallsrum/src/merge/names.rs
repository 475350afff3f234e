//! Resolves the subject of each declaration, as it was written, to the function that owns the space.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use utfallsrum_core::gate::{Owner, SurfaceKey};
use utfallsrum_core::record::{Declaration, SpaceId, Subject};
use utfallsrum_core::space::Space;
use utfallsrum_scan::Sources;

use super::records::Records;
use crate::Console;
use crate::folder::{self, Runner, SpaceOfRun};

/// Spaces with equal names merge.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    /// The function's id or the surface's key. An unresolved space keeps its subject as written.
    pub(super) text: String,
    pub(super) owner: Owner,
    /// Why the subject could not be resolved.
    pub(super) unresolved: Option<String>,
    /// Keeps an unresolved declaration from merging with others: two crates may each have a `parse`.
    /// Emits of one path do merge.
    only: Option<Declaration>,
}

/// What the sources say of each declaration, by its id. A run keeps this in its folder, so that a
/// report needs no sources. The final name is chosen only when shards merge: it depends on which
/// functions the hits called, and each shard sees only some of the hits.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Findings(BTreeMap<u64, Finding>);

#[derive(Debug, Serialize, Deserialize)]
struct Finding {
    written: Written,
    /// The function behind each type name that hits called, if the sources have it.
    called: BTreeMap<String, Option<String>>,
    /// The true file and line of a declaration in a doctest.
    place: Option<(String, u32)>,
}

/// Where the written path leads.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Written {
    Function(String),
    Unresolved(String),
}

/// The spaces of a run that has just ended, on the way to their names.
#[derive(Default)]
pub(crate) struct Naming {
    findings: Findings,
    /// What measuring the branches needs to know of each, and what it finds out.
    pub(crate) spaces: Vec<SpaceOfRun>,
}

impl Naming {
    /// Looks up each space of a folder in the sources.
    pub(crate) fn of(
        folder: &Path,
        runner: Runner,
        sources: &mut Sources,
        console: &Console,
    ) -> Result<Self> {
        let records = Records::read(folder, &folder::entries(folder)?, runner, console)?;
        let mut naming = Self::default();
        let progress = console.progress("Resolving", records.spaces.len());
        for (declaration, facts) in progress.wrap_iter(records.spaces.iter()) {
            console.check_cancelled()?;
            let mut space = SpaceOfRun {
                id: declaration.id.0,
                classes: (declaration.classes.iter())
                    .map(|class| (class.name.clone(), facts.hits(&class.name) > 0))
                    .collect(),
                ..SpaceOfRun::default()
            };
            if let Subject::Surface(key) = &declaration.subject {
                space.surface = key.parse().ok();
            }
            if !matches!(declaration.subject, Subject::Surface(_)) || declaration.place.doctest {
                let mut finding = Finding::of(declaration, facts, sources);
                space.implementations = finding.doubt_dispatch(sources).unwrap_or_default();
                space.function = finding.function().ok();
                space
                    .candidates
                    .extend(finding.called.values().flatten().cloned());
                if let Written::Function(function) = &finding.written {
                    space.candidates.insert(function.clone());
                }
                naming.findings.0.insert(space.id, finding);
            }
            naming.spaces.push(space);
        }
        Ok(naming)
    }

    /// Keeps the findings in the folder.
    pub(crate) fn write(mut self, folder: &Path) -> Result<()> {
        for space in self.spaces {
            if let Some(finding) = self.findings.0.get_mut(&space.id) {
                finding.settle_dispatch(space.dispatched_to);
            }
        }
        folder::write(folder, folder::NAMES, &self.findings)
    }
}

impl Findings {
    /// Adds the findings of another shard.
    pub(super) fn extend(&mut self, other: Self) {
        for (id, finding) in other.0 {
            match self.0.get_mut(&id) {
                Some(known) => known.called.extend(finding.called),
                None => drop(self.0.insert(id, finding)),
            }
        }
    }

    /// The name of a declaration's space, and the declaration without what varies from run to run.
    pub(super) fn identify(&self, mut declaration: Declaration) -> (Name, Declaration) {
        let finding = self.0.get(&declaration.id.0);
        let place = &mut declaration.place;
        // Rustdoc merges doctests into one file in a random folder. That path is the declaration's
        // file and is hashed into its id, so both are replaced.
        if place.doctest && Path::new(&place.file).is_absolute() {
            let unknown = (format!("<doctests of {}>", place.package), place.line);
            let found = finding.and_then(|finding| finding.place.clone());
            (place.file, place.line) = found.unwrap_or(unknown);
            declaration.id = SpaceId(0);
        }
        (Name::new(&declaration, finding), declaration)
    }
}

impl Name {
    fn new(declaration: &Declaration, finding: Option<&Finding>) -> Self {
        let subject = &declaration.subject;
        let resolved = match (subject, finding) {
            (Subject::Surface(key), _) => (key.parse::<SurfaceKey>())
                .map(|key| (key.short(), Owner::Surface(key.short())))
                .map_err(|error| error.to_string()),
            (_, Some(finding)) => (finding.function()).map(|id| (id.clone(), Owner::Function(id))),
            (_, None) => Err("the run did not look it up".to_owned()),
        };
        let unresolved = resolved.as_ref().err().cloned();
        let stands_alone = unresolved.is_some() && !matches!(subject, Subject::Emitted(_));
        let (text, owner) = resolved.unwrap_or((subject.as_str().to_owned(), Owner::Unresolved));
        Self {
            text,
            owner,
            unresolved,
            only: stands_alone.then(|| declaration.clone()),
        }
    }
}

impl Finding {
    fn of(declaration: &Declaration, facts: &Space, sources: &mut Sources) -> Self {
        let written = match sources.resolve(declaration) {
            Ok(function) => Written::Function(function),
            Err(why) => Written::Unresolved(why.to_string()),
        };
        let called = facts.called().iter();
        let called = called.map(|name| (name.clone(), sources.resolve_called(name, declaration)));
        let called = called.collect();
        let place = (declaration.place.doctest).then(|| sources.doctest_place(declaration));
        Self {
            written,
            called,
            place: place.flatten(),
        }
    }

    /// A call through `dyn`, or a hit that checks no call, names a trait's function but may run that of
    /// any `impl`. This withdraws the name where it would mislead, and gives the bodies that may run.
    fn doubt_dispatch(&mut self, sources: &mut Sources) -> Option<BTreeSet<String>> {
        if let (true, Written::Function(id)) = (self.called.is_empty(), &self.written) {
            let bodies = sources.implementations(id)?;
            if !bodies.contains(id) {
                let why = format!("`{id}` has no body, and no hit shows which `impl` is meant");
                self.written = Written::Unresolved(why);
            }
            return Some(bodies);
        }
        let mut bodies = BTreeSet::new();
        for (_, function) in self.called.iter_mut().filter(|it| is_through_dyn(it.0)) {
            if let Some(theirs) = function.as_ref().and_then(|id| sources.implementations(id)) {
                bodies.extend(theirs);
                *function = None;
            }
        }
        Some(bodies)
    }

    /// `ran` are the bodies that the counters showed to have run.
    fn settle_dispatch(&mut self, ran: BTreeSet<String>) {
        // A hit that checks no call owns all that its test ran, which may be other `impl`s as well.
        let is_as_written = self.called.is_empty()
            && matches!(&self.written, Written::Function(id) if ran.contains(id));
        if !ran.is_empty() && !is_as_written {
            (self.called).retain(|name, function| function.is_some() || !is_through_dyn(name));
            (self.called).extend(ran.into_iter().map(|id| (id.clone(), Some(id))));
        }
    }

    /// The id of the function, or why there is none. What the hits called outranks our reading of
    /// the written path, since it was the compiler that resolved the call.
    fn function(&self) -> Result<String, String> {
        let mut functions = BTreeSet::new();
        for (type_name, function) in &self.called {
            functions.insert(function.as_deref().ok_or_else(|| {
                let why = match is_through_dyn(type_name) {
                    true => "and were not seen to run an `impl` that is on the surface",
                    false => "which the workspace's sources do not show",
                };
                format!("its hits call `{type_name}`, {why}")
            })?);
        }
        match (Vec::from_iter(functions).as_slice(), &self.written) {
            ([], Written::Function(function)) => Ok(function.clone()),
            ([], Written::Unresolved(why)) => Err(why.clone()),
            ([function], _) => Ok((*function).to_owned()),
            ([first, second, ..], _) => Err(format!("its hits call both `{first}` and `{second}`")),
        }
    }
}

fn is_through_dyn(type_name: &str) -> bool {
    type_name.starts_with("<dyn ")
}
