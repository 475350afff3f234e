//! How declarations and facts become a score.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use rstest::rstest;
use utfallsrum_core::Outcome;
use utfallsrum_core::notation::Operator;
use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::{ClassDeclaration, Fact};
use utfallsrum_core::report::{ClassStatus, Disagreement, Values, percent};
use utfallsrum_core::space::Space;

use crate::support::*;

#[rstest]
#[case::no_hit(1, &[], ClassStatus::Unswept)]
#[case::one_hit(1, &[hit("a")], ClassStatus::Swept)]
#[case::no_quota_is_zero(0, &[], ClassStatus::Unswept)]
#[case::one_short(3, &[hit("a"), repeats("a", 1)], ClassStatus::Unswept)]
#[case::just_enough(3, &[hit("a"), repeats("a", 2)], ClassStatus::Swept)]
#[case::two_processes(2, &[hit("a"), hit("a")], ClassStatus::Swept)]
#[case::saturated(u64::MAX, &[hit("a"), repeats("a", u64::MAX)], ClassStatus::Swept)]
#[case::failed_last(1, &[hit("a"), failure("a")], ClassStatus::Failed)]
#[case::failed_first(1, &[failure("a"), hit("a")], ClassStatus::Failed)]
fn a_class_is_swept_by_enough_hits_and_no_failure(
    #[case] at_least: u64,
    #[case] facts: &[Fact],
    #[case] status: ClassStatus,
) {
    let space = space_of(&[quota("a", at_least)], facts);
    let report = space.report("f");
    assert_eq!(report.classes[0].status, status);
    assert_eq!(report.summary.complete, status == ClassStatus::Swept);
    assert_eq!(report.has_failure(), status == ClassStatus::Failed);
    assert_eq!(
        report.outcome(Values::Withheld).failed().len(),
        usize::from(report.has_failure())
    );
    assert_eq!(space.is_touched(), !facts.is_empty());
}

#[test]
fn found_values_sort_among_the_derived_and_a_border_is_placed_from_two_processes() {
    let found = |subject: &str, value: &str| Fact::Found {
        subject: subject.to_owned(),
        value: value.to_owned(),
    };
    let related = |relation: &str, below, above| Fact::Related {
        relation: relation.to_owned(),
        below,
        above,
    };
    let mut space = Space::default();
    space.declare(declaration(1, [class("small", "x < 10")]));
    for fact in [
        typed("x", NumberType::I32),
        found("x", "100"),
        found("c", "'z'"),
        found("x", "-3"),
        found("x", "9"),
        related("x < y", true, false),
        related("x < y", false, true),
        related("x <= y / 2", true, false),
    ] {
        space.apply(fact);
    }
    let boundaries = space.report("f").boundaries;
    assert_eq!(boundaries.seen, ["x = -3", "x = 9", "x = 100", "c = 'z'"]);
    assert_eq!(boundaries.unseen, ["x = 10"]);
    assert_eq!(boundaries.unplaced, ["x <= y / 2"]);
}

#[test]
fn merging_adds_hits_and_uniting_keeps_the_larger_number() {
    let run = |count| space_of(&[quota("a", 5)], &[hit("a"), repeats("a", count)]);
    let (mut merged, mut united) = (run(1), run(1));
    merged.merge(run(2));
    united.unite(run(2));
    let shown = |space: Space| {
        let report = space.report("f");
        (report.classes[0].hits, report.summary.complete)
    };
    assert_eq!([shown(merged), shown(united)], [(5, true), (3, false)]);
}

#[test]
fn declarations_pool_their_classes_and_the_stricter_terms_hold() {
    let mut space = Space::default();
    let later = declaration(40, [quota("c", 1), quota("a", 2), described("b", "_")]);
    space.declare(later.clone());
    space.declare(declaration(3, [quota("b", 1), quota("a", 1)]));
    space.declare(later);
    for fact in [hit("a"), hit("b"), Fact::Called("demo::f".to_owned())] {
        space.apply(fact);
    }
    let report = space.report("f");
    let classes = report.classes.iter();
    assert_eq!(
        Vec::from_iter(classes.map(|c| (&*c.name, c.at_least, c.checked))),
        [("b", 1, false), ("a", 2, true), ("c", 1, true)]
    );
    assert_eq!(report.summary.unexercised, ["a", "c"]);
    assert_eq!(report.places, ["tests/all.rs:3", "tests/all.rs:40"]);
    assert_eq!(space.declarations().len(), 2);
    assert_eq!(Vec::from_iter(space.called()), ["demo::f"]);
}

#[rstest]
#[case::spacing("x<0 ⇒ 0", "x < 0  ⇒ 0", true)]
#[case::spacing_after_quotes(r#"s == "a b" => 0"#, r#"s=="a b"=>0"#, true)]
#[case::spacing_in_quotes(r#"s == "a b" => 0"#, r#"s == "ab" => 0"#, false)]
#[case::another_result("x<0 ⇒ 0", "x<0 ⇒ 1", false)]
fn a_class_whose_declarations_disagree_is_never_swept(
    #[case] ours: &str,
    #[case] theirs: &str,
    #[case] agree: bool,
) {
    let mut space = space_of(&[class("a", ours), class("b", "_")], &[hit("a"), hit("b")]);
    space.declare(declaration(40, [class("a", theirs)]));
    let report = space.report("f");
    let disagreement = (!agree).then(|| Disagreement {
        class: "a".to_owned(),
        contracts: [ours, theirs].map(String::from),
        places: ["tests/all.rs:3", "tests/all.rs:40"].map(String::from),
    });
    assert_eq!(report.disagreements, disagreement.as_slice());
    assert_eq!(
        report.summary.unexercised,
        (!agree).then_some("a").as_slice()
    );
}

#[test]
fn an_undeclared_hit_joins_both_counts_but_no_threshold() {
    let facts = [hit("a"), hit("extra"), repeats("idle", 0)];
    let summary = space_of(&[quota("a", 1), quota("b", 1)], &facts)
        .report("f")
        .summary;
    assert_eq!((summary.exercised, summary.declared), (2, 3));
    assert_eq!(summary.undeclared_hits, ["extra"]);
    assert!(!summary.meets_threshold(2));
    assert_eq!(space_of(&[], &facts).report("f").summary.covered, 0.0);
}

#[rstest]
#[case::never_hit(&[hit("a"), failure("extra")])]
#[case::also_hit(&[hit("a"), hit("extra"), failure("extra")])]
fn a_failure_counts_even_if_its_class_was_never_declared(#[case] facts: &[Fact]) {
    let mut by_hand = Outcome::for_fn("f").class("a", "_");
    by_hand.hit("a", "").fail("extra");
    let report = space_of(&[quota("a", 1)], facts).report("f");
    assert!(report.has_failure());
    assert_eq!(report.summary, by_hand.summary());
    assert_eq!(report.outcome(Values::Withheld).failed(), ["extra"]);
    assert_eq!(space_of(&[], facts).report("f").summary.covered, 0.0);
}

#[rstest]
#[case::of_a_macro("f(key)", "key = 7", ["f(key) with key = 7", "f(key)"])]
#[case::without_values("f(1)", "", ["f(1)", "f(1)"])]
#[case::by_hand("", "key = 7", ["key = 7", ""])]
fn what_a_run_produced_can_be_withheld(
    #[case] source: &str,
    #[case] values: &str,
    #[case] expected: [&str; 2],
) {
    let report = space_of(&[quota("a", 1)], &[hit_showing("a", source, values)]).report("f");
    let evidence = [Values::Shown, Values::Withheld].map(|values| {
        let outcome = report.outcome(values);
        assert_eq!(outcome.summary(), report.summary);
        outcome.iter().find_map(|class| class.evidence).unwrap()
    });
    assert_eq!(evidence, expected);
}

#[test]
fn only_a_hit_that_checked_a_call_proves_that_the_function_ran() {
    let mut space = space_of(&[quota("a", 1)], &[hit("a")]);
    assert!(!space.function_ran());
    space.unite(space_of(
        &[],
        &[Fact::Ran {
            class: "a".to_owned(),
        }],
    ));
    assert!(space.function_ran());
}

#[test]
fn only_a_full_score_is_a_hundred_percent() {
    let scores = [0.0, 1.0 / 3.0, 2.0 / 3.0, 0.999, 1.0];
    assert_eq!(scores.map(percent), [0, 33, 67, 99, 100]);
}

/// What one process could report: a declaration on one of two lines, and some facts.
fn any_process() -> impl Strategy<Value = (u32, Vec<ClassDeclaration>, Vec<Fact>)> {
    let classes = vec![
        class("a", "x < 0"),
        class("a", "x < 1"),
        quota("b", 1),
        quota("b", 3),
    ];
    let facts = vec![
        hit("a"),
        hit_showing("a", "f(2)", ""),
        hit("b"),
        repeats("b", 2),
        failure("b"),
        hit("extra"),
        typed("x", NumberType::I8),
        seen("x", "0"),
        Fact::Border(border("x", Operator::Less, "9")),
        Fact::Called("demo::f".to_owned()),
    ];
    (
        1..3_u32,
        vec(select(classes), 0..3),
        vec(select(facts), 0..6),
    )
}

fn gathered<'a>(
    processes: impl IntoIterator<Item = &'a (u32, Vec<ClassDeclaration>, Vec<Fact>)>,
) -> Space {
    let mut space = Space::default();
    for (line, classes, facts) in processes {
        space.declare(declaration(*line, classes.clone()));
        facts.iter().for_each(|fact| space.apply(fact.clone()));
    }
    space
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn merging_in_any_order_is_applying_every_fact(processes in vec(any_process(), 0..4)) {
        let mut merged = Space::default();
        for process in processes.iter().rev() {
            merged.merge(gathered([process]));
        }
        prop_assert_eq!(merged, gathered(&processes));
    }

    #[test]
    fn uniting_is_commutative_and_idempotent_and_keeps_failures(a in any_process(), b in any_process()) {
        let united = |ours: &Space, theirs: &Space| {
            let mut both = ours.clone();
            both.unite(theirs.clone());
            both
        };
        let merged = gathered([&a, &b]).report("f");
        let (a, b) = (gathered([&a]), gathered([&b]));
        let both = united(&a, &b);
        prop_assert_eq!(&both, &united(&b, &a));
        prop_assert_eq!(&both, &united(&both, &b));
        prop_assert_eq!(both.report("f").has_failure(), merged.has_failure());
    }
}
