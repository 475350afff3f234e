//! The outcome model, and its laws.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use utfallsrum_core::{Outcome, RowStatus, covered_with_utfallsrum};

fn clamp() -> Outcome {
    Outcome::for_fn("clamp01").classes([("neg", "x<0 ⇒ 0.0"), ("big", "x>1 ⇒ 1.0")])
}

#[test]
fn the_first_contract_and_the_first_evidence_stand() {
    let mut outcome = clamp().class("neg", "another");
    outcome.hit("neg", "first").hit("neg", "second");
    let neg = outcome.iter().last().unwrap();
    assert_eq!(
        (&*neg.contract, neg.evidence.as_deref(), neg.exercised),
        ("x<0 ⇒ 0.0", Some("first"), true)
    );
    assert_eq!(
        (outcome.covered(), outcome.unexercised()),
        (0.5, vec!["big".to_owned()])
    );
}

#[test]
fn an_undeclared_hit_joins_both_counts_but_no_threshold() {
    let summary = clamp().hit("neg", "").hit("other", "").summary();
    assert_eq!((summary.declared, summary.exercised), (3, 2));
    assert_eq!(summary.undeclared_hits, ["other"]);
    assert!(summary.meets_threshold(1) && !summary.meets_threshold(2));
}

#[test]
fn nothing_declared_scores_zero_and_an_empty_contract_is_a_declaration() {
    let mut outcome = Outcome::for_fn("f");
    outcome.hit("a", "");
    assert!(outcome.covered() == 0.0 && !outcome.is_complete() && !outcome.declares("a"));
    let outcome = outcome.class("a", "");
    assert!(outcome.is_complete() && outcome.declares("a"));
}

#[test]
fn a_merge_keeps_the_smaller_of_two_texts() {
    let with = |text| Outcome::for_fn("f").class("a", text).hit("a", text).clone();
    assert_eq!(merged(with("b"), &with("a")), with("a"));
}

#[test]
fn rows_are_sorted_and_end_with_the_rollup() {
    let mut outcome = clamp().class("unit", "within");
    outcome
        .hit("neg", "clamp01(-0.5) == 0.0")
        .hit("unit", "")
        .fail("unit");
    let rows = outcome.to_rows();
    let shown = Vec::from_iter(
        rows.iter()
            .map(|r| (&*r.test_name, r.status.as_str(), r.metric)),
    );
    let expected = [
        ("big", "listed", 0.0),
        ("neg", "pass", 1.0),
        ("unit", "fail", 0.0),
        ("clamp01/utfallsrum", "fail", 1.0 / 3.0),
    ];
    assert_eq!(shown, expected);
    assert_eq!(outcome.failed(), ["unit"]);
    assert!(
        rows.iter()
            .all(|row| row.suite == "clamp01" && row.aspect == "utfallsrum")
    );
    assert_eq!(rows[1].message, "x<0 ⇒ 0.0; evidence: clamp01(-0.5) == 0.0");
    assert_eq!(format!("{:5}|", rows[1].status), "pass |");
    assert!(rows[1].status == "pass" && rows[1].status != "fail");
    assert_eq!(
        clamp().hit("neg", "").hit("big", "").to_rows()[2].status,
        RowStatus::Pass
    );
}

#[test]
fn a_threshold_keeps_the_keys_that_ran_and_meet_it() {
    let ran = BTreeSet::from(["one", "two", "none"].map(String::from));
    let two = clamp().hit("neg", "").hit("big", "").summary();
    let summaries = BTreeMap::from([
        ("one".to_owned(), clamp().hit("neg", "").summary()),
        ("two".to_owned(), two.clone()),
        ("never ran".to_owned(), two),
    ]);
    let covered = |min| Vec::from_iter(covered_with_utfallsrum(&ran, &summaries, min));
    assert_eq!(covered(0), ["none", "one", "two"]);
    assert_eq!(covered(1), ["one", "two"]);
    assert_eq!(covered(2), ["two"]);
}

#[derive(Clone, Debug)]
enum Step {
    Declare(String),
    Hit(String),
    Fail(String),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        4 => "[a-d]".prop_map(Step::Declare),
        4 => "[a-d]".prop_map(Step::Hit),
        1 => "[a-d]".prop_map(Step::Fail),
    ];
    prop::collection::vec(step, 0..12)
}

fn build(steps: &[Step], text: &str) -> Outcome {
    steps
        .iter()
        .fold(Outcome::for_fn("f"), |mut outcome, step| {
            match step {
                Step::Declare(name) => return outcome.class(name, text),
                Step::Hit(name) => _ = outcome.hit(name, text),
                Step::Fail(name) => outcome.fail(name),
            }
            outcome
        })
}

fn merged(mut ours: Outcome, theirs: &Outcome) -> Outcome {
    ours.merge(theirs);
    ours
}

proptest! {
    #![proptest_config(crate::support::seeded(256))]

    #[test]
    fn the_score_is_a_share(steps in steps()) {
        let outcome = build(&steps, "");
        prop_assert!((0.0..=1.0).contains(&outcome.covered()));
        prop_assert_eq!(outcome.is_complete(), outcome.covered() == 1.0);
        prop_assert_eq!(outcome.exercised() + outcome.unexercised().len(), outcome.declared());
    }

    #[test]
    fn order_never_matters((steps, shuffled) in steps().prop_flat_map(|s| (Just(s.clone()), Just(s).prop_shuffle()))) {
        prop_assert_eq!(build(&steps, ""), build(&shuffled, ""));
    }

    #[test]
    fn merging_is_commutative_and_idempotent(a in steps(), b in steps()) {
        let together = build(&[a.clone(), b.clone()].concat(), "");
        let (a, b) = (build(&a, "one"), build(&b, "other"));
        let both = merged(a.clone(), &b);
        prop_assert_eq!(both.summary(), together.summary());
        prop_assert_eq!(&both, &merged(b.clone(), &a));
        prop_assert_eq!(&both, &merged(both.clone(), &b));
    }

    #[cfg(feature = "serde")]
    #[test]
    fn a_summary_round_trips(steps in steps()) {
        let summary = build(&steps, "").summary();
        let json = serde_json::to_string(&summary).unwrap();
        prop_assert_eq!(summary, serde_json::from_str(&json).unwrap());
    }
}
