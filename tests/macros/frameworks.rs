//! The attribute leaves other test macros to do their work.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;
use test_case::test_case;
use utfallsrum::{hit, outcome_space};

use crate::is_swept;

fn parity(x: u32) -> u32 {
    x % 2
}

use {parity as by_case, parity as by_property, parity as by_table};

#[outcome_space(fn = by_table, classes(even = x % 2 == 0 => 0, odd = else => 1))]
#[rstest]
#[case("even", 2)]
#[case("odd", 3)]
fn with_rstest(#[case] class: &str, #[case] x: u32) {
    hit!(_, by_table(x));
    assert!(is_swept("by_table", class));
}

#[outcome_space(fn = by_case, classes(any = "out < 2"))]
#[test_case(2 => 0)]
#[test_case(3 => 1)]
fn with_test_case(x: u32) -> u32 {
    hit!(any, by_case(x))
}

#[outcome_space(fn = by_property, classes(#[at_least(50)] even = x % 2 == 0 => 0, #[at_least(50)] odd = else => 1))]
mod with_proptest {
    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn inputs_fall_into_classes(x: u32) {
            prop_assert!(hit!(_, by_property(x)) < 2);
        }
    }
}

#[test]
fn every_test_is_listed_under_its_usual_name() {
    let mut list = std::process::Command::new(std::env::current_exe().unwrap());
    let listed = list.args(["--list", "frameworks::with"]).output().unwrap();
    let expected = "\
frameworks::with_proptest::inputs_fall_into_classes: test
frameworks::with_rstest::case_1: test
frameworks::with_rstest::case_2: test
frameworks::with_test_case::test_case_1_2_expects_0: test
frameworks::with_test_case::test_case_2_3_expects_1: test

5 tests, 0 benchmarks
";
    assert_eq!(String::from_utf8_lossy(&listed.stdout), expected);
    assert_eq!(String::from_utf8_lossy(&listed.stderr), "");
}
