//! The crates of a workspace, put together from the outlines of their files.

mod conditions;
mod doctests;
mod files;
mod identity;
mod load;
mod modules;
mod mount;

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};
use std::path::PathBuf;
use std::sync::Arc;

use cargo_metadata::{Edition, Package};

pub(super) use conditions::Requirements;

use super::cfg::{Cfg, State};
use super::outline::{self, MatchArm, Name, Path, Shape, Sign, Site};
use super::{Configuration, Position};

/// A file, relative to the workspace root if it is inside it.
pub(super) type File = Arc<std::path::Path>;

#[derive(Debug, Default)]
pub(super) struct Tree {
    pub(super) root: PathBuf,
    pub(super) packages: Vec<Package>,
    configuration: Configuration,
    loaded: HashSet<(PackageId, Targets)>,
    pub(super) crates: Vec<Crate>,
    pub(super) scopes: Vec<Scope>,
    pub(super) functions: Vec<Function>,
    pub(super) types: Vec<Type>,
    pub(super) impls: Vec<Impl>,
    conditions: Vec<Condition>,
    /// The first function found at each place. A file may be part of several modules.
    places: HashMap<(PackageId, File, Position), FunctionId>,
    /// Every file that is part of a module.
    pub(super) files: HashSet<File>,
    /// The scope that each declaration reaches, by its file.
    pub(super) sites: HashMap<File, Vec<(Site, ScopeId)>>,
    pub(super) doctest_sites: Vec<(Site, ScopeId)>,
}

macro_rules! ids {
    ($($id:ident: $field:ident of $ty:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(super) struct $id(pub(super) usize);

        impl Index<$id> for Tree {
            type Output = $ty;

            fn index(&self, id: $id) -> &$ty {
                &self.$field[id.0]
            }
        }

        impl IndexMut<$id> for Tree {
            fn index_mut(&mut self, id: $id) -> &mut $ty {
                &mut self.$field[id.0]
            }
        }
    )*};
}

ids! {
    PackageId: packages of Package,
    CrateId: crates of Crate,
    ScopeId: scopes of Scope,
    FunctionId: functions of Function,
    TypeId: types of Type,
    ImplId: impls of Impl,
    ConditionId: conditions of Condition,
}

/// The targets of a package that are read together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Targets {
    /// The library and the binaries.
    Shipped,
    /// Tests, examples and benches.
    Development,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CrateKind {
    Library,
    Binary,
    ProcMacro,
    Development,
    Doctest,
}

#[derive(Debug)]
pub(super) struct Crate {
    pub(super) package: PackageId,
    pub(super) kind: CrateKind,
    /// The name of the target.
    pub(super) target: String,
    pub(super) edition: Edition,
    pub(super) root: ScopeId,
    pub(super) root_file: File,
    /// For a doctest, the line of its fence.
    pub(super) first_line: u32,
    /// The workspace's libraries that it can name.
    pub(super) externs: HashMap<String, CrateId>,
    macros: HashMap<String, Macro>,
    pub(super) functions: Vec<FunctionId>,
    pub(super) signs: Vec<Located<Sign>>,
    pub(super) matches: Vec<(Located<Vec<MatchArm>>, FunctionId)>,
    docs: Vec<(File, u32, Vec<outline::Doc>)>,
    /// Each file that could not be read, and the message.
    pub(super) errors: Vec<(File, String)>,
    /// Each `include!` whose path is computed.
    pub(super) unknown_includes: Vec<Located<u32>>,
}

/// The `macro_rules!` of one name in a crate.
#[derive(Debug, Default)]
struct Macro {
    /// For each definition, when it keeps the items that it is given.
    keeps_input: Vec<ConditionId>,
    uses: Vec<ConditionId>,
    /// The modules in files that it declares, which exist where it is used.
    modules: Vec<outline::Item>,
    is_exported: bool,
    /// Whether it makes hits.
    hits: bool,
}

#[derive(Debug)]
pub(super) struct Located<T> {
    pub(super) value: T,
    pub(super) file: File,
    pub(super) scope: ScopeId,
    pub(super) condition: ConditionId,
}

/// A module, or a block or body of a function.
#[derive(Debug)]
pub(super) struct Scope {
    pub(super) krate: CrateId,
    pub(super) parent: Option<ScopeId>,
    /// The nearest module, which may be this scope.
    pub(super) module: ScopeId,
    /// The `impl` that `Self` refers to.
    pub(super) self_impl: Option<ImplId>,
    pub(super) children: Vec<ScopeId>,
    pub(super) names: HashMap<String, Vec<Binding>>,
    pub(super) globs: Vec<Glob>,
    /// Whether a declaration of spaces reaches it from here on.
    pub(super) declares: bool,
    /// The class of each hit that stands directly in it, if that names one.
    pub(super) hits: Vec<Option<String>>,
    macros_used: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Binding {
    pub(super) target: Target,
    /// The module inside which it can be named. `None` is everywhere.
    pub(super) visible_in: Option<ScopeId>,
    pub(super) condition: ConditionId,
}

#[derive(Debug)]
pub(super) enum Target {
    Module(ScopeId),
    Function(FunctionId),
    Type(TypeId),
    Value,
    Use(Path),
    ExternCrate(String),
}

#[derive(Debug)]
pub(super) struct Glob {
    pub(super) path: Path,
    pub(super) visible_in: Option<ScopeId>,
    pub(super) condition: ConditionId,
}

#[derive(Debug)]
pub(super) struct Function {
    pub(super) id: String,
    pub(super) name: Name,
    pub(super) outline: outline::Function,
    pub(super) owner: Owner,
    pub(super) scope: ScopeId,
    pub(super) condition: ConditionId,
    /// The function that stands for this text. It is another if its file is in several modules.
    pub(super) original: FunctionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Scope,
    Impl(ImplId),
    Trait(TypeId),
}

/// A type or a trait.
#[derive(Debug)]
pub(super) struct Type {
    pub(super) id: String,
    pub(super) name: Name,
    pub(super) shape: Shape,
    pub(super) file: File,
    pub(super) scope: ScopeId,
    pub(super) condition: ConditionId,
    /// The items of a trait that have no body.
    pub(super) required: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Impl {
    pub(super) header: outline::Impl,
    pub(super) scope: ScopeId,
    pub(super) condition: ConditionId,
}

/// When code is compiled: its own `cfg`, within that of the code around it.
#[derive(Debug)]
pub(super) struct Condition {
    krate: CrateId,
    outer: Option<ConditionId>,
    cfg: Cfg,
    state: State,
}

impl Crate {
    /// The name that paths know it by.
    pub(super) fn name(&self) -> String {
        self.target.replace('-', "_")
    }
}

impl Tree {
    pub(super) fn crate_ids(&self) -> impl Iterator<Item = CrateId> + use<> {
        (0..self.crates.len()).map(CrateId)
    }

    pub(super) fn package_named(&self, name: &str) -> Option<PackageId> {
        let position = self
            .packages
            .iter()
            .position(|package| *package.name == name);
        position.map(PackageId)
    }

    pub(super) fn state(&self, condition: ConditionId) -> State {
        self[condition].state
    }

    pub(super) fn crate_of(&self, scope: ScopeId) -> &Crate {
        &self[self[scope].krate]
    }

    /// `scope` and the scopes around it.
    pub(super) fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// Whether a macro that makes hits is used directly in `scope`.
    pub(super) fn hits_through_macro(&self, scope: ScopeId) -> bool {
        let macros = &self.crate_of(scope).macros;
        (self[scope].macros_used.iter()).any(|name| macros.get(name).is_some_and(|m| m.hits))
    }
}
