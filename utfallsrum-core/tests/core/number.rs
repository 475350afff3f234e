//! Values of every primitive type, and how they compare.

use std::cmp::Ordering;

use utfallsrum_core::number::{Number, NumberType};

#[test]
fn a_type_has_every_value_from_its_lowest_to_its_highest() {
    let limits: [[Number; 2]; 12] = [
        [i8::MIN.into(), i8::MAX.into()],
        [i16::MIN.into(), i16::MAX.into()],
        [i32::MIN.into(), i32::MAX.into()],
        [i64::MIN.into(), i64::MAX.into()],
        [i128::MIN.into(), i128::MAX.into()],
        [u8::MIN.into(), u8::MAX.into()],
        [u16::MIN.into(), u16::MAX.into()],
        [u32::MIN.into(), u32::MAX.into()],
        [u64::MIN.into(), u64::MAX.into()],
        [u128::MIN.into(), u128::MAX.into()],
        [f32::NEG_INFINITY.into(), f32::INFINITY.into()],
        [f64::NEG_INFINITY.into(), f64::INFINITY.into()],
    ];
    for (ty, limits) in NumberType::ALL.into_iter().zip(limits) {
        let (lowest, highest) = ty.ranks().into_inner();
        assert_eq!([ty.at(lowest), ty.at(highest)], limits.map(Some));
        assert!(!limits.iter().any(Number::is_nan));
    }
    assert_eq!(NumberType::U8.at(256), None);
    assert_eq!(NumberType::F32.nan(), Some((-f32::NAN).into()));
    assert_eq!(NumberType::I128.nan(), None);
}

#[test]
fn a_number_converts_back_to_what_it_was() {
    assert_eq!(i8::from(Number::from(-7_i8)), -7);
    assert_eq!(usize::from(Number::from(usize::MAX)), usize::MAX);
    assert_eq!(u128::from(Number::from(u128::MAX)), u128::MAX);
    assert_eq!(f64::from(Number::from(-0.1)), -0.1);
    assert!(f32::from(Number::from(f32::NAN)).is_nan());
    let numbers: [Number; 4] = [3_i8.into(), 3_u128.into(), 3_f32.into(), 3_f64.into()];
    assert_eq!(numbers.map(Number::approximate), [3.0; 4]);
}

#[test]
fn any_two_types_compare_as_their_values_do() {
    let mut numbers: Vec<(f64, Number)> =
        vec![(f64::NAN, f32::NAN.into()), (f64::NAN, f64::NAN.into())];
    for x in [-2_i8, -1, 0, 1, 2] {
        numbers.extend([x.into(), i128::from(x).into()].map(|number| (x.into(), number)));
        numbers.extend(u128::try_from(x).map(|unsigned| (x.into(), unsigned.into())));
    }
    for x in [
        f32::NEG_INFINITY,
        -1.5,
        -1.0,
        -0.0,
        0.25,
        0.5,
        1.0,
        f32::MAX,
        f32::INFINITY,
    ] {
        numbers.extend([x.into(), f64::from(x).into()].map(|number| (x.into(), number)));
    }
    for (a, ours) in &numbers {
        for (b, theirs) in &numbers {
            assert_eq!(
                ours.compare(theirs, false),
                a.partial_cmp(b),
                "{ours:?} {theirs:?}"
            );
            assert_eq!(
                ours.compare(theirs, true),
                a.partial_cmp(&-b),
                "{ours:?} -{theirs:?}"
            );
        }
    }
}

#[test]
fn values_of_different_types_compare_exactly() {
    let compare = |a: Number, b: Number| a.compare(&b, false);
    assert_eq!(
        compare(u64::MAX.into(), (u64::MAX as f64).into()),
        Some(Ordering::Less)
    );
    assert_eq!(
        compare(u128::MAX.into(), (u128::MAX as f64).into()),
        Some(Ordering::Less)
    );
    assert_eq!(
        compare(f64::MAX.into(), f32::INFINITY.into()),
        Some(Ordering::Less)
    );
    assert_eq!(compare(0_u128.into(), 0_i8.into()), Some(Ordering::Equal));
    assert_eq!(
        Number::from(1_u128 << 127).compare(&i128::MIN.into(), true),
        Some(Ordering::Equal)
    );
}
