//! The report of `gate`.

pub(super) mod annotations;
pub(super) mod entries;
pub(super) mod junit;
pub(super) mod markdown;
pub(super) mod text;

use utfallsrum_core::gate::{Cause, Facts, Gap, GateReport, ListedBranch};
use utfallsrum_core::history::History;
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::rollup::Tone;

use super::{Judged, counted, green_or_red};

/// A verdict, and the facts that it was made from.
#[derive(Clone, Debug)]
pub struct GateView {
    /// The verdict. It alone is the JSON.
    pub report: GateReport,
    /// The facts, which have every space.
    pub facts: Facts,
    /// The latest stored runs, for the trend in the HTML report.
    pub history: Option<History>,
    /// Whether the facts come from the warehouse, which keeps no run-time values and no sources.
    pub is_stored: bool,
}

impl GateView {
    /// The spaces with a branch that no hit took and that nothing excuses.
    fn spaces_with_open_branches(&self) -> impl Iterator<Item = &SpaceReport> {
        let spaces = self.facts.spaces.iter().map(|space| &space.report);
        spaces.filter(|space| space.has_open_branches())
    }

    /// The outermost of those branches in code that changed since `--base`. Where branches are
    /// required they are gaps, and shown as such.
    pub(super) fn changed_branches(&self) -> impl Iterator<Item = &ListedBranch> {
        let branches = self.report.untaken_branches.iter();
        branches.filter(|it| {
            it.changed && it.excuse.is_none() && !it.inside && !self.report.requires_branches
        })
    }
}

/// The branches that make a surface a gap.
pub(super) fn branches_of(gap: &Gap) -> &[ListedBranch] {
    match &gap.cause {
        Cause::UntakenBranches { branches } => branches,
        _ => &[],
    }
}

impl Judged for GateView {
    fn headline(&self) -> (Tone, &'static str) {
        green_or_red(self.report.green)
    }

    fn summary(&self) -> String {
        let report = &self.report;
        let mut summary = format!("{} of {} surfaces covered", report.covered, report.total);
        if report.allowlisted > 0 {
            summary += &format!(", {} allowlisted", report.allowlisted);
        }
        if let Some(packages) = &report.packages {
            summary += &format!(" (only in {})", packages.join(", "));
        }
        let new = counted(report.new_entries.len(), "new excuse", "new excuses");
        let todo = counted(
            report.todo_reasons,
            "reason still says",
            "reasons still say",
        );
        let parts = [Some(summary), new, todo.map(|it| it + " TODO")];
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }
}
