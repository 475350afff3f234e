//! What `cargo nextest list --message-format json` says.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::camino::Utf8PathBuf;
use serde::Deserialize;

use super::monitor::Start;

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
    binary_path: Utf8PathBuf,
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
    /// Each test, and why it does not run.
    fn cases(&self) -> impl Iterator<Item = (&Case, Option<&str>)> {
        let cases = self
            .rust_suites
            .values()
            .flat_map(|it| it.testcases.values());
        cases.map(|case| (case, case.filter_match.reason.as_deref()))
    }

    /// The tests that run in this shard.
    pub(super) fn selected(&self) -> impl Iterator<Item = Start> {
        self.rust_suites.iter().flat_map(|(id, suite)| {
            let cases = suite.testcases.iter();
            let selected = cases.filter(|(_, case)| case.filter_match.reason.is_none());
            selected.map(move |(name, _)| Start {
                binary: suite.binary_path.file_name().unwrap_or_default().to_owned(),
                test: Some(format!("{id} {name}")),
            })
        })
    }

    /// How many tests run in all shards together.
    pub(super) fn selected_in_any_shard(&self) -> usize {
        let reasons = self.cases().map(|(_, reason)| reason);
        reasons
            .filter(|it| matches!(it, None | Some("partition")))
            .count()
    }

    /// How many tests are skipped for being ignored, in all shards together.
    pub(super) fn ignored(&self) -> u64 {
        let ignored = self.cases().filter(|(case, _)| case.ignored);
        ignored.filter(|(_, why)| *why == Some("ignored")).count() as u64
    }

    /// Whether `default-filter` leaves out a test, or a whole binary that may have none.
    pub(super) fn has_default_filter(&self) -> bool {
        (self.rust_suites.values()).any(|suite| suite.status == "skipped-default-filter")
            || (self.cases()).any(|(_, reason)| reason == Some("default-filter"))
    }

    /// The package and the target of each test binary.
    pub(super) fn binaries(&self) -> BTreeSet<(&str, &str)> {
        let suites = self.rust_suites.values();
        suites
            .map(|it| (&*it.package_name, &*it.binary_name))
            .collect()
    }
}
