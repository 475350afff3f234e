//! Finds the arm that runs each subcommand.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::Discovery;
use super::commands::{Runnable, Variant};
use crate::outline::{MatchArm, Path};
use crate::resolve::{Definition, Namespace, View};
use crate::tree::{CrateId, CrateKind, FunctionId, ScopeId, TypeId};
use crate::{Arm, Witness};

/// Functions that match on a command without running it.
const BYSTANDERS: [&str; 6] = ["fmt", "clone", "eq", "hash", "serialize", "drop"];

/// Parts of the names of functions that run a command.
const RUNNERS: [&str; 5] = ["main", "run", "exec", "dispatch", "handle"];

/// A `match` or `if let`, with its paths resolved.
struct Match<'a> {
    krate: CrateId,
    function: FunctionId,
    arms: Vec<ResolvedArm<'a>>,
}

struct ResolvedArm<'a> {
    arm: &'a MatchArm,
    variants: Vec<Variant>,
    enclosing: Vec<Variant>,
}

/// How much a `match` looks like the one that runs the commands of an enum. More is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    working_arms: usize,
    in_runner: bool,
    in_main: bool,
    arms: usize,
}

impl Discovery<'_> {
    pub(super) fn witnesses(&self, runnables: &[Runnable]) -> Vec<Witness> {
        let by_enum = if runnables.is_empty() {
            HashMap::new()
        } else {
            self.matches()
        };
        let arms: Vec<Vec<Arm>> = runnables
            .iter()
            .map(|runnable| self.arms(runnable, &by_enum))
            .collect();
        let place = |arm: &Arm| (arm.function.file.clone(), arm.whole);
        let mut users: HashMap<_, usize> = HashMap::new();
        for arm in arms.iter().flatten() {
            *users.entry(place(arm)).or_default() += 1;
        }
        let witness = |mut arms: Vec<Arm>| {
            arms.retain(|arm| users[&place(arm)] == 1);
            if arms.is_empty() {
                Witness::Hit
            } else {
                Witness::Arms(arms)
            }
        };
        arms.into_iter().map(witness).collect()
    }

    /// The matches of shipped code that name each of clap's enums.
    fn matches(&self) -> HashMap<TypeId, Vec<(Rank, Rc<Match<'_>>)>> {
        let tree = self.resolver.tree;
        let mut by_enum: HashMap<TypeId, Vec<_>> = HashMap::new();
        for krate in tree.crate_ids() {
            for (found, function) in &tree[krate].matches {
                let name = tree[*function].name.text.as_str();
                if !tree.is_shipped(*function)
                    || tree.state(found.condition).is_test()
                    || BYSTANDERS.contains(&name)
                {
                    continue;
                }
                let arms = found.value.iter().map(|arm| ResolvedArm {
                    arm,
                    variants: self.variants_at(found.scope, &arm.variants),
                    enclosing: self.variants_at(found.scope, &arm.enclosing),
                });
                let resolved = Rc::new(Match {
                    krate,
                    function: *function,
                    arms: arms.collect(),
                });
                let named = resolved.arms.iter().flat_map(|arm| &arm.variants);
                for ty in named.map(|&(ty, _)| ty).collect::<HashSet<_>>() {
                    let arms = || {
                        resolved
                            .arms
                            .iter()
                            .filter(|arm| arm.variants.iter().any(|variant| variant.0 == ty))
                    };
                    let rank = Rank {
                        working_arms: arms().filter(|arm| arm.arm.does_work).count(),
                        in_runner: RUNNERS.iter().any(|part| name.contains(part)),
                        in_main: self.is_main(*function),
                        arms: arms().count(),
                    };
                    by_enum
                        .entry(ty)
                        .or_default()
                        .push((rank, resolved.clone()));
                }
            }
        }
        by_enum
    }

    fn variants_at(&self, scope: ScopeId, paths: &[Path]) -> Vec<Variant> {
        let found = paths.iter().flat_map(|path| {
            self.resolver
                .path(scope, path, Namespace::Value, View::Shipped)
        });
        let of_clap = |definition| match definition {
            Definition::Variant(ty, position) => self.resolver.tree[ty]
                .shape
                .command()
                .map(|_| (ty, position)),
            _ => None,
        };
        found.filter_map(of_clap).collect()
    }

    /// The arms for `runnable` in the best of the matches that have one.
    fn arms(
        &self,
        runnable: &Runnable,
        by_enum: &HashMap<TypeId, Vec<(Rank, Rc<Match<'_>>)>>,
    ) -> Vec<Arm> {
        let tree = self.resolver.tree;
        let Some(&variant) = runnable.variants.last() else {
            return Vec::new();
        };
        let ty = runnable.optional.first().copied().unwrap_or(variant.0);
        let matches = by_enum.get(&ty).into_iter().flatten();
        let matches: Vec<_> = matches
            .filter(|(_, found)| {
                found.krate == runnable.binary || tree[found.krate].kind == CrateKind::Library
            })
            .collect();
        let best = matches.iter().map(|(rank, _)| *rank).max();

        let mut candidates = Vec::new();
        for (rank, found) in matches {
            // An arm that only gives a value shows that a command ran only in the match that runs them.
            let runs_commands = Some(*rank) == best && (rank.working_arms > 0 || rank.in_runner);
            let is_credible = |arm: &MatchArm| runs_commands || arm.does_work;
            let is_own = |arm: &&ResolvedArm<'_>| match runnable.optional.is_empty() {
                true => arm.variants.contains(&variant) || self.takes_only(found, arm, variant),
                false => arm.arm.variants.iter().any(|path| path.last() == "None"),
            };
            let arms = found
                .arms
                .iter()
                .filter(is_own)
                .filter(|arm| is_credible(arm.arm) && arm.agrees_with(runnable));
            candidates.extend(arms.map(|arm| (*rank, found.function, arm.arm)));
        }
        let best = candidates.iter().map(|(rank, ..)| *rank).max();
        candidates.retain(|(rank, ..)| Some(*rank) == best);
        let arm = |(_, function, arm): (Rank, FunctionId, &MatchArm)| Arm {
            function: tree[function].outline.spans.clone(),
            whole: arm.whole,
            body: arm.body,
            is_direct: arm.is_direct,
        };
        candidates.into_iter().map(arm).collect()
    }

    /// Whether `arm` is a `_` after arms that take all of every variant but `variant`.
    fn takes_only(&self, found: &Match<'_>, arm: &ResolvedArm<'_>, variant: Variant) -> bool {
        if !(arm.arm.takes_all && arm.arm.variants.is_empty()) {
            return false;
        }
        let whole = found.arms.iter().filter(|other| other.arm.takes_all);
        let taken: HashSet<Variant> = whole
            .flat_map(|other| other.variants.iter().copied())
            .collect();
        let positions = 0..self.resolver.tree[variant.0].shape.variants().len();
        let left = positions.filter(|&position| !taken.contains(&(variant.0, position)));
        // Only such an arm shows that the `match` is on the enum itself, and not on an `Option` of it.
        taken.iter().any(|other| other.0 == variant.0) && left.eq([variant.1])
    }
}

impl ResolvedArm<'_> {
    /// Whether nothing on the way to the arm rules `runnable` out.
    fn agrees_with(&self, runnable: &Runnable) -> bool {
        let known = || self.variants.iter().chain(&self.enclosing);
        runnable.variants.iter().all(|variant| {
            known().any(|other| other == variant) || known().all(|other| other.0 != variant.0)
        })
    }
}
