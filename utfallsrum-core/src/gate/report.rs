//! The verdict as every output shows it. These types are the JSON of `gate`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::allowlist::DidYouMean;
use super::{Cause, Flaw, ListedBranch, StaleEntry, SurfaceKey, workspace_surface_key};
use crate::report::SpaceReport;

/// Whether a release may go ahead, and all that speaks against it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GateReport {
    /// The version of this layout. Fields are only ever added.
    pub format: u32,
    /// True exactly when there are no `reasons`.
    pub green: bool,
    /// Why it is red.
    pub reasons: Vec<String>,
    /// The run that was judged.
    pub run_id: String,
    /// The name of the workspace.
    pub workspace: String,
    /// The number of surfaces, without those that were not built.
    pub total: usize,
    /// How many of them are covered.
    pub covered: usize,
    /// How many are excused.
    pub allowlisted: usize,
    /// How many are neither.
    pub gap: usize,
    /// The sorted keys of the gaps.
    pub missing: Vec<String>,
    /// The keys of the stale entries, in the allowlist's order.
    pub stale: Vec<String>,
    /// The sorted keys of the surfaces that a `cfg` other than a feature left out.
    pub not_built: Vec<String>,
    /// One row for each of `total`, sorted by key.
    pub rows: Vec<CoverageRow>,
    /// The place and cause of each of `missing`. Those in code that changed since `base` are first.
    pub gaps: Vec<Gap>,
    /// The place and cause of each of `stale`.
    pub stale_entries: Vec<StaleEntry>,
    /// The place and `cfg` of each of `not_built`.
    pub unbuilt: Vec<Unbuilt>,
    /// The spaces whose `surface =` names no surface.
    pub stray_spaces: Vec<StraySpace>,
    /// The spaces that are not complete, without run-time values.
    pub partial_spaces: Vec<SpaceReport>,
    /// What keeps the run itself from being green.
    pub flaws: Vec<Flaw>,
    /// The sorted names of the tests that failed.
    #[serde(default)]
    pub failed_tests: Vec<String>,
    /// The packages that were judged, or `None` for the whole workspace.
    pub packages: Option<Vec<String>>,
    /// What the reader should know and the verdict ignores.
    pub notes: Vec<String>,
    /// What to do about the gaps and the stale entries.
    pub hints: Vec<String>,
    /// Whether `require-branches` is on.
    #[serde(default)]
    pub requires_branches: bool,
    /// How many branches the code of all spaces has, or `None` if they were not measured.
    pub branches_total: Option<usize>,
    /// How many of them a hit took.
    pub branches_taken: Option<usize>,
    /// The others, each once. Those in code that changed since `base` are first.
    #[serde(default)]
    pub untaken_branches: Vec<ListedBranch>,
    /// The allowlist's entries with `*`, and how much each excuses.
    #[serde(default)]
    pub patterns: Vec<PatternUse>,
    /// How many entries have a reason that still says `TODO`.
    #[serde(default)]
    pub todo_reasons: usize,
    /// The members that depend on `packages`, and were not tested.
    #[serde(default)]
    pub untested_dependents: Vec<String>,
    /// The commit that `--base` compared with: the merge base.
    pub base: Option<String>,
    /// The keys of the entries that are new or wider since `base`, each once.
    #[serde(default)]
    pub new_excuses: Vec<String>,
    /// Those entries, in the allowlist's order.
    #[serde(default)]
    pub new_entries: Vec<NewEntry>,
    /// Whether `--deny-new-excuses` is on.
    #[serde(default)]
    pub denies_new_excuses: bool,
}

impl GateReport {
    /// The value of [`format`](Self::format).
    pub const FORMAT: u32 = 1;
}

/// One surface in one run: a row of the table `surface_coverage`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CoverageRow {
    /// The run.
    pub run_id: String,
    /// When it ran, in microseconds since the Unix epoch.
    pub ts_micros: i64,
    /// The name of the workspace.
    pub workspace: String,
    /// `kind:id@mode`.
    pub surface_key: String,
    /// The kind of the key.
    pub kind: String,
    /// The id of the key.
    pub id: String,
    /// The mode of the key.
    pub mode: String,
    /// Whether it is covered, excused or neither.
    pub verdict: Verdict,
    /// The allowlist's reason, or why the surface is missing.
    pub reason: Option<String>,
    /// The score of its space, if it has one.
    pub utfallsrum_covered: Option<f64>,
    /// The package that it is in.
    pub package: String,
    /// Its file and line.
    pub place: String,
    /// Whether it ran.
    pub ran: bool,
    /// How many branches the code of its space has, if they were measured.
    pub branches_total: Option<usize>,
    /// How many of them a hit took.
    pub branches_taken: Option<usize>,
}

impl CoverageRow {
    /// `workspace/kind:id@mode`.
    #[must_use]
    pub fn workspace_surface_key(&self) -> String {
        workspace_surface_key(&self.workspace, &self.surface_key)
    }
}

/// What the gate says of one surface. The variants are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It ran and swept enough classes.
    Covered,
    /// It is not covered, and a valid entry excuses it.
    Allowlisted,
    /// It is a gap.
    Missing,
}

impl Verdict {
    /// Every verdict, the best first.
    pub const ALL: [Self; 3] = [Self::Covered, Self::Allowlisted, Self::Missing];

    /// `covered`, `allowlisted` or `missing`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Covered => "covered",
            Self::Allowlisted => "allowlisted",
            Self::Missing => "missing",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A surface that is neither covered nor excused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gap {
    /// Its key.
    pub key: SurfaceKey,
    /// Its file and line.
    pub place: String,
    /// Why it is not covered.
    #[serde(flatten)]
    pub cause: Cause,
    /// The name of the space that needs more hits, if there is one.
    pub space: Option<String>,
    /// The declaration to paste, if it needs a space and has none. A comment in it has a first hit.
    pub declaration: Option<String>,
    /// Whether its code has changed since `--base`.
    #[serde(default)]
    pub changed: bool,
}

/// An allowlist entry whose key has a `*`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PatternUse {
    /// Its key.
    pub key: SurfaceKey,
    /// Its `branch`, if it has one.
    pub branch: Option<String>,
    /// The file and line of the entry.
    pub place: String,
    /// Its reason.
    pub reason: String,
    /// How many gaps it excuses, or with `branch`, how many branches.
    pub excuses: usize,
}

/// An allowlist entry that excuses more than the allowlist did at `--base`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewEntry {
    /// Its key.
    pub key: SurfaceKey,
    /// Its `branch`, if it has one.
    pub branch: Option<String>,
    /// The file and line of the entry.
    pub place: String,
    /// Its reason.
    pub reason: String,
    /// Whether the base had it too, but with an earlier `until`, without `may-run`, or for a branch.
    pub wider: bool,
}

/// A surface that a `cfg` other than a feature left out. It is neither a gap nor stale.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Unbuilt {
    /// Its key.
    pub key: SurfaceKey,
    /// Its file and line.
    pub place: String,
    /// The predicate that it needs, such as `windows`.
    pub cfg: String,
}

/// A space whose `surface =` names no surface, so that its classes guard nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StraySpace {
    /// The key as written.
    pub surface: String,
    /// The file and line of each declaration.
    pub places: Vec<String>,
    /// The keys of the surfaces whose ids end alike.
    pub similar: Vec<SurfaceKey>,
}

impl fmt::Display for StraySpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (places, offer) = (self.places.join(", "), DidYouMean(&self.similar));
        let surface = &self.surface;
        write!(
            f,
            "the space at {places} names no surface: `{surface}`{offer}"
        )
    }
}
