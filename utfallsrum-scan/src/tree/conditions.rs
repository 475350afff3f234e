//! Evaluates the `cfg` of the code in the tree.

use super::{ConditionId, CrateId, Tree};
use crate::cfg::{Cfg, State};
use crate::{Presence, distinct};

/// Macros that use each other settle in a pass for each level. This bounds those that never do.
const MOST_PASSES: usize = 64;

/// Through how many macros a message follows the `cfg` that left something out.
const MOST_MACROS: usize = 4;

/// The `cfg`s that a surface is under, each with its crate.
#[derive(Clone, Default)]
pub(crate) struct Requirements(Vec<(CrateId, Cfg)>);

impl Requirements {
    pub(crate) fn and(mut self, krate: CrateId, cfg: &Cfg) -> Self {
        self.0.push((krate, cfg.clone()));
        self
    }

    pub(crate) fn within(self, tree: &Tree, condition: ConditionId) -> Self {
        let outer = tree[condition]
            .outer
            .into_iter()
            .fold(self, |all, outer| all.within(tree, outer));
        outer.and(tree[condition].krate, &tree[condition].cfg)
    }

    /// `None` for test code.
    pub(crate) fn presence(&self, tree: &Tree) -> Option<Presence> {
        let states = self.0.iter().map(|(krate, cfg)| tree.evaluate(*krate, cfg));
        let state = states.fold(State::ALWAYS, State::and);
        let unmet = || Cfg::All(distinct(self.unmet(tree, MOST_MACROS))).to_string();
        match state {
            _ if state.is_test() => None,
            _ if state.is_built() => Some(Presence::Built),
            State {
                here: Some(false), ..
            } => Some(Presence::NotBuilt(unmet())),
            _ => Some(Presence::LeftOutByFeature(unmet())),
        }
    }

    fn unmet(&self, tree: &Tree, macros_left: usize) -> Vec<Cfg> {
        let unmet = self
            .0
            .iter()
            .filter(|(krate, cfg)| tree.evaluate(*krate, cfg).shipped != Some(true));
        let explain = |(krate, cfg): &(CrateId, Cfg)| {
            let macros = &tree[*krate].macros;
            let behind = match cfg {
                Cfg::MacroUsed(name) => macros.get(name).and_then(|found| found.uses.first()),
                Cfg::MacroKeepsInput(name) => {
                    macros.get(name).and_then(|found| found.keeps_input.first())
                }
                _ => None,
            };
            match behind.filter(|_| macros_left > 0) {
                Some(&condition) => Self::default()
                    .within(tree, condition)
                    .unmet(tree, macros_left - 1),
                None => vec![cfg.clone()],
            }
        };
        unmet.flat_map(explain).collect()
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

    pub(super) fn condition(
        &mut self,
        krate: CrateId,
        outer: Option<ConditionId>,
        cfg: Cfg,
    ) -> ConditionId {
        if let (Some(outer), Cfg::Always) = (outer, &cfg) {
            return outer;
        }
        let state = State::NEVER;
        self.conditions.push(super::Condition {
            krate,
            outer,
            cfg,
            state,
        });
        ConditionId(self.conditions.len() - 1)
    }

    /// Gives a state to the conditions from `first` on, once their crates are whole.
    pub(super) fn settle(&mut self, first: usize) {
        for _ in 0..MOST_PASSES {
            let mut changed = false;
            for id in (first..self.conditions.len()).map(ConditionId) {
                let condition = &self[id];
                let outer = condition
                    .outer
                    .map_or(State::ALWAYS, |outer| self[outer].state);
                let state = outer.and(self.evaluate(condition.krate, &condition.cfg));
                changed |= std::mem::replace(&mut self[id].state, state) != state;
            }
            if !changed {
                return;
            }
        }
    }

    fn evaluate(&self, krate: CrateId, cfg: &Cfg) -> State {
        let (macros, package) = (&self[krate].macros, &self[self[krate].package]);
        // What the crate does not show of a macro is taken to be compiled, and then measured.
        let any = |conditions: &[ConditionId]| {
            let states = conditions.iter().map(|&condition| self[condition].state);
            states.reduce(State::or).unwrap_or(State::ALWAYS)
        };
        cfg.evaluate(&|atom| match atom {
            Cfg::Feature(name) if package.features.contains_key(name) => {
                State::configured(self.configuration.has_feature(&package.id, name), None)
            }
            Cfg::Feature(_) => State::configured(Some(false), Some(false)),
            Cfg::Option(option) => {
                let is_set = self.configuration.has_option(&package.id, option);
                State::configured(is_set, is_set)
            }
            Cfg::MacroUsed(name) => (macros.get(name).filter(|found| !found.is_exported))
                .map_or(State::ALWAYS, |found| any(&found.uses)),
            Cfg::MacroKeepsInput(name) => {
                (macros.get(name)).map_or(State::ALWAYS, |found| any(&found.keeps_input))
            }
            _ => State::ALWAYS,
        })
    }
}
