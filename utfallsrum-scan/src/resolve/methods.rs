//! Finds the function behind `f`, `Type::method` and `<Type as Trait>::method`.

use super::{Definition, ImplKey, Namespace, Resolver, View};
use crate::distinct;
use crate::outline::{Callee, Head, Path, Shape, Ty};
use crate::tree::{CrateKind, FunctionId, ImplId, Owner, ScopeId, TypeId};

/// Aliases that lead to each other compile only if a `cfg` breaks the cycle.
const MOST_ALIASES: usize = 16;

/// What a path to a function leads to.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Found {
    /// A function, by its id, and whether it is declared in a block or a doctest.
    Function(String, bool),
    /// Something whose source the workspace does not have.
    Outside,
}

/// A type with its names resolved and its aliases replaced.
#[derive(Clone, Debug)]
struct Resolved {
    head: ResolvedHead,
    arguments: Vec<Resolved>,
}

#[derive(Clone, Debug, PartialEq)]
enum ResolvedHead {
    /// Several, if they are `cfg` twins.
    Types(Vec<TypeId>),
    Outside(Vec<String>),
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
            _ => Found::Outside,
        }));
        let Some(owner) = callee
            .owner
            .as_ref()
            .filter(|_| free.iter().all(|f| *f == Found::Outside))
        else {
            return free;
        };
        let resolve = |ty| self.resolve_type(scope, ty, view, 0);
        let (owner, of_trait) = (resolve(owner), callee.of_trait.as_ref().map(resolve));
        match self.methods(&owner, of_trait.as_ref(), callee, view) {
            none if none.is_empty() => free,
            methods => distinct(methods),
        }
    }

    /// In the order in which Rust looks: the type's own functions, then those of its traits.
    fn methods(
        self,
        owner: &Resolved,
        of_trait: Option<&Resolved>,
        callee: &Callee,
        view: View,
    ) -> Vec<Found> {
        let name = &callee.name;
        let in_trait = self.in_trait(owner.without_dyn(), name, view);
        if of_trait.is_none() && !in_trait.is_empty() {
            return in_trait;
        }
        let (mut inherent, mut of_traits) = (Vec::new(), Vec::new());
        for id in self.impls_for(owner, view) {
            let (scope, header) = (self.tree[id].scope, &self.tree[id].header);
            let resolve = |ty| self.resolve_type(scope, ty, view, 0);
            let implemented = header.of_trait.as_ref().map(resolve);
            let mut found = self.members(Owner::Impl(id), name, view);
            if let (true, Some(implemented)) = (found.is_empty(), &implemented) {
                found = self.in_trait(implemented, name, view);
            }
            match (&implemented, of_trait) {
                _ if found.is_empty() || !resolve(&header.ty).fits(owner) => {}
                (None, None) => inherent.extend(found),
                (Some(implemented), wanted) if wanted.is_none_or(|w| implemented.fits(w)) => {
                    of_traits.extend(found);
                }
                _ => {}
            }
        }
        match (owner.without_dyn(), of_trait) {
            _ if !inherent.is_empty() || (callee.is_exact && of_trait.is_none()) => inherent,
            // A call on a trait object, or on any type, names the trait's own function.
            (object, Some(of_trait)) if of_traits.is_empty() && object.fits(of_trait) => {
                self.in_trait(of_trait, name, view)
            }
            _ => of_traits,
        }
    }

    fn impls_for(self, owner: &Resolved, view: View) -> Vec<ImplId> {
        let keys = owner.keys().into_iter().chain([ImplKey::Any]);
        let mut impls: Vec<ImplId> = keys
            .flat_map(|key| self.index.impls.get(&key))
            .flatten()
            .copied()
            .collect();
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
            let is_required = self.tree[id]
                .required
                .iter()
                .any(|required| required == name);
            let required = is_required
                .then(|| Found::Function(format!("{}::{name}", self.tree[id].id), false));
            self.members(Owner::Trait(id), name, view)
                .into_iter()
                .chain(required)
        };
        traits.iter().flat_map(in_one).collect()
    }

    fn members(self, owner: Owner, name: &str, view: View) -> Vec<Found> {
        let all = self
            .index
            .methods
            .get(&(owner, name.to_owned()))
            .into_iter()
            .flatten();
        let existing =
            all.filter(|&&id| self.exists(self.tree[id].scope, self.tree[id].condition, view));
        existing.map(|&id| self.found(id)).collect()
    }

    fn found(self, function: FunctionId) -> Found {
        let (tree, scope) = (self.tree, self.tree[function].scope);
        let is_local = tree.crate_of(scope).kind == CrateKind::Doctest
            || tree
                .ancestors(scope)
                .any(|around| tree[around].module != around);
        Found::Function(tree.function_id(function).to_owned(), is_local)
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
        let arguments = ty
            .arguments
            .iter()
            .map(|ty| self.resolve_type(scope, ty, view, aliases));
        let head = match &ty.head {
            Head::Parameter(_) => ResolvedHead::Any,
            // The length of an array may be a parameter.
            Head::Form(open, close) if close.starts_with(';') => {
                ResolvedHead::Form(format!("{open};"))
            }
            Head::Form(open, close) => ResolvedHead::Form(format!("{open}{close}")),
            Head::Path(path) => {
                let (mut types, mut outside) = (Vec::new(), path.segments.clone());
                for definition in self.path(scope, path, Namespace::Type, view) {
                    match definition {
                        Definition::Type(id) => types.push(id),
                        Definition::Outside(path) => outside = path,
                        _ => {}
                    }
                }
                match types.first().map(|&first| &self.tree[first]) {
                    None => ResolvedHead::Outside(outside),
                    Some(first) => match &first.shape {
                        Shape::Alias(target) if aliases < MOST_ALIASES => {
                            return self.resolve_type(first.scope, target, view, aliases + 1);
                        }
                        _ => ResolvedHead::Types(types),
                    },
                }
            }
        };
        let arguments = arguments.collect();
        Resolved { head, arguments }
    }
}

impl Resolved {
    fn keys(&self) -> Vec<ImplKey> {
        match &self.head {
            ResolvedHead::Types(types) => types.iter().copied().map(ImplKey::Type).collect(),
            ResolvedHead::Outside(path) => path
                .last()
                .cloned()
                .map(ImplKey::Other)
                .into_iter()
                .collect(),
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

    /// Whether the two may be one type. Arguments that are left out may be any.
    fn fits(&self, other: &Self) -> bool {
        use ResolvedHead::{Any, Form, Outside, Types};
        let has_same_head = match (&self.head, &other.head) {
            (Any, _) | (_, Any) => return true,
            (Types(ours), Types(theirs)) => ours.iter().any(|id| theirs.contains(id)),
            (Outside(ours), Outside(theirs)) => {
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
fn abbreviates(short: &[String], long: &[String]) -> bool {
    let is_std = |segment: &str| matches!(segment, "std" | "core" | "alloc");
    let mut rest = long.iter();
    short.last() == long.last()
        && (short.iter())
            .all(|ours| rest.any(|theirs| ours == theirs || (is_std(ours) && is_std(theirs))))
}
