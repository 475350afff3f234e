//! The crate's entry point, which reads packages as its questions need them.

use anyhow::Result;
use cargo_metadata::Metadata;
use std::collections::BTreeSet;
use utfallsrum_core::record::{Declaration, Place, Subject};

use crate::configuration::Configuration;
use crate::discover;
use crate::outline::crate_name;
use crate::resolve::{Index, Unresolved};
use crate::selection::Selection;
use crate::surface::Inventory;
use crate::tree::{PackageId, Targets, Tree};

/// The sources of a workspace. Each package is read once, when it is first needed.
#[derive(Debug)]
pub struct Sources {
    tree: Tree,
    index: Index,
}

impl Sources {
    /// Prepares to read the workspace. No file is opened until a question needs it.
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

    /// The bodies that a call of the function `id` may run, if a trait declares it: its own, if it has
    /// one, and those in the trait's `impl`s.
    pub fn implementations(&mut self, id: &str) -> Option<BTreeSet<String>> {
        self.index.resolver(&self.tree).implementations(id)
    }

    /// The true file and line of a declaration in a doctest. Those in its record may be of a
    /// temporary file into which rustdoc merged the doctests.
    pub fn doctest_place(&mut self, declaration: &Declaration) -> Option<(String, u32)> {
        let package = self.load_around(&declaration.place).ok()?;
        (self.index.resolver(&self.tree)).doctest_place(package, declaration)
    }

    /// Lists the surfaces. A file of the selection that cannot be read or parsed is an error.
    pub fn surfaces(&mut self, selection: &Selection) -> Result<Inventory> {
        let packages = self.load_named(&selection.packages);
        if !selection.other_packages.is_empty()
            && discover::has_handlers(self.index.resolver(&self.tree), &packages)
        {
            self.load_named(&selection.other_packages);
        }
        discover::inventory(self.index.resolver(&self.tree), &packages, selection)
    }

    fn load_named(&mut self, names: &[String]) -> Vec<PackageId> {
        let packages = Vec::from_iter(names.iter().filter_map(|it| self.tree.package_named(it)));
        self.tree.load(&packages, Targets::Shipped);
        packages
    }

    /// Reads the crates that a declaration may stand in.
    fn load_around(&mut self, place: &Place) -> Result<PackageId, Unresolved> {
        let package = (self.tree.package_named(&place.package))
            .ok_or_else(|| Unresolved(format!("`{}` is not in the workspace", place.package)))?;
        self.tree.load(&[package], Targets::Shipped);
        let name = crate_name(&place.module);
        if place.doctest {
            self.tree.load_doctests(package);
        } else if self.tree.has_crate(package, name, Targets::Development) {
            self.tree.load(&[package], Targets::Development);
        }
        Ok(package)
    }
}
