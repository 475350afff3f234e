//! The values at a border, and those that a sweep tries.

use rstest::rstest;
use utfallsrum_core::boundary::sweep_values;
use utfallsrum_core::number::{Number, NumberType};

use crate::spaces::values;
use crate::support::{OPERATORS, border};

fn shown(values: &[Number]) -> String {
    Vec::from_iter(values.iter().map(Number::to_string)).join(" ")
}

/// The columns are `<`, `<=`, `>`, `>=`, `==` and `!=`.
#[rstest]
#[case(NumberType::I32, "10", ["9 10", "10 11", "10 11", "9 10", "9 10 11", "9 10 11"])]
#[case(NumberType::U8, "0", ["0", "0 1", "0 1", "0", "0 1", "0 1"])]
#[case(NumberType::U8, "255", ["254 255", "255", "255", "254 255", "254 255", "254 255"])]
#[case(NumberType::I8, "-128", ["-128", "-128 -127", "-128 -127", "-128", "-128 -127", "-128 -127"])]
#[case(NumberType::U128, "0", ["0", "0 1", "0 1", "0", "0 1", "0 1"])]
#[case::between_integers(NumberType::I32, "-2.5", ["-3 -2"; 6])]
#[case::a_float_itself(NumberType::F32, "0.1", ["0.1"; 6])]
#[case::above_the_type(NumberType::U8, "300", [""; 6])]
#[case::below_the_type(NumberType::U128, "-5", [""; 6])]
#[case::no_number(NumberType::F64, "NaN", [""; 6])]
#[case::a_name(NumberType::I8, "-LIMIT", [""; 6])]
fn a_border_has_the_values_on_either_side(
    #[case] ty: NumberType,
    #[case] constant: &str,
    #[case] expected: [&str; 6],
) {
    let values = OPERATORS.map(|operator| shown(&values(&border("x", operator, constant), ty)));
    assert_eq!(values, expected);
}

#[test]
fn the_widest_types_do_not_overflow_at_their_limits() {
    for limit in [i128::MIN.into(), i128::MAX.into(), Number::from(u128::MAX)] {
        let sides =
            OPERATORS.map(|operator| values(&border("x", operator, &limit.to_string()), limit.ty));
        assert!(sides.iter().all(|values| values.contains(&limit)));
        assert!(sweep_values(limit.ty, &[limit]).contains(&limit));
    }
}

#[rstest]
#[case(NumberType::I8, &[], "-128 -1 0 1 127")]
#[case(NumberType::U8, &[9_u8.into(), 10_u8.into(), 255_u8.into()], "0 1 8 9 10 11 254 255")]
#[case(
    NumberType::F32,
    &[1_f32.into()],
    "-inf -3.4028235e38 -1 0 0.99999994 1 1.0000001 3.4028235e38 inf NaN"
)]
fn a_sweep_tries_the_neighbours_the_small_numbers_and_the_limits(
    #[case] ty: NumberType,
    #[case] boundaries: &[Number],
    #[case] expected: &str,
) {
    assert_eq!(shown(&sweep_values(ty, boundaries)), expected);
}
