//! Everything that outlives a hit: the spaces of this process, its record files and its exit hook.

mod emitted;
mod files;
mod invocation;
mod registry;
mod rollup;

use std::cmp::Reverse;
use std::env;
use std::sync::{LazyLock, Mutex, Once, OnceLock};

use utfallsrum_core::collect::vec_of;
use utfallsrum_core::record::{Declaration, Fact, Place, Record, SpaceId, Subject};
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::space::Space;

use crate::namesake::is_within;
use crate::tracked::Tracked;
use crate::watch::{Recorder, lock};
use emitted::Emitted;
use files::Files;
use invocation::Invocation;
use registry::SPACES;
pub(crate) use registry::exports;

/// Parallel to [`SPACES`]. A process decodes only the spaces that it needs.
static TRACKED: LazyLock<Vec<OnceLock<Box<Tracked>>>> =
    LazyLock::new(|| vec_of(SPACES.iter().map(|_| OnceLock::new())));

static EMITTED: Mutex<Emitted> = Mutex::new(Emitted::NONE);

static FILES: Mutex<Files> = Mutex::new(Files::UNOPENED);

/// The hash by which a hit finds its declaration.
pub(crate) struct Key(u64);

impl Key {
    pub(crate) const fn new(key: u64, _spec: &'static str) -> Self {
        Self(key)
    }

    /// The space for a hit in `module`. A user's macro can repeat one declaration in many modules,
    /// and then the nearest that encloses the hit is the one in scope.
    pub(crate) fn space(&self, module: &str) -> &'static Tracked {
        prepare_all();
        let (mut spaces, mut index, mut best) = (SPACES.static_slice(), 0, None);
        while let [space, rest @ ..] = spaces {
            if space.key == self.0 {
                let nearness = is_within(module, space.module).then_some(space.module.len());
                best = best.max(Some((nearness, Reverse(index))));
            }
            (spaces, index) = (rest, index + 1);
        }
        let (_, Reverse(index)) =
            best.expect("the linker dropped the declaration of this hit's space");
        tracked(index)
    }
}

/// Under plain `cargo test`, the first hit decodes every space, so that no later one allocates. The
/// roll-up needs them all anyway. nextest starts a process for each test, which needs few.
fn prepare_all() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(|| {
        if files::folder().is_none() && env::var_os("NEXTEST").is_none() {
            (0..SPACES.len()).for_each(|index| _ = tracked(index));
        }
    });
}

fn tracked(index: usize) -> &'static Tracked {
    TRACKED[index].get_or_init(|| {
        let registration = &SPACES[index];
        let (spec, place) = registration.decode();
        let recorder = Recorder(registration.id(), files::folder().and(Some(write as _)));
        Box::new(Tracked::new(spec, place, (registration.scope)(), recorder))
    })
}

fn write(space: SpaceId, fact: Fact) {
    lock(&FILES).append(&Record::Fact(space, fact));
}

#[inline]
pub(crate) fn emit(declaration: Declaration, facts: Vec<Fact>) {
    lock(&EMITTED).add(declaration, facts, &mut lock(&FILES));
}

/// Every space of the process, sorted by name.
pub(crate) fn reports() -> Vec<SpaceReport> {
    reports_of(|_| true)
}

fn order(space: &Declaration) -> (&str, &Subject, &Place, SpaceId) {
    (
        space.subject.as_str(),
        &space.subject,
        &space.place,
        space.id,
    )
}

fn reports_of(is_wanted: fn(&Space) -> bool) -> Vec<SpaceReport> {
    let emitted = lock(&EMITTED);
    let declared = (0..SPACES.len()).map(tracked);
    let declared = declared.map(|space| (space.declaration, space.facts()));
    let mut all: Vec<(&Declaration, Vec<Fact>)> = Vec::new();
    for space in declared.chain(emitted.spaces()) {
        all.insert(
            all.partition_point(|(known, _)| order(known) <= order(space.0)),
            space,
        );
    }
    // Each declaration has a line of its own, but the emits of one function share one.
    let lines = all.chunk_by(|(a, _), (b, _)| {
        a.id == b.id || (matches!(a.subject, Subject::Emitted(_)) && a.subject == b.subject)
    });
    let mut reports = Vec::new();
    for line in lines {
        let mut space = Space::default();
        for (declaration, facts) in line {
            space.declare((*declaration).clone());
            facts.iter().for_each(|fact| space.apply(fact.clone()));
        }
        if is_wanted(&space) {
            reports.push(space.report(line[0].0.subject.as_str()));
        }
    }
    reports
}

/// The hits after the first of each class. They are written only when the process ends.
fn repeats() -> Vec<(SpaceId, Fact)> {
    let mut repeats = lock(&EMITTED).repeats();
    for space in TRACKED.iter().filter_map(OnceLock::get) {
        let facts = space.classes.iter().filter_map(|class| class.repeats());
        repeats.extend(facts.map(|fact| (space.declaration.id, fact)));
    }
    repeats
}

// SAFETY: the hook touches no thread-local, runs no user code and does not panic.
dtor::declarative::dtor! {
    #[dtor(unsafe)]
    fn at_exit() {
        let (invocation, repeats) = (Invocation::read(), repeats());
        lock(&FILES).close(invocation, repeats);
        if invocation.shows_rollup() && !(SPACES.is_empty() && lock(&EMITTED).is_empty()) {
            rollup::print(invocation, &match invocation {
                Invocation::Filtered => reports_of(Space::is_touched),
                _ => reports(),
            });
        }
    }
}
