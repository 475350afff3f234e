//! Resolves paths through modules, blocks, imports and globs.

use std::collections::HashSet;

use cargo_metadata::Edition;

use super::Resolver;
use crate::distinct;
use crate::outline::{Path, Shape, Start};
use crate::tree::{Binding, ConditionId, CrateId, CrateKind, FunctionId, ScopeId, Target, TypeId};

/// What a path names.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Definition {
    Module(ScopeId),
    Function(FunctionId),
    Type(TypeId),
    /// By its position in the enum.
    Variant(TypeId, usize),
    /// A constant or static.
    Value,
    /// Something that the sources do not show, by as much of its path as is known.
    Outside(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Namespace {
    Type,
    Value,
}

/// Which code exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum View {
    /// What the tests of this crate were built from.
    TestsOf(CrateId),
    /// All but test code, in any configuration.
    Shipped,
    Everything,
}

/// One question to the resolver.
struct Lookup<'a> {
    resolver: Resolver<'a>,
    view: View,
    /// The imports that are being followed. None can lead through itself.
    following: Vec<&'a Binding>,
}

impl<'a> Resolver<'a> {
    /// What `path` names in `scope`. There is more than one if the view leaves a `cfg` open.
    pub(crate) fn path(
        self,
        scope: ScopeId,
        path: &Path,
        namespace: Namespace,
        view: View,
    ) -> Vec<Definition> {
        self.lookup(view).path(scope, path, namespace, false)
    }

    /// The same for a path after `use`.
    pub(super) fn import(
        self,
        scope: ScopeId,
        path: &Path,
        namespace: Namespace,
        view: View,
    ) -> Vec<Definition> {
        self.lookup(view).path(scope, path, namespace, true)
    }

    fn lookup(self, view: View) -> Lookup<'a> {
        Lookup {
            resolver: self,
            view,
            following: Vec::new(),
        }
    }

    pub(super) fn exists(self, scope: ScopeId, condition: ConditionId, view: View) -> bool {
        let state = self.tree.state(condition);
        match view {
            View::TestsOf(krate) if krate == self.tree[scope].krate => state.tested != Some(false),
            View::TestsOf(_) => state.shipped != Some(false),
            View::Shipped => !state.is_test(),
            View::Everything => true,
        }
    }

    fn variant(self, ty: TypeId, name: &str) -> Vec<Definition> {
        let Shape::Enum(_, variants) = &self.tree[ty].shape else {
            return Vec::new();
        };
        let named = variants
            .iter()
            .enumerate()
            .filter(|(_, variant)| variant.name.text == name);
        named
            .map(|(position, _)| Definition::Variant(ty, position))
            .collect()
    }

    /// The innermost scope around both. `None` is the space between crates.
    fn common_scope(self, first: Option<ScopeId>, second: ScopeId) -> Option<ScopeId> {
        (self.tree.ancestors(first?)).find(|&around| self.is_visible(Some(around), Some(second)))
    }

    fn is_visible(self, visible_in: Option<ScopeId>, from: Option<ScopeId>) -> bool {
        visible_in.is_none_or(|module| {
            from.is_some_and(|from| self.tree.ancestors(from).any(|around| around == module))
        })
    }
}

impl<'a> Lookup<'a> {
    fn path(
        &mut self,
        scope: ScopeId,
        path: &Path,
        namespace: Namespace,
        is_import: bool,
    ) -> Vec<Definition> {
        let tree = self.resolver.tree;
        let krate = tree.crate_of(scope);
        let Some((first, rest)) = path.segments.split_first() else {
            return vec![Definition::Module(krate.root)];
        };
        let of_first = if rest.is_empty() {
            namespace
        } else {
            Namespace::Type
        };
        let from_root =
            krate.edition == Edition::E2015 && (is_import || path.start == Start::Global);
        let module = Definition::Module(tree[scope].module);
        let mut found = match first.as_str() {
            "crate" => vec![Definition::Module(krate.root)],
            "self" => vec![module],
            "super" => self.member(&module, first, of_first),
            "Self" => (tree[scope].self_impl)
                .and_then(|id| Some((tree[id].scope, tree[id].header.ty.path()?)))
                .map_or_else(Vec::new, |(scope, path)| {
                    self.path(scope, path, Namespace::Type, false)
                }),
            _ if path.start == Start::Crates => self.crates_named(scope, first),
            _ if from_root => self.lexical(krate.root, first, of_first),
            _ if path.start == Start::Global => self.extern_prelude(scope, first),
            _ => self.lexical(scope, first, of_first),
        };
        for (index, name) in rest.iter().enumerate() {
            let namespace = if index + 1 == rest.len() {
                namespace
            } else {
                Namespace::Type
            };
            found = distinct(
                found
                    .iter()
                    .flat_map(|outer| self.member(outer, name, namespace)),
            );
        }
        found
    }

    fn lexical(&mut self, start: ScopeId, name: &str, namespace: Namespace) -> Vec<Definition> {
        let tree = self.resolver.tree;
        for scope in tree.ancestors(start) {
            let found = self.in_scope(scope, name, namespace);
            if !found.is_empty() {
                return found;
            } else if scope == tree[scope].module {
                break;
            }
        }
        match namespace {
            Namespace::Type => self.extern_prelude(start, name),
            Namespace::Value => Vec::new(),
        }
    }

    /// There are two if a binary has the name of its package's library.
    fn crates_named(&self, scope: ScopeId, name: &str) -> Vec<Definition> {
        let tree = self.resolver.tree;
        let is_linked =
            |&id: &CrateId| id == tree[scope].krate || tree[id].kind == CrateKind::Library;
        let named = tree
            .crate_ids()
            .filter(is_linked)
            .filter(|&id| tree[id].name() == name);
        match named
            .map(|id| Definition::Module(tree[id].root))
            .collect::<Vec<_>>()
        {
            none if none.is_empty() => vec![Definition::Outside(vec![name.to_owned()])],
            roots => roots,
        }
    }

    /// An `extern crate` in the root can be named from every module.
    fn extern_prelude(&self, scope: ScopeId, name: &str) -> Vec<Definition> {
        let tree = self.resolver.tree;
        let in_root = tree[tree.crate_of(scope).root]
            .names
            .get(name)
            .into_iter()
            .flatten();
        let mut renamed = in_root.filter_map(|binding| match &binding.target {
            Target::ExternCrate(target) => Some(target.as_str()),
            _ => None,
        });
        vec![self.extern_crate(scope, renamed.next_back().unwrap_or(name))]
    }

    fn extern_crate(&self, scope: ScopeId, name: &str) -> Definition {
        let tree = self.resolver.tree;
        let krate = tree.crate_of(scope);
        match krate.externs.get(name) {
            _ if name == "self" => Definition::Module(krate.root),
            Some(&library) => Definition::Module(tree[library].root),
            None => Definition::Outside(vec![name.to_owned()]),
        }
    }

    fn member(&mut self, outer: &Definition, name: &str, namespace: Namespace) -> Vec<Definition> {
        let tree = self.resolver.tree;
        match *outer {
            Definition::Module(module) if name == "super" => {
                let parent = tree[module].parent.map(|parent| tree[parent].module);
                parent.map(Definition::Module).into_iter().collect()
            }
            Definition::Module(module) => match self.in_scope(module, name, namespace) {
                // A macro may have made it.
                found
                    if found.is_empty()
                        && namespace == Namespace::Type
                        && self.in_scope(module, name, Namespace::Value).is_empty() =>
                {
                    vec![Definition::Outside(vec![
                        format!("#{}", module.0),
                        name.to_owned(),
                    ])]
                }
                found => found,
            },
            Definition::Type(ty) => {
                let is_variant = namespace == Namespace::Value;
                let aliased = if is_variant {
                    self.resolver.aliased(ty)
                } else {
                    Vec::new()
                };
                let types = aliased.into_iter().chain([ty]);
                types
                    .flat_map(|ty| self.resolver.variant(ty, name))
                    .collect()
            }
            Definition::Outside(ref path) => {
                vec![Definition::Outside([path, &[name.to_owned()][..]].concat())]
            }
            _ => Vec::new(),
        }
    }

    /// What `start` declares or imports by name, or else what its globs bring in.
    fn in_scope(&mut self, start: ScopeId, name: &str, namespace: Namespace) -> Vec<Definition> {
        let resolver = self.resolver;
        let mut found = Vec::new();
        // A name passes a chain of globs only if every module on the way can see it.
        let mut queue = vec![(start, Some(start))];
        let mut visited = HashSet::new();
        while let Some((scope, seen_from)) = queue.pop() {
            let mut is_shadowed = false;
            for binding in resolver.tree[scope].names.get(name).into_iter().flatten() {
                let definitions = self.binding(scope, binding, namespace);
                is_shadowed |= !definitions.is_empty();
                if resolver.is_visible(binding.visible_in, seen_from) {
                    found.extend(definitions);
                }
            }
            let globs = resolver.tree[scope]
                .globs
                .iter()
                .zip(&resolver.index.globs[scope.0]);
            for (glob, sources) in globs.filter(|_| !is_shadowed) {
                let applies = resolver.exists(scope, glob.condition, self.view)
                    && resolver.is_visible(glob.visible_in, seen_from);
                for source in sources.iter().filter(|_| applies) {
                    match *source {
                        Definition::Module(module) => {
                            let next = (module, resolver.common_scope(seen_from, module));
                            queue.extend(visited.insert(next).then_some(next));
                        }
                        Definition::Type(ty) => found.extend(resolver.variant(ty, name)),
                        _ => {}
                    }
                }
            }
        }
        // An import from outside may be in either namespace. Next to a known item, it is in the other.
        let is_outside = |definition: &Definition| matches!(definition, Definition::Outside(_));
        if !found.iter().all(is_outside) {
            found.retain(|definition| !is_outside(definition));
        }
        distinct(found)
    }

    fn binding(
        &mut self,
        scope: ScopeId,
        binding: &'a Binding,
        namespace: Namespace,
    ) -> Vec<Definition> {
        let is_followed = self
            .following
            .iter()
            .any(|&other| std::ptr::eq(other, binding));
        if is_followed || !self.resolver.exists(scope, binding.condition, self.view) {
            return Vec::new();
        }
        match (&binding.target, namespace) {
            (&Target::Module(module), Namespace::Type) => vec![Definition::Module(module)],
            (&Target::Type(ty), Namespace::Type) => vec![Definition::Type(ty)],
            (Target::ExternCrate(name), Namespace::Type) => vec![self.extern_crate(scope, name)],
            (&Target::Function(function), Namespace::Value) => vec![Definition::Function(function)],
            (Target::Value, Namespace::Value) => vec![Definition::Value],
            (Target::Use(path), _) => {
                self.following.push(binding);
                let found = self.path(scope, path, namespace, true);
                self.following.pop();
                found
            }
            _ => Vec::new(),
        }
    }
}
