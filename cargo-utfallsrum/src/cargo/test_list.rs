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
    status: String,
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
    /// Why the test does not run, if it does not.
    reason: Option<String>,
}

impl TestList {
    /// Each test, named as in a record's header.
    fn cases(&self) -> impl Iterator<Item = (String, &Case, Option<&str>)> {
        self.rust_suites.iter().flat_map(|(binary, suite)| {
            suite.testcases.iter().map(move |(name, case)| {
                let reason = case.filter_match.reason.as_deref();
                (format!("{binary} {name}"), case, reason)
            })
        })
    }

    /// The tests that run in this shard.
    pub(super) fn selected(&self) -> impl Iterator<Item = String> {
        (self.cases()).filter_map(|(name, _, reason)| reason.is_none().then_some(name))
    }

    /// How many tests run in all shards together.
    pub(super) fn selected_in_any_shard(&self) -> usize {
        let reasons = self.cases().map(|(.., reason)| reason);
        reasons
            .filter(|it| matches!(it, None | Some("partition")))
            .count()
    }

    /// How many tests are skipped for being ignored, in all shards together.
    pub(super) fn ignored(&self) -> u64 {
        let ignored = self.cases().filter(|(_, case, _)| case.ignored);
        ignored.filter(|(.., why)| *why == Some("ignored")).count() as u64
    }

    /// Whether `default-filter` leaves out a test, or a whole binary that may have none.
    pub(super) fn has_default_filter(&self) -> bool {
        (self.rust_suites.values()).any(|suite| suite.status == "skipped-default-filter")
            || (self.cases()).any(|(.., reason)| reason == Some("default-filter"))
    }

    /// The package and the target of each test binary.
    pub(super) fn binaries(&self) -> BTreeSet<(&str, &str)> {
        let suites = self.rust_suites.values();
        suites
            .map(|it| (&*it.package_name, &*it.binary_name))
            .collect()
    }
}
