//! Gathers the record files of one run. Files are read a line at a time, so memory grows with
//! the number of classes and not with the number of tests.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use utfallsrum_core::gate::Problem;
use utfallsrum_core::record::{Attempt, Declaration, Record, SpaceId};
use utfallsrum_core::space::Space;

use crate::Console;
use crate::folder::{self, Runner};

/// What the record files of one run say.
#[derive(Debug, Default)]
pub(super) struct Records {
    /// Each declaration, and the facts about it.
    pub(super) spaces: Vec<(Declaration, Space)>,
    pub(super) problems: Vec<Problem>,
}

/// What has been read under one id.
struct Gathered<'a> {
    declarations: BTreeSet<Box<Declaration>>,
    facts: Space,
    first_file: &'a str,
}

impl Records {
    /// Reads those of `files` that are record files. A fault in one loses nothing of the others.
    pub(super) fn read(
        folder: &Path,
        files: &BTreeSet<String>,
        runner: Runner,
        console: &Console,
    ) -> Result<Self> {
        let names = || files.iter().filter(|name| folder::is_record(name));
        let last = match runner {
            Runner::Nextest => last_attempts(folder, names(), console)?,
            Runner::Cargo => HashMap::new(),
        };
        let was_retried = |it: &Attempt| last.get(&it.test).is_some_and(|last| it.number < *last);

        let mut problems = Vec::new();
        let mut spaces: HashMap<SpaceId, Gathered<'_>> = HashMap::new();
        let progress = console.progress("Reading", names().count());
        for name in progress.wrap_iter(names()) {
            console.check_cancelled()?;
            let path = folder.join(name);
            let result = folder::open_records(&path).and_then(|reader| {
                let attempt = reader.header.attempt.as_ref();
                if !folder::is_declarations(name) && attempt.is_some_and(was_retried) {
                    return Ok(());
                }
                let new = || Gathered {
                    declarations: BTreeSet::new(),
                    facts: Space::default(),
                    first_file: name,
                };
                reader.read(|record| match record {
                    Record::Space(declaration) => {
                        let space = spaces.entry(declaration.id).or_insert_with(new);
                        space.declarations.insert(declaration);
                    }
                    Record::Fact(id, fact) => {
                        spaces.entry(id).or_insert_with(new).facts.apply(fact)
                    }
                    Record::Header(_) | Record::End {} => {}
                })
            });
            problems.extend(result.err().map(|error| Problem::new(&path, error)));
        }

        let declared = spaces.into_values().filter_map(|mut space| {
            let cause = match space.declarations.pop_first() {
                Some(only) if space.declarations.is_empty() => return Some((*only, space.facts)),
                Some(_) => "it has a space whose id another declaration has too",
                None => "it has a fact about a space that no file declares",
            };
            problems.push(Problem::new(&folder.join(space.first_file), cause));
            None
        });
        let spaces = declared.collect();
        Ok(Self { spaces, problems })
    }
}

/// The number of the last attempt of each test that nextest tried more than once.
fn last_attempts<'a>(
    folder: &Path,
    names: impl Iterator<Item = &'a String>,
    console: &Console,
) -> Result<HashMap<String, u32>> {
    let mut last = HashMap::new();
    for name in names {
        console.check_cancelled()?;
        // A file that cannot be opened is reported when its records are read.
        if let Ok(reader) = folder::open_records(&folder.join(name))
            && let Some(Attempt { test, number }) = reader.header.attempt
            && number > *last.get(&test).unwrap_or(&1)
        {
            last.insert(test, number);
        }
    }
    Ok(last)
}
