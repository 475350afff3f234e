//! Finds what paths name.

mod declarations;
mod exports;
mod methods;
mod names;

use std::collections::HashMap;

pub use declarations::Unresolved;
pub(super) use names::{Definition, Namespace, Unseen, View};

use crate::tree::{Container, FunctionId, ImplId, ScopeId, Tree, TypeId};

/// Lookup tables over the tree. They grow as the tree does.
#[derive(Debug, Default)]
pub(super) struct Index {
    /// By scope, and then by `use path::*` in that scope: what `path` names.
    globs: Vec<Vec<Vec<Definition>>>,
    impls: HashMap<ImplKey, Vec<ImplId>>,
    methods: HashMap<(Container, String), Vec<FunctionId>>,
    impls_seen: usize,
    functions_seen: usize,
}

/// The outermost part of the type that an `impl` is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum ImplKey {
    Type(TypeId),
    /// The name of a type from outside the workspace, or the brackets of a form such as `[T]`.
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

/// The path of a glob may itself come from a glob, so globs are resolved again until none changes.
/// This limit ends that for cycles.
const MOST_PASSES: usize = 32;

impl Index {
    /// Indexes what the tree has gained since the last call, and returns a resolver for all of it.
    pub(super) fn resolver<'a>(&'a mut self, tree: &'a Tree) -> Resolver<'a> {
        self.add_globs(tree);
        for id in (self.impls_seen..tree.impls.len()).map(ImplId) {
            let resolver = Resolver { tree, index: self };
            for key in resolver.impl_keys(tree[id].scope, &tree[id].header.ty) {
                self.impls.entry(key).or_default().push(id);
            }
        }
        for id in (self.functions_seen..tree.functions.len()).map(FunctionId) {
            if tree[id].container != Container::Scope {
                let key = (tree[id].container, tree[id].name.text.clone());
                self.methods.entry(key).or_default().push(id);
            }
        }
        (self.impls_seen, self.functions_seen) = (tree.impls.len(), tree.functions.len());
        Resolver { tree, index: self }
    }

    fn add_globs(&mut self, tree: &Tree) {
        let first = self.globs.len();
        let unknown = |scope: &crate::tree::Scope| vec![Vec::new(); scope.globs.len()];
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
