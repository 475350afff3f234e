//! The verdict of `test` and `report`, which judge the spaces of a whole run and no surface.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::report::SpaceReport;

/// The result of a whole run, and the JSON of `test` and `report`. It says nothing of how the run
/// was split, so that shards give the same report as an unsharded run.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RunReport {
    /// The version of the JSON.
    pub format: u32,
    /// Whether every test ran and passed, and there are spaces, all complete.
    pub green: bool,
    /// How the tests ended.
    pub tests: TestStatus,
    /// The sorted names of the tests that failed.
    pub failed_tests: Vec<String>,
    /// Whether filters or missing shards left tests out.
    pub partial: bool,
    /// How many tests were ignored.
    pub ignored_tests: u64,
    /// The files that were damaged, foreign or missing.
    pub problems: Vec<Problem>,
    /// The spaces that name no known function.
    pub unresolved: Vec<UnresolvedSpace>,
    /// All the spaces, sorted by name.
    pub spaces: Vec<SpaceReport>,
    /// Whether `require-branches` is on, so that a branch that no hit took makes the run red.
    pub requires_branches: bool,
    /// Whether every part of the run measured branches.
    pub measured_branches: bool,
}

impl RunReport {
    /// The value of [`format`](Self::format).
    pub const FORMAT: u32 = 1;

    /// The first verdict that applies, in the order of [`RunVerdict`].
    #[must_use]
    pub fn verdict(&self) -> RunVerdict {
        let is_refuted = |s: &SpaceReport| s.has_failure() || !s.disagreements.is_empty();
        let is_complete = |space: &SpaceReport| space.summary.complete;
        match self.spaces.as_slice() {
            _ if self.tests != TestStatus::Passed => RunVerdict::TestsFailed,
            _ if !self.problems.is_empty() => RunVerdict::Damaged,
            spaces if spaces.iter().any(is_refuted) => RunVerdict::Refuted,
            _ if self.partial => RunVerdict::PartialRun,
            [] => RunVerdict::NoSpaces,
            spaces if !spaces.iter().all(is_complete) => RunVerdict::Incomplete,
            spaces
                if self.requires_branches && spaces.iter().any(SpaceReport::has_open_branches) =>
            {
                RunVerdict::Incomplete
            }
            _ if self.lacks_branches() => RunVerdict::PartialRun,
            _ => RunVerdict::Green,
        }
    }

    /// Whether `require-branches` is on, and the run cannot show that it is met.
    #[must_use]
    pub fn lacks_branches(&self) -> bool {
        self.requires_branches && !self.measured_branches
    }
}

/// What a whole run showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunVerdict {
    /// The build or a test failed.
    TestsFailed,
    /// Records are damaged, foreign or missing.
    Damaged,
    /// A class failed, or two declarations of a space disagree. No further test can mend that.
    Refuted,
    /// Nothing failed, but tests were left out, and they might sweep the remaining classes. Or
    /// `require-branches` is on, and branches were not measured.
    PartialRun,
    /// The tests declare no space.
    NoSpaces,
    /// A space has an unswept class, or an untaken branch where `require-branches` is on.
    Incomplete,
    /// Every space is complete.
    Green,
}

/// How the tests ended. The variants are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TestStatus {
    /// Every test that ran passed.
    Passed,
    /// A test failed.
    Failed,
    /// The build failed, so no test ran.
    BuildFailed,
}

impl TestStatus {
    /// What failed, as a phrase.
    #[must_use]
    pub fn failure(self) -> Option<&'static str> {
        match self {
            Self::Passed => None,
            Self::Failed => Some("a test failed"),
            Self::BuildFailed => Some("the build failed"),
        }
    }
}

/// A file that is damaged, foreign or missing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Problem {
    /// Its path.
    pub file: String,
    /// What is wrong with it.
    pub cause: String,
}

impl Problem {
    /// The problem of a file. Where `cause` is a chain of errors, the whole chain is kept.
    pub fn new(file: &std::path::Path, cause: impl fmt::Display) -> Self {
        let (file, cause) = (file.display().to_string(), format!("{cause:#}"));
        Self { file, cause }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.cause)
    }
}

/// A space whose path names no function that is known, so that it keeps its written name.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UnresolvedSpace {
    /// The path as written.
    pub function: String,
    /// Where it is declared.
    pub places: Vec<String>,
    /// Why it could not be resolved.
    pub reason: String,
}
