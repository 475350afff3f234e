//! Which spaces serve a surface, and what they swept together.

use std::collections::{BTreeMap, BTreeSet};

use super::{Owner, Reach, SpaceFacts, Surface, SurfaceKey};
use crate::model::whole_contract;
use crate::report::{ClassReport, ClassStatus, SpaceReport};
use crate::space::essence;
use crate::{Outcome, UtfallsrumSummary};

/// The spaces of a run, by the key that each names.
pub(super) struct Spaces<'a>(BTreeMap<SurfaceKey, Vec<&'a SpaceFacts>>);

impl<'a> Spaces<'a> {
    pub(super) fn index(spaces: &'a [SpaceFacts]) -> Self {
        let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for space in spaces {
            if let Some(key) = space.owner.key() {
                by_key.entry(key).or_default().push(space);
            }
        }
        Self(by_key)
    }

    /// Whether a hit of a declared class passed in a `surface =` space of this key.
    pub(super) fn has_passed_hit(&self, key: &SurfaceKey) -> bool {
        (self.of(key))
            .filter(|space| matches!(space.owner, Owner::Surface(_)))
            .flat_map(|space| &space.report.classes)
            .any(|class| class.hits > 0 && class.status != ClassStatus::Failed)
    }

    /// Whether a passing hit checked a call of the function that `items` are. If several of them
    /// may have run, as `cfg` twins of different builds, it is not known which it called.
    pub(super) fn has_checked_call(&self, items: &[&Surface]) -> bool {
        let mut callable =
            (items.iter()).filter(|it| matches!(it.reach, Reach::NoCounter(_) | Reach::Ran));
        let (Some(item), None) = (callable.next(), callable.next()) else {
            return false;
        };
        serving_keys(item).any(|key| self.of(&key).any(|space| space.function_ran))
    }

    /// The spaces that serve the items of one key.
    pub(super) fn serving(&self, items: &[&Surface]) -> Vec<&'a SpaceReport> {
        let keys: BTreeSet<SurfaceKey> = items.iter().flat_map(|item| serving_keys(item)).collect();
        let spaces = keys.iter().flat_map(|key| self.of(key));
        spaces.map(|space| &space.report).collect()
    }

    fn of(&self, key: &SurfaceKey) -> impl Iterator<Item = &'a SpaceFacts> {
        self.0.get(key).into_iter().flatten().copied()
    }
}

/// The keys whose spaces count for an item: its own, and that of its handler.
pub(super) fn serving_keys(item: &Surface) -> impl Iterator<Item = SurfaceKey> {
    let handler = item.handler.iter().map(SurfaceKey::function);
    handler.chain([item.key.clone()])
}

/// What the spaces of one surface swept together.
pub(super) struct Score {
    pub summary: UtfallsrumSummary,
    /// How many of the swept classes no hit checked.
    pub described: usize,
}

impl Score {
    pub(super) fn of(spaces: &[&SpaceReport]) -> Self {
        let classes = spaces.iter().flat_map(|space| &space.classes);
        let mut is_checked = BTreeMap::new();
        for class in classes.filter(|class| class.status == ClassStatus::Swept) {
            *is_checked.entry(identity(class)).or_insert(false) |= class.checked;
        }
        Self {
            summary: match spaces {
                [only] => only.summary.clone(),
                several => together(several),
            },
            described: is_checked
                .values()
                .filter(|is_checked| !**is_checked)
                .count(),
        }
    }
}

fn identity(class: &ClassReport) -> String {
    let contract = whole_contract(&class.contract, &class.parts);
    format!("{} = {}", class.name, essence(&contract))
}

/// Scores several spaces as one. Classes with the same name and contract count once. Classes that
/// share only a name stay apart, so that a hit on one cannot sweep the other.
fn together(spaces: &[&SpaceReport]) -> UtfallsrumSummary {
    let mut outcome = Outcome::for_fn("");
    for class in spaces.iter().flat_map(|space| &space.classes) {
        let name = identity(class);
        outcome = outcome.class(&name, &class.contract);
        match class.status {
            ClassStatus::Swept => _ = outcome.hit(name, ""),
            ClassStatus::Failed => outcome.fail(name),
            ClassStatus::Unswept => {}
        }
    }
    outcome.summary()
}
