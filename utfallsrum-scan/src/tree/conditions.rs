//! Evaluates the `cfg` of the code in the tree.

use super::{ConditionId, CrateId, PackageId, Tree};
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

    pub(crate) fn with(mut self, inner: &Self) -> Self {
        self.0.extend_from_slice(&inner.0);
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
            _ if state.released == Some(true) => Some(Presence::ReleaseOnly(unmet())),
            _ if state.here == Some(false) && state.released_here == Some(false) => {
                Some(Presence::NotBuilt(unmet()))
            }
            _ => Some(Presence::LeftOutByFeature(unmet())),
        }
    }

    /// The `cfg`s that do not hold. In place of a macro stand those of its first call or definition,
    /// and in place of a build script's option the features that it depends on.
    fn unmet(&self, tree: &Tree, macros_left: usize) -> Vec<Cfg> {
        let explain = |&(krate, ref cfg): &(CrateId, Cfg)| match (cfg, tree.behind(krate, cfg)) {
            _ if tree.evaluate(krate, cfg).shipped == Some(true) => Vec::new(),
            (Cfg::All(parts), _) => {
                let parts = parts.iter().map(|part| (krate, part.clone()));
                Self(parts.collect()).unmet(tree, macros_left)
            }
            (_, &[first, ..]) if macros_left > 0 => {
                (Self::default().within(tree, first)).unmet(tree, macros_left - 1)
            }
            _ => {
                let meaning =
                    |it: &str| Some(tree.set_by_script(tree[krate].package, it)?.0.clone());
                vec![cfg.with_options(&meaning)]
            }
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

    /// The state of a feature or an option that cargo and rustc decide.
    fn given(&self, package: PackageId, atom: &Cfg) -> State {
        let (package, configuration) = (&self[package], &self.configuration);
        let option = match atom {
            // `required-features` may name a dependency's feature, as `dependency/feature`.
            Cfg::Feature(name) if package.features.contains_key(name) || name.contains('/') => {
                return State::configured(configuration.has_feature(&package.id, name), None);
            }
            // A build script or `--cfg` may set a feature that the manifest does not declare.
            Cfg::Feature(name) => &format!("feature=\"{name}\""),
            Cfg::Option(option) => option,
            _ => return State::ALWAYS,
        };
        let now = configuration.has_option(&package.id, option);
        let released = configuration.in_release(option).or(now);
        State {
            released,
            released_here: released,
            ..State::configured(now, now)
        }
    }

    /// The predicate by which a build script seems to set `option`, and the option's state.
    /// `None` unless features or the profile have a part in it.
    fn set_by_script(&self, package: PackageId, option: &str) -> Option<(&Cfg, State)> {
        let bounds = self.script_options.get(&package)?.get(option)?;
        let now = self.configuration.has_option(&self[package].id, option);
        let fixed = State::configured(now, now);
        // A bound that disagrees with what the script did in this build is not the true condition.
        let agreeing = [&bounds.at_least, &bounds.at_most]
            .into_iter()
            .filter_map(|cfg| {
                let state = cfg.evaluate(&|atom| self.given(package, atom));
                (state.shipped == now).then_some((
                    cfg,
                    State {
                        tested: now,
                        anywhere: None,
                        ..state
                    },
                ))
            });
        match agreeing.max_by_key(|(_, state)| *state != fixed) {
            Some((_, state)) if state == fixed => None,
            // Something that the script's text does not show kept it from setting the option.
            None if now != Some(true) => None,
            None => Some((&bounds.at_most, State::configured(now, None))),
            varying => varying,
        }
    }

    fn evaluate(&self, krate: CrateId, cfg: &Cfg) -> State {
        let package = self[krate].package;
        cfg.evaluate(&|atom| match atom {
            Cfg::Option(option) => match self.set_by_script(package, option) {
                Some((_, state)) => state,
                None => self.given(package, atom),
            },
            Cfg::Feature(_) => self.given(package, atom),
            // Where none of the crate's definitions is compiled, the name is another crate's macro.
            Cfg::MacroKeepsInput(name) if self[krate].macros.contains_key(name) => {
                let known = &self[krate].macros[name];
                let is_foreign = self.any(&known.definitions).negated();
                self.any(&known.keeps_input).or(is_foreign)
            }
            // If the crate shows no call, the code counts as built and is measured.
            of_macro => self.any(self.behind(krate, of_macro)),
        })
    }

    /// Whether any of `conditions` holds, or there is none.
    fn any(&self, conditions: &[ConditionId]) -> State {
        let states = conditions.iter().map(|&id| self.state(id));
        states.reduce(State::or).unwrap_or(State::ALWAYS)
    }
}
