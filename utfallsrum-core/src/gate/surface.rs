//! What a run found out about each item on the surface, and how such findings unite.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::SurfaceKey;

/// One item in the sources that tests must cover. Several items may share a key, as `cfg` twins do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Surface {
    /// Its name.
    pub key: SurfaceKey,
    /// The package that it is in.
    pub package: String,
    /// Where it stands. This tells the items of one key apart.
    pub place: Location,
    /// Whether it is a function of a library's API, which `require-space = ["pub-fn"]` means.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub public: bool,
    /// For an entry point, the id of the function that handles it. That function's space serves it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handler: Option<String>,
    /// What the sources say of it, if it is a function or an entry point that replaces one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<FunctionFacts>,
    /// Whether it was built, and whether it ran.
    pub reach: Reach,
}

/// What the sources say of a function. Runs of format 1 do not have it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FunctionFacts {
    /// The names of its parameters, `self` included.
    pub parameters: Vec<String>,
    /// Whether it is `async`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_async: bool,
    /// The line of its closing brace.
    pub last_line: u32,
}

/// A place in the sources. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    /// Relative to the workspace root, with `/` between its parts.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// Never shown. It tells two items on one line apart.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// How far a run got with an item. The variants are ordered by progress, and when runs are united
/// the furthest is kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// This `cfg` predicate, such as `windows`, left it out, and no feature would bring it in.
    NotBuilt(String),
    /// The chosen features left it out. It needs this predicate, such as `feature = "tls"`.
    FeatureOff(String),
    /// Only the release profile builds it. It needs this predicate, such as `not(debug_assertions)`.
    ReleaseOnly(String),
    /// It was built, but whether it ran cannot be measured, for this reason.
    Unmeasurable(String),
    /// It was built and did not run.
    NotRun,
    /// Tests could run it, but it has no counter, for this reason. So it ran only if a hit checked a
    /// call of it.
    NoCounter(String),
    /// No counter can tell, so it ran only if a hit on its `surface =` space passed: a variant of
    /// a configured enum.
    NeedsHit,
    /// It executed.
    Ran,
}

/// Unites the findings of shards and feature sets item by item: built in any, ran in any.
///
/// The result is sorted by key, and depends neither on the order nor on repeats.
#[must_use]
pub fn unite(findings: impl IntoIterator<Item = Surface>) -> Vec<Surface> {
    let mut items: Vec<Surface> = findings.into_iter().collect();
    items.sort_unstable();
    items.dedup_by(|later, kept| {
        let same = later.key == kept.key && later.package == kept.package;
        let same = same && later.place == kept.place;
        if same {
            kept.public |= later.public;
            kept.handler = kept.handler.take().max(later.handler.take());
            kept.function = kept.function.take().max(later.function.take());
            kept.reach = kept.reach.clone().max(later.reach.clone());
        }
        same
    });
    items
}

/// Picks the item that decides for a key that several share, as `cfg` twins do: the one that got
/// least far. An item for another platform decides only if there is no other.
pub(super) fn deciding<'a>(items: &[&'a Surface]) -> Option<&'a Surface> {
    let rank = |item: &&'a Surface| (matches!(item.reach, Reach::NotBuilt(_)), &item.reach);
    items.iter().copied().min_by_key(rank)
}
