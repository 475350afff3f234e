//! Reads the sources: what is on the surface, and which function a space's path names.

mod cfg;
mod configuration;
mod discover;
mod outline;
mod resolve;
mod surface;
mod tree;

use std::fmt;

use anyhow::Result;
use cargo_metadata::Metadata;
use utfallsrum_core::record::{Declaration, Place, Subject};

use resolve::Index;
use tree::{PackageId, Targets, Tree};

pub use configuration::Configuration;
pub use surface::{
    Arm, FunctionSpans, Inventory, Origin, Position, Presence, Span, Surface, Witness,
};

/// The sources of a workspace. Each package is read once, when it is first needed.
#[derive(Debug)]
pub struct Sources {
    tree: Tree,
    index: Index,
}

/// Which surfaces to list.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The names of the packages.
    pub packages: Vec<String>,
    /// Globs of files to leave out, relative to the workspace root.
    pub exclude: Vec<String>,
    /// The enums whose variants are surfaces.
    pub enums: Vec<EnumSurface>,
}

/// An enum whose variants, times the modes, are surfaces.
#[derive(Clone, Debug)]
pub struct EnumSurface {
    /// The kind of their keys.
    pub kind: String,
    /// The path of the enum, from the name of its crate.
    pub path: String,
    /// With none, each variant is one surface.
    pub modes: Vec<String>,
}

/// Why a path names no function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved(String);

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Sources {
    /// Reads nothing yet.
    #[must_use]
    pub fn new(metadata: &Metadata, configuration: Configuration) -> Self {
        Self {
            tree: Tree::new(metadata, configuration),
            index: Index::default(),
        }
    }

    /// The id of the function that a declaration names.
    pub fn resolve(&mut self, declaration: &Declaration) -> Result<String, Unresolved> {
        if let Subject::Emitted(path) = &declaration.subject {
            let packages = self.tree.packages_with_crate(crate_name(path));
            self.tree.load(&packages, Targets::Shipped);
            return self.index.resolver(&self.tree).emitted(path);
        }
        let package = self.load_around(&declaration.place)?;
        (self.index.resolver(&self.tree)).declaration(package, declaration)
    }

    /// The id of a function that a hit of the declaration called, from its `type_name`.
    pub fn resolve_called(&mut self, type_name: &str, declaration: &Declaration) -> Option<String> {
        let package = self.load_around(&declaration.place).ok()?;
        (self.index.resolver(&self.tree)).called(package, declaration, type_name)
    }

    /// The file and line of a declaration in a doctest, which rustdoc may make up.
    pub fn doctest_place(&mut self, declaration: &Declaration) -> Option<(String, u32)> {
        let package = self.load_around(&declaration.place).ok()?;
        (self.index.resolver(&self.tree)).doctest_place(package, declaration)
    }

    /// Lists the surfaces. A file of the selection that cannot be read or parsed is an error.
    pub fn surfaces(&mut self, selection: &Selection) -> Result<Inventory> {
        let names = selection.packages.iter();
        let packages: Vec<_> = names
            .filter_map(|name| self.tree.package_named(name))
            .collect();
        self.tree.load(&packages, Targets::Shipped);
        discover::inventory(self.index.resolver(&self.tree), &packages, selection)
    }

    /// Reads the crates that a declaration may stand in.
    fn load_around(&mut self, place: &Place) -> Result<PackageId, Unresolved> {
        let package = (self.tree.package_named(&place.package))
            .ok_or_else(|| Unresolved(format!("`{}` is not in the workspace", place.package)))?;
        self.tree.load(&[package], Targets::Shipped);
        if place.doctest {
            self.tree.load_doctests(package);
        } else if self
            .tree
            .has_crate(package, crate_name(&place.module), Targets::Development)
        {
            self.tree.load(&[package], Targets::Development);
        }
        Ok(package)
    }
}

/// The first segment of a path.
fn crate_name(path: &str) -> &str {
    path.split("::").next().unwrap_or_default()
}

/// Without repeats. It is for short lists.
fn distinct<T: PartialEq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for one in all {
        if !distinct.contains(&one) {
            distinct.push(one);
        }
    }
    distinct
}
