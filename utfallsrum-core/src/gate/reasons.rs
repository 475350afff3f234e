//! Why a verdict is red, and what to do about it.

use super::{Cause, GateReport, Staleness};
use crate::report::ClassStatus;

impl GateReport {
    /// Why the run cannot show what is covered, so that no allowlist may be seeded from it.
    #[must_use]
    pub fn unsound(&self) -> Option<String> {
        of_the_run(self).into_iter().next()
    }
}

/// Every reason for red. A report with none is green.
pub(super) fn all(report: &GateReport) -> Vec<String> {
    let mut reasons = of_the_run(report);
    reasons.extend(report.stray_spaces.iter().map(ToString::to_string));
    match report.gap {
        0 => {}
        1 => reasons.push("1 surface is neither covered nor excused".to_owned()),
        n => reasons.push(format!("{n} surfaces are neither covered nor excused")),
    }
    match report.stale.len() {
        0 => {}
        1 => reasons.push("1 allowlist entry is stale".to_owned()),
        n => reasons.push(format!("{n} allowlist entries are stale")),
    }
    reasons
}

/// The reasons that make the whole run unreliable, as opposed to those of single surfaces.
fn of_the_run(report: &GateReport) -> Vec<String> {
    let mut reasons: Vec<String> = report.flaws.iter().map(ToString::to_string).collect();
    if report.total == 0 && reasons.is_empty() {
        reasons.push("the surface is empty, so nothing was proved".to_owned());
    }
    for space in &report.partial_spaces {
        let name = &space.summary.function;
        let failed = (space.classes.iter()).filter(|class| class.status == ClassStatus::Failed);
        reasons.extend(failed.map(|class| format!("class `{}` of `{name}` failed", class.name)));
        reasons.extend(space.disagreements.iter().map(|disagreement| {
            let (class, [one, other]) = (&disagreement.class, &disagreement.places);
            format!("{one} and {other} disagree on class `{class}` of `{name}`")
        }));
    }
    reasons
}

/// What to do about the gaps and stale entries. An unreliable run gets no hints: its gaps may be
/// false, and the run must be mended first.
pub(super) fn hints(report: &GateReport) -> Vec<String> {
    let causes = || report.gaps.iter().map(|gap| &gap.cause);
    let feature_off = |cause: &Cause| matches!(cause, Cause::FeatureOff { .. });
    let release_only = |cause: &Cause| matches!(cause, Cause::ReleaseOnly { .. });
    let expired = |staleness: &Staleness| matches!(staleness, Staleness::Expired { .. });
    let stale = || report.stale_entries.iter().map(|entry| &entry.staleness);
    let hints = [
        (
            causes().any(feature_off),
            "build what a feature left out with `--all-features`, \
             or unite several feature sets with `gate DIR_A DIR_B`",
        ),
        (
            causes().any(release_only),
            "test what only a release build has with `gate --release`, \
             or unite both profiles with `gate DIR_A DIR_B`",
        ),
        (
            causes().any(|cause| !feature_off(cause) && !release_only(cause)),
            "test each gap, or excuse it in the allowlist; `gate --seed-allowlist` adds the entries",
        ),
        (
            stale().any(expired),
            "seeding never renews an expired entry: cover its surface, or move its `until`",
        ),
        (
            !stale().all(expired),
            "delete or correct the entries that are covered or gone",
        ),
    ];
    let apply = hints.into_iter().filter(|(applies, _)| *applies);
    match report.unsound() {
        Some(_) => Vec::new(),
        None => apply.map(|(_, hint)| hint.to_owned()).collect(),
    }
}
