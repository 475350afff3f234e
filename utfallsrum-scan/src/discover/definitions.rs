//! Finds the constant of text, or the function that returns a command, that a path names.

use std::collections::{BTreeSet, HashMap};

use crate::outline::{Path, Recipe, Sign};
use crate::resolve::{Definition, Namespace, Resolver, View};
use crate::tree::{Container, File, FunctionId, ScopeId, Tree};

/// Those of all shipped code, by their names.
pub(super) struct Definitions<'a> {
    resolver: Resolver<'a>,
    by_name: HashMap<&'a str, Vec<Definer<'a>>>,
}

/// A constant or a function, and its value.
#[derive(Clone, Copy)]
pub(super) struct Definer<'a> {
    pub(super) recipe: &'a Recipe,
    pub(super) site: Site<'a>,
    pub(super) function: Option<FunctionId>,
}

/// Where a recipe is written.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) file: &'a File,
    pub(super) scope: ScopeId,
    /// The name of the type whose `impl` it is in.
    pub(super) owner: Option<&'a str>,
}

impl<'a> Site<'a> {
    pub(super) fn of_function(tree: &'a Tree, id: FunctionId) -> Self {
        Self {
            file: &tree[id].outline.spans.file,
            scope: tree[id].scope,
            owner: match tree[id].container {
                Container::Impl(block) => tree[block].header.ty.path().map(Path::last),
                _ => None,
            },
        }
    }
}

impl<'a> Definitions<'a> {
    pub(super) fn new(resolver: Resolver<'a>) -> Self {
        let tree = resolver.tree;
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        let mut define = |name: &'a str, recipe, site, function| {
            let definer = Definer {
                recipe,
                site,
                function,
            };
            by_name.entry(name).or_default().push(definer);
        };
        for krate in &tree.crates {
            for &id in krate.functions.iter().filter(|&&id| tree.is_shipped(id)) {
                if let Some(recipe) = tree[id].outline.recipes.returned.as_deref() {
                    define(
                        &tree[id].name.text,
                        recipe,
                        Site::of_function(tree, id),
                        Some(id),
                    );
                }
            }
            for sign in krate.signs.iter().filter(|it| !tree.is_test(it.condition)) {
                if let Sign::Constant(name, owner, recipe) = &sign.value {
                    let site = Site {
                        file: &sign.file,
                        scope: sign.scope,
                        owner: owner.as_deref(),
                    };
                    define(name, recipe, site, None);
                }
            }
        }
        Self { resolver, by_name }
    }

    /// What `path` names. There is more than one if it has `cfg` twins.
    pub(super) fn named(&self, site: Site<'a>, path: &Path) -> Vec<Definer<'a>> {
        let tree = self.resolver.tree;
        let found = self
            .resolver
            .path(site.scope, path, Namespace::Value, View::Shipped);
        let owner = match path.segments.iter().rev().nth(1).map(String::as_str) {
            Some("Self") => site.owner,
            other => other,
        };
        let names = found.iter().map(|definition| match definition {
            Definition::Function(id) => tree[*id].name.text.as_str(),
            _ => path.last(),
        });
        let names: BTreeSet<&str> = names.chain([path.last()]).collect();
        let named = names
            .iter()
            .filter_map(|name| self.by_name.get(name))
            .flatten();
        let is_named = |it: &&Definer<'a>| match (it.site.owner, it.function) {
            (Some(_), _) => it.site.owner == owner,
            (None, Some(id)) => found.contains(&Definition::Function(id)),
            (None, None) => found.contains(&Definition::Value(it.site.scope)),
        };
        let mut definers: Vec<_> = named.filter(is_named).copied().collect();
        // Two modules may each have a type of this name.
        if definers.len() > 1 && definers[0].site.owner.is_some() {
            let mut ty = path.clone();
            ty.segments.pop();
            let homes = self.resolver.types_at(site.scope, &ty);
            let is_at_home =
                |it: &Definer<'_>| homes.iter().any(|&id| tree[id].scope == it.site.scope);
            let is_here = |it: &Definer<'_>| ty.last() == "Self" && it.site.scope == site.scope;
            definers.retain(|it| is_at_home(it) || is_here(it));
        }
        definers
    }
}
