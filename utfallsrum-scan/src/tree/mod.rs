//! The crates of a workspace, put together from the outlines of their files.

mod calls;
mod conditions;
mod context;
mod doctests;
mod files;
mod ids;
mod load;
mod modules;
mod mount;
mod undeclared;

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};
use std::path::PathBuf;
use std::sync::Arc;

use cargo_metadata::{Edition, Package};

pub(super) use conditions::Requirements;

use crate::cfg::{Bounds, Cfg, State};
use crate::outline::{self, MatchArm, Name, Path, Shape, Sign, Site};
use crate::{Configuration, Position};

/// A file, relative to the workspace root if it is inside it.
pub(super) type File = Arc<std::path::Path>;

/// Everything that has been read so far. Its parts refer to each other by index.
#[derive(Debug, Default)]
pub(super) struct Tree {
    pub(super) root: PathBuf,
    pub(super) packages: Vec<Package>,
    configuration: Configuration,
    /// For each option that a build script sets by a feature or the profile, when it does so.
    script_options: HashMap<PackageId, HashMap<String, Bounds>>,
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
    /// Each declaration of spaces and the scope in which hits can use it, by file.
    pub(super) sites: HashMap<File, Vec<(Site, ScopeId)>>,
    pub(super) doctest_sites: Vec<(Site, ScopeId)>,
}

macro_rules! ids {
    ($($id:ident: $field:ident of $ty:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// What the ids of its functions start with: `demo`, or `demo[bin:todo]`.
    pub(super) label: String,
    pub(super) edition: Edition,
    pub(super) root: ScopeId,
    pub(super) root_file: File,
    /// For a doctest, the line of its fence.
    pub(super) first_line: u32,
    /// The workspace's libraries that it depends on, by the names that it knows them by.
    pub(super) externs: HashMap<String, CrateId>,
    /// The files that are part of it, or that it reads as data.
    files: HashSet<File>,
    macros: HashMap<String, Macro>,
    pub(super) functions: Vec<FunctionId>,
    pub(super) signs: Vec<Located<Sign>>,
    pub(super) matches: Vec<(Located<Vec<MatchArm>>, FunctionId)>,
    docs: Vec<(File, u32, Vec<outline::Doc>)>,
    /// Each file that could not be read, and the message.
    pub(super) errors: Vec<(File, String)>,
}

/// The `macro_rules!` of one name in a crate.
#[derive(Debug, Default)]
struct Macro {
    /// The conditions under which it is defined.
    definitions: Vec<ConditionId>,
    /// For each definition, the condition under which it emits the items that it is given.
    keeps_input: Vec<ConditionId>,
    /// The conditions under which it is called.
    uses: Vec<ConditionId>,
    /// Each `mod name;` in its body. The file is looked for where the macro is called.
    modules: Vec<outline::Item>,
    /// Each `fn name() $block` in its body. Every block in a call's input makes one.
    templates: Vec<(Cfg, Name, outline::Function)>,
    is_exported: bool,
    /// Whether its body has a `hit!` or `sweep!`.
    hits: bool,
}

/// A value from an outline, and where in the tree it stands.
#[derive(Debug)]
pub(super) struct Located<T> {
    pub(super) value: T,
    pub(super) file: File,
    pub(super) scope: ScopeId,
    pub(super) condition: ConditionId,
}

/// A module, or a block or body of a function.
#[derive(Debug, Default)]
pub(super) struct Scope {
    /// The name after `mod`. It is empty for a crate's root and for a block.
    pub(super) name: String,
    pub(super) krate: CrateId,
    pub(super) parent: Option<ScopeId>,
    /// The nearest module, which may be this scope.
    pub(super) module: ScopeId,
    /// The `impl` that `Self` refers to.
    pub(super) self_impl: Option<ImplId>,
    pub(super) children: Vec<ScopeId>,
    pub(super) names: HashMap<String, Vec<Binding>>,
    pub(super) globs: Vec<Glob>,
    /// Whether spaces are declared on it. Hits inside it use those, and no outer ones.
    pub(super) declares: bool,
    /// For each hit directly in it, the class that the hit names. `None` stands for `_`.
    pub(super) hits: Vec<Option<String>>,
    macros_used: Vec<String>,
}

/// One meaning of a name in a scope. A name has several across namespaces and `cfg`s.
#[derive(Debug)]
pub(super) struct Binding {
    pub(super) meaning: Meaning,
    /// The module inside which the name is visible. `None` if it is `pub`.
    pub(super) visible_in: Option<ScopeId>,
    pub(super) condition: ConditionId,
}

#[derive(Debug)]
pub(super) enum Meaning {
    Module(ScopeId),
    Function(FunctionId),
    Type(TypeId),
    /// A constant, a static, or a function with no body.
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
    pub(super) container: Container,
    pub(super) scope: ScopeId,
    pub(super) condition: ConditionId,
    /// The first copy of this function. A file that is part of several modules gives one copy for
    /// each, and all go by the id of the first.
    pub(super) original: FunctionId,
}

/// What a function is written directly in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Container {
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
    /// What the ids of its functions start with.
    pub(super) id: String,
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

    pub(super) fn package_ids(&self) -> impl Iterator<Item = PackageId> + use<> {
        (0..self.packages.len()).map(PackageId)
    }

    pub(super) fn package_named(&self, name: &str) -> Option<PackageId> {
        self.package_ids().find(|&id| *self[id].name == name)
    }

    pub(super) fn state(&self, condition: ConditionId) -> State {
        self[condition].state
    }

    /// Whether the code under `condition` exists for tests alone.
    pub(super) fn is_test(&self, condition: ConditionId) -> bool {
        self.state(condition).is_test()
    }

    /// Whether the compiler told which files it read for a crate.
    pub(super) fn knows_files_of(&self, krate: CrateId) -> bool {
        let root = self.root.join(&self[krate].root_file);
        self.configuration.files(&root).next().is_some()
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
