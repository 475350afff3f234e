//! The verdict and the allowlist.

use std::fs;

use cargo_utfallsrum::gate::AllowlistFile;
use rstest::rstest;
use utfallsrum::{hit, outcome_space};
use utfallsrum_core::gate::{Allowlist, Date, Excuse, Facts, Flaw, Policy, Reach, judge};

use crate::gate::function;

fn day(day: i8) -> Date {
    let (year, month) = (2027, 6);
    Date { year, month, day }
}

// One function, and at most one excuse, which is for it.
#[outcome_space(fn = judge(facts, _, allowlist, today), classes(
    flawed = !facts.flaws.is_empty() => |report| !report.green,
    empty = facts.surfaces.is_empty() => |report| !report.green,
    covered = facts.surfaces[0].reach == Reach::Ran && allowlist.entries.is_empty()
        => |report| report.green && report.covered == 1,
    needless_excuse = facts.surfaces[0].reach == Reach::Ran
        => |report| !report.green && report.stale.len() == 1,
    gap = allowlist.entries.is_empty() => |report| !report.green && report.missing.len() == 1,
    expired = allowlist.entries[0].until < Some(today)
        => |report| !report.green && report.stale.len() == 1,
    excused = else => |report| report.green && report.allowlisted == 1,
))]
#[rstest]
fn the_verdict(
    #[values(None, Some(Reach::Ran), Some(Reach::NotRun))] reach: Option<Reach>,
    #[values(None, Some(14), Some(15))] excused_until: Option<i8>,
    #[values(None, Some(Flaw::Partial("a filter".into())))] flaw: Option<Flaw>,
) {
    let facts = Facts {
        surfaces: Vec::from_iter(reach.map(|reach| function("f", 1, reach))),
        flaws: Vec::from_iter(flaw),
        ..Facts::default()
    };
    let excuse = excused_until.map(|until| Excuse {
        key: "function:demo::f".parse().unwrap(),
        reason: "it is going away".to_owned(),
        until: Some(day(until)),
        branch: None,
        may_run: false,
        line: 1,
    });
    let (path, entries) = ("allow.toml".to_owned(), Vec::from_iter(excuse));
    let allowlist = Allowlist { path, entries };
    hit!(_, judge(&facts, &Policy::default(), &allowlist, day(15)));
}

#[outcome_space(fn = AllowlistFile::load(_, path), classes(
    absent = !path.exists() => matches Ok(file) if file.allowlist().entries.is_empty(),
    whole = fs::read_to_string(&path).unwrap().contains("reason =")
        => matches Ok(file) if file.allowlist().entries[0].reason == "why",
    no_reason = else => matches Err(error) if format!("{error:#}").contains("allow.toml:1"),
))]
#[rstest]
#[case(None)]
#[case(Some("[[allow]]\nkey = 'function:demo::f'\nreason = 'why'"))]
#[case(Some("[[allow]]\nkey = 'function:demo::f'"))]
fn the_allowlist(#[case] text: Option<&str>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("allow.toml");
    if let Some(text) = text {
        fs::write(&path, text).unwrap();
    }
    hit!(_, AllowlistFile::load(folder.path(), path));
}
