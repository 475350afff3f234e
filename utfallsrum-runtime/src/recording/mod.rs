//! Everything that outlives a hit: the registry of spaces, the facts so far, and the exit hook.

mod files;
mod invocation;
mod registry;
mod rollup;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use utfallsrum_core::record::{Declaration, Fact, Record, SpaceId};
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::space::Space;

use files::Files;
use invocation::Invocation;
pub(crate) use registry::{exports, space_of};

static JOURNAL: Mutex<Journal> = Mutex::new(Journal {
    facts: Vec::new(),
    emitted: BTreeMap::new(),
    files: Files::UNOPENED,
});

/// Holds only firsts, so it stays small however often the hits repeat.
struct Journal {
    facts: Vec<(SpaceId, Fact)>,
    emitted: BTreeMap<SpaceId, Emitted>,
    files: Files,
}

struct Emitted {
    declaration: Declaration,
    hits: BTreeMap<String, u64>,
}

fn journal() -> MutexGuard<'static, Journal> {
    JOURNAL.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn record(space: SpaceId, fact: Fact) {
    journal().record(space, fact);
}

pub(crate) fn emit(declaration: Declaration, facts: Vec<Fact>) {
    let journal = &mut *journal();
    let id = declaration.id;
    let emitted = match journal.emitted.entry(id) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            journal
                .files
                .append(&Record::Space(Box::new(declaration.clone())));
            let hits = BTreeMap::new();
            new.insert(Emitted { declaration, hits })
        }
    };
    let mut firsts = facts;
    firsts.retain(|fact| match fact {
        Fact::Hit { class, .. } => {
            let hits = emitted.hits.entry(class.clone()).or_default();
            *hits += 1;
            *hits == 1
        }
        _ => true,
    });
    for fact in firsts {
        journal.record(id, fact);
    }
}

/// Every space of the process, sorted by name.
pub(crate) fn reports() -> Vec<SpaceReport> {
    journal().reports(|_| true)
}

impl Journal {
    fn record(&mut self, space: SpaceId, fact: Fact) {
        self.files.append(&Record::Fact(space, fact.clone()));
        self.facts.push((space, fact));
    }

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
        for (id, emitted) in &self.emitted {
            emitted
                .hits
                .iter()
                .for_each(|(class, hits)| add(*id, class, *hits));
        }
        repeats
    }

    fn reports(&self, wanted: fn(&Space) -> bool) -> Vec<SpaceReport> {
        // Each declaration has a line of its own, but the emits of one function share one.
        let declared = registry::all().map(|space| (&space.declaration, Some(())));
        let emitted = self.emitted.values().map(|e| (&e.declaration, None));
        let mut spaces: Vec<Space> = Vec::new();
        let (mut by_line, mut by_id) = (BTreeMap::new(), BTreeMap::new());
        for (declaration, own_line) in declared.chain(emitted) {
            let place = own_line.map(|()| (&declaration.place, declaration.id));
            let line = (declaration.subject.as_str(), place);
            let index = *by_line.entry(line).or_insert(spaces.len());
            spaces.resize_with(spaces.len().max(index + 1), Space::default);
            spaces[index].declare(declaration.clone());
            by_id.insert(declaration.id, index);
        }
        for (id, fact) in self.facts.iter().cloned().chain(self.repeats()) {
            if let Some(&index) = by_id.get(&id) {
                spaces[index].apply(fact);
            }
        }
        let lines = by_line.iter().map(|((name, _), &i)| (name, &spaces[i]));
        let lines = lines.filter(|(_, space)| wanted(space));
        lines.map(|(name, space)| space.report(name)).collect()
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
