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

/// Looks up each space of a folder in the sources, and keeps the findings in the folder. Returns what
/// measuring the branches needs to know of each.
pub(crate) fn name_spaces(
    folder: &Path,
    runner: Runner,
    sources: &mut Sources,
    console: &Console,
) -> Result<Vec<SpaceOfRun>> {
    let records = Records::read(folder, &folder::entries(folder)?, runner, console)?;
    let mut findings = Findings::default();
    let progress = console.progress("Resolving", records.spaces.len());
    for (declaration, facts) in progress.wrap_iter(records.spaces.iter()) {
        console.check_cancelled()?;
        if matches!(declaration.subject, Subject::Surface(_)) && !declaration.place.doctest {
            continue;
        }
        let written = match sources.resolve(declaration) {
            Ok(function) => Written::Function(function),
            Err(why) => Written::Unresolved(why.to_string()),
        };
        let called = facts.called().iter();
        let called = called.map(|name| (name.clone(), sources.resolve_called(name, declaration)));
        let called = called.collect();
        let place = (declaration.place.doctest).then(|| sources.doctest_place(declaration));
        let finding = Finding {
            written,
            called,
            place: place.flatten(),
        };
        findings.0.insert(declaration.id.0, finding);
    }
    folder::write(folder, folder::NAMES, &findings)?;
    let spaces = records.spaces.iter();
    Ok(spaces
        .map(|(declaration, facts)| findings.space_of_run(declaration, facts))
        .collect())
}

impl Findings {
    fn space_of_run(&self, declaration: &Declaration, facts: &Space) -> SpaceOfRun {
        let mut space = SpaceOfRun {
            id: declaration.id.0,
            classes: (declaration.classes.iter())
                .map(|class| (class.name.clone(), facts.hits(&class.name) > 0))
                .collect(),
            function: None,
            candidates: BTreeSet::new(),
            surface: None,
        };
        match (&declaration.subject, self.0.get(&space.id)) {
            (Subject::Surface(key), _) => space.surface = key.parse().ok(),
            (_, Some(finding)) => {
                space.function = finding.function().ok();
                space
                    .candidates
                    .extend(finding.called.values().flatten().cloned());
                if let Written::Function(function) = &finding.written {
                    space.candidates.insert(function.clone());
                }
            }
            (_, None) => {}
        }
        space
    }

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
    /// The id of the function, or why there is none. What the hits called outranks our reading of
    /// the written path, since it was the compiler that resolved the call.
    fn function(&self) -> Result<String, String> {
        let mut functions = BTreeSet::new();
        for (type_name, function) in &self.called {
            functions.insert(function.as_deref().ok_or_else(|| {
                format!("its hits call `{type_name}`, which the workspace's sources do not show")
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
