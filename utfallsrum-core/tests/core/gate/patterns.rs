//! Entries with `*` or `may-run`, and which entries are new since a base.

use rstest::rstest;
use utfallsrum_core::gate::{Allowlist, Base, Excuse, Facts, FunctionFacts, Reach, Surface};

use super::support::{FUNCTION, allowlist, excused, facts, item, june, windows};

fn shop() -> Facts {
    let gaps = [
        "function:demo::a::<A as Display>::fmt",
        "function:demo::<B as Display>::fmt",
        "function:demo::<*const u8 as Raw>::get",
        "function:demo::<&'a const u8 as Raw>::get",
        "tab:Log@thin",
    ];
    let others = [
        item(FUNCTION, 1, Reach::Ran),
        item("function:demo::registry", 1, windows()),
    ];
    facts(
        gaps.map(|key| item(key, 1, Reach::NotRun))
            .into_iter()
            .chain(others),
        [],
    )
}

#[rstest]
#[case("function:*<* as Display>::fmt", 2, None)]
#[case("function:demo::a::*", 1, None)]
#[case("tab:*", 1, None)]
#[case("tab:Log@*", 1, None)]
#[case("*:*", 5, None)]
#[case("function:*::registry", 0, None)]
#[case("function:*::f", 0, Some("it is covered now"))]
#[case("function:*fmt*fmt", 0, Some("no such surface"))]
fn a_pattern_is_stale_when_it_excuses_nothing(
    #[case] key: &str,
    #[case] count: usize,
    #[case] why: Option<&str>,
) {
    let report = excused(&shop(), &allowlist([(key, None)]));
    assert_eq!(
        (report.allowlisted, report.patterns[0].excuses),
        (count, count)
    );
    let stale = report
        .stale_entries
        .first()
        .map(|it| it.staleness.to_string());
    assert_eq!(stale.as_deref(), why);
}

#[test]
fn the_star_of_a_pointer_is_no_wildcard() {
    let report = excused(
        &shop(),
        &allowlist([("function:demo::<*const u8 as Raw>::get", None)]),
    );
    assert_eq!((report.allowlisted, report.patterns.len()), (1, 0));
}

#[test]
fn a_surfaces_own_reason_outranks_a_patterns_and_todos_are_counted() {
    let mut list = allowlist([("*:*", None), ("tab:Log@thin", None)]);
    list.entries[1].reason = "TODO: never ran".to_owned();
    let report = excused(&shop(), &list);
    assert!(report.green);
    assert_eq!(
        report.rows.last().unwrap().reason.as_deref(),
        Some("TODO: never ran")
    );
    assert_eq!(report.todo_reasons, 1);
}

#[test]
fn an_entry_that_may_run_is_stale_only_when_gone_or_expired() {
    let mut list = allowlist([
        (FUNCTION, None),
        ("function:*::f", Some(june(1))),
        ("function:x", None),
    ]);
    list.entries
        .iter_mut()
        .for_each(|entry| entry.may_run = true);
    assert_eq!(
        excused(&shop(), &list).stale,
        ["function:*::f@na", "function:x@na"]
    );
}

/// An entry from a function's name, and any of a day in June, `may-run` and a branch.
fn entry(words: &str) -> Excuse {
    let mut words = words.split(' ');
    let key = format!("function:demo::{}", words.next().unwrap());
    let mut entry = allowlist([(&*key, None)]).entries.remove(0);
    for word in words {
        match word.parse() {
            Ok(day) => entry.until = Some(june(day)),
            Err(_) if word == "may-run" => entry.may_run = true,
            Err(_) => entry.branch = Some(word.to_owned()),
        }
    }
    entry
}

#[rstest]
#[case::same("f 20", "f 20", None)]
#[case::sooner("f 20 may-run", "f 19", None)]
#[case::later("f 20", "f 21", Some(true))]
#[case::for_ever("f 20", "f", Some(true))]
#[case::may_run("f", "f may-run", Some(true))]
#[case::another("f", "g", Some(false))]
#[case::one_branch("f", "f a()", None)]
#[case::the_whole("f a()", "f", Some(true))]
#[case::another_branch("f a()", "f b()", Some(false))]
#[case::within_a_pattern("a::*", "a::f*", None)]
#[case::a_wider_pattern("a::f*", "a::*", Some(false))]
fn an_entry_is_new_unless_the_base_excused_as_much(
    #[case] old: &str,
    #[case] new: &str,
    #[case] wider: Option<bool>,
) {
    let base = Base {
        entries: vec![entry(old)],
        denies_new_excuses: true,
        ..Base::default()
    };
    let list = Allowlist {
        entries: vec![entry(new)],
        ..Allowlist::default()
    };
    let mut report = excused(&shop(), &list);
    base.compare(&mut report, &shop(), &list);
    assert_eq!(report.new_entries.first().map(|it| it.wider), wider);
    let is_denied = report
        .reasons
        .iter()
        .any(|it| it.contains("--deny-new-excuses"));
    assert_eq!(
        (report.new_excuses.len() == 1, is_denied),
        (wider.is_some(), wider.is_some())
    );
}

#[rstest]
#[case::its_body(12, 12, "b")]
#[case::between_them(6, 9, "")]
#[case::removed_from_it(12, 11, "b")]
#[case::removed_after_it(15, 14, "")]
fn gaps_in_changed_functions_come_first(#[case] first: u32, #[case] last: u32, #[case] name: &str) {
    let function = |key, line: u32| Surface {
        function: Some(FunctionFacts {
            last_line: line + 4,
            ..FunctionFacts::default()
        }),
        ..item(key, line, Reach::NotRun)
    };
    let run = facts([function("function:a", 1), function("function:b", 10)], []);
    let changed = [("src/lib.rs".to_owned(), vec![first..=last])].into();
    let mut report = excused(&run, &Allowlist::default());
    Base {
        changed,
        ..Base::default()
    }
    .compare(&mut report, &run, &Allowlist::default());
    let leading = report.gaps.iter().take_while(|gap| gap.changed);
    assert_eq!(String::from_iter(leading.map(|gap| &*gap.key.id)), name);
}
