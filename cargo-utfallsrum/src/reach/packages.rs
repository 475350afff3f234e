//! Decides how each package of the workspace is instrumented.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use cargo_metadata::{Package, Target};
use serde::{Deserialize, Serialize};

use super::flags::LINUX;

/// The macros that move a function's body into a future which has no coverage counter.
const BOXING_MACROS: [&str; 3] = ["async_trait", "async_recursion", "#[tool"];

/// How the crates of one package are instrumented, beyond their coverage counters.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub(super) struct Treatment {
    /// Whether they get [marks](super::marks), which slow the build down a little.
    pub(super) has_marks: bool,
    /// Whether their hits can note the [branches](super::hits) that they take.
    pub(super) has_meter: bool,
    /// Whether its library has no unit tests, so that only doctests may hold its coverage map.
    pub(super) lacks_unit_tests: bool,
}

/// The packages to instrument, by their folders.
///
/// Generic and `async` code is compiled in the crate that uses it. So a package is treated like
/// those that it depends on, even if it has `gate = false`.
pub(super) fn instrumented(
    members: &[Package],
    ungated: &BTreeSet<String>,
) -> BTreeMap<PathBuf, Treatment> {
    let is_gated = |package: &Package| !ungated.contains(package.name.as_str());
    let counted = with_dependents(members, is_gated);
    let marked = with_dependents(members, |package| {
        LINUX && is_gated(package) && needs_marks(package)
    });
    let has_meter = may_have_spaces(members);
    let entry = |package: &Package| {
        let treatment = Treatment {
            has_marks: marked.contains(package.name.as_str()),
            has_meter,
            lacks_unit_tests: (package.targets.iter()).any(|target| target.doctest && !target.test),
        };
        Some((package.manifest_path.parent()?.into(), treatment))
    };
    let members = members.iter();
    (members.filter(|package| counted.contains(package.name.as_str())))
        .filter_map(entry)
        .collect()
}

impl Treatment {
    /// Whether its programs watch how their processes go, and say where in the sources.
    pub(super) fn is_observed(self) -> bool {
        self.has_marks || self.has_meter
    }
}

/// Whether the workspace may have spaces whose branches can be measured.
pub fn may_have_spaces(members: &[Package]) -> bool {
    let mut dependencies = members.iter().flat_map(|package| &package.dependencies);
    LINUX && dependencies.any(|dependency| dependency.name == "utfallsrum")
}

/// The names of the chosen members, and of all that depend on them.
fn with_dependents(members: &[Package], is_chosen: impl Fn(&Package) -> bool) -> BTreeSet<&str> {
    let mut dependents: BTreeMap<&str, Vec<&Package>> = BTreeMap::new();
    for package in members {
        for dependency in &package.dependencies {
            let users = dependents.entry(&dependency.name).or_default();
            users.push(package);
        }
    }
    let mut queue: Vec<_> = members.iter().filter(|member| is_chosen(member)).collect();
    let mut names = BTreeSet::new();
    while let Some(package) = queue.pop() {
        if names.insert(package.name.as_str()) {
            queue.extend(dependents.remove(package.name.as_str()).unwrap_or_default());
        }
    }
    names
}

/// The scan needs a finished build, so it cannot say. Many crates re-export `async_trait`, so the
/// dependencies cannot either. A search of the text errs only by marking too much.
fn needs_marks(package: &Package) -> bool {
    let is_shipped = |target: &&Target| {
        !(target.is_test() || target.is_bench() || target.is_example() || target.is_custom_build())
    };
    let targets = package.targets.iter().filter(is_shipped);
    let folders: BTreeSet<_> = targets.filter_map(|it| it.src_path.parent()).collect();
    let mut sources = (folders.into_iter().flat_map(ignore::Walk::new).flatten())
        .filter(|entry| entry.path().extension().is_some_and(|end| end == "rs"))
        .filter_map(|entry| fs::read_to_string(entry.path()).ok());
    (package.dependencies.iter()).any(|dependency| dependency.name == "clap")
        || sources.any(|text| BOXING_MACROS.iter().any(|name| text.contains(name)))
}
