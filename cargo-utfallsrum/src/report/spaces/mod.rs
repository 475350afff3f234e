//! The report of `test` and `report`: every space of the whole run.

pub(super) mod annotations;
pub(super) mod junit;
pub(super) mod markdown;
pub(super) mod text;

use utfallsrum_core::gate::{RunReport, RunVerdict};
use utfallsrum_core::report::{ClassStatus, SpaceReport};
use utfallsrum_core::rollup::{Tone, Totals};

use super::{Judged, branches, counted, green_or_red};

impl Judged for RunReport {
    fn headline(&self) -> (Tone, &'static str) {
        match self.verdict() {
            RunVerdict::PartialRun => (Tone::Warning, "PARTIAL RUN"),
            RunVerdict::NoSpaces => (Tone::Warning, "NO SPACES"),
            verdict => green_or_red(verdict == RunVerdict::Green),
        }
    }

    fn summary(&self) -> String {
        let mut parts = Vec::from_iter(self.tests.failure().map(str::to_owned));
        parts.extend(
            counted(self.problems.len(), "problem", "problems").map(|n| n + " in the records"),
        );
        if !self.spaces.is_empty() {
            let classes = self.spaces.iter().flat_map(|space| &space.classes);
            let described = classes.filter(|it| it.status == ClassStatus::Swept && !it.checked);
            parts.push(match described.count() {
                0 => Totals(&self.spaces).to_string(),
                count => format!("{}, {count} of them only described", Totals(&self.spaces)),
            });
            parts.extend(branches::summary(&self.spaces));
            if self.lacks_branches() {
                parts.push("branches were not measured, and require-branches is on".to_owned());
            }
        } else if parts.is_empty() {
            parts.push("the tests declare no outcome spaces".to_owned());
        }
        parts.extend(counted(self.ignored_tests as usize, "test", "tests").map(|n| n + " ignored"));
        parts.join("; ")
    }
}

/// Whether a space has a class to sweep or mend, a branch to take, a boundary value to try or a border
/// to place.
pub(crate) fn needs_work(space: &SpaceReport) -> bool {
    let has_open_borders =
        !(space.boundaries.unseen.is_empty() && space.boundaries.unplaced.is_empty());
    !space.summary.complete || space.has_open_branches() || has_open_borders
}

pub(super) const PARTIAL_NOTE: &str = "some tests did not run here, because of a filter or a shard";
