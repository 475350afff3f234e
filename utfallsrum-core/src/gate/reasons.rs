//! Why a verdict is red, and what to do about it.

use super::{Cause, Gap, GateReport, StaleEntry, Staleness};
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
        reasons.push("the gate found no functions to judge, so nothing was proved".to_owned());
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

/// What to do about the gaps and stale entries, each with the command to run next. An unreliable
/// run gets no hints: its gaps may be false, and the run must be mended first.
pub(super) fn hints(report: &GateReport) -> Vec<String> {
    if report.unsound().is_some() {
        return Vec::new();
    }
    let is_expired = |it: &StaleEntry| matches!(it.staleness, Staleness::Expired { .. });
    let stale = || report.stale_entries.iter();
    let mut hints = Vec::new();
    // Mending comes first: a gap may be a function that has moved away from its entry.
    let needs_fixing = !stale().all(is_expired);
    if needs_fixing {
        hints.push(
            "`cargo utfallsrum gate --fix` updates the entries whose code has moved, and removes \
             those that are covered or gone; add `--no-run` to reuse this run"
                .to_owned(),
        );
    }
    if let Some(entry) = stale().find(|entry| is_expired(entry)) {
        hints.push(format!(
            "cover what an expired entry excuses, or move its `until` at {}; \
             then run `cargo utfallsrum gate`",
            entry.place
        ));
    }
    let mut gaps = Vec::from_iter(&report.gaps);
    gaps.sort_by_key(|gap| Remedy::of(gap));
    gaps.dedup_by_key(|gap| Remedy::of(gap));
    hints.extend(gaps.iter().map(|gap| Remedy::of(gap).hint(gap)));
    let needs_a_test = gaps.iter().any(|it| Remedy::of(it) >= Remedy::Declaration);
    match report.untested_dependents.as_slice() {
        _ if !needs_a_test => {}
        // After a rename, seeding is the wrong lesson.
        [] if needs_fixing => {}
        [] => hints.push(
            "to ship a gap untested, give it an entry with a reason; \
             `cargo utfallsrum gate --seed-allowlist` adds one for each"
                .to_owned(),
        ),
        dependents => {
            let packages = report.packages.iter().flatten().chain(dependents);
            let flags: String = packages.map(|name| format!(" -p {name}")).collect();
            hints.push(format!(
                "`cargo utfallsrum gate{flags}` tests the dependents too"
            ));
        }
    }
    hints
}

/// What closes a gap. One hint is given for each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    Features,
    Release,
    Declaration,
    Hits,
    Test,
}

impl Remedy {
    fn of(gap: &Gap) -> Self {
        match gap.cause {
            Cause::FeatureOff { .. } => Self::Features,
            Cause::ReleaseOnly { .. } => Self::Release,
            _ if gap.declaration.is_some() => Self::Declaration,
            Cause::TooFewClasses { .. }
            | Cause::Incomplete { .. }
            | Cause::UntakenBranches { .. } => Self::Hits,
            _ => Self::Test,
        }
    }

    fn hint(self, first: &Gap) -> String {
        match self {
            Self::Features => "build what a feature left out with \
                `cargo utfallsrum gate --all-features`, or unite several feature sets with \
                `cargo utfallsrum gate DIR_A DIR_B`"
                .to_owned(),
            Self::Release => "test what only a release build has with \
                `cargo utfallsrum gate --release`, or unite both profiles with \
                `cargo utfallsrum gate DIR_A DIR_B`"
                .to_owned(),
            Self::Declaration => "with utfallsrum as a dev-dependency, paste the declaration \
                above a test, fill in each `…`, and run `cargo utfallsrum gate`"
                .to_owned(),
            Self::Hits => format!(
                "add the missing hits, which `cargo utfallsrum explain {}` shows",
                shell_word(first.space.as_deref().unwrap_or("FUNCTION"))
            ),
            Self::Test => {
                "write a test that runs each gap, then run `cargo utfallsrum gate`".to_owned()
            }
        }
    }
}

/// A name such as `demo::<A as B>::c`, as a POSIX shell takes it.
#[must_use]
pub fn shell_word(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_:-".contains(c);
    match name.chars().all(is_plain) {
        true => name.to_owned(),
        false => format!("'{}'", name.replace('\'', r"'\''")),
    }
}
