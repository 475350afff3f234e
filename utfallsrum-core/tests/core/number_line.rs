//! The boundaries, ranges and gaps in the report of a space.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use rstest::rstest;
use utfallsrum_core::notation::{Operator, parse};
use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::Fact;
use utfallsrum_core::report::SpaceReport;

use crate::support::*;

/// The report of a space whose classes are named `a`, `b` and so on.
fn report(contracts: &[&str], facts: &[Fact]) -> SpaceReport {
    let classes = ('a'..)
        .zip(contracts)
        .map(|(name, contract)| class(&name.to_string(), contract));
    space_of(&Vec::from_iter(classes), facts).report("f")
}

#[rstest]
#[case(NumberType::I32, &["x < 0", "x > 10"], &["0 ≤ x ≤ 10"])]
#[case(NumberType::I32, &["0 < x < 5", "5 < x < 9"], &["x ≤ 0", "x = 5", "x ≥ 9"])]
#[case(NumberType::I32, &["x ≤ 0", "x ≥ 1"], &[])]
#[case(NumberType::F64, &["x ≤ 0", "x ≥ 1"], &["0 < x < 1", "x = NaN"])]
#[case(NumberType::F64, &["x < 0", "x > 1"], &["0 ≤ x ≤ 1", "x = NaN"])]
#[case(NumberType::F32, &["0 ≤ x ≤ 1"], &["x < 0", "x > 1", "x = NaN"])]
#[case(NumberType::F32, &["x ≠ 0"], &["x = 0"])]
#[case(NumberType::U8, &["x ≥ 0"], &[])]
#[case(NumberType::U8, &["x > 300"], &["any x"])]
#[case(NumberType::U128, &["x < 0", "x = 7"], &["x ≤ 6", "x ≥ 8"])]
#[case(NumberType::F32, &["x < 0 => 0", "else => 1"], &[])]
fn a_gap_is_a_range_that_no_class_holds(
    #[case] ty: NumberType,
    #[case] contracts: &[&str],
    #[case] gaps: &[&str],
) {
    let report = report(contracts, &[typed("x", ty)]);
    assert!(report.number_line.is_some());
    assert_eq!(report.gaps, gaps);
}

#[rstest]
#[case::two_parameters(&["x < 0", "y < 0"])]
#[case::against_a_parameter(&["x < 0 and x < y"])]
#[case::against_itself(&["x < 0 and x < -x"])]
#[case::words(&["x < 0", "a prime ⇒ itself"])]
#[case::no_type_yet(&["y < 0"])]
fn no_gap_is_claimed_unless_every_guard_is_understood(#[case] contracts: &[&str]) {
    let report = report(contracts, &[typed("x", NumberType::I8)]);
    assert_eq!((report.number_line, report.gaps), (None, Vec::new()));
}

#[test]
fn words_that_start_with_else_hold_no_range() {
    let classes = [class("a", "x < 0"), described("b", "else ⇒ itself")];
    let space = space_of(&classes, &[typed("x", NumberType::I8)]);
    assert_eq!(space.report("f").number_line, None);
}

#[test]
fn a_range_names_each_class_that_holds_it_once() {
    let classes = [
        class("low", "x ≤ 0"),
        class("zero", "x = 0"),
        class("rest", "else => 1"),
    ];
    let mut space = space_of(&classes, &[typed("x", NumberType::I8)]);
    space.declare(declaration(40, classes));
    let line = space.report("f").number_line.unwrap();
    let ranges = (line.ranges.iter()).map(|r| {
        format!(
            "{} ({} to {}): {}",
            r.label,
            r.first,
            r.last,
            r.classes.join(" ")
        )
    });
    assert_eq!(
        Vec::from_iter(ranges),
        [
            "x ≤ -1 (-128 to -1): low",
            "x = 0 (0 to 0): low zero",
            "x ≥ 1 (1 to 127): rest"
        ]
    );
}

#[test]
fn boundaries_are_listed_once_in_order_and_leave_the_score_alone() {
    let facts = [
        hit("a"),
        typed("x", NumberType::I8),
        typed("x", NumberType::U8),
        typed("s.len()", NumberType::U64),
        Fact::Border(border("s.len()", Operator::Greater, "3")),
        seen("x", "9"),
        seen("s.len()", "10"),
    ];
    let report = report(&["0 ≤ x < 10 and y > 0"], &facts);
    assert_eq!(report.boundaries.seen, ["x = 9"]);
    assert_eq!(
        report.boundaries.unseen,
        ["s.len() = 3", "s.len() = 4", "x = -1", "x = 0", "x = 10"]
    );
    assert!(report.summary.complete);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_ranges_tile_the_type_and_agree_with_the_guards(
        comparisons in vec((select(&OPERATORS), -270..270), 1..4),
    ) {
        let write = |(operator, halves): &(Operator, i32)| format!("x {operator} {}", f64::from(*halves) / 2.0);
        let contracts = Vec::from_iter(comparisons.iter().map(write));
        let contracts = Vec::from_iter(contracts.iter().map(String::as_str));
        let guards = Vec::from_iter(contracts.iter().map(|c| parse(c, &[]).unwrap().unwrap().guard.unwrap()));
        let mut values = Vec::new();
        for range in report(&contracts, &[typed("x", NumberType::I8)]).number_line.unwrap().ranges {
            for x in range.first.parse::<i8>().unwrap()..=range.last.parse().unwrap() {
                let held = ('a'..).zip(&guards).filter(|(_, guard)| guard.holds(&[Some(x.into())], &None));
                prop_assert_eq!(String::from_iter(held.map(|(name, _)| name)), range.classes.concat());
                values.push(x);
            }
        }
        prop_assert_eq!(values, Vec::from_iter(i8::MIN..=i8::MAX));
    }
}
