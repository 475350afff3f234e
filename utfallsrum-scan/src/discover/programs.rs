//! Finds which binaries use clap, and the types that they parse their command lines into.

use std::collections::HashSet;

use super::Discovery;
use crate::distinct;
use crate::outline::{Role, Sign};
use crate::tree::{CrateId, CrateKind, TypeId};

impl Discovery<'_> {
    /// The types that a binary parses its command line into.
    pub(super) fn parsers(&self, binary: CrateId) -> Vec<TypeId> {
        let tree = self.resolver.tree;
        let own = self.parsed_in(binary);
        if !own.is_empty() {
            return own;
        }
        if !self.is_first_choice(binary) {
            return Vec::new();
        }
        // Its `main` leaves that to a library: its package's, or one whose package has no binary.
        let is_for_it = |&library: &CrateId| {
            tree[library].package == tree[binary].package
                || self.binaries_beside(library).next().is_none()
        };
        let mut libraries: Vec<_> = tree[binary]
            .externs
            .values()
            .copied()
            .filter(is_for_it)
            .collect();
        libraries.sort_unstable();
        let taken: Vec<_> = self
            .binaries_beside(binary)
            .flat_map(|other| self.parsed_in(other))
            .collect();
        let offered = libraries
            .into_iter()
            .flat_map(|library| self.parsed_in(library));
        offered.filter(|ty| !taken.contains(ty)).collect()
    }

    /// The binaries of a crate's package.
    fn binaries_beside(&self, krate: CrateId) -> impl Iterator<Item = CrateId> {
        let tree = self.resolver.tree;
        (tree.crate_ids()).filter(move |&id| {
            tree[id].kind == CrateKind::Binary && tree[id].package == tree[krate].package
        })
    }

    /// Of a package's binaries that parse nothing, whether this is the likeliest to leave that to a library.
    fn is_first_choice(&self, binary: CrateId) -> bool {
        let tree = self.resolver.tree;
        let package = &tree[tree[binary].package];
        let rank = |&id: &CrateId| {
            let krate = &tree[id];
            let is_default = package.default_run.as_ref() == Some(&krate.target);
            (
                is_default,
                krate.root_file.ends_with("src/main.rs"),
                krate.target == *package.name,
                std::cmp::Reverse(id),
            )
        };
        let mut ranked: Vec<_> = self.binaries_beside(binary).collect();
        ranked.sort_by_key(rank);
        ranked
            .into_iter()
            .rfind(|&id| self.parsed_in(id).is_empty())
            == Some(binary)
    }

    /// The outermost of clap's types that a crate parses into, or else of those that it declares.
    fn parsed_in(&self, krate: CrateId) -> Vec<TypeId> {
        let tree = self.resolver.tree;
        let signs = tree[krate]
            .signs
            .iter()
            .filter(|sign| !tree.state(sign.condition).is_test());
        let mut types = distinct(signs.flat_map(|sign| match &sign.value {
            Sign::ParsesArguments(path) => self.resolver.types_at(sign.scope, path),
            _ => Vec::new(),
        }));
        types.retain(|&ty| tree[ty].shape.command().is_some());
        if types.is_empty() {
            let is_parser = |&ty: &TypeId| {
                tree[ty]
                    .shape
                    .command()
                    .is_some_and(|command| command.role == Role::Parser)
                    && tree[tree[ty].scope].krate == krate
                    && !tree.state(tree[ty].condition).is_test()
            };
            types = (0..tree.types.len())
                .map(TypeId)
                .filter(is_parser)
                .collect();
        }
        let mut held = HashSet::new();
        let mut queue = types.clone();
        while let Some(ty) = queue.pop() {
            let of_variants = tree[ty]
                .shape
                .variants()
                .iter()
                .flat_map(|variant| &variant.command);
            let fields = tree[ty]
                .shape
                .command()
                .into_iter()
                .chain(of_variants)
                .flat_map(|command| &command.nested);
            let inner =
                fields.flat_map(|field| self.resolver.types_at(tree[ty].scope, &field.path));
            queue.extend(inner.filter(|&inner| inner != ty && held.insert(inner)));
        }
        types.retain(|ty| !held.contains(ty));
        types
    }

    /// Whether a binary, or its package's library on its behalf, uses clap in any way.
    pub(super) fn uses_clap(&self, binary: CrateId) -> bool {
        let tree = self.resolver.tree;
        let mentions = |krate: CrateId| {
            let mut signs = tree[krate].signs.iter();
            signs.any(|sign| {
                matches!(sign.value, Sign::UsesClap) && !tree.state(sign.condition).is_test()
            })
        };
        let is_own_library = |&library: &CrateId| tree[library].package == tree[binary].package;
        let library = tree[binary].externs.values().copied().find(is_own_library);
        self.depends_on(binary, "clap")
            && (mentions(binary)
                || (library.is_some_and(mentions)
                    && !self.binaries_beside(binary).any(mentions)
                    && self.is_first_choice(binary)))
    }
}
