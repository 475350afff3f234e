//! What the compiler was given in a build, against which `cfg` is evaluated.

use std::collections::{HashMap, HashSet};

use cargo_metadata::camino::Utf8PathBuf;
use cargo_metadata::{Artifact, PackageId, Target};

use crate::cfg::Truth;

/// The `cfg` options and features of each package in a build.
///
/// The default knows of none. That is enough to resolve every path but those that `cfg` decides.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    /// The options of a package that the build did not compile.
    assumed: Option<HashSet<String>>,
    packages: HashMap<PackageId, Package>,
    /// The root file of each crate that was compiled.
    roots: HashSet<Utf8PathBuf>,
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

    /// Adds a compiled crate, with its options in the form of `rustc --print=cfg`.
    pub fn add(&mut self, artifact: &Artifact, printed: &str) {
        self.roots.insert(artifact.target.src_path.clone());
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

    pub(crate) fn has_compiled(&self, target: &Target) -> bool {
        self.roots.contains(&target.src_path)
    }
}

/// Each line as `name` or `name="value"`. A build script may write spaces around the `=`.
fn options(printed: &str) -> HashSet<String> {
    let option = |line: &str| Vec::from_iter(line.splitn(2, '=').map(str::trim)).join("=");
    printed.lines().map(option).collect()
}
