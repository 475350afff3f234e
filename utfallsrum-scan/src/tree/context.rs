//! What an item inherits from the code around it while it is put into the tree.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{ConditionId, Container, Crate, CrateId, File, FunctionId, Located, ScopeId};
use crate::outline::Call;

/// Where an item stands.
#[derive(Clone)]
pub(super) struct Context {
    pub(super) krate: CrateId,
    pub(super) scope: ScopeId,
    pub(super) condition: ConditionId,
    /// What the ids of functions here start with.
    pub(super) prefix: Rc<str>,
    pub(super) file: File,
    /// The files whose `mod` or `include!` led to this one.
    pub(super) outer_files: Rc<[File]>,
    pub(super) directory: Rc<Directory>,
    pub(super) container: Container,
    pub(super) function: Option<FunctionId>,
    /// The `macro_rules!` whose body this is.
    pub(super) in_macro: Option<Rc<str>>,
}

impl Context {
    pub(super) fn root(id: CrateId, krate: &Crate, condition: ConditionId) -> Self {
        Self {
            krate: id,
            scope: krate.root,
            condition,
            prefix: krate.label.as_str().into(),
            directory: Directory::beside(&krate.root_file),
            file: krate.root_file.clone(),
            outer_files: Rc::new([]),
            container: Container::Scope,
            function: None,
            in_macro: None,
        }
    }

    /// The same place, with `label` as one more segment of the ids.
    pub(super) fn within(&self, label: &str) -> Self {
        let prefix = format!("{}::{label}", self.prefix).into();
        Self {
            prefix,
            ..self.clone()
        }
    }

    pub(super) fn locate<T>(&self, value: T) -> Located<T> {
        Located {
            value,
            file: self.file.clone(),
            scope: self.scope,
            condition: self.condition,
        }
    }
}

/// A place where the scan may have missed the declaration of a module.
pub(super) struct Host {
    pub(super) context: Context,
    pub(super) kind: HostKind,
}

pub(super) enum HostKind {
    /// The top of a module.
    Module,
    /// An `include!` whose path is computed.
    Include,
    /// A macro call where a `mod` could stand.
    Call(Rc<Call>),
}

/// Where the files of nested modules are.
pub(super) struct Directory {
    /// What a `#[path]` is relative to.
    pub(super) path: PathBuf,
    /// `a` in the file `a.rs`, whose modules are in the folder `a`. `None` in `a/mod.rs`.
    stem: Option<String>,
}

impl Directory {
    pub(super) fn beside(file: &Path) -> Rc<Self> {
        Self::at(file.parent().map(Path::to_owned).unwrap_or_default())
    }

    /// That of a file such as `a.rs`, whose modules are in the folder `a`.
    pub(super) fn of_flat_file(file: &Path) -> Rc<Self> {
        Rc::new(Self {
            path: file.with_file_name(""),
            stem: file.file_stem().map(|it| it.to_string_lossy().into_owned()),
        })
    }

    pub(super) fn at(path: PathBuf) -> Rc<Self> {
        Rc::new(Self { path, stem: None })
    }

    /// Inside a block, rustc forgets the stem.
    pub(super) fn in_block(self: &Rc<Self>) -> Rc<Self> {
        match self.stem {
            Some(_) => Self::at(self.path.clone()),
            None => self.clone(),
        }
    }

    pub(super) fn of_children(&self) -> PathBuf {
        self.path.join(self.stem.as_deref().unwrap_or_default())
    }

    /// The file of `mod name;`, and its directory.
    pub(super) fn child(&self, root: &Path, name: &str) -> (PathBuf, Rc<Self>) {
        let path = self.of_children();
        let flat = path.join(format!("{name}.rs"));
        let nested = path.join(name).join("mod.rs");
        match !root.join(&flat).is_file() && root.join(&nested).is_file() {
            true => (nested.clone(), Self::beside(&nested)),
            false => (flat.clone(), Self::of_flat_file(&flat)),
        }
    }
}
