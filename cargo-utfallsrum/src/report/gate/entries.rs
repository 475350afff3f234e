//! What every format says of the allowlist's entries.

use utfallsrum_core::gate::{GateReport, SurfaceKey};

use crate::report::counted;

/// An entry that a report has something to say about.
pub(in crate::report) struct Entry<'a> {
    pub(in crate::report) key: &'a SurfaceKey,
    pub(in crate::report) branch: Option<&'a str>,
    /// Where it stands in the allowlist.
    pub(in crate::report) place: &'a str,
    pub(in crate::report) remark: String,
}

impl Entry<'_> {
    /// What follows the key to tell it from the surface's other entries.
    pub(in crate::report) fn qualifier(&self) -> String {
        (self.branch).map_or_else(String::new, |code| format!(", branch `{code}`"))
    }

    /// The key as a user writes it, and the branch.
    pub(in crate::report) fn name(&self) -> String {
        self.key.short() + &self.qualifier()
    }
}

pub(in crate::report) fn stale(report: &GateReport) -> impl Iterator<Item = Entry<'_>> {
    report.stale_entries.iter().map(|it| Entry {
        key: &it.key,
        branch: it.branch.as_deref(),
        place: &it.place,
        remark: format!("stale: {}", it.staleness),
    })
}

/// The entries that are new or wider since `--base`.
pub(in crate::report) fn new(report: &GateReport) -> impl Iterator<Item = Entry<'_>> {
    report.new_entries.iter().map(|it| Entry {
        key: &it.key,
        branch: it.branch.as_deref(),
        place: &it.place,
        remark: format!("{}: {}", if it.wider { "wider" } else { "new" }, it.reason),
    })
}

/// The patterns that excuse something.
pub(in crate::report) fn patterns(report: &GateReport) -> impl Iterator<Item = Entry<'_>> {
    report.patterns.iter().filter_map(|it| {
        let count = match it.branch {
            Some(_) => counted(it.excuses, "branch", "branches"),
            None => counted(it.excuses, "gap", "gaps"),
        };
        Some(Entry {
            key: &it.key,
            branch: it.branch.as_deref(),
            place: &it.place,
            remark: format!("excuses {}: {}", count?, it.reason),
        })
    })
}

/// The notes, and a line for each pattern, for the formats that have no place for a table.
pub(in crate::report) fn notes(report: &GateReport) -> impl Iterator<Item = String> {
    let patterns = patterns(report).map(|it| format!("{} {}", it.name(), it.remark));
    report.notes.iter().cloned().chain(patterns)
}
