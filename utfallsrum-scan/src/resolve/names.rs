//! Resolves paths through modules, blocks, imports and globs.

use std::collections::HashSet;
use std::iter::zip;

use cargo_metadata::Edition;

use super::Resolver;
use crate::distinct;
use crate::outline::{Path, Start};
use crate::tree::{Binding, ConditionId, CrateId, CrateKind, FunctionId, Meaning, ScopeId, TypeId};

/// What a path names.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Definition {
    Module(ScopeId),
    Function(FunctionId),
    Type(TypeId),
    /// An enum, and the position of one of its variants.
    Variant(TypeId, usize),
    /// A constant or static.
    Value(ScopeId),
    Unseen(Unseen),
}

/// Something that the sources do not show: an item of another crate, or one that a macro made.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unseen {
    /// The module of the workspace that the path leads into, if any.
    pub(crate) module: Option<ScopeId>,
    /// The rest of the path.
    pub(crate) segments: Vec<String>,
}

impl Definition {
    fn unseen(module: Option<ScopeId>, name: &str) -> Self {
        let segments = vec![name.to_owned()];
        Self::Unseen(Unseen { module, segments })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Namespace {
    Type,
    Value,
}

/// Which code a lookup takes to exist, where `cfg` decides.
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
    /// The imports that are being followed. They are skipped, so that a cycle of imports ends.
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

    /// What `path` names after `use`, where edition 2015 starts from the crate's root.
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
        let variants = self.tree[ty].shape.variants().iter().enumerate();
        let named = variants.filter(|(_, variant)| variant.name.text == name);
        Vec::from_iter(named.map(|(position, _)| Definition::Variant(ty, position)))
    }

    /// The innermost scope around both. `None` if they are in different crates, or `first` is
    /// `None`.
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
        // Every segment but the last names a module or a type.
        let of_segment = |index| match index == rest.len() {
            true => namespace,
            false => Namespace::Type,
        };
        let of_first = of_segment(0);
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
            let member = |outer| self.member(outer, name, of_segment(index + 1));
            found = distinct(found.iter().flat_map(member));
        }
        found
    }

    /// Looks for `name` in `start` and the blocks around it, up to its module, and then among crates.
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

    /// The roots of the crates of this name. There are two if a binary has the name of a library.
    fn crates_named(&self, scope: ScopeId, name: &str) -> Vec<Definition> {
        let tree = self.resolver.tree;
        let is_linked =
            |&id: &CrateId| id == tree[scope].krate || tree[id].kind == CrateKind::Library;
        let is_named = |id: &CrateId| is_linked(id) && tree[*id].name() == name;
        let root = |id: CrateId| Definition::Module(tree[id].root);
        match Vec::from_iter(tree.crate_ids().filter(is_named).map(root)) {
            none if none.is_empty() => vec![Definition::unseen(None, name)],
            roots => roots,
        }
    }

    /// The crate that `name` stands for. The root may rename one for all modules, with `extern
    /// crate a as b`.
    fn extern_prelude(&self, scope: ScopeId, name: &str) -> Vec<Definition> {
        let tree = self.resolver.tree;
        let in_root = tree[tree.crate_of(scope).root].names.get(name);
        let in_root = in_root.into_iter().flatten();
        let mut renamed = in_root.filter_map(|binding| match &binding.meaning {
            Meaning::ExternCrate(target) => Some(target.as_str()),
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
            None => Definition::unseen(None, name),
        }
    }

    fn member(&mut self, outer: &Definition, name: &str, namespace: Namespace) -> Vec<Definition> {
        let tree = self.resolver.tree;
        match *outer {
            Definition::Module(module) if name == "super" => {
                let parent = tree[module].parent.map(|parent| tree[parent].module);
                parent.map(Definition::Module).into_iter().collect()
            }
            Definition::Module(module) => {
                let mut found = self.in_scope(module, name, namespace);
                // If the module has nothing of this name, a macro may have made a type or module.
                let is_unseen = found.is_empty()
                    && namespace == Namespace::Type
                    && self.in_scope(module, name, Namespace::Value).is_empty();
                found.extend(is_unseen.then(|| Definition::unseen(Some(module), name)));
                found
            }
            Definition::Type(ty) if namespace == Namespace::Type => self.resolver.variant(ty, name),
            Definition::Type(ty) => {
                let types = self.resolver.aliased(ty).into_iter().chain([ty]);
                Vec::from_iter(types.flat_map(|ty| self.resolver.variant(ty, name)))
            }
            Definition::Unseen(ref outer) => {
                let mut inner = outer.clone();
                inner.segments.push(name.to_owned());
                vec![Definition::Unseen(inner)]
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
            let globs = zip(&resolver.tree[scope].globs, &resolver.index.globs[scope.0]);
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
        // An unseen item is tried in both namespaces. If the name also has a known meaning in this
        // one, the unseen item must belong to the other.
        let is_unseen = |definition: &Definition| matches!(definition, Definition::Unseen(_));
        if !found.iter().all(is_unseen) {
            found.retain(|definition| !is_unseen(definition));
        }
        distinct(found)
    }

    fn binding(
        &mut self,
        scope: ScopeId,
        binding: &'a Binding,
        namespace: Namespace,
    ) -> Vec<Definition> {
        let is_followed = self.following.iter().any(|&it| std::ptr::eq(it, binding));
        if is_followed || !self.resolver.exists(scope, binding.condition, self.view) {
            return Vec::new();
        }
        match (&binding.meaning, namespace) {
            (&Meaning::Module(module), Namespace::Type) => vec![Definition::Module(module)],
            (&Meaning::Type(ty), Namespace::Type) => vec![Definition::Type(ty)],
            (Meaning::ExternCrate(name), Namespace::Type) => vec![self.extern_crate(scope, name)],
            (&Meaning::Function(function), Namespace::Value) => {
                vec![Definition::Function(function)]
            }
            (Meaning::Value, Namespace::Value) => vec![Definition::Value(scope)],
            (Meaning::Use(path), _) => {
                self.following.push(binding);
                let found = self.path(scope, path, namespace, true);
                self.following.pop();
                found
            }
            _ => Vec::new(),
        }
    }
}
