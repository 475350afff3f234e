//! The report of `test` and `report`: every space of the whole run.

mod junit;
mod markdown;
mod text;

use anyhow::Result;
use serde::Serialize;
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::rollup::{Tone, Totals};

use super::{Format, Render, html, syntax};
use crate::Exit;
use crate::folder::TestStatus;
use crate::merge::{Identity, Merged, Problem};

/// The version of the report's JSON.
const FORMAT: u32 = 1;

/// The result of a whole run. It says nothing of how the run was split, so that shards give the
/// report of an unsharded run.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
pub struct RunReport {
    /// The version of the JSON.
    pub format: u32,
    /// Whether every test ran and passed, and there are spaces, all complete.
    pub green: bool,
    /// How the tests ended.
    pub tests: TestStatus,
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
}

/// A space that keeps its written name.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
pub struct UnresolvedSpace {
    /// The path as written.
    pub function: String,
    /// Where it is declared.
    pub places: Vec<String>,
    /// Why it could not be resolved.
    pub reason: String,
}

impl RunReport {
    /// Judges merged runs.
    #[must_use]
    pub fn new(merged: Merged) -> Self {
        let unresolved = merged.spaces.iter().filter_map(|space| {
            let Identity::Unresolved(reason) = &space.identity else {
                return None;
            };
            Some(UnresolvedSpace {
                function: space.report.summary.function.clone(),
                places: space.report.places.clone(),
                reason: reason.clone(),
            })
        });
        let mut report = Self {
            format: FORMAT,
            green: false,
            tests: merged.status(),
            partial: merged.is_partial(),
            ignored_tests: merged.ignored_tests,
            unresolved: unresolved.collect(),
            problems: merged.problems,
            spaces: merged.spaces.into_iter().map(|s| s.report).collect(),
        };
        report.green = report.exit() == Exit::Green && !report.partial && !report.spaces.is_empty();
        report
    }

    /// The exit status when a partial space is red.
    #[must_use]
    pub fn exit(&self) -> Exit {
        match self.spaces.iter().all(|space| space.summary.complete) {
            true => self.exit_for_failures(),
            false => self.exit_for_failures().max(Exit::Red),
        }
    }

    /// The exit status for what no further test could mend.
    #[must_use]
    pub fn exit_for_failures(&self) -> Exit {
        let is_wrong = |s: &SpaceReport| s.has_failure() || !s.disagreements.is_empty();
        if self.tests != TestStatus::Passed {
            Exit::TestsFailed
        } else if !self.problems.is_empty() {
            Exit::Unusable
        } else if self.spaces.iter().any(is_wrong) {
            Exit::Red
        } else {
            Exit::Green
        }
    }

    /// The result in a word or two, such as `RED`.
    #[must_use]
    pub fn verdict(&self) -> (Tone, &'static str) {
        if self.green {
            (Tone::Good, "GREEN")
        } else if self.exit_for_failures() != Exit::Green {
            (Tone::Bad, "RED")
        } else if self.partial {
            (Tone::Warning, "PARTIAL RUN")
        } else if self.spaces.is_empty() {
            (Tone::Warning, "NO SPACES")
        } else {
            (Tone::Bad, "RED")
        }
    }

    /// The counts and causes that follow the verdict, on one line.
    #[must_use]
    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        parts.extend(self.failure().map(str::to_owned));
        parts.extend(counted(self.problems.len() as u64, "problem").map(|n| n + " in the records"));
        if !self.spaces.is_empty() {
            parts.push(Totals(&self.spaces).to_string());
        } else if parts.is_empty() {
            parts.push("the tests declare no outcome spaces".to_owned());
        }
        parts.extend(counted(self.ignored_tests, "test").map(|n| n + " ignored"));
        parts.join("; ")
    }

    fn failure(&self) -> Option<&'static str> {
        match self.tests {
            TestStatus::Passed => None,
            TestStatus::Failed => Some("a test failed"),
            TestStatus::BuildFailed => Some("the build failed"),
        }
    }
}

pub(super) const PARTIAL_NOTE: &str = "filters or other shards hold tests that did not run here";

fn counted(count: u64, noun: &str) -> Option<String> {
    match count {
        0 => None,
        1 => Some(format!("1 {noun}")),
        _ => Some(format!("{count} {noun}s")),
    }
}

impl Render for RunReport {
    fn render(&self, format: Format) -> Result<String> {
        match format {
            Format::Text => Ok(text::Text(self).to_string()),
            Format::Json => syntax::json(self),
            Format::Markdown => Ok(markdown::Page(self).to_string()),
            Format::Junit => junit::render(self),
            Format::Html => Ok(html::spaces(self)),
        }
    }
}
