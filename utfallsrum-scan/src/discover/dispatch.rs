//! Finds the arms that run each command.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::clap_reader::ClapReader;
use super::definitions::Site;
use super::subcommand::Choice;
use crate::Arm;
use crate::outline::{Extent, MatchArm, SUBCOMMAND, Selector};
use crate::resolve::{Definition, Namespace, Resolver, View};
use crate::tree::{CrateId, CrateKind, FunctionId, ScopeId};

/// Functions that match on a command without running it.
const BYSTANDERS: [&str; 6] = ["fmt", "clone", "eq", "hash", "serialize", "drop"];

/// Parts of the names of functions that run a command.
const RUNNERS: [&str; 5] = ["main", "run", "exec", "dispatch", "handle"];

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
}

/// A `match` or an `if`, with its paths resolved.
struct Match<'a> {
    krate: CrateId,
    function: FunctionId,
    arms: Vec<ResolvedArm<'a>>,
}

struct ResolvedArm<'a> {
    arm: &'a MatchArm,
    always: Vec<Choice>,
    possibly: Vec<Choice>,
    enclosing: Vec<Choice>,
    inside_some: Vec<Choice>,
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
        let tree = resolver.tree;
        let mut matches = Vec::new();
        for krate in tree.crate_ids() {
            for (found, function) in &tree[krate].matches {
                if !tree.is_shipped(*function)
                    || tree.is_test(found.condition)
                    || BYSTANDERS.contains(&tree[*function].name.text.as_str())
                {
                    continue;
                }
                let site = Site::of_function(tree, *function);
                let mut resolve = |selectors: &[Selector]| -> Vec<Choice> {
                    let each = selectors.iter();
                    (each.flat_map(|it| choices(resolver, reader, site, found.scope, it))).collect()
                };
                let arms = found.value.iter().map(|arm| ResolvedArm {
                    arm,
                    always: resolve(&arm.selectors.always),
                    possibly: resolve(&arm.selectors.possibly),
                    enclosing: resolve(&arm.enclosing),
                    inside_some: resolve(arm.inside_some.as_slice()),
                });
                matches.push(Match {
                    krate,
                    function: *function,
                    arms: arms.collect(),
                });
            }
        }
        let mut naming: HashMap<_, Vec<_>> = HashMap::new();
        for (index, found) in matches.iter().enumerate() {
            for choice in found.arms.iter().flat_map(|arm| &arm.possibly) {
                naming.entry(choice.clone()).or_default().push(index);
            }
        }
        Self {
            resolver,
            matches,
            naming,
        }
    }

    /// The arms of each route. An arm that several routes lead to is the own arm of none.
    pub(super) fn arms(&self, routes: &[&Route]) -> Vec<Arms> {
        let mut candidates = HashMap::new();
        let mut all = Vec::new();
        for route in routes {
            let mut arms = Arms::default();
            // A command that has no arm of any kind runs in its parent's.
            for (depth, turn) in route.turns.iter().enumerate().rev() {
                let candidates = (candidates.entry((route.binary, Rc::as_ptr(&turn.family))))
                    .or_insert_with(|| self.candidates(route.binary, &turn.family));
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

    fn candidates(&self, binary: CrateId, family: &[Choice]) -> Vec<Candidate<'_>> {
        let tree = self.resolver.tree;
        let naming = family.iter().filter_map(|choice| self.naming.get(choice));
        let matches: BTreeSet<usize> = naming.flatten().copied().collect();
        let is_of_family = |choices: &[Choice]| choices.iter().any(|it| family.contains(it));
        let mut candidates = Vec::new();
        for found in matches.into_iter().map(|index| &self.matches[index]) {
            let arms = || found.arms.iter().filter(|arm| is_of_family(&arm.possibly));
            let function = &tree[found.function];
            let rank = Rank {
                working_arms: arms().filter(|arm| arm.arm.does_work).count(),
                in_runner: RUNNERS.iter().any(|part| function.name.text.contains(part)),
                in_main: function.outline.spans.is_main,
                arms: arms().count(),
            };
            // Any `match` on text may have one arm that happens to be a subcommand's name.
            let is_by_chance = rank.arms < 2 && !arms().any(ResolvedArm::is_of_clap);
            if self.is_linked(found, binary) && !is_by_chance {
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
        let is_own = |candidate: &Candidate<'_>, arm: &ResolvedArm<'_>| {
            (arm.always.contains(choice) && arm.is_of_clap())
                || (arm.is_rest() && self.leaves_only(candidate.found, choice))
        };
        let own = self.best(route, candidates, is_own);
        let mut shared = self.best(route, candidates, |it, arm| {
            names_it(it, arm) && !is_own(it, arm)
        });
        // Names repeat from level to level, so the best `match` may be that of another family.
        if let Choice::Name(_) = choice {
            let others = candidates
                .iter()
                .flat_map(|it| self.credible(route, it, names_it));
            shared = others.filter(|arm| !own.contains(arm)).collect();
        }
        if own.is_empty() && shared.is_empty() {
            shared = self.best(route, candidates, |it, arm| it.is_dispatch && arm.is_rest());
        }
        Arms { own, shared }
    }

    fn arms_of_default(&self, turn: &Turn, route: &Route, candidates: &[Candidate<'_>]) -> Arms {
        let is_absent = |arm: &ResolvedArm<'_>| arm.arm.extent == Extent::Absent;
        let own = self.best(route, candidates, |it, arm| {
            it.is_optional && is_absent(arm)
        });
        if !own.is_empty() {
            return Arms {
                own,
                shared: Vec::new(),
            };
        }
        // `_`, and clap 2's `("", None)`.
        let unnamed = Choice::Name(String::new());
        let mut shared = self.best(route, candidates, |it, arm| {
            it.is_optional && it.is_dispatch && (arm.is_rest() || arm.always.contains(&unnamed))
        });
        // `match cli.command { Some(command) => run(command), None => .. }` names no subcommand.
        for found in self
            .matches
            .iter()
            .filter(|it| self.is_linked(it, route.binary))
        {
            let is_on_it = |arm: &&ResolvedArm<'_>| {
                is_absent(arm)
                    && (arm.arm.subject.as_ref()).is_some_and(|it| turn.subjects.contains(it))
            };
            if found.arms.iter().all(|arm| arm.possibly.is_empty()) {
                let arms = found
                    .arms
                    .iter()
                    .filter(is_on_it)
                    .filter(|arm| arm.agrees_with(route));
                shared.extend(arms.map(|arm| self.arm(found, arm)));
            }
        }
        Arms { own, shared }
    }

    /// The wanted arms in the best of the matches that have one.
    fn best(
        &self,
        route: &Route,
        candidates: &[Candidate<'_>],
        is_wanted: impl Fn(&Candidate<'_>, &ResolvedArm<'_>) -> bool + Copy,
    ) -> Vec<Arm> {
        let each = candidates
            .iter()
            .map(|it| (it.rank, self.credible(route, it, is_wanted)));
        let found: Vec<_> = each.filter(|(_, arms)| !arms.is_empty()).collect();
        let best = found.iter().map(|(rank, _)| *rank).max();
        let found = found.into_iter().filter(|(rank, _)| Some(*rank) == best);
        found.flat_map(|(_, arms)| arms).collect()
    }

    /// The wanted arms of one match. An arm that only gives a value, as in a `fn name(&self)`, is
    /// a command's code only in the match that runs the commands.
    fn credible(
        &self,
        route: &Route,
        candidate: &Candidate<'_>,
        is_wanted: impl Fn(&Candidate<'_>, &ResolvedArm<'_>) -> bool,
    ) -> Vec<Arm> {
        let arms = candidate.found.arms.iter();
        arms.filter(|arm| candidate.is_dispatch || arm.arm.does_work)
            .filter(|arm| is_wanted(candidate, arm) && arm.agrees_with(route))
            .map(|arm| self.arm(candidate.found, arm))
            .collect()
    }

    fn arm(&self, found: &Match<'_>, ResolvedArm { arm, .. }: &ResolvedArm<'_>) -> Arm {
        Arm {
            function: self.resolver.tree[found.function].outline.spans.clone(),
            whole: arm.whole,
            body: arm.body,
            bindings: arm.bindings.clone(),
        }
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

/// The variants of clap's enums that a selector names, or else its text.
fn choices<'a>(
    resolver: Resolver<'a>,
    reader: &mut ClapReader<'a>,
    site: Site<'a>,
    scope: ScopeId,
    selector: &Selector,
) -> Vec<Choice> {
    let path = match selector {
        Selector::Text(text) => return vec![Choice::Name(text.clone())],
        Selector::Path(path) => path,
    };
    let found = resolver.path(scope, path, Namespace::Value, View::Shipped);
    let variants = found.iter().filter_map(|definition| match *definition {
        Definition::Variant(ty, position) => {
            (resolver.tree[ty].shape.command()).map(|_| Choice::Variant((ty, position)))
        }
        _ => None,
    });
    variants
        .chain(reader.constant(site, path).map(Choice::Name))
        .collect()
}

impl ResolvedArm<'_> {
    fn is_rest(&self) -> bool {
        self.arm.extent == Extent::Rest && self.arm.selectors.possibly.is_empty()
    }

    fn is_on_subcommand(&self) -> bool {
        self.arm.subject.as_deref() == Some(SUBCOMMAND)
    }

    /// Whether what it matches surely comes from clap: a variant, or a name that clap has just given.
    fn is_of_clap(&self) -> bool {
        self.is_on_subcommand() || (self.possibly.iter()).any(|it| matches!(it, Choice::Variant(_)))
    }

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
