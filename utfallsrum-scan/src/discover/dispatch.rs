//! Finds the arms that run each command.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::clap_reader::ClapReader;
use super::matches::{self, ArmOf, Match, ResolvedArm};
use super::subcommand::Choice;
use crate::Arm;
use crate::outline::Extent;
use crate::resolve::Resolver;
use crate::tree::{CrateId, CrateKind, FunctionId};

/// The choices that lead to one command of a binary.
#[derive(Clone)]
pub(super) struct Route {
    pub(super) binary: CrateId,
    /// Outermost first.
    pub(super) turns: Vec<Turn>,
}

#[derive(Clone)]
pub(super) struct Turn {
    /// The subcommands to choose among.
    pub(super) family: Rc<[Choice]>,
    /// `None` for the action of a command that is given no subcommand.
    pub(super) choice: Option<Choice>,
    /// For that action, what a `match` on the missing subcommand looks at.
    pub(super) subjects: Vec<String>,
}

/// See [`crate::CommandCode`].
#[derive(Clone, Default)]
pub(super) struct Arms {
    pub(super) own: Vec<Arm>,
    pub(super) shared: Vec<Arm>,
}

/// The matches of all shipped code.
pub(super) struct Dispatch<'a> {
    resolver: Resolver<'a>,
    matches: Vec<Match<'a>>,
    /// The matches that name each choice, by their positions.
    naming: HashMap<Choice, Vec<usize>>,
    /// For each function, the names whose arms call it.
    callers: HashMap<FunctionId, Vec<Choice>>,
}

/// How much a `match` looks like the one that runs a family of commands. More is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    working_arms: usize,
    in_runner: bool,
    in_main: bool,
    arms: usize,
}

/// A match that names some of a family.
struct Candidate<'a> {
    found: &'a Match<'a>,
    rank: Rank,
    /// Whether no other is likelier to run the commands.
    is_dispatch: bool,
    /// Whether it looks at the subcommand itself, or at an `Option` of it.
    is_optional: bool,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(resolver: Resolver<'a>, reader: &mut ClapReader<'a>) -> Self {
        let matches = matches::all(resolver, reader);
        let mut naming: HashMap<_, Vec<_>> = HashMap::new();
        for (index, found) in matches.iter().enumerate() {
            for choice in found.arms.iter().flat_map(|arm| &arm.possibly) {
                naming.entry(choice.clone()).or_default().push(index);
            }
        }
        let mut callers: HashMap<_, Vec<_>> = HashMap::new();
        for arm in matches.iter().flat_map(|found| &found.arms) {
            for &callee in &arm.callees {
                callers
                    .entry(callee)
                    .or_default()
                    .extend(arm.possibly.iter().cloned());
            }
        }
        Self {
            resolver,
            matches,
            naming,
            callers,
        }
    }

    /// The arms of each route. An arm that several routes lead to is the own arm of none.
    pub(super) fn arms(&self, routes: &[&Route]) -> Vec<Arms> {
        let outer_turns = routes.iter().flat_map(|it| it.turns.iter().rev().skip(1));
        let parents: HashSet<&Choice> = outer_turns.flat_map(|turn| &turn.choice).collect();
        let mut candidates = HashMap::new();
        let mut all = Vec::new();
        for route in routes {
            let mut arms = Arms::default();
            // A command that has no arm of any kind runs in its parent's.
            for (depth, turn) in route.turns.iter().enumerate().rev() {
                let candidates = (candidates.entry((route.binary, Rc::as_ptr(&turn.family))))
                    .or_insert_with(|| {
                        let parent = route.turns[..depth]
                            .last()
                            .and_then(|it| it.choice.as_ref());
                        let mut matches = self.matches_of(route.binary, &turn.family);
                        self.drop_other_levels(&mut matches, &turn.family, parent, &parents);
                        self.candidates(matches, &turn.family)
                    });
                arms = match &turn.choice {
                    Some(choice) => self.arms_of(choice, route, candidates),
                    None => self.arms_of_default(turn, route, candidates),
                };
                if depth + 1 < route.turns.len() {
                    arms.shared.append(&mut arms.own);
                }
                if !(arms.own.is_empty() && arms.shared.is_empty()) {
                    break;
                }
            }
            all.push(arms);
        }
        let place = |arm: &Arm| (arm.function.file.clone(), arm.whole);
        let mut users: HashMap<_, usize> = HashMap::new();
        for arm in all
            .iter()
            .flat_map(|arms| arms.own.iter().chain(&arms.shared))
        {
            *users.entry(place(arm)).or_default() += 1;
        }
        for Arms { own, shared } in &mut all {
            shared.extend(own.extract_if(.., |arm| users[&place(arm)] > 1));
        }
        all
    }

    fn is_linked(&self, found: &Match<'_>, binary: CrateId) -> bool {
        found.krate == binary || self.resolver.tree[found.krate].kind == CrateKind::Library
    }

    /// The matches in a program that name some of a family.
    fn matches_of(&self, binary: CrateId, family: &[Choice]) -> Vec<&Match<'a>> {
        let naming = family.iter().filter_map(|choice| self.naming.get(choice));
        let indices: BTreeSet<usize> = naming.flatten().copied().collect();
        let mut matches = Vec::from_iter(indices.into_iter().map(|index| &self.matches[index]));
        matches.retain(|found| self.is_linked(found, binary));
        matches
    }

    /// The builder's names repeat, as in `list` and `db list`. A match is at home in a family if the
    /// arm of its `parent` holds or calls it or, for the outermost family, if no such arm does. Any
    /// other match is dropped if those at home run all that it names.
    fn drop_other_levels(
        &self,
        matches: &mut Vec<&Match<'a>>,
        family: &[Choice],
        parent: Option<&Choice>,
        parents: &HashSet<&Choice>,
    ) {
        let is_at_home = |found: &Match<'_>| {
            let mut owners = owners(found, &self.callers, parents);
            match parent {
                Some(parent) => owners.any(|it| it == parent),
                None => owners.next().is_none(),
            }
        };
        let at_home = matches.iter().copied().filter(|found| is_at_home(found));
        let working = at_home
            .flat_map(|found| &found.arms)
            .filter(|it| it.arm.does_work);
        let run: HashSet<&Choice> = working.flat_map(|arm| &arm.possibly).collect();
        matches.retain(|found| {
            let named = found.arms.iter().flat_map(|arm| &arm.possibly);
            let mut named = named.filter(|it| family.contains(it));
            is_at_home(found)
                || named.any(|it| matches!(it, Choice::Variant(_)) || !run.contains(it))
        });
    }

    fn candidates<'m>(&self, matches: Vec<&'m Match<'a>>, family: &[Choice]) -> Vec<Candidate<'m>> {
        let tree = self.resolver.tree;
        let is_of_family = |choices: &[Choice]| choices.iter().any(|it| family.contains(it));
        let mut candidates = Vec::new();
        for found in matches {
            let arms = || found.arms.iter().filter(|arm| is_of_family(&arm.possibly));
            let rank = Rank {
                working_arms: arms().filter(|arm| arm.arm.does_work).count(),
                in_runner: found.is_in_runner(tree),
                in_main: found.is_in_main(tree),
                arms: arms().count(),
            };
            // Any `match` on text may have one arm that happens to be a subcommand's name.
            let is_by_chance = rank.arms < 2 && !arms().any(ResolvedArm::is_of_clap);
            if !is_by_chance {
                let is_on_name = found.arms.iter().any(ResolvedArm::is_on_subcommand);
                candidates.push(Candidate {
                    found,
                    rank,
                    is_dispatch: rank.working_arms > 0 || rank.in_runner,
                    is_optional: is_on_name || arms().any(|arm| is_of_family(&arm.inside_some)),
                });
            }
        }
        let best = candidates.iter().map(|it| it.rank).max();
        for candidate in &mut candidates {
            candidate.is_dispatch &= Some(candidate.rank) == best;
        }
        candidates
    }

    fn arms_of(&self, choice: &Choice, route: &Route, candidates: &[Candidate<'_>]) -> Arms {
        let names_it = |_: &Candidate<'_>, arm: &ResolvedArm<'_>| arm.possibly.contains(choice);
        let is_last = (route.turns.last()).is_some_and(|it| it.choice.as_ref() == Some(choice));
        // What falls through the command's guarded arm has passed its code by.
        let has_guarded_arm = |found: &Match<'_>| {
            let mut naming = found
                .arms
                .iter()
                .filter(|arm| arm.possibly.contains(choice));
            is_last && naming.any(|it| !it.arm.takes_all_it_names && it.agrees_with(route))
        };
        let is_own = |Candidate { found, .. }: &Candidate<'_>, arm: &ResolvedArm<'_>| {
            (arm.always.contains(choice) && arm.is_of_clap())
                || (arm.is_rest() && self.leaves_only(found, choice) && !has_guarded_arm(found))
        };
        let own = self.running(route, candidates, is_own);
        let mut shared = self.running(route, candidates, |it, arm| {
            names_it(it, arm) && !is_own(it, arm)
        });
        // Where the scan cannot tell the levels apart, the best `match` may be that of another family.
        if let Choice::Name(_) = choice {
            let others = candidates
                .iter()
                .flat_map(|it| it.credible(route, names_it));
            shared = self.code(others);
            shared.retain(|arm| !own.contains(arm));
        }
        if own.is_empty() && shared.is_empty() {
            shared = self.code(best(route, candidates, |it, arm| {
                it.is_dispatch && arm.is_rest()
            }));
        }
        Arms { own, shared }
    }

    fn arms_of_default(&self, turn: &Turn, route: &Route, candidates: &[Candidate<'_>]) -> Arms {
        let is_absent = |arm: &ResolvedArm<'_>| arm.arm.extent == Extent::Absent;
        let own = best(route, candidates, |it, arm| {
            it.is_optional && is_absent(arm)
        });
        // `match cli.command { Some(command) => run(command), None => .. }` names no subcommand.
        let unnaming = self.matches.iter().filter(|found| {
            self.is_linked(found, route.binary)
                && found.arms.iter().all(|it| it.possibly.is_empty())
        });
        let mut shared =
            Vec::from_iter(unnaming.flat_map(Match::each_arm).filter(|ArmOf(_, arm)| {
                is_absent(arm)
                    && (arm.arm.subject.as_ref()).is_some_and(|it| turn.subjects.contains(it))
                    && arm.agrees_with(route)
            }));
        if own.is_empty() {
            // `_`, and clap 2's `("", None)`.
            let unnamed = Choice::Name(String::new());
            shared.extend(best(route, candidates, |it, arm| {
                it.is_optional && it.is_dispatch && (arm.is_rest() || arm.always.contains(&unnamed))
            }));
        } else {
            shared.retain(|it| {
                own.iter()
                    .all(|&later| it.preempts(later, self.resolver.tree))
            });
        }
        Arms {
            own: self.code(own),
            shared: self.code(shared),
        }
    }

    /// The [`best`] of the wanted arms, and those that handle the command before them.
    fn running(
        &self,
        route: &Route,
        candidates: &[Candidate<'_>],
        is_wanted: impl Fn(&Candidate<'_>, &ResolvedArm<'_>) -> bool + Copy,
    ) -> Vec<Arm> {
        let mut arms = best(route, candidates, is_wanted);
        let is_earlier = |it: &ArmOf<'_>| {
            let preempts = |&later: &ArmOf<'_>| it.preempts(later, self.resolver.tree);
            !arms.is_empty() && !it.1.is_rest() && arms.iter().all(preempts)
        };
        let wanted = candidates.iter().flat_map(|it| it.wanted(route, is_wanted));
        let earlier = Vec::from_iter(wanted.filter(is_earlier));
        if earlier.iter().any(|it| it.1.arm.leaves) {
            arms.retain(|it| !it.1.is_rest());
        }
        self.code(earlier.into_iter().chain(arms))
    }

    fn code<'m>(&self, arms: impl IntoIterator<Item = ArmOf<'m>>) -> Vec<Arm> {
        (arms.into_iter().map(|it| it.code(self.resolver.tree))).collect()
    }

    /// Whether the arms of a match take all of every variant of an enum but `choice`.
    fn leaves_only(&self, found: &Match<'_>, choice: &Choice) -> bool {
        let &Choice::Variant((ty, position)) = choice else {
            return false;
        };
        let whole = found
            .arms
            .iter()
            .filter(|it| it.arm.extent == Extent::WholeVariant);
        let taken = whole
            .flat_map(|arm| &arm.always)
            .filter_map(|choice| match choice {
                &Choice::Variant((other, position)) if other == ty => Some(position),
                _ => None,
            });
        let taken: BTreeSet<usize> = taken.collect();
        let count = self.resolver.tree[ty].shape.variants().len();
        // With no such arm, the `match` may be on an `Option` of the enum.
        !taken.is_empty() && !taken.contains(&position) && taken.len() + 1 == count
    }
}

impl<'a> Candidate<'a> {
    fn wanted(
        &self,
        route: &Route,
        is_wanted: impl Fn(&Candidate<'_>, &ResolvedArm<'_>) -> bool,
    ) -> Vec<ArmOf<'a>> {
        let arms = self.found.each_arm();
        (arms.filter(|ArmOf(_, arm)| is_wanted(self, arm) && arm.agrees_with(route))).collect()
    }

    /// An arm that only gives a value, as in a `fn name(&self)`, is a command's code only in the
    /// match that runs the commands.
    fn credible(
        &self,
        route: &Route,
        is_wanted: impl Fn(&Candidate<'_>, &ResolvedArm<'_>) -> bool,
    ) -> Vec<ArmOf<'a>> {
        let mut arms = self.wanted(route, is_wanted);
        arms.retain(|ArmOf(_, arm)| self.is_dispatch || arm.arm.does_work);
        arms
    }
}

/// The wanted arms in the best of the matches that have a credible one.
fn best<'a>(
    route: &Route,
    candidates: &[Candidate<'a>],
    is_wanted: impl Fn(&Candidate<'_>, &ResolvedArm<'_>) -> bool + Copy,
) -> Vec<ArmOf<'a>> {
    let each = candidates
        .iter()
        .map(|it| (it.rank, it.credible(route, is_wanted)));
    let found: Vec<_> = each.filter(|(_, arms)| !arms.is_empty()).collect();
    let best = found.iter().map(|(rank, _)| *rank).max();
    let found = found.into_iter().filter(|(rank, _)| Some(*rank) == best);
    found.flat_map(|(_, arms)| arms).collect()
}

/// The commands with subcommands whose arms hold or call a match.
fn owners<'a>(
    found: &'a Match<'_>,
    callers: &'a HashMap<FunctionId, Vec<Choice>>,
    parents: &'a HashSet<&Choice>,
) -> impl Iterator<Item = &'a Choice> {
    let around = found.arms.iter().take(1).flat_map(|arm| &arm.enclosing);
    let calling = callers.get(&found.function).into_iter().flatten();
    around.chain(calling).filter(|it| parents.contains(it))
}

impl ResolvedArm<'_> {
    /// Whether no variant on the way to the arm rules the route out.
    fn agrees_with(&self, route: &Route) -> bool {
        let known = || self.always.iter().chain(&self.enclosing);
        let mut chosen = route.turns.iter().filter_map(|turn| turn.choice.as_ref());
        chosen.all(|choice| {
            let is_sibling = |other: &Choice| {
                matches!((choice, other), (Choice::Variant(a), Choice::Variant(b)) if a.0 == b.0)
            };
            known().any(|other| other == choice) || !known().any(is_sibling)
        })
    }
}
