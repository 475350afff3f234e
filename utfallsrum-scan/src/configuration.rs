//! What the compiler was given in a build, against which `cfg` is evaluated.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use cargo_metadata::{Artifact, PackageId, Target};

use crate::cfg::{Cfg, Truth};

/// The `cfg` options and features of each package in a build.
///
/// The default knows of none. That is enough to resolve every path but those that `cfg` decides.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    /// The options of a package that the build did not compile.
    assumed: Option<HashSet<String>>,
    packages: HashMap<PackageId, Package>,
    /// By the root file of each crate that was compiled.
    crates: HashMap<PathBuf, Files>,
    /// What the workspace changes in the release profile.
    pub release: ReleaseProfile,
}

/// The settings of the release profile that `cfg` can see. The default is cargo's.
#[derive(Clone, Debug, Default)]
pub struct ReleaseProfile {
    /// `debug-assertions = true`.
    pub has_debug_assertions: bool,
    /// `panic = "abort"`.
    pub aborts: bool,
}

/// The files that the compiler read for one crate.
#[derive(Clone, Debug, Default)]
struct Files {
    /// In the order in which they were read, so that a module comes before those that it declares.
    all: Vec<PathBuf>,
    /// Those that it read without `cfg(test)`, if the crate was also compiled so.
    shipped: Option<HashSet<PathBuf>>,
}

#[derive(Clone, Debug)]
struct Package {
    options: HashSet<String>,
    features: Vec<String>,
    /// Whether these are from a crate that was compiled as a test.
    is_of_test: bool,
}

impl Configuration {
    /// Has no crate yet. `assumed` is what `rustc --print=cfg` prints for the build's platform.
    #[must_use]
    pub fn new(assumed: &str) -> Self {
        Self {
            assumed: Some(options(assumed)),
            ..Self::default()
        }
    }

    /// Adds a compiled crate, with its options in the form of `rustc --print=cfg`, and the files
    /// that the compiler read for it, but for generated ones.
    pub fn add(&mut self, artifact: &Artifact, printed: &str, files: Vec<PathBuf>) {
        let root = artifact.target.src_path.clone();
        let known = self.crates.entry(root.into()).or_default();
        if !artifact.profile.test {
            known.shipped.get_or_insert_default().extend(files.clone());
        }
        known.all.extend(files);
        if artifact.target.is_custom_build() {
            return;
        }
        // A library that a build script uses is compiled a second time, with other features.
        // Only the tests are sure to have those of the build that is measured.
        let id = &artifact.package_id;
        if self.packages.get(id).is_none_or(|known| !known.is_of_test) {
            let package = Package {
                options: options(printed),
                features: artifact.features.clone(),
                is_of_test: artifact.profile.test,
            };
            self.packages.insert(id.clone(), package);
        }
    }

    pub(crate) fn has_feature(&self, package: &PackageId, feature: &str) -> Truth {
        let features = &self.packages.get(package)?.features;
        Some(features.iter().any(|name| name == feature))
    }

    /// `option` is `name` or `name="value"`.
    pub(crate) fn has_option(&self, package: &PackageId, option: &str) -> Truth {
        let own = self.packages.get(package).map(|package| &package.options);
        Some(own.or(self.assumed.as_ref())?.contains(option))
    }

    /// What the release profile makes of `option`, or `None` if it leaves it alone.
    pub(crate) fn in_release(&self, option: &str) -> Truth {
        match option {
            Cfg::DEBUG if !self.release.has_debug_assertions => Some(false),
            "panic=\"abort\"" if self.release.aborts => Some(true),
            "panic=\"unwind\"" if self.release.aborts => Some(false),
            _ => None,
        }
    }

    pub(crate) fn has_compiled(&self, target: &Target) -> bool {
        self.crates.contains_key(target.src_path.as_std_path())
    }

    /// The files that the compiler read for the crate with this root, some of them twice. Each has
    /// `false` if it is known that only the crate's tests read it.
    pub(crate) fn files<'a>(
        &'a self,
        root: &Path,
    ) -> impl Iterator<Item = (&'a Path, bool)> + use<'a> {
        self.crates.get(root).into_iter().flat_map(|files| {
            let ships = |file| files.shipped.as_ref().is_none_or(|it| it.contains(file));
            (files.all.iter()).map(move |file| (file.as_path(), ships(file)))
        })
    }
}

/// Each line as `name` or `name="value"`. A build script may write spaces around the `=`.
fn options(printed: &str) -> HashSet<String> {
    let option = |line: &str| Vec::from_iter(line.splitn(2, '=').map(str::trim)).join("=");
    printed.lines().map(option).collect()
}
