//! Finds the function behind `f`, `Type::method` and `<Type as Trait>::method`.

use std::collections::BTreeSet;

use super::{Definition, ImplKey, Namespace, Resolver, Unseen, View};
use crate::distinct;
use crate::outline::{Callee, Head, Path, Shape, Ty};
use crate::tree::{Container, CrateKind, FunctionId, ImplId, ScopeId, Type, TypeId};

/// How many aliases are followed. Aliases may form a cycle that only a `cfg` breaks.
const MOST_ALIASES: usize = 16;

/// What a path to a function leads to.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Found {
    Function {
        id: String,
        /// Whether it is in a block or a doctest, where no path from a crate's root leads.
        is_local: bool,
    },
    /// Something whose source the workspace does not have.
    Unseen,
}

/// A type with its names resolved and its aliases replaced.
#[derive(Clone, Debug)]
struct Resolved {
    head: ResolvedHead,
    arguments: Vec<Resolved>,
}

#[derive(Clone, Debug, PartialEq)]
enum ResolvedHead {
    /// Types of the workspace. There are several if `cfg` chooses between them.
    Types(Vec<TypeId>),
    Unseen(Unseen),
    Form(String),
    Any,
}

impl Resolver<'_> {
    /// The functions that `callee` may name in `scope`. It is ambiguous if there are several.
    pub(super) fn callee(self, scope: ScopeId, callee: &Callee, view: View) -> Vec<Found> {
        let path = callee.path.iter();
        let free = path.flat_map(|path| self.path(scope, path, Namespace::Value, view));
        let free = distinct(free.map(|definition| match definition {
            Definition::Function(function) => self.found(function),
            _ => Found::Unseen,
        }));
        let is_free = free.iter().any(|found| *found != Found::Unseen);
        let Some(self_type) = callee.self_type.as_ref().filter(|_| !is_free) else {
            return free;
        };
        let resolve = |ty| self.resolve_type(scope, ty, view, 0);
        let (self_type, of_trait) = (resolve(self_type), callee.of_trait.as_ref().map(resolve));
        match self.methods(&self_type, of_trait.as_ref(), callee, view) {
            none if none.is_empty() => free,
            methods => distinct(methods),
        }
    }

    /// The methods that `callee` may name, in the order in which Rust looks: the type's inherent
    /// functions, then those of its traits.
    fn methods(
        self,
        self_type: &Resolved,
        of_trait: Option<&Resolved>,
        callee: &Callee,
        view: View,
    ) -> Vec<Found> {
        let name = &callee.name;
        let in_trait = self.in_trait(self_type.without_dyn(), name, view);
        if of_trait.is_none() && !in_trait.is_empty() {
            return in_trait;
        }
        let (mut inherent, mut of_traits) = (Vec::new(), Vec::new());
        for id in self.impls_for(self_type, view) {
            let (scope, header) = (self.tree[id].scope, &self.tree[id].header);
            let resolve = |ty| self.resolve_type(scope, ty, view, 0);
            let implemented = header.of_trait.as_ref().map(resolve);
            let mut found = self.members(Container::Impl(id), name, view);
            if let (true, Some(implemented)) = (found.is_empty(), &implemented) {
                found = self.in_trait(implemented, name, view);
            }
            match (&implemented, of_trait) {
                _ if found.is_empty() || !resolve(&header.ty).fits(self_type) => {}
                (None, None) => inherent.extend(found),
                (Some(implemented), wanted) if wanted.is_none_or(|w| implemented.fits(w)) => {
                    of_traits.extend(found);
                }
                _ => {}
            }
        }
        match (self_type.without_dyn(), of_trait) {
            _ if !inherent.is_empty() || (callee.is_exact && of_trait.is_none()) => inherent,
            // On a trait object or a generic parameter, the call names the function in the trait.
            (object, Some(of_trait)) if of_traits.is_empty() && object.fits(of_trait) => {
                self.in_trait(of_trait, name, view)
            }
            _ => of_traits,
        }
    }

    /// See [`Sources::implementations`](crate::Sources::implementations).
    pub(crate) fn implementations(self, id: &str) -> Option<BTreeSet<String>> {
        let (tree, (trait_id, name)) = (self.tree, id.rsplit_once("::")?);
        let is_the_trait = |it: &Type| matches!(it.shape, Shape::Trait) && it.id == trait_id;
        let of_trait = TypeId(tree.types.iter().position(is_the_trait)?);
        let implements = |&id: &ImplId| {
            (tree[id].header.of_trait.iter()).any(|it| {
                self.types(tree[id].scope, it, View::Everything)
                    .contains(&of_trait)
            })
        };
        let impls = (0..tree.impls.len()).map(ImplId).filter(implements);
        let containers = impls
            .map(Container::Impl)
            .chain([Container::Trait(of_trait)]);
        let bodies = containers.filter_map(|it| self.index.methods.get(&(it, name.to_owned())));
        Some(
            bodies
                .flatten()
                .map(|&it| tree.function_id(it).to_owned())
                .collect(),
        )
    }

    fn impls_for(self, self_type: &Resolved, view: View) -> Vec<ImplId> {
        let keys = self_type.keys().into_iter().chain([ImplKey::Any]);
        let lists = keys.flat_map(|key| self.index.impls.get(&key));
        let mut impls: Vec<ImplId> = lists.flatten().copied().collect();
        impls.retain(|&id| {
            let (scope, condition) = (self.tree[id].scope, self.tree[id].condition);
            let is_linked = view == View::TestsOf(self.tree[scope].krate)
                || self.tree.crate_of(scope).kind == CrateKind::Library;
            is_linked && self.exists(scope, condition, view)
        });
        impls
    }

    /// The function `name` as a trait of the workspace declares it.
    fn in_trait(self, of_trait: &Resolved, name: &str, view: View) -> Vec<Found> {
        let ResolvedHead::Types(traits) = &of_trait.head else {
            return Vec::new();
        };
        let in_one = |&id: &TypeId| {
            let is_required = self.tree[id].required.iter().any(|it| it == name);
            let mut found = self.members(Container::Trait(id), name, view);
            found.extend(is_required.then(|| Found::Function {
                id: format!("{}::{name}", self.tree[id].id),
                is_local: false,
            }));
            found
        };
        traits.iter().flat_map(in_one).collect()
    }

    fn members(self, container: Container, name: &str, view: View) -> Vec<Found> {
        let all = self.index.methods.get(&(container, name.to_owned()));
        let exists =
            |&&id: &&FunctionId| self.exists(self.tree[id].scope, self.tree[id].condition, view);
        let existing = all.into_iter().flatten().filter(exists);
        existing.map(|&id| self.found(id)).collect()
    }

    fn found(self, function: FunctionId) -> Found {
        let (tree, scope) = (self.tree, self.tree[function].scope);
        let is_local = tree.crate_of(scope).kind == CrateKind::Doctest
            || tree.ancestors(scope).any(|id| tree[id].module != id);
        let id = tree.function_id(function).to_owned();
        Found::Function { id, is_local }
    }

    pub(super) fn impl_keys(self, scope: ScopeId, ty: &Ty) -> Vec<ImplKey> {
        self.resolve_type(scope, ty, View::Everything, 0).keys()
    }

    /// The workspace's types that `ty` stands for, if it is an alias.
    pub(super) fn aliased(self, ty: TypeId) -> Vec<TypeId> {
        match &self.tree[ty].shape {
            Shape::Alias(target) => self.types(self.tree[ty].scope, target, View::Shipped),
            _ => Vec::new(),
        }
    }

    /// The workspace's shipped types that `path` may name.
    pub(crate) fn types_at(self, scope: ScopeId, path: &Path) -> Vec<TypeId> {
        let (head, arguments) = (Head::Path(path.clone()), Vec::new());
        self.types(scope, &Ty { head, arguments }, View::Shipped)
    }

    /// The workspace's types that `ty` may be.
    pub(super) fn types(self, scope: ScopeId, ty: &Ty, view: View) -> Vec<TypeId> {
        match self.resolve_type(scope, ty, view, 0).head {
            ResolvedHead::Types(types) => types,
            _ => Vec::new(),
        }
    }

    fn resolve_type(self, scope: ScopeId, ty: &Ty, view: View, aliases: usize) -> Resolved {
        let head = match &ty.head {
            Head::Parameter(_) => ResolvedHead::Any,
            // The length of an array may be a parameter.
            Head::Form(open, close) if close.starts_with(';') => {
                ResolvedHead::Form(format!("{open};"))
            }
            Head::Form(open, close) => ResolvedHead::Form(format!("{open}{close}")),
            Head::Path(path) => {
                let (module, segments) = (None, path.segments.clone());
                let (mut types, mut unseen) = (Vec::new(), Unseen { module, segments });
                for definition in self.path(scope, path, Namespace::Type, view) {
                    match definition {
                        Definition::Type(id) => types.push(id),
                        Definition::Unseen(path) => unseen = path,
                        _ => {}
                    }
                }
                match types.first().map(|&first| &self.tree[first]) {
                    None => ResolvedHead::Unseen(unseen),
                    Some(first) => match &first.shape {
                        Shape::Alias(target) if aliases < MOST_ALIASES => {
                            return self.resolve_type(first.scope, target, view, aliases + 1);
                        }
                        _ => ResolvedHead::Types(types),
                    },
                }
            }
        };
        let argument = |ty| self.resolve_type(scope, ty, view, aliases);
        let arguments = ty.arguments.iter().map(argument).collect();
        Resolved { head, arguments }
    }
}

impl Resolved {
    fn keys(&self) -> Vec<ImplKey> {
        match &self.head {
            ResolvedHead::Types(types) => types.iter().copied().map(ImplKey::Type).collect(),
            ResolvedHead::Unseen(it) => {
                Vec::from_iter(it.segments.last().cloned().map(ImplKey::Other))
            }
            ResolvedHead::Form(form) => vec![ImplKey::Other(form.clone())],
            ResolvedHead::Any => vec![ImplKey::Any],
        }
    }

    fn without_dyn(&self) -> &Self {
        match (&self.head, self.arguments.as_slice()) {
            (ResolvedHead::Form(form), [of_trait]) if form.starts_with("dyn ") => of_trait,
            _ => self,
        }
    }

    /// Whether the two may be the same type. `Stack` fits `Stack<u8>`, and `T` fits anything.
    fn fits(&self, other: &Self) -> bool {
        use ResolvedHead::{Any, Form, Types, Unseen};
        let has_same_head = match (&self.head, &other.head) {
            (Any, _) | (_, Any) => return true,
            (Types(ours), Types(theirs)) => ours.iter().any(|id| theirs.contains(id)),
            (Unseen(ours), Unseen(theirs)) => {
                abbreviates(ours, theirs) || abbreviates(theirs, ours)
            }
            (Form(ours), Form(theirs)) => {
                ours == theirs && self.arguments.len() == other.arguments.len()
            }
            _ => false,
        };
        has_same_head
            && (self.arguments.iter().zip(&other.arguments)).all(|(ours, theirs)| ours.fits(theirs))
    }
}

/// Whether `short` may be a re-export of `long`, as `std::str::FromStr` and `FromStr` are of
/// `core::str::traits::FromStr`.
fn abbreviates(short: &Unseen, long: &Unseen) -> bool {
    let is_std = |segment: &str| matches!(segment, "std" | "core" | "alloc");
    let mut rest = long.segments.iter();
    (short.module.is_none() || short.module == long.module)
        && short.segments.last() == long.segments.last()
        && (short.segments.iter())
            .all(|ours| rest.any(|theirs| ours == theirs || (is_std(ours) && is_std(theirs))))
}
