//! Evaluates the `cfg` of the code in the tree.

use super::{ConditionId, CrateId, Tree};
use crate::cfg::{Cfg, State};
use crate::{Presence, distinct};

/// A macro's state depends on those of the macros that call it, so states are computed again until
/// none changes. This limit ends that for macros that call each other in a cycle.
const MOST_PASSES: usize = 64;

/// Through how many macro calls a message looks for the `cfg` that left something out.
const MOST_MACROS: usize = 4;

/// The `cfg`s that must all hold for a surface to be built, each with the crate that it is in.
#[derive(Clone, Default)]
pub(crate) struct Requirements(Vec<(CrateId, Cfg)>);

impl Requirements {
    pub(crate) fn and(mut self, krate: CrateId, cfg: &Cfg) -> Self {
        self.0.push((krate, cfg.clone()));
        self
    }

    /// Adds the `cfg` of `condition` and those around it, outermost first.
    pub(crate) fn within(mut self, tree: &Tree, condition: ConditionId) -> Self {
        if let Some(outer) = tree[condition].outer {
            self = self.within(tree, outer);
        }
        self.and(tree[condition].krate, &tree[condition].cfg)
    }

    /// `None` for test code.
    pub(crate) fn presence(&self, tree: &Tree) -> Option<Presence> {
        let states = self.0.iter().map(|(krate, cfg)| tree.evaluate(*krate, cfg));
        let state = states.fold(State::ALWAYS, State::and);
        let unmet = || Cfg::All(distinct(self.unmet(tree, MOST_MACROS))).to_string();
        match state {
            _ if state.is_test() => None,
            _ if state.is_built() => Some(Presence::Built),
            _ if state.here == Some(false) => Some(Presence::NotBuilt(unmet())),
            _ => Some(Presence::LeftOutByFeature(unmet())),
        }
    }

    /// The `cfg`s that do not hold. In place of a macro stand those of its first call or definition.
    fn unmet(&self, tree: &Tree, macros_left: usize) -> Vec<Cfg> {
        let explain = |(krate, cfg): &(CrateId, Cfg)| match tree.behind(*krate, cfg).first() {
            _ if tree.evaluate(*krate, cfg).shipped == Some(true) => Vec::new(),
            Some(&first) if macros_left > 0 => {
                (Self::default().within(tree, first)).unmet(tree, macros_left - 1)
            }
            _ => vec![cfg.clone()],
        };
        self.0.iter().flat_map(explain).collect()
    }
}

impl Tree {
    /// `None` for test code.
    pub(crate) fn presence(&self, condition: ConditionId) -> Option<Presence> {
        match self.state(condition) {
            state if state.is_test() => None,
            state if state.is_built() => Some(Presence::Built),
            _ => Requirements::default()
                .within(self, condition)
                .presence(self),
        }
    }

    pub(super) fn add_condition(
        &mut self,
        krate: CrateId,
        outer: Option<ConditionId>,
        cfg: Cfg,
    ) -> ConditionId {
        self.conditions.push(super::Condition {
            krate,
            outer,
            cfg,
            state: State::NEVER,
        });
        ConditionId(self.conditions.len() - 1)
    }

    /// Computes the states of the conditions from `first` on. All calls of macros must be known.
    pub(super) fn settle(&mut self, first: usize) {
        for _ in 0..MOST_PASSES {
            let mut changed = false;
            for id in (first..self.conditions.len()).map(ConditionId) {
                let outer = self[id].outer.map_or(State::ALWAYS, |id| self.state(id));
                let state = outer.and(self.evaluate(self[id].krate, &self[id].cfg));
                changed |= std::mem::replace(&mut self[id].state, state) != state;
            }
            if !changed {
                return;
            }
        }
    }

    /// For a `cfg` that names a macro, the conditions of which any one makes it hold.
    fn behind(&self, krate: CrateId, cfg: &Cfg) -> &[ConditionId] {
        let named = |name| self[krate].macros.get(name);
        match cfg {
            // Other crates may call an exported macro.
            Cfg::MacroUsed(name) => (named(name).filter(|it| !it.is_exported)).map(|it| &it.uses),
            Cfg::MacroKeepsInput(name) => named(name).map(|it| &it.keeps_input),
            _ => None,
        }
        .map_or(&[], Vec::as_slice)
    }

    fn evaluate(&self, krate: CrateId, cfg: &Cfg) -> State {
        let package = &self[self[krate].package];
        cfg.evaluate(&|atom| match atom {
            // `required-features` may name a dependency's feature, as `dependency/feature`.
            Cfg::Feature(name) if package.features.contains_key(name) || name.contains('/') => {
                State::configured(self.configuration.has_feature(&package.id, name), None)
            }
            Cfg::Feature(_) => State::configured(Some(false), Some(false)),
            Cfg::Option(option) => {
                let is_set = self.configuration.has_option(&package.id, option);
                State::configured(is_set, is_set)
            }
            // If the crate shows no call or definition, the code counts as built and is measured.
            of_macro => {
                let states = self
                    .behind(krate, of_macro)
                    .iter()
                    .map(|&id| self.state(id));
                states.reduce(State::or).unwrap_or(State::ALWAYS)
            }
        })
    }
}
