//! What is never green, whatever is covered or excused, and what a report holds.

use rstest::rstest;
use serde_json::json;
use utfallsrum_core::gate::{Facts, Flaw, Policy, Reach, rows_for_with_utfallsrum};

use super::support::*;
use crate::support::{class, declaration};

fn covered() -> Facts {
    facts([item(FUNCTION, 1, Reach::Ran)], [])
}

#[rstest]
#[case(Flaw::Failed("a test failed".into()), "the run failed: a test failed")]
#[case(Flaw::Partial("`--lib`".into()), "the run is partial: `--lib`")]
#[case(Flaw::Damaged("a.jsonl is torn".into()), "the records are damaged or incomplete: a.jsonl is torn")]
fn a_flawed_run_is_red(#[case] flaw: Flaw, #[case] reason: &str) {
    let report = verdict(&Facts {
        flaws: vec![flaw],
        ..covered()
    });
    assert_eq!((report.green, report.gap), (false, 0));
    assert_eq!(report.reasons, [reason]);
    assert_eq!(report.unsound().as_deref(), Some(reason));
}

#[rstest]
#[case::no_items(facts([], []))]
#[case::none_built(facts([item(FUNCTION, 1, windows())], []))]
#[case::none_chosen(Facts { packages: Some(["else".to_owned()].into()), ..covered() })]
fn an_empty_surface_is_red_and_makes_no_excuse_stale(#[case] facts: Facts) {
    let report = excused(&facts, &allowlist([(FUNCTION, None)]));
    assert!(!report.green);
    assert_eq!(
        report.reasons,
        ["the gate found no functions to judge, so nothing was proved"]
    );
}

#[rstest]
#[case::of_a_covered_surface(FUNCTION)]
#[case::of_no_surface("function:std::mem::swap")]
fn a_failed_class_is_red(#[case] owner: &str) {
    let report = verdict(&Facts {
        spaces: vec![space(owner, "ssf")],
        ..covered()
    });
    assert_eq!((report.green, report.gap), (false, 0));
    assert!(report.reasons[0].starts_with("class `c2` of"), "{report:?}");
}

#[test]
fn a_failed_class_is_red_whatever_the_stored_score_says() {
    let mut failed = space(FUNCTION, "ssf");
    failed.report.summary = space(FUNCTION, "sss").report.summary;
    let report = verdict(&Facts {
        spaces: vec![failed],
        ..covered()
    });
    assert_eq!(report.reasons, ["class `c2` of `demo::f` failed"]);
}

#[test]
fn a_complete_space_is_not_listed_as_partial() {
    let report = verdict(&Facts {
        spaces: vec![space(FUNCTION, "ss")],
        ..covered()
    });
    assert_eq!(report.partial_spaces, []);
}

#[test]
fn declarations_that_disagree_are_red() {
    let mut space = classes("sss", "a ⇒ b");
    space.declare(declaration(40, [class("c0", "a ⇒ c")]));
    let report = verdict(&Facts {
        spaces: vec![owned(FUNCTION, &space)],
        ..covered()
    });
    let reason = "tests/all.rs:3 and tests/all.rs:40 disagree on class `c0` of `demo::f`";
    assert_eq!(report.reasons, [reason]);
}

#[rstest]
#[case("cli_command:add", false, false)]
#[case("cli_command:add", true, true)]
#[case("todo add", true, false)]
fn a_space_that_names_no_surface_is_red(
    #[case] written: &str,
    #[case] under_p: bool,
    #[case] green: bool,
) {
    let mut facts = facts([item(COMMAND, 1, Reach::Ran)], [space(written, "uu")]);
    facts.packages = under_p.then(|| ["demo".to_owned()].into());
    let lenient = Policy {
        entry_points_need_space: false,
        ..Policy::default()
    };
    let reason = format!(
        "the space at tests/all.rs:3 names no surface: `{written}`; did you mean `{COMMAND}`?"
    );
    assert_eq!(
        under(&facts, lenient).reasons,
        Vec::from_iter((!green).then_some(reason))
    );
}

#[test]
fn a_green_report_lists_partial_spaces_without_their_values() {
    let facts = Facts {
        spaces: vec![space(FUNCTION, "ssu")],
        ..covered()
    };
    let report = verdict(&facts);
    assert!(report.green);
    assert_eq!(report.partial_spaces[0].summary.unexercised, ["c2"]);
    assert!(json!(facts).to_string().contains("hunter2"));
    assert!(!json!(report).to_string().contains("hunter2"));
    assert!(
        !json!(facts.without_values())
            .to_string()
            .contains("hunter2")
    );
}

#[test]
fn rows_carry_the_verdict_the_reason_and_the_score() {
    let facts = facts([item(COMMAND, 4, Reach::Ran)], [space(COMMAND, "suuu")]);
    let allowlist = allowlist([(COMMAND, None)]);
    let rows = rows_for_with_utfallsrum(&facts, &Policy::default(), &allowlist, TODAY);
    let expected = json!([{
        "run_id": "run-1", "ts_micros": 7, "workspace": "shop", "surface_key": COMMAND,
        "kind": "cli_command", "id": "todo add", "mode": "na", "verdict": "allowlisted",
        "reason": "later", "utfallsrum_covered": 0.25,
        "package": "demo", "place": "src/lib.rs:4", "ran": true,
        "branches_total": null, "branches_taken": null,
    }]);
    assert_eq!(json!(rows), expected);
    assert_eq!(rows[0].verdict.to_string(), "allowlisted");
    assert_eq!(
        rows[0].workspace_surface_key(),
        "shop/cli_command:todo add@na"
    );
}
