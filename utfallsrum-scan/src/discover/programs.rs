//! Finds which binaries use clap, and what they parse their command lines with.

use std::collections::HashSet;

use super::Discovery;
use super::clap_reader::ClapReader;
use super::definitions::Site;
use super::subcommand::{Subcommand, Subcommands};
use crate::distinct;
use crate::outline::{Recipes, Role, Sign};
use crate::tree::{CrateId, CrateKind, FunctionId, TypeId};

/// What a command line is parsed with.
#[derive(Clone, Copy, PartialEq)]
enum Parser {
    Derived(TypeId),
    /// The builder that this function calls `get_matches` on.
    Built(FunctionId),
}

impl<'a> Discovery<'a> {
    /// The subcommands of a binary. `None` if it does not use clap.
    pub(super) fn subcommands(
        &self,
        binary: CrateId,
        reader: &mut ClapReader<'a>,
    ) -> Option<Subcommands> {
        let parsers = self.parsers(binary);
        let mut roots = self.built_roots(binary, &parsers, reader);
        let built = roots.iter().flat_map(Subcommands::descendants);
        let built: HashSet<_> = built.filter_map(|command| command.variant).collect();
        for parser in &parsers {
            if let &Parser::Derived(ty) = parser {
                let derived = reader.derived(ty);
                // A builder may have taken the type in already.
                if !(derived.all.iter().flat_map(|it| it.variant)).any(|it| built.contains(&it)) {
                    roots.push(derived);
                }
            }
        }
        roots.retain(|root| !root.all.is_empty());
        let is_required = roots.iter().all(|root| root.is_required);
        let mut all = Subcommands::default();
        roots.into_iter().for_each(|root| all.append(root));
        all.is_required = is_required;
        (!parsers.is_empty() || self.uses_clap(binary)).then_some(all)
    }

    /// The subcommands of each builder that a binary parses with.
    fn built_roots(
        &self,
        binary: CrateId,
        parsers: &[Parser],
        reader: &mut ClapReader<'a>,
    ) -> Vec<Subcommands> {
        let tree = self.resolver.tree;
        let functions = parsers.iter().filter_map(|parser| match *parser {
            Parser::Built(id) => Some(id),
            Parser::Derived(_) => None,
        });
        let mut roots: Vec<Subcommand> = Vec::new();
        for id in functions.clone() {
            for recipe in &tree[id].outline.recipes.parsed {
                roots.extend(reader.built(Site::of_function(tree, id), recipe));
            }
        }
        // The builder came from a parameter or a field, so any function that returns one may be it.
        if roots.is_empty() {
            let crates = functions.flat_map(|id| [binary, tree[tree[id].scope].krate]);
            for (id, recipes) in distinct(crates).into_iter().flat_map(|it| self.recipes(it)) {
                if let Some(recipe) = &recipes.returned {
                    roots.extend(reader.built(Site::of_function(tree, id), recipe));
                }
            }
        }
        // One builder may be seen at several stages, and inside another. The largest stands for it.
        roots.sort_by_cached_key(|root| std::cmp::Reverse(root.below.descendants().len()));
        let mut seen = HashSet::new();
        roots.retain(|root| {
            let place = |command: &Subcommand| (command.file.clone(), command.position);
            let is_new = seen.insert(place(root));
            seen.extend(root.below.descendants().into_iter().map(place));
            is_new
        });
        roots.into_iter().map(|root| root.below).collect()
    }

    fn recipes(&self, krate: CrateId) -> impl Iterator<Item = (FunctionId, &'a Recipes)> + use<'a> {
        let tree = self.resolver.tree;
        let shipped = tree[krate]
            .functions
            .iter()
            .filter(|&&id| tree.is_shipped(id));
        shipped.map(|&id| (id, &tree[id].outline.recipes))
    }

    /// The `main` of a binary, and its `cfg` twins.
    pub(super) fn mains(&self, binary: CrateId) -> impl Iterator<Item = FunctionId> {
        let tree = self.resolver.tree;
        (self.recipes(binary).map(|(id, _)| id)).filter(|&id| tree[id].outline.spans.is_main)
    }

    /// Whether a binary or a library of it calls one of clap's functions that return its errors.
    pub(super) fn handles_errors_itself(&self, binary: CrateId) -> bool {
        let tree = self.resolver.tree;
        let crates = tree[binary].externs.values().chain([&binary]);
        let mut signs = crates.flat_map(|&id| &tree[id].signs);
        signs.any(|it| matches!(it.value, Sign::TriesToParse) && !tree.is_test(it.condition))
    }

    /// What a binary parses its command line with.
    fn parsers(&self, binary: CrateId) -> Vec<Parser> {
        let tree = self.resolver.tree;
        let own = self.parsed_in(binary);
        if !own.is_empty() {
            return own;
        }
        if !self.is_first_choice(binary) {
            return Vec::new();
        }
        // Its `main` leaves the parsing to a library: its package's, or one whose package has no binary.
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
        offered.filter(|parser| !taken.contains(parser)).collect()
    }

    /// The binaries of a crate's package.
    fn binaries_beside(&self, krate: CrateId) -> impl Iterator<Item = CrateId> {
        let tree = self.resolver.tree;
        (tree.crate_ids()).filter(move |&id| {
            tree[id].kind == CrateKind::Binary && tree[id].package == tree[krate].package
        })
    }

    /// Of a package's binaries that parse nothing, whether this is the likeliest to leave the
    /// parsing to a library.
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

    fn parsed_in(&self, krate: CrateId) -> Vec<Parser> {
        let built = self.recipes(krate).filter(|(_, it)| !it.parsed.is_empty());
        let derived = self.parsed_types(krate).into_iter().map(Parser::Derived);
        derived
            .chain(built.map(|(id, _)| Parser::Built(id)))
            .collect()
    }

    /// The outermost of clap's types that a crate parses into, or else of those that it declares.
    fn parsed_types(&self, krate: CrateId) -> Vec<TypeId> {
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
    fn uses_clap(&self, binary: CrateId) -> bool {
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
