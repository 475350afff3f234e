//! `require-branches`, and the allowlist's entries for branches.

use std::sync::Arc;

use rstest::rstest;
use utfallsrum_core::branches::{Branch, Branches, FunctionCode, Listing, Takers};
use utfallsrum_core::gate::{
    Allowlist, Cause, Facts, GateReport, Policy, Reach, SpaceFacts, Surface, judge, taken_branches,
};

use super::support::{FUNCTION, TODAY, allowlist, facts, item, june, space};

const HELPER: &str = "function:demo::helper@na";

/// A function with these branches. One that starts with `+` was taken, and one that starts with `>`
/// stands inside the one before.
fn listing(name: &str, codes: &[&str]) -> Listing {
    let branch = |(index, code): (usize, &&str)| Branch {
        line: index as u32 + 1,
        column: 1,
        code: code.trim_start_matches(['+', '>']).to_owned(),
        parent: code.starts_with('>').then(|| index - 1),
        arm_of: None,
    };
    let takers = |code: &&str| match code.starts_with('+') {
        true => Takers::Classes(vec!["c0".to_owned()]),
        false => Takers::Nobody,
    };
    Listing {
        uncounted_closures: Vec::new(),
        code: Arc::new(FunctionCode {
            function: format!("demo::{name}"),
            file: format!("src/{name}.rs"),
            line: 1,
            source: String::new(),
            branches: codes.iter().enumerate().map(branch).collect(),
        }),
        is_helper: name == "helper",
        takers: codes.iter().map(takers).collect(),
    }
}

/// A run in which `f` has a complete space, whose hits also ran `helper`.
fn run(own: &[&str], helper: &[&str]) -> Facts {
    let mut space: SpaceFacts = space(FUNCTION, "ss");
    space.report.branches = Some(Branches::of(vec![
        listing("f", own),
        listing("helper", helper),
    ]));
    let mut run = facts(
        [item(FUNCTION, 1, Reach::Ran), item(HELPER, 9, Reach::Ran)],
        [space],
    );
    run.taken_branches = Some(taken_branches(&run.spaces));
    run
}

fn entries(entries: &[(&str, &str)]) -> Allowlist {
    let mut list = allowlist(entries.iter().map(|(key, _)| (*key, None)));
    for (entry, (_, branch)) in list.entries.iter_mut().zip(entries) {
        entry.branch = Some((*branch).to_owned());
    }
    list
}

fn strictly(facts: &Facts, allowlist: &Allowlist) -> GateReport {
    let policy = Policy {
        require_branches: true,
        ..Policy::default()
    };
    judge(facts, &policy, allowlist, TODAY)
}

/// Each branch of each gap, as `function: code`.
fn open(report: &GateReport) -> Vec<String> {
    let branches = report.gaps.iter().flat_map(|gap| match &gap.cause {
        Cause::UntakenBranches { branches } => branches,
        other => panic!("{other}"),
    });
    branches
        .map(|it| format!("{}: {}", &it.key.id["demo::".len()..], it.code))
        .collect()
}

fn stale(report: &GateReport) -> Vec<String> {
    report
        .stale_entries
        .iter()
        .map(|it| it.staleness.to_string())
        .collect()
}

#[test]
fn an_untaken_branch_is_a_gap_of_its_function_only_if_that_is_required() {
    let run = run(&["+a()", "b()", ">c()"], &["d()?"]);
    let lenient = judge(
        &run,
        &Policy::default(),
        &entries(&[(HELPER, "d()?")]),
        TODAY,
    );
    assert!(lenient.green);
    let excuses = Vec::from_iter(
        lenient
            .untaken_branches
            .iter()
            .map(|it| it.excuse.as_deref()),
    );
    assert_eq!(excuses, [None, None, Some("later")]);
    assert_eq!(
        (lenient.branches_taken, lenient.branches_total),
        (Some(1), Some(4))
    );

    let report = strictly(&run, &Allowlist::default());
    assert_eq!(open(&report), ["f: b()", "f: c()", "helper: d()?"]);
    assert_eq!(
        report.rows[0].reason.as_deref(),
        Some("no hit took `b()`, and 1 more")
    );
    assert!(report.hints[0].contains("`cargo utfallsrum explain demo::f`"));
}

#[rstest]
#[case::with_those_inside(FUNCTION, "b()", &["f: same()", "helper: same()", "helper: d()?"])]
#[case::only_the_inner(FUNCTION, "c()", &["f: b()", "f: same()", "helper: same()", "helper: d()?"])]
#[case::by_the_space(FUNCTION, " d ( )\n?;", &["f: b()", "f: c()", "f: same()", "helper: same()"])]
#[case::its_own_first(FUNCTION, "same()", &["f: b()", "f: c()", "helper: same()", "helper: d()?"])]
#[case::by_a_pattern("function:demo::*", "same()", &["f: b()", "f: c()", "helper: d()?"])]
fn an_entry_excuses_one_branch(#[case] key: &str, #[case] code: &str, #[case] left: &[&str]) {
    let run = run(&["b()", ">c()", "same()"], &["same()", "d()?"]);
    let report = strictly(&run, &entries(&[(key, code)]));
    assert_eq!(open(&report), left);
    assert!(report.stale.is_empty());
}

#[rstest]
#[case("if long(a, b) { x }", "f: if long(… { x } #2")]
#[case("if long(… { x }", "f: if long(… { x } #2")]
#[case("if long(a, b) { x } #2", "f: if long(… { x }")]
fn code_that_was_cut_matches_the_full_text(#[case] code: &str, #[case] left: &str) {
    let run = run(&["if long(… { x }", "if long(… { x } #2"], &[]);
    assert_eq!(open(&strictly(&run, &entries(&[(FUNCTION, code)]))), [left]);
}

#[rstest]
#[case(FUNCTION, "a()", "it is covered now")]
#[case(FUNCTION, "d()", "it is covered now")]
#[case(HELPER, "b()", "no such branch")]
#[case(FUNCTION, "z()", "no such branch; did you mean `b()`?")]
#[case("function:demo::lost", "b()", "no such surface")]
fn an_entry_that_names_no_untaken_branch_is_stale(
    #[case] key: &str,
    #[case] code: &str,
    #[case] why: &str,
) {
    let report = strictly(&run(&["+a()", "b()"], &["+d()"]), &entries(&[(key, code)]));
    assert_eq!(stale(&report), [why]);
    assert_eq!(report.stale_entries[0].branch.as_deref(), Some(code));
}

#[test]
fn an_entry_expires_and_may_run_like_any_other() {
    let mut list = entries(&[(FUNCTION, "a()"), (FUNCTION, "b()")]);
    (list.entries[0].may_run, list.entries[1].until) = (true, Some(june(1)));
    let report = strictly(&run(&["+a()", "b()"], &[]), &list);
    assert_eq!(stale(&report), ["it was valid until 2027-06-01"]);
    assert_eq!(open(&report), ["f: b()"]);
}

#[test]
fn what_was_not_measured_is_never_green_and_makes_no_entry_stale() {
    let list = entries(&[(FUNCTION, "b()"), (HELPER, "d()")]);
    let mut run = run(&[], &[]);
    (run.spaces[0].report.branches, run.taken_branches) = (None, Some([].into()));
    let report = strictly(&run, &list);
    assert!(matches!(report.gaps[0].cause, Cause::Unmeasurable { .. }));
    assert!(report.stale.is_empty());

    run.taken_branches = None;
    assert!(
        strictly(&run, &list)
            .unsound()
            .unwrap()
            .contains("did not measure branches")
    );
    assert!(judge(&run, &Policy::default(), &list, TODAY).green);
}

#[rstest]
fn a_handlers_branch_is_a_gap_of_its_entry_point(#[values("mcp_tool:f", FUNCTION)] key: &str) {
    let mut run = run(&["b()"], &[]);
    let handler = Some("demo::f".to_owned());
    run.surfaces[0] = Surface {
        handler,
        ..item("mcp_tool:f", 1, Reach::Ran)
    };
    assert_eq!(
        strictly(&run, &Allowlist::default()).missing,
        ["mcp_tool:f@na"]
    );
    assert!(strictly(&run, &entries(&[(key, "b()")])).green);
}

#[test]
fn united_runs_leave_only_what_none_took() {
    let here = run(&["+a()", "b()", ">c()", "unix()"], &[]);
    let there = run(&["a()", "+b()", "c()"], &[]);
    for united in [here.clone().unite(there.clone()), there.unite(here)] {
        let mut left = open(&strictly(&united, &Allowlist::default()));
        left.sort();
        assert_eq!(left, ["f: c()", "f: unix()"]);
    }
}
