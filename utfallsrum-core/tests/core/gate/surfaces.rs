//! When one surface is covered.

use rstest::rstest;
use utfallsrum_core::gate::{FunctionFacts, Owner, Policy, Reach, Surface};
use utfallsrum_core::model::Part;

use super::support::*;

const TOOL: &str = "mcp_tool:search@na";
const TAB: &str = "viz_tab:Bench@thin";
const ONE_OF_TWO: &str = "swept 1 of the 2 classes it needs";
const NO_SPACE: &str = "ran, but has no outcome space";
const NO_HIT: &str = "no hit on it passed";

fn min_classes(min_classes: usize) -> Policy {
    Policy {
        min_classes,
        ..Policy::default()
    }
}

fn complete(min: usize) -> Policy {
    Policy {
        require_complete: true,
        ..min_classes(min)
    }
}

fn no_spaces() -> Policy {
    Policy {
        entry_points_need_space: false,
        ..Policy::default()
    }
}

#[rstest]
#[case(FUNCTION, None, min_classes(2), "covered")]
#[case(FUNCTION, Some("s"), min_classes(2), "covered")]
#[case(FUNCTION, Some("u"), min_classes(2), "swept 0 of the 1 class it needs")]
#[case(FUNCTION, Some("su"), min_classes(2), ONE_OF_TWO)]
#[case(FUNCTION, Some("suu"), min_classes(2), ONE_OF_TWO)]
#[case(FUNCTION, Some("sf"), min_classes(2), ONE_OF_TWO)]
#[case(FUNCTION, Some("ssu"), min_classes(2), "covered")]
#[case(
    FUNCTION,
    Some("ssu"),
    min_classes(3),
    "swept 2 of the 3 classes it needs"
)]
#[case(FUNCTION, Some("suxx"), min_classes(2), ONE_OF_TWO)]
#[case(
    FUNCTION,
    Some("xx"),
    min_classes(2),
    "swept 0 of the 1 class it needs"
)]
#[case(
    FUNCTION,
    Some("ssu"),
    complete(2),
    "1 unswept, and `require-complete` is on"
)]
#[case(FUNCTION, Some("sss"), complete(2), "covered")]
#[case(FUNCTION, None, complete(2), "covered")]
#[case(FUNCTION, Some("uu"), complete(0), "covered")]
#[case(COMMAND, None, min_classes(2), NO_SPACE)]
#[case(COMMAND, Some("s"), min_classes(2), ONE_OF_TWO)]
#[case(COMMAND, Some("sxx"), min_classes(2), ONE_OF_TWO)]
#[case(COMMAND, Some("ssu"), min_classes(2), "covered")]
#[case(COMMAND, Some("su"), min_classes(1), "covered")]
#[case(COMMAND, None, min_classes(0), "covered")]
#[case(COMMAND, None, no_spaces(), "covered")]
#[case(COMMAND, Some("s"), no_spaces(), "covered")]
#[case(COMMAND, Some("su"), no_spaces(), ONE_OF_TWO)]
fn a_surface_that_ran(
    #[case] key: &str,
    #[case] letters: Option<&str>,
    #[case] policy: Policy,
    #[case] expected: &str,
) {
    let spaces = letters.map(|letters| space(key, letters));
    let report = under(&facts([item(key, 1, Reach::Ran)], spaces), policy);
    assert_eq!(finding(&report), expected);
    assert_eq!(report.green, expected == "covered");
}

#[rstest]
#[case(Reach::NotRun, "never ran")]
#[case(unmeasurable(), "cannot be measured: it is naked")]
#[case(feature_off(), r#"left out by a feature: needs feature = "tls""#)]
#[case(windows(), "not built")]
fn no_space_makes_up_for_not_having_run(
    #[case] reach: Reach,
    #[case] expected: &str,
    #[values(0, 2)] min: usize,
) {
    let facts = facts([item(FUNCTION, 1, reach)], [space(FUNCTION, "sss")]);
    assert_eq!(finding(&under(&facts, min_classes(min))), expected);
}

#[rstest]
#[case(true, true, NO_SPACE)]
#[case(true, false, "covered")]
#[case(false, true, "covered")]
fn pub_fn_asks_only_the_api_for_spaces(
    #[case] required: bool,
    #[case] public: bool,
    #[case] expected: &str,
) {
    let policy = Policy {
        public_functions_need_space: required,
        ..Policy::default()
    };
    let function = Surface {
        public,
        ..item(FUNCTION, 1, Reach::Ran)
    };
    assert_eq!(finding(&under(&facts([function], []), policy)), expected);
}

#[test]
fn a_function_that_is_public_in_any_run_needs_a_space() {
    let policy = Policy {
        public_functions_need_space: true,
        ..Policy::default()
    };
    let runs = [false, true].map(|public| Surface {
        public,
        ..item(FUNCTION, 1, Reach::Ran)
    });
    assert_eq!(finding(&under(&facts(runs, []), policy)), NO_SPACE);
}

#[rstest]
#[case::own_space(TAB, "su", "covered")]
#[case::nothing_hit(TAB, "uu", NO_HIT)]
#[case::failed_hit(TAB, "fu", NO_HIT)]
#[case::undeclared_hit(TAB, "ux", NO_HIT)]
#[case::other_mode("viz_tab:Bench@fat", "ss", NO_HIT)]
#[case::its_handlers_space(FUNCTION, "ss", NO_HIT)]
fn only_a_passed_hit_on_the_surface_is_a_witness(
    #[case] owner: &str,
    #[case] letters: &str,
    #[case] expected: &str,
) {
    let tab = Surface {
        handler: Some("demo::f".to_owned()),
        ..item(TAB, 1, Reach::NeedsHit)
    };
    let report = under(&facts([tab], [space(owner, letters)]), min_classes(0));
    assert_eq!(finding(&report), expected);
}

#[rstest]
#[case::handlers_alone("ss", "", "a ⇒ b", 1.0, "covered")]
#[case::one_class_twice("s", "s", "a ⇒ b", 1.0, ONE_OF_TWO)]
#[case::one_class_each("su", "us", "a ⇒ b", 1.0, "covered")]
#[case::other_spacing("su", "us", "a⇒b", 1.0, "covered")]
#[case::other_contracts("ss", "uu", "c ⇒ d", 0.5, "2 unswept, and `require-complete` is on")]
fn a_handlers_space_serves_its_entry_point(
    #[case] on_handler: &str,
    #[case] on_tool: &str,
    #[case] contract: &str,
    #[case] score: f64,
    #[case] expected: &str,
) {
    let tool = Surface {
        handler: Some("demo::f".to_owned()),
        ..item(TOOL, 1, Reach::Ran)
    };
    let own = (!on_tool.is_empty()).then(|| owned(TOOL, &classes(on_tool, contract)));
    let spaces = [space(FUNCTION, on_handler)].into_iter().chain(own);
    let report = under(&facts([tool], spaces), complete(2));
    assert_eq!(finding(&report), expected);
    assert_eq!(report.rows[0].utfallsrum_covered, Some(score));
}

#[test]
fn an_unresolved_space_serves_nothing_whatever_its_name() {
    let mut namesake = space(COMMAND, "ss");
    namesake.owner = Owner::Unresolved;
    let report = verdict(&facts([item(COMMAND, 1, Reach::Ran)], [namesake]));
    assert_eq!(finding(&report), NO_SPACE);
    assert!(report.notes[0].contains("tests/all.rs:3"), "{report:?}");
}

#[rstest]
#[case::short("Shape::f", "su", None, min_classes(2), false)]
#[case::enough("Shape::f", "ssu", None, min_classes(2), true)]
#[case::incomplete("f", "ssu", None, complete(2), false)]
#[case::no_threshold("f", "uu", None, min_classes(0), true)]
#[case::other_name("Shape::g", "su", None, min_classes(2), true)]
#[case::own_space("f", "su", Some("ss"), min_classes(2), true)]
#[case::own_space_and_strict("f", "su", Some("ss"), complete(2), false)]
fn a_space_does_not_escape_judgement_by_being_unresolved(
    #[case] path: &str,
    #[case] letters: &str,
    #[case] own: Option<&str>,
    #[case] policy: Policy,
    #[case] green: bool,
) {
    let mut unresolved = space(path, letters);
    unresolved.owner = Owner::Unresolved;
    let spaces = [unresolved]
        .into_iter()
        .chain(own.map(|own| space(FUNCTION, own)));
    let report = under(&facts([item(FUNCTION, 1, Reach::Ran)], spaces), policy);
    let doubt =
        "the unresolved space at tests/all.rs:3 is partial, and may be meant for this function";
    assert_eq!(finding(&report), if green { "covered" } else { doubt });
}

/// Findings on one line are of one item in several runs; on two lines, of two items.
#[rstest]
#[case::shards(&[(1, Reach::NotRun), (1, Reach::Ran)], "covered")]
#[case::feature_sets(&[(1, feature_off()), (1, Reach::Ran)], "covered")]
#[case::built_in_one(&[(1, feature_off()), (1, Reach::NotRun)], "never ran")]
#[case::platforms(&[(1, windows()), (1, Reach::NotRun)], "never ran")]
#[case::one_twin_idle(&[(1, Reach::Ran), (2, Reach::NotRun)], "never ran")]
#[case::one_twin_unproven(&[(1, Reach::Ran), (2, Reach::NeedsHit)], NO_HIT)]
#[case::one_twin_unbuilt(&[(1, Reach::Ran), (2, windows())], "covered")]
#[case::one_twin_off(&[(1, Reach::Ran), (2, feature_off())], r#"left out by a feature: needs feature = "tls""#)]
#[case::both_twins_ran(
    &[(1, Reach::Ran), (2, feature_off()), (1, feature_off()), (2, Reach::Ran)], "covered")]
#[case::no_twin_built(&[(1, windows()), (2, feature_off())], r#"left out by a feature: needs feature = "tls""#)]
#[case::a_twin_in_each_shard(
    &[(1, Reach::Ran), (2, Reach::NotRun), (1, Reach::NotRun), (2, Reach::Ran)], "covered")]
#[case::a_twin_in_each_feature_set(
    &[(1, Reach::Ran), (2, feature_off()), (1, feature_off()), (2, Reach::NotRun)], "never ran")]
fn runs_unite_by_any_and_twins_by_all(#[case] findings: &[(u32, Reach)], #[case] expected: &str) {
    let items = (findings.iter()).map(|(line, reach)| item(FUNCTION, *line, reach.clone()));
    assert_eq!(finding(&verdict(&facts(items, []))), expected);
}

#[rstest]
#[case::its_twin("demo::Public::search", feature_off(), true)]
#[case::another_servers("demo::Admin::search", feature_off(), true)]
#[case::another_platforms("demo::Admin::search", windows(), false)]
fn a_handler_that_ran_stands_in_only_for_another_platforms(
    #[case] other: &str,
    #[case] reach: Reach,
    #[case] is_gap: bool,
) {
    let search = |handler: &str, line, reach| Surface {
        handler: Some(handler.to_owned()),
        ..item("mcp_tool:search", line, reach)
    };
    let items = [
        search("demo::Public::search", 1, Reach::Ran),
        search(other, 2, reach),
    ];
    let swept = space("function:demo::Public::search", "ss");
    let report = verdict(&facts(items, [swept]));
    let places = Vec::from_iter(report.gaps.iter().map(|gap| &gap.place));
    assert_eq!(places, Vec::from_iter(is_gap.then_some("src/lib.rs:2")));
}

#[test]
fn a_gap_among_twins_points_at_the_one_that_did_not_run() {
    let mut idle = item(FUNCTION, 1, Reach::NotRun);
    idle.place.column = 40;
    let on_one_line = [item(FUNCTION, 1, Reach::Ran), idle];
    assert_eq!(
        verdict(&facts(on_one_line, [])).gaps[0].place,
        "src/lib.rs:1"
    );
    let apart = [
        item(FUNCTION, 1, Reach::Ran),
        item(FUNCTION, 8, Reach::NotRun),
    ];
    assert_eq!(verdict(&facts(apart, [])).gaps[0].place, "src/lib.rs:8");
}

#[rstest]
#[case(COMMAND, Reach::Ran, r#"surface = "cli_command:todo add""#, "…")]
#[case(COMMAND, Reach::NotRun, r#"surface = "cli_command:todo add""#, "…")]
#[case(TAB, Reach::NeedsHit, r#"surface = "viz_tab:Bench@thin""#, "…")]
#[case(
    "function:demo::Stack::push",
    Reach::Ran,
    "fn = crate::Stack::push(self, item)",
    "crate::Stack::push(…, item) == …"
)]
#[case(
    "function:demo::<Id as Add<u8>>::add",
    Reach::Ran,
    "fn = <Id as Add<u8>>::add(self, item)",
    "<Id as Add<u8>>::add(…, item) == …"
)]
fn a_missing_space_comes_with_its_declaration(
    #[case] key: &str,
    #[case] reach: Reach,
    #[case] subject: &str,
    #[case] assertion: &str,
) {
    let policy = Policy {
        public_functions_need_space: true,
        ..Policy::default()
    };
    let surface = Surface {
        public: true,
        function: Some(FunctionFacts {
            parameters: vec!["self".into(), "item".into()],
            ..FunctionFacts::default()
        }),
        ..item(key, 1, reach)
    };
    let classes = r#"classes(ok = "valid input ⇒ …", bad = "bad input ⇒ …")"#;
    assert_eq!(
        under(&facts([surface], []), policy).gaps[0].declaration,
        Some(format!(
            "#[utfallsrum::outcome_space({subject}, {classes})] \
             /* in the test below: utfallsrum::hit!(ok, {assertion}); */"
        )),
    );
}

#[test]
fn no_declaration_is_offered_where_none_is_needed() {
    let items = [
        item(FUNCTION, 1, Reach::NotRun),
        item(COMMAND, 2, Reach::Ran),
    ];
    let report = verdict(&facts(items, [space(COMMAND, "su")]));
    let declarations: Vec<_> = report.gaps.iter().map(|gap| &gap.declaration).collect();
    assert_eq!(declarations, [&None, &None]);
}

#[test]
fn no_declaration_is_offered_where_having_run_is_enough() {
    let facts = facts([item(COMMAND, 1, Reach::NotRun)], []);
    assert_eq!(under(&facts, min_classes(0)).gaps[0].declaration, None);
}

#[rstest]
#[case(&[true, true, false], "covered")]
#[case(&[true], "covered")]
#[case(&[true, false, false], "swept 1 of the 2 checked classes it needs, and 2 only described")]
#[case(&[false], "swept 0 of the 1 checked class it needs, and 1 only described")]
fn require_checked_counts_no_described_class(#[case] checked: &[bool], #[case] expected: &str) {
    let mut space = space(FUNCTION, &"s".repeat(checked.len()));
    for (class, checked) in space.report.classes.iter_mut().zip(checked) {
        class.checked = *checked;
    }
    let facts = facts([item(FUNCTION, 1, Reach::Ran)], [space]);
    let policy = Policy {
        require_checked: true,
        ..Policy::default()
    };
    assert_eq!(finding(&under(&facts, policy)), expected);
    assert!(verdict(&facts).green);
}

#[test]
fn an_unresolved_space_must_be_complete_where_all_must() {
    let mut unresolved = space("other", "ssu");
    unresolved.owner = Owner::Unresolved;
    let run = facts([item(FUNCTION, 1, Reach::Ran)], [unresolved]);
    assert!(verdict(&run).green);
    assert_eq!(
        under(&run, complete(2)).reasons,
        ["the space `other` at tests/all.rs:3 is partial, and `require-complete` is on"]
    );
}

#[rstest]
fn only_a_checked_call_covers_a_function_without_a_counter(
    #[values(true, false)] is_checked: bool,
) {
    let mut space = space(FUNCTION, "ss");
    space.function_ran = is_checked;
    let surface = item(FUNCTION, 1, Reach::NoCounter("it has none".to_owned()));
    assert_eq!(
        verdict(&facts([surface.clone()], [space.clone()])).green,
        is_checked
    );
    // The call may have been of its twin.
    assert!(!verdict(&facts([surface, item(FUNCTION, 2, Reach::Ran)], [space])).green);
}

#[test]
fn a_class_that_failed_in_one_space_of_a_surface_is_swept_in_none() {
    let surface = Surface {
        handler: Some("demo::f".to_owned()),
        ..item(COMMAND, 1, Reach::Ran)
    };
    let report = verdict(&facts(
        [surface],
        [space(COMMAND, "ss"), space(FUNCTION, "sf")],
    ));
    assert_eq!(finding(&report), "swept 1 of the 2 classes it needs");
}

#[test]
fn the_hit_to_paste_awaits_an_async_function() {
    let function = FunctionFacts {
        parameters: vec!["x".to_owned()],
        is_async: true,
        last_line: 2,
    };
    let surface = Surface {
        public: true,
        function: Some(function),
        ..item(FUNCTION, 1, Reach::Ran)
    };
    let policy = Policy {
        public_functions_need_space: true,
        ..Policy::default()
    };
    let declaration = under(&facts([surface], []), policy)
        .gaps
        .remove(0)
        .declaration;
    assert!(
        declaration
            .unwrap()
            .contains("hit!(ok, crate::f(x).await == …)")
    );
}

#[test]
fn members_that_were_not_tested_are_named_with_the_command_that_tests_them() {
    let mut run = facts([item(FUNCTION, 1, Reach::NotRun)], []);
    run.packages = Some(["demo".to_owned()].into());
    run.untested_dependents = ["app".to_owned()].into();
    let report = verdict(&run);
    assert!(report.notes[0].ends_with("may cover a gap: `app`"));
    assert!(report.hints[1].starts_with("`cargo utfallsrum gate -p demo -p app`"));
}

#[test]
fn a_malformed_surface_has_no_namesake_to_offer() {
    let report = verdict(&facts(
        [item(FUNCTION, 1, Reach::Ran)],
        [space("tool:", "ss")],
    ));
    assert!(!report.green && !report.reasons[0].contains("did you mean"));
}

#[rstest]
#[case("x", "swept 1 of the 2 classes it needs")]
#[case("y", "covered")]
fn cells_of_one_name_count_once_only_if_they_split_alike(
    #[case] other: &str,
    #[case] expected: &str,
) {
    let cell = |key, of: &str| {
        let mut space = space(key, "s");
        let (of, pattern) = (of.to_owned(), "0".to_owned());
        space.report.classes[0].parts = vec![Part { of, pattern }];
        space
    };
    let surface = Surface {
        handler: Some("demo::f".to_owned()),
        ..item(COMMAND, 1, Reach::Ran)
    };
    let run = facts([surface], [cell(COMMAND, "x"), cell(FUNCTION, other)]);
    assert_eq!(finding(&verdict(&run)), expected);
}
