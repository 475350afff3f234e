//! The arithmetic notation, and the numbers that it compares.

use proptest::prelude::*;
use rstest::rstest;
use utfallsrum_core::notation::{Arithmetic, Expected, Literal, NotationError};
use utfallsrum_core::number::{Number, NumberType};

use crate::spaces::parse;

fn arithmetic(text: &str) -> Arithmetic {
    parse(text, &[]).unwrap().unwrap()
}

fn admits(text: &str, x: impl Into<Number>) -> bool {
    arithmetic(text)
        .guard
        .unwrap()
        .holds(&[Some(x.into())], &None)
}

#[rstest]
#[case("x<0", [true, false, false])]
#[case("x <= 0", [true, true, false])]
#[case("0 ≥ x", [true, true, false])]
#[case("input > 0", [false, false, true])]
#[case("x >= -0", [false, true, true])]
#[case("0 < x", [false, false, true])]
#[case("x = 0 → anything", [false, true, false])]
#[case("x == −1 -> 0", [true, false, false])]
#[case("x ≠ 0", [true, false, true])]
#[case("-x > 0", [true, false, false])]
#[case("-x >= -0.5", [true, true, false])]
#[case("x < -x", [true, false, false])]
#[case("-1 < x ≤ 1", [false, true, true])]
#[case("x != 0 && x < 1 or x = 1", [true, false, true])]
#[case("x = -1 || x > -1 and x < 1", [true, true, false])]
#[case("-0.5 < x < .5", [false, true, false])]
#[case("x < 5e-1", [true, true, false])]
#[case("x < 0b1_u8", [true, true, false])]
fn a_guard_holds_where_it_says(#[case] guard: &str, #[case] expected: [bool; 3]) {
    assert_eq!([-1_i8, 0, 1].map(|x| admits(guard, x)), expected);
    assert_eq!([-1.0_f32, -0.0, 1.0].map(|x| admits(guard, x)), expected);
    assert_eq!([0_u128, 1].map(|x| admits(guard, x)), expected[1..]);
}

#[test]
fn a_number_meets_a_float_in_its_type_and_an_integer_exactly() {
    assert!(admits("x = 0.1", 0.1_f32) && admits("x = 0.1", 0.1_f64));
    assert!(!admits("x = 0.1", f64::from(0.1_f32)));
    assert!(admits("x > 9007199254740992", 9_007_199_254_740_993_u64));
    assert!(admits(
        "x = 340282366920938463463374607431768211455",
        u128::MAX
    ));
    assert!(admits(
        "x = -170141183460469231731687303715884105728",
        i128::MIN
    ));
    assert!(admits("-1e50 < x < 1e50", i128::MAX) && admits("-1e50 < x < 1e50", i128::MIN));
    assert!(admits("x < 1e50", u128::MAX) && admits("x < 256", u8::MAX));
    assert!(admits("x = 1.5e3", 1500_usize) && admits("x = 0xf32", 0xf32_isize));
    assert!(admits("x = 0o17", 15_u16) && admits("x = 1f32", 1_i16));
    assert!(admits("x ≠ 0", f64::NAN) && !admits("x < 0 or x ≥ 0", f64::NAN));
    assert!(admits("x ≠ x", f32::NAN) && !admits("x = x", f32::NAN));
}

#[rstest]
#[case("x", 2.0, 2.0, true)]
#[case("x", 2.0, -2.0, false)]
#[case("x", f64::NAN, f64::NAN, true)]
#[case("x", f64::NAN, 0.0, false)]
#[case("x", 0.0, f64::NAN, false)]
#[case("-x", 2.0, -2.0, true)]
#[case("0.0", 2.0, -0.0, true)]
#[case("0 < output < x", 2.0, 1.0, true)]
#[case("x < -out", 2.0, -2.0, false)]
#[case("out ≥ x", f64::NAN, f64::NAN, false)]
fn a_result_holds_where_it_says(
    #[case] result: &str,
    #[case] x: f64,
    #[case] out: f64,
    #[case] holds: bool,
) {
    let Some(Expected::Number(result)) = arithmetic(&format!("x ≠ 1 ⇒ {result}")).result else {
        panic!("not arithmetic");
    };
    assert_eq!(result.holds(&[Some(x.into())], &Some(out.into())), holds);
}

#[test]
fn a_result_may_be_a_bool() {
    assert_eq!(
        arithmetic("x < 0 ⇒ true").result,
        Some(Expected::Bool(true))
    );
}

#[rstest]
fn words_are_words(
    #[values(
        "",
        "empty list ⇒ an error",
        "2xx ⇒ ok",
        "|x| < 1 ⇒ x",
        "x is 0",
        "⇒ 0",
        "x.len() = 0",
        "<empty>",
        "list of len > 3",
        "end - start > 0",
        "len >",
        "x < 1e99999"
    )]
    text: &str,
) {
    assert_eq!(parse(text, &[]), Ok(None));
}

#[rstest]
fn a_result_outside_the_notation_is_not_checked(
    #[values("an error", "x + 1", "x - 1", "out = x - 1", "None", "len = 0", "")] result: &str,
) {
    assert_eq!(arithmetic(&format!("x < 0 ⇒ {result}")).result, None);
}

#[rstest]
#[case("x << 0 ⇒ 0", NotationError::Malformed("x << 0".into()))]
#[case("x =< 0", NotationError::Malformed("x =< 0".into()))]
#[case("0 ⇒ 1", NotationError::Malformed("0".into()))]
#[case("x < 10-1", NotationError::Malformed("x < 10-1".into()))]
#[case("x < -<", NotationError::Malformed("x < -<".into()))]
#[case("x < - and x > 0", NotationError::Malformed("x < - and x > 0".into()))]
#[case("x < --", NotationError::Malformed("x < --".into()))]
#[case("0 < 1", NotationError::Malformed("0 < 1".into()))]
#[case("x < 0 and", NotationError::Malformed("x < 0 and".into()))]
#[case("x < 0 ⇒ out <", NotationError::Malformed("out <".into()))]
#[case("n < m or n = 0 ⇒ 0", NotationError::UnknownNames(vec!["n".into(), "m".into()]))]
#[case("n =< 0 ⇒ 0", NotationError::Malformed("n =< 0".into()))]
#[case("x < 0 ⇒ x == 0", NotationError::NoResult("x == 0".into()))]
#[case("x < 0 ⇒ out", NotationError::NoResult("out".into()))]
#[case("out < 0 ⇒ x", NotationError::OutputInGuard)]
fn a_slip_is_an_error(#[case] text: &str, #[case] error: NotationError) {
    assert_eq!(parse(text, &[]), Err(error));
}

#[test]
fn an_error_names_what_is_no_parameter() {
    let message = |text| parse(text, &[]).unwrap_err().to_string();
    assert_eq!(message("n < 0"), "`n` is not a parameter");
    assert_eq!(message("n < m"), "`n`, `m` are not parameters");
}

#[test]
fn declared_names_replace_x() {
    let names = ["a", "_", "out"].map(String::from);
    let guard = parse("a < out", &names).unwrap().unwrap().guard.unwrap();
    assert!(guard.holds(&[Some(1_u8.into()), None, Some(1.5_f32.into())], &None));
    assert!(!guard.holds(&[Some(1_u8.into())], &None));
    assert_eq!(
        Vec::from_iter(guard.pairs().map(|(a, _, b)| (a, b))),
        [(0, 2)]
    );
    assert!(parse("x < 0", &names).is_err() && parse("_ < 0", &names).is_err());
    assert_eq!(
        arithmetic("x < 0 ⇒ false").result,
        Some(Expected::Bool(false))
    );
    assert_eq!(arithmetic("out > 0").guard, None);
}

#[test]
fn a_term_compares_values_and_not_their_bits() {
    let holds = |result: &str, x: Number, out: Number| {
        let parsed = arithmetic(&format!("x ≠ 1 ⇒ {result}")).result;
        matches!(parsed, Some(Expected::Number(result)) if result.holds(&[Some(x)], &Some(out)))
    };
    assert!(holds("x", 2_u8.into(), 2.0.into()));
    assert!(!holds("x", 2_u64.into(), f64::from_bits(2).into()));
    assert!(!holds("-x", 2.into(), 2.into()) && !holds("out > x", 2.into(), 2.into()));
    assert!(holds("x = out", f32::NAN.into(), f32::NAN.into()));
    assert!(holds("-out = -x", 2.into(), 2.into()));
}

#[test]
fn each_comparison_reads_its_own_parameter() {
    let names = ["a", "b"].map(String::from);
    let guard = parse("a > 0 and b < 0 and a ≠ 2 or b = 1", &names);
    let guard = guard.unwrap().unwrap().guard.unwrap();
    for (a, b) in (-1..3).flat_map(|a| (-1..3).map(move |b| (a, b))) {
        let holds = guard.holds(&[Some(a.into()), Some(b.into())], &None);
        assert_eq!(holds, a > 0 && b < 0 && a != 2 || b == 1, "{a} {b}");
    }
}

#[test]
fn a_literal_is_a_value_only_of_the_types_that_have_it() {
    let value = |text, ty| Literal::parse(text).unwrap().value(ty);
    assert_eq!(value("-1_0i8", NumberType::I8), Some((-10_i8).into()));
    assert_eq!(value("-0", NumberType::U128), Some(0_u128.into()));
    assert_eq!(value("2.50e+1", NumberType::U8), Some(25_u8.into()));
    for text in ["-1", "0.5", "-0.5", "1e50"] {
        assert_eq!(
            [NumberType::U8, NumberType::U128].map(|ty| value(text, ty)),
            [None; 2]
        );
    }
    assert_eq!(
        ["inf", "+1", "0x", "1e", "."].map(Literal::parse),
        [const { None }; 5]
    );
}

proptest! {
    #![proptest_config(crate::support::seeded(2000))]

    #[test]
    fn the_parser_never_panics(text in prop_oneof![".*", "([-−+<>=!&|≤⇒.e_ 019xb]|0x|out|and|1e999|u8){0,16}"]) {
        if let Ok(Some(Arithmetic { guard: Some(guard), .. })) = parse(&text, &[]) {
            prop_assert!(guard.names().count() > 0);
        }
    }

    #[test]
    fn a_guard_agrees_with_rust(x in -40_i64..40, quarters in -160_i32..160) {
        let limit = f64::from(quarters) / 4.0;
        prop_assert_eq!(admits(&format!("x < {limit}"), x), (x as f64) < limit);
        prop_assert_eq!(admits(&format!("x ≤ {limit}"), x), x as f64 <= limit);
        prop_assert_eq!(Number::from(x).compare(&limit.into(), false), (x as f64).partial_cmp(&limit));
    }

    #[test]
    fn a_number_reads_back_as_it_is_shown(float: f32, integer: u128) {
        for (number, ty) in [(Number::from(float), NumberType::F32), (integer.into(), NumberType::U128)] {
            prop_assert_eq!(Literal::parse(&number.to_string()).unwrap().value(ty), Some(number));
        }
        prop_assert_eq!(f32::from(Number::from(float)), float);
    }
}
