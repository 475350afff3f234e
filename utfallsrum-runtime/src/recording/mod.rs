//! Everything that outlives a hit: the registry of spaces, the facts so far, and the exit hook.

mod files;
mod invocation;
mod registry;
mod rollup;

use std::collections::BTreeMap;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use utfallsrum_core::record::{Declaration, Fact, Record, SpaceId, Subject};
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::space::Space;

use files::Files;
use invocation::Invocation;
pub(crate) use registry::{exports, space_of};

static JOURNAL: Mutex<Journal> = Mutex::new(Journal {
    spaces: BTreeMap::new(),
    emitted: Vec::new(),
    files: Files::UNOPENED,
});

/// Holds only firsts, and one count for each emitted class, so it stays small.
struct Journal {
    spaces: BTreeMap<SpaceId, Entry>,
    emitted: Vec<Declaration>,
    files: Files,
}

#[derive(Default)]
struct Entry {
    facts: Vec<Fact>,
    /// For an emitted outcome, the hits of each class, sorted by name.
    hits: Vec<(String, u64)>,
}

fn journal() -> MutexGuard<'static, Journal> {
    JOURNAL.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn record(space: SpaceId, fact: Fact) {
    journal().record(space, fact);
}

pub(crate) fn emit(declaration: Declaration, facts: Vec<Fact>) {
    let (mut journal, id) = (journal(), declaration.id);
    if !journal.spaces.contains_key(&id) {
        journal
            .files
            .append(&Record::Space(Box::new(declaration.clone())));
        journal.emitted.push(declaration);
        journal.spaces.entry(id).or_default();
    }
    for fact in facts {
        let known = journal.spaces.entry(id).or_default();
        let is_first = match &fact {
            Fact::Hit { class, .. } => {
                let found = known.hits.binary_search_by(|(name, _)| name.cmp(class));
                match found {
                    Ok(at) => known.hits[at].1 += 1,
                    Err(at) => known.hits.insert(at, (class.clone(), 1)),
                }
                found.is_err()
            }
            other => !known.facts.contains(other),
        };
        if is_first {
            journal.record(id, fact);
        }
    }
}

/// Every space of the process, sorted by name.
pub(crate) fn reports() -> Vec<SpaceReport> {
    journal().reports(|_| true)
}

impl Journal {
    fn record(&mut self, space: SpaceId, fact: Fact) {
        self.files.append(&Record::Fact(space, fact.clone()));
        self.spaces.entry(space).or_default().facts.push(fact);
    }

    /// The hits after the first of each class. They are written only when the process ends.
    fn repeats(&self) -> Vec<(SpaceId, Fact)> {
        let mut repeats = Vec::new();
        let mut add = |space, class: &str, hits: u64| {
            if hits > 1 {
                let (class, count) = (class.to_owned(), hits - 1);
                repeats.push((space, Fact::Repeats { class, count }));
            }
        };
        for space in registry::touched() {
            for class in &space.classes {
                add(space.declaration.id, class.name(), class.hits.load(Relaxed));
            }
        }
        for (space, entry) in &self.spaces {
            for (class, hits) in &entry.hits {
                add(*space, class, *hits);
            }
        }
        repeats
    }

    fn reports(&self, wanted: fn(&Space) -> bool) -> Vec<SpaceReport> {
        let mut repeats = BTreeMap::<SpaceId, Entry>::new();
        for (space, fact) in self.repeats() {
            repeats.entry(space).or_default().facts.push(fact);
        }
        let declared = registry::all().map(|space| &space.declaration);
        let mut declarations = Vec::from_iter(declared.chain(&self.emitted));
        declarations.sort_unstable_by_key(|d| (d.subject.as_str(), &d.subject, &d.place, d.id));
        declarations.dedup_by_key(|declaration| declaration.id);
        // Each declaration has a line of its own, but the emits of one function share one.
        let lines = declarations
            .chunk_by(|a, b| matches!(a.subject, Subject::Emitted(_)) && a.subject == b.subject);
        let mut reports = Vec::new();
        for line in lines {
            let mut space = Space::default();
            for &declaration in line {
                space.declare(declaration.clone());
                for all in [&self.spaces, &repeats] {
                    for fact in all
                        .get(&declaration.id)
                        .map_or(&[][..], |entry| &entry.facts)
                    {
                        space.apply(fact.clone());
                    }
                }
            }
            if wanted(&space) {
                reports.push(space.report(line[0].subject.as_str()));
            }
        }
        reports
    }
}

// SAFETY: the hook touches no thread-local, runs no user code and does not panic.
dtor::declarative::dtor! {
    #[dtor(unsafe)]
    fn at_exit() {
        let invocation = Invocation::read();
        let mut journal = journal();
        let repeats = journal.repeats();
        journal.files.close(invocation, repeats);
        if invocation.shows_rollup() && (registry::has_any() || !journal.emitted.is_empty()) {
            rollup::print(invocation, &match invocation {
                Invocation::Filtered => journal.reports(Space::is_touched),
                _ => journal.reports(|_| true),
            });
        }
    }
}
