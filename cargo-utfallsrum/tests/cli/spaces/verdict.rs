//! The verdict and the allowlist.

use std::fs;
use std::path::Path;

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

const ENTRY: &str = "[[allow]]\nkey = 'demo::f'\nreason = 'why'\n";

#[outcome_space(fn = AllowlistFile::load(_, path), classes(
    absent = !path.parent().unwrap().exists() => matches Ok(file) if file.allowlist().entries.is_empty(),
    read = _ => matches Ok(file) if file.allowlist().entries.iter().all(|it| it.reason == "why"),
    unreadable = _ => matches Err(error) if error.to_string().starts_with("cannot read the allowlist"),
    slip = _ => matches Err(error) if error.to_string().starts_with("allow.toml:"),
))]
/// The number of entries, or the error.
fn load(root: &Path, name: &str) -> String {
    match hit!(_, AllowlistFile::load(root, root.join(name))) {
        Ok(file) => file.allowlist().entries.len().to_string(),
        Err(error) => format!("{error:#}"),
    }
}

#[rstest]
#[case("", "0")]
#[case("\u{feff}ENTRY until = 2027-06-01\nmay-run = true\nbranch = 'x?'", "1")]
#[case("ENTRY until = '2027-06-01'", "1")]
#[case("allow = [{ key = 'tab.v2:main', reason = 'why' }]", "1")]
#[case("allow = [", "allow.toml:1: ")]
#[case("alow = []", "allow.toml:1: unexpected `alow`")]
#[case("allow = 1", "allow.toml:1: each entry is")]
#[case("allow = [1]", "allow.toml:1: each entry is")]
#[case("[[allow]]", "allow.toml:1: this entry has no `key`")]
#[case("[[allow]]\nkey = 'f'", "allow.toml:1: this entry has no `reason`")]
#[case("[[allow]]\nkey = 'function:'", "allow.toml:2: a key is")]
#[case("[[allow]]\nkey = 'function:f@'", "allow.toml:2: ")]
#[case("ENTRY untill = 1", "allow.toml:4: unknown field")]
#[case("ENTRY branch = ' '", "allow.toml:4: `branch` is blank")]
#[case("ENTRY branch = 1", "allow.toml:4: `branch` must be a string")]
#[case("ENTRY may-run = 'yes'", "allow.toml:4: `may-run` must be")]
#[case("ENTRY until = 1", "allow.toml:4: `until` must be a day")]
#[case("ENTRY ENTRY", "allow.toml:5: duplicate key")]
#[case(
    "ENTRY branch = 'x'\nENTRY branch = 'x'",
    "allow.toml:6: duplicate key"
)]
fn the_allowlist(#[case] text: &str, #[case] start: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("allow.toml"),
        text.replace("ENTRY", ENTRY),
    )
    .unwrap();
    let loaded = load(folder.path(), "allow.toml");
    assert!(loaded.starts_with(start), "{loaded}");
}

#[test]
fn an_allowlist_that_is_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    fs::write(root.join("file"), "").unwrap();
    fs::create_dir(root.join("folder")).unwrap();
    assert_eq!(load(root, "none/allow.toml"), "0");
    for name in ["folder", "file/allow.toml"] {
        assert!(load(root, name).starts_with(&format!("cannot read the allowlist {name}: ")));
    }
}
