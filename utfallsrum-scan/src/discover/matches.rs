//! The `match`es and `if`s of shipped code that may dispatch commands, with their paths resolved.

use super::clap_reader::ClapReader;
use super::definitions::Site;
use super::subcommand::Choice;
use crate::Arm;
use crate::outline::{Extent, MatchArm, SUBCOMMAND, Selector};
use crate::resolve::{Definition, Namespace, Resolver, View};
use crate::tree::{CrateId, FunctionId, ScopeId, Tree};

/// Functions that match on a command without running it.
const BYSTANDERS: [&str; 6] = ["fmt", "clone", "eq", "hash", "serialize", "drop"];

/// Parts of the names of functions that run a command.
const RUNNERS: [&str; 5] = ["main", "run", "exec", "dispatch", "handle"];

/// A `match` or an `if`, with its paths resolved.
pub(super) struct Match<'a> {
    pub(super) krate: CrateId,
    pub(super) function: FunctionId,
    pub(super) arms: Vec<ResolvedArm<'a>>,
}

pub(super) struct ResolvedArm<'a> {
    pub(super) arm: &'a MatchArm,
    pub(super) always: Vec<Choice>,
    pub(super) possibly: Vec<Choice>,
    pub(super) enclosing: Vec<Choice>,
    pub(super) inside_some: Vec<Choice>,
    /// The functions that it calls, if it matches a name.
    pub(super) callees: Vec<FunctionId>,
}

/// An arm, and the match that it is in.
#[derive(Clone, Copy)]
pub(super) struct ArmOf<'a>(pub(super) &'a Match<'a>, pub(super) &'a ResolvedArm<'a>);

pub(super) fn all<'a>(resolver: Resolver<'a>, reader: &mut ClapReader<'a>) -> Vec<Match<'a>> {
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
                callees: callees(resolver, found.scope, arm),
            });
            matches.push(Match {
                krate,
                function: *function,
                arms: arms.collect(),
            });
        }
    }
    matches
}

fn callees(resolver: Resolver<'_>, scope: ScopeId, arm: &MatchArm) -> Vec<FunctionId> {
    let resolve = |path| resolver.path(scope, path, Namespace::Value, View::Shipped);
    let functions = arm
        .calls
        .iter()
        .flat_map(resolve)
        .filter_map(|definition| match definition {
            Definition::Function(id) => Some(id),
            _ => None,
        });
    functions.collect()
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
    pub(super) fn is_rest(&self) -> bool {
        self.arm.extent == Extent::Rest && self.arm.selectors.possibly.is_empty()
    }

    pub(super) fn is_on_subcommand(&self) -> bool {
        self.arm.subject.as_deref() == Some(SUBCOMMAND)
    }

    /// Whether what it matches surely comes from clap: a variant, or a name that clap has just given.
    pub(super) fn is_of_clap(&self) -> bool {
        self.is_on_subcommand() || (self.possibly.iter()).any(|it| matches!(it, Choice::Variant(_)))
    }
}

impl<'a> Match<'a> {
    pub(super) fn each_arm(&'a self) -> impl Iterator<Item = ArmOf<'a>> {
        self.arms.iter().map(move |arm| ArmOf(self, arm))
    }

    pub(super) fn is_in_main(&self, tree: &Tree) -> bool {
        tree[self.function].outline.spans.is_main
    }

    pub(super) fn is_in_runner(&self, tree: &Tree) -> bool {
        (RUNNERS.iter()).any(|part| tree[self.function].name.text.contains(part))
    }
}

impl ArmOf<'_> {
    pub(super) fn code(self, tree: &Tree) -> Arm {
        let Self(found, ResolvedArm { arm, .. }) = self;
        Arm {
            function: tree[found.function].outline.spans.clone(),
            whole: arm.whole,
            body: arm.body,
            bindings: arm.bindings.clone(),
        }
    }

    /// Whether this arm handles a command before it gets to `later`, which is for it too. An arm
    /// that only prepares for the command, or refuses it in some case, does not.
    pub(super) fn preempts(self, later: Self, tree: &Tree) -> bool {
        let (Self(found, ResolvedArm { arm, .. }), Self(later_match, later)) = (self, later);
        let is_beside = found.function == later_match.function;
        let is_before = match is_beside {
            true => !std::ptr::eq(found, later_match) && arm.whole.start < later.arm.whole.start,
            false => found.is_in_main(tree),
        };
        if later.arm.is_placeholder {
            let is_in_caller = !is_beside && found.is_in_runner(tree);
            return (is_before && arm.leaves) || ((is_before || is_in_caller) && arm.does_work);
        }
        let is_always_passed =
            (arm.enclosing_branch).is_none_or(|it| is_beside && it.contains(later.arm.whole.start));
        is_before && arm.leaves && (later.is_rest() || (arm.takes_all_it_names && is_always_passed))
    }
}
