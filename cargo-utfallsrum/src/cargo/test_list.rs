//! What `cargo nextest list --message-format json` says.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct TestList {
    rust_suites: BTreeMap<String, Suite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Suite {
    package_name: String,
    binary_name: String,
    #[serde(default)]
    testcases: BTreeMap<String, Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Case {
    ignored: bool,
    filter_match: FilterMatch,
}

#[derive(Deserialize)]
struct FilterMatch {
    reason: Option<String>,
}

impl TestList {
    /// How many tests are skipped for being ignored.
    pub(super) fn ignored(&self) -> u64 {
        let cases = self.rust_suites.values().flat_map(|s| s.testcases.values());
        let is_skipped = |case: &&Case| case.filter_match.reason.as_deref() == Some("ignored");
        cases.filter(|case| case.ignored).filter(is_skipped).count() as u64
    }

    /// The package and the target of each test binary.
    pub(super) fn binaries(&self) -> BTreeSet<(&str, &str)> {
        let suites = self.rust_suites.values();
        suites
            .map(|it| (&*it.package_name, &*it.binary_name))
            .collect()
    }
}
