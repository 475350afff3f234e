//! What a build had turned on, against which `cfg` is evaluated.

use std::collections::{BTreeSet, HashMap};

use cargo_metadata::camino::Utf8PathBuf;
use cargo_metadata::{Artifact, BuildScript, PackageId, Target};

use super::cfg::Truth;

/// The `cfg` options and features of a build. The default has none, which is enough to resolve
/// all paths but those that differ between configurations.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    platform: BTreeSet<String>,
    packages: HashMap<PackageId, Package>,
}

#[derive(Clone, Debug, Default)]
struct Package {
    features: BTreeSet<String>,
    features_under_test: Option<BTreeSet<String>>,
    from_build_script: BTreeSet<String>,
    built_roots: BTreeSet<Utf8PathBuf>,
}

impl Configuration {
    /// Takes what `rustc --print cfg` prints for the build's target and flags, and cargo's messages.
    #[must_use]
    pub fn new(printed_cfg: &str, artifacts: &[Artifact], scripts: &[BuildScript]) -> Self {
        let mut packages: HashMap<PackageId, Package> = HashMap::new();
        for artifact in artifacts {
            let package = packages.entry(artifact.package_id.clone()).or_default();
            package.built_roots.insert(artifact.target.src_path.clone());
            // A package that a build script uses is built a second time, with other features.
            let features = match artifact.profile.test {
                true => package.features_under_test.get_or_insert_default(),
                false => &mut package.features,
            };
            features.extend(artifact.features.iter().cloned());
        }
        for script in scripts {
            let package = packages.entry(script.package_id.clone()).or_default();
            let options = script.cfgs.iter().map(|option| normalized(option));
            package.from_build_script.extend(options);
        }
        Self {
            platform: printed_cfg.lines().map(normalized).collect(),
            packages,
        }
    }

    pub(crate) fn has_feature(&self, package: &PackageId, feature: &str) -> Truth {
        self.packages.get(package).map(|package| {
            let tested = package.features_under_test.as_ref();
            tested.unwrap_or(&package.features).contains(feature)
        })
    }

    /// `option` is `name` or `name="value"`.
    pub(crate) fn has_option(&self, package: &PackageId, option: &str) -> Truth {
        let is_set = self.platform.contains(option)
            || (self.packages.get(package)).is_some_and(|p| p.from_build_script.contains(option));
        (is_set || !self.platform.is_empty()).then_some(is_set)
    }

    /// Whether the build's features allow `target`.
    pub(crate) fn allows(&self, package: &PackageId, target: &Target) -> Truth {
        let mut required = target.required_features.iter();
        if required.all(|feature| self.has_feature(package, feature) == Some(true)) {
            return Some(true);
        }
        // A target may also require a feature of a dependency.
        Some(
            self.packages
                .get(package)?
                .built_roots
                .contains(&target.src_path),
        )
    }
}

fn normalized(option: &str) -> String {
    match option.split_once('=') {
        Some((name, value)) => format!("{}={}", name.trim(), value.trim()),
        None => option.trim().to_owned(),
    }
}
