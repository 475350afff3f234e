//! The run file: what a run was, written when it is over.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::num::NonZeroU16;
use std::str::FromStr;

use clap::ValueEnum;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utfallsrum_core::gate::{Platform, TestStatus};

use super::files::{BRANCHES, SURFACES};
use super::rules::BranchRules;
use super::scope::Scope;

/// The digest of each of some files, by its path from the workspace root.
pub type Digests = BTreeMap<String, String>;

/// What a run was. A folder without this file is no run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunFile {
    /// A random UUID.
    pub id: String,
    /// When it started.
    pub started: Timestamp,
    /// The packages and features.
    pub scope: Scope,
    /// The architecture and operating system that it ran on.
    pub host: String,
    /// What `rustc --version` printed. It is empty for an archive, and in format 1.
    #[serde(default)]
    pub toolchain: String,
    /// What ran the tests.
    pub runner: Runner,
    /// The filters and target selectors. With any, the run is partial.
    pub filters: Vec<String>,
    /// Which share of the tests it ran.
    pub shard: Option<Shard>,
    /// The sources that it tested.
    pub fingerprint: Fingerprint,
    /// The fingerprint that the same sources have in a checkout with no lock file.
    pub fingerprint_without_lock: Option<Fingerprint>,
    /// The start of the digest of each file in the fingerprint. It is empty in format 1.
    #[serde(default)]
    pub sources: Digests,
    /// The other files that the build read, such as those of path dependencies. The digest of one
    /// that did not exist is empty.
    #[serde(default)]
    pub also_read: Digests,
    /// Git's `HEAD`, in a repository that has one.
    pub commit: Option<String>,
    /// How the tests ended.
    pub status: TestStatus,
    /// The tests that failed, each after the name of its binary. Where a binary did not name them,
    /// it stands for them.
    #[serde(default)]
    pub failed_tests: BTreeSet<String>,
    /// How many tests were ignored. Of shards, the first counts them all.
    pub ignored_tests: u64,
    /// What went unrecorded, such as the spaces of a binary that wrote no declarations.
    #[serde(default)]
    pub damage: BTreeSet<String>,
    /// How its branches are judged.
    #[serde(default)]
    pub branch_rules: BranchRules,
    /// The names of the folder's other files, so that a lost one is noticed.
    pub files: BTreeSet<String>,
}

impl RunFile {
    /// Where it ran.
    #[must_use]
    pub fn platform(&self) -> Platform {
        let (host, toolchain) = (self.host.clone(), self.toolchain.clone());
        Platform { host, toolchain }
    }

    /// Whether no filter or shard left tests out.
    #[must_use]
    pub fn is_whole(&self) -> bool {
        self.filters.is_empty() && self.shard.is_none()
    }

    /// Whether the run measured the branches of its spaces, if it had any.
    #[must_use]
    pub fn has_branches(&self) -> bool {
        self.branch_rules.measured || self.files.contains(BRANCHES)
    }

    /// Whether the run measured which surfaces ran.
    #[must_use]
    pub fn has_surfaces(&self) -> bool {
        self.files.contains(SURFACES)
    }
}

/// A hash of the relative paths and contents of a workspace's Rust sources, manifests, lock file
/// and whatever else git tracks, except the allowlist.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint(pub(crate) String);

impl Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// What runs the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runner {
    /// `cargo test`.
    Cargo,
    /// `cargo nextest run`, and `cargo test --doc`.
    Nextest,
}

/// One of nextest's partitions, written like `hash:1/3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// How the tests are dealt out.
    pub kind: ShardKind,
    /// Which shard this is, from 1 to `total`.
    pub number: u16,
    /// How many there are.
    pub total: u16,
}

/// How nextest deals tests out to shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum ShardKind {
    /// In turn within each binary.
    Count,
    /// By a hash of the name.
    Hash,
    /// In turn across all binaries.
    Slice,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (name, share) = text.split_once(':')?;
            let (number, total) = share.split_once('/')?;
            let shard = Self {
                kind: ShardKind::from_str(name, false).ok()?,
                number: number.parse::<NonZeroU16>().ok()?.get(),
                total: total.parse().ok()?,
            };
            (shard.number <= shard.total).then_some(shard)
        };
        parse().ok_or("a shard is hash:M/N, count:M/N or slice:M/N, with 1 ≤ M ≤ N")
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind.to_possible_value().unwrap_or_default();
        write!(f, "{}:{}/{}", kind.get_name(), self.number, self.total)
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
