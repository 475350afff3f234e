//! Finds what paths name.

mod declarations;
mod exports;
mod methods;
mod names;

use std::collections::HashMap;

pub(super) use names::{Definition, Namespace, View};

use super::tree::{FunctionId, ImplId, Owner, ScopeId, Tree, TypeId};

/// What is worked out once for each crate in the tree.
#[derive(Debug, Default)]
pub(super) struct Index {
    /// For each glob of each scope, what it imports from.
    globs: Vec<Vec<Vec<Definition>>>,
    impls: HashMap<ImplKey, Vec<ImplId>>,
    methods: HashMap<(Owner, String), Vec<FunctionId>>,
    impls_seen: usize,
    functions_seen: usize,
}

/// The outermost part of the type that an `impl` is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum ImplKey {
    Type(TypeId),
    /// The last segment of a path that leads out of the sources, or the start of another form.
    Other(String),
    /// A generic parameter.
    Any,
}

/// The tree and its index.
#[derive(Clone, Copy)]
pub(super) struct Resolver<'a> {
    pub(super) tree: &'a Tree,
    index: &'a Index,
}

/// Globs that import through other globs settle in a pass for each level.
const MOST_PASSES: usize = 32;

impl Index {
    /// Takes in what the tree has gained.
    pub(super) fn resolver<'a>(&'a mut self, tree: &'a Tree) -> Resolver<'a> {
        self.add_globs(tree);
        for id in (self.impls_seen..tree.impls.len()).map(ImplId) {
            let resolver = Resolver { tree, index: self };
            for key in resolver.impl_keys(tree[id].scope, &tree[id].header.ty) {
                self.impls.entry(key).or_default().push(id);
            }
        }
        for id in (self.functions_seen..tree.functions.len()).map(FunctionId) {
            if tree[id].owner != Owner::Scope {
                let key = (tree[id].owner, tree[id].name.text.clone());
                self.methods.entry(key).or_default().push(id);
            }
        }
        (self.impls_seen, self.functions_seen) = (tree.impls.len(), tree.functions.len());
        Resolver { tree, index: self }
    }

    fn add_globs(&mut self, tree: &Tree) {
        let first = self.globs.len();
        let unknown = |scope: &super::tree::Scope| vec![Vec::new(); scope.globs.len()];
        self.globs.extend(tree.scopes[first..].iter().map(unknown));
        for _ in 0..MOST_PASSES {
            let mut changed = false;
            for scope in (first..tree.scopes.len()).map(ScopeId) {
                for (position, glob) in tree[scope].globs.iter().enumerate() {
                    let resolver = Resolver { tree, index: self };
                    let found =
                        resolver.import(scope, &glob.path, Namespace::Type, View::Everything);
                    changed |= self.globs[scope.0][position] != found;
                    self.globs[scope.0][position] = found;
                }
            }
            if !changed {
                return;
            }
        }
    }
}
