//! A space's score, and the threshold that turns "ran" into "covered".

use std::collections::{BTreeMap, BTreeSet};

/// How many declared classes a surface must sweep unless the settings say otherwise.
pub const DEFAULT_UTFALLSRUM_THRESHOLD: usize = 2;

/// The score of one [`Outcome`](crate::Outcome).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct UtfallsrumSummary {
    /// The name of the function.
    pub function: String,
    /// The number of classes, undeclared hits included.
    pub declared: usize,
    /// The number of exercised classes, undeclared hits included.
    pub exercised: usize,
    /// The score, from 0.0 to 1.0.
    pub covered: f64,
    /// Whether the score is 1.0.
    pub complete: bool,
    /// The sorted names of the classes still to hit.
    pub unexercised: Vec<String>,
    /// The sorted names of the classes that were hit but never declared.
    pub undeclared_hits: Vec<String>,
}

impl UtfallsrumSummary {
    /// Whether at least `min_classes` *declared* classes are exercised.
    #[must_use]
    pub fn meets_threshold(&self, min_classes: usize) -> bool {
        self.exercised.saturating_sub(self.undeclared_hits.len()) >= min_classes
    }
}

/// The keys in `ran` whose summary meets the threshold; all of `ran` when it is 0.
#[must_use]
#[inline] // An inline function is compiled only where it is used, which spares users' builds.
pub fn covered_with_utfallsrum(
    ran: &BTreeSet<String>,
    summaries: &BTreeMap<String, UtfallsrumSummary>,
    min_classes: usize,
) -> BTreeSet<String> {
    let swept = |key: &&String| match summaries.get(*key) {
        Some(summary) => summary.meets_threshold(min_classes),
        None => min_classes == 0,
    };
    ran.iter().filter(swept).cloned().collect()
}
