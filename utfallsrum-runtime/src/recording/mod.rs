//! Everything that outlives a hit: the registry of spaces, the facts so far, and the exit hook.

mod files;
mod invocation;
mod registry;
mod rollup;

use std::collections::BTreeMap;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use utfallsrum_core::record::{Declaration, Fact, Record, SpaceId};
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::space::Space;

use crate::tracked::Tracked;
use files::Files;
use invocation::Invocation;
pub(crate) use registry::{exports, space_of};

static JOURNAL: Mutex<Journal> = Mutex::new(Journal {
    facts: BTreeMap::new(),
    emitted: Vec::new(),
    files: Files::UNOPENED,
});

/// Holds only firsts, and one count for each emitted class, so it stays small.
struct Journal {
    facts: BTreeMap<SpaceId, Vec<Fact>>,
    emitted: Vec<Declaration>,
    files: Files,
}

fn journal() -> MutexGuard<'static, Journal> {
    JOURNAL.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn record(space: SpaceId, fact: Fact) {
    journal().record(space, fact);
}

pub(crate) fn emit(declaration: Declaration, facts: Vec<Fact>) {
    let (mut journal, id) = (journal(), declaration.id);
    if !journal.facts.contains_key(&id) {
        journal
            .files
            .append(&Record::Space(Box::new(declaration.clone())));
        journal.emitted.push(declaration);
        journal.facts.insert(id, Vec::new());
    }
    for fact in facts {
        let known = journal.facts.entry(id).or_default();
        let Fact::Hit { class, .. } = &fact else {
            if !known.contains(&fact) {
                journal.record(id, fact);
            }
            continue;
        };
        let repeats = known.iter_mut().find_map(|known| match known {
            Fact::Repeats { class: same, count } if same == class => Some(count),
            _ => None,
        });
        match repeats {
            Some(count) => *count += 1,
            None => {
                let class = class.clone();
                known.push(Fact::Repeats { class, count: 0 });
                journal.record(id, fact);
            }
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
        self.facts.entry(space).or_default().push(fact);
    }

    /// The facts that are still to write when the process ends.
    fn repeats(&self) -> Vec<(SpaceId, Fact)> {
        let mut repeats = Vec::new();
        for space in registry::touched() {
            for fact in repeats_of(space) {
                repeats.push((space.declaration.id, fact));
            }
        }
        for declaration in &self.emitted {
            for fact in &self.facts[&declaration.id] {
                if matches!(fact, Fact::Repeats { count: 1.., .. }) {
                    repeats.push((declaration.id, fact.clone()));
                }
            }
        }
        repeats
    }

    fn reports(&self, wanted: fn(&Space) -> bool) -> Vec<SpaceReport> {
        let mut sources = Vec::from_iter(self.emitted.iter().map(|emitted| (emitted, None)));
        sources.extend(registry::all().map(|space| (&space.declaration, Some(space))));
        sources.sort_by_key(|(declared, tracked)| {
            (
                declared.subject.as_str(),
                tracked.is_some(),
                &declared.place,
                declared.id,
            )
        });
        // A user's macro can repeat one in one module, and all its hits go to the first.
        sources.dedup_by_key(|(declared, _)| declared.id);
        // Each declaration has a line of its own, but the emits of one function share one.
        let lines =
            sources.chunk_by(|(a, tracked), (b, _)| tracked.is_none() && a.subject == b.subject);
        let mut reports = Vec::new();
        for line in lines {
            let mut space = Space::default();
            for (declaration, tracked) in line {
                space.declare((*declaration).clone());
                let firsts = self.facts.get(&declaration.id).cloned().unwrap_or_default();
                for fact in [firsts, tracked.map(repeats_of).unwrap_or_default()].concat() {
                    space.apply(fact);
                }
            }
            if wanted(&space) {
                reports.push(space.report(line[0].0.subject.as_str()));
            }
        }
        reports
    }
}

/// The hits after the first of each class.
fn repeats_of(space: &Tracked) -> Vec<Fact> {
    let mut repeats = Vec::new();
    for class in &space.classes {
        if let hits @ 2.. = class.hits.load(Relaxed) {
            let (class, count) = (class.name().to_owned(), hits - 1);
            repeats.push(Fact::Repeats { class, count });
        }
    }
    repeats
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
