//! Finds what users of a library can name.

use std::collections::HashSet;

use super::{Definition, Namespace, Resolver, View};
use crate::outline::{Path, Visibility};
use crate::tree::{Container, CrateId, FunctionId, Meaning, ScopeId, TypeId};

impl Resolver<'_> {
    /// The functions of `library` that are its API: each `pub fn` that a public path leads to, or
    /// whose type one leads to, the provided methods of such traits, and the trait impls of such
    /// types, unless the trait is private.
    pub(crate) fn public_functions(self, library: CrateId) -> HashSet<FunctionId> {
        let tree = self.tree;
        let (mut functions, mut types) = (HashSet::new(), HashSet::<TypeId>::new());
        let mut modules = vec![tree[library].root];
        let mut visited: HashSet<ScopeId> = modules.iter().copied().collect();
        while let Some(module) = modules.pop() {
            for definition in self.public_members(module) {
                match definition {
                    Definition::Module(inner)
                        if tree[inner].krate == library && visited.insert(inner) =>
                    {
                        modules.push(inner)
                    }
                    Definition::Function(function) => drop(functions.insert(function)),
                    Definition::Type(ty) => types.extend(self.aliased(ty).into_iter().chain([ty])),
                    _ => {}
                }
            }
        }
        let is_public_method = |&id: &FunctionId| match tree[id].container {
            Container::Scope => false,
            Container::Trait(of_trait) => types.contains(&of_trait),
            Container::Impl(block) => {
                let (scope, header) = (tree[block].scope, &tree[block].header);
                let ours = |ty| self.types(scope, ty, View::Shipped);
                let is_public = |ty: &TypeId| types.contains(ty);
                let (of_type, of_trait) = (ours(&header.ty), header.of_trait.as_ref().map(ours));
                match of_trait {
                    None => {
                        tree[id].name.visibility == Visibility::Public
                            && of_type.iter().any(is_public)
                    }
                    Some(of_trait) => {
                        let is_hidden =
                            |ty: &TypeId| tree[tree[*ty].scope].krate == library && !is_public(ty);
                        of_type.iter().any(is_public) && !of_trait.iter().any(is_hidden)
                    }
                }
            }
        };
        let all = tree[library].functions.iter().copied();
        functions.extend(all.filter(is_public_method));
        functions
    }

    /// What a module exports. For `pub use other::*` that is the module `other`, which the caller
    /// then visits too.
    fn public_members(self, module: ScopeId) -> Vec<Definition> {
        let scope = &self.tree[module];
        let is_public = |visible_in: Option<ScopeId>, condition| {
            visible_in.is_none() && self.exists(module, condition, View::Shipped)
        };
        let imported = |path: &Path| {
            [Namespace::Type, Namespace::Value]
                .map(|namespace| self.import(module, path, namespace, View::Shipped))
                .concat()
        };
        let mut members = Vec::new();
        for binding in scope.names.values().flatten() {
            match &binding.meaning {
                _ if !is_public(binding.visible_in, binding.condition) => {}
                &Meaning::Module(inner) => members.push(Definition::Module(inner)),
                &Meaning::Function(function) => members.push(Definition::Function(function)),
                &Meaning::Type(ty) => members.push(Definition::Type(ty)),
                Meaning::Use(path) => members.extend(imported(path)),
                Meaning::Value | Meaning::ExternCrate(_) => {}
            }
        }
        for glob in &scope.globs {
            if is_public(glob.visible_in, glob.condition) {
                members.extend(imported(&glob.path));
            }
        }
        members
    }
}
