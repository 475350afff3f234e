//! The hand-built outcomes that this process has emitted.

use utfallsrum_core::collect::vec_of;
use utfallsrum_core::record::{Declaration, Fact, Record, SpaceId};

use super::files::Files;
use crate::tracked::repeats;

/// Holds only the first of each fact, and one count for each class, so it stays small. Sorted by id.
pub(super) struct Emitted(Vec<Entry>);

struct Entry {
    declaration: Declaration,
    facts: Vec<Fact>,
    /// The hits of each class, sorted by name.
    hits: Vec<(String, u64)>,
}

impl Emitted {
    pub(super) const NONE: Self = Self(Vec::new());

    /// Adds one emit, and writes what is new in it to `files`.
    #[inline]
    pub(super) fn add(&mut self, declaration: Declaration, facts: Vec<Fact>, files: &mut Files) {
        let id = declaration.id;
        let at = self
            .0
            .binary_search_by(|entry| entry.declaration.id.cmp(&id));
        let at = at.unwrap_or_else(|at| {
            files.append(&Record::Space(Box::new(declaration.clone())));
            let (facts, hits) = Default::default();
            self.0.insert(
                at,
                Entry {
                    declaration,
                    facts,
                    hits,
                },
            );
            at
        });
        let known = &mut self.0[at];
        for fact in facts {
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
                files.append(&Record::Fact(id, fact.clone()));
                known.facts.push(fact);
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each declaration, with all that is known of it.
    pub(super) fn spaces(&self) -> impl Iterator<Item = (&Declaration, Vec<Fact>)> {
        self.0.iter().map(|entry| {
            let facts = entry.facts.iter().cloned().chain(entry.repeats());
            (&entry.declaration, vec_of(facts))
        })
    }

    pub(super) fn repeats(&self) -> Vec<(SpaceId, Fact)> {
        let mut repeats = Vec::new();
        for entry in &self.0 {
            entry
                .repeats()
                .for_each(|fact| repeats.push((entry.declaration.id, fact)));
        }
        repeats
    }
}

impl Entry {
    fn repeats(&self) -> impl Iterator<Item = Fact> {
        let classes = self.hits.iter();
        classes.filter_map(|(class, hits)| repeats(class, *hits))
    }
}
