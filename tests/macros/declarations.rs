use utfallsrum::{Emit, Outcome, hit, outcome_space};

use crate::{assert_complete, is_swept, row};

fn double(x: i32) -> i32 {
    x * 2
}

fn halve(x: i32) -> i32 {
    x / 2
}

#[outcome_space(fn = double, classes(zero = "x = 0 ⇒ 0", positive = "x > 0 ⇒ out > x"))]
#[outcome_space(fn = halve, classes(zero = "x = 0 ⇒ 0", odd = "rounds toward zero"))]
#[test]
fn stacked_spaces_are_told_apart_by_the_call_or_the_path() {
    hit!(zero, double(0) == 0);
    assert!(!is_swept("halve", "zero"));
    hit!(halve::zero, halve(double(0)) == 0);
    hit!(_, double(4));
    hit!(odd, halve(-3) == -1);
    assert_complete("double");
    assert_complete("halve");
}

fn outer(x: u8) -> u8 {
    x
}

fn inner(x: u8) -> u8 {
    x
}

#[outcome_space(fn = outer, classes(small = "x < 10 ⇒ x", large = "x ≥ 10 ⇒ x"))]
pub(crate) mod reach {
    //! Inner docs and attributes stay first.
    #![allow(dead_code)]

    fn unused() {}

    pub(crate) const IS_VISIBLE: bool = true;

    macro_rules! check {
        ($class:ident, $e:expr, $expected:expr) => {
            utfallsrum::hit!($class, outer($e * 2) == $expected)
        };
    }

    mod nested {
        use super::super::{inner, outer};
        use utfallsrum::{hit, outcome_space};

        #[test]
        fn a_nested_module_and_a_helper_macro_see_the_classes() {
            hit!(small, outer(1) == 1);
            check!(large, 2 + 3, 10);
            crate::assert_complete("outer");
            assert!(crate::row("outer", "large").message.contains("(2 + 3) * 2"));
        }

        #[outcome_space(fn = inner, classes(small = "x < 100 ⇒ x"))]
        #[test]
        fn an_inner_attribute_hides_the_outer_space() {
            hit!(small, inner(50) == 50);
            crate::assert_complete("inner");
        }
    }
}

const _: () = assert!(reach::IS_VISIBLE);

fn named(x: u8) -> u8 {
    x
}

#[outcome_space(fn = named, classes(
    r#type = "x = 0 ⇒ 0",
    utfallsrum = "x = 1 ⇒ 1",
    named = "x = 2 ⇒ 2",
    local = x == 3 => x,
    sweep = "x = 4 ⇒ 4",
    r#plain = "x = 5 ⇒ 5",
))]
#[test]
fn any_identifier_names_a_class() {
    let (local, x, out, hit, numbers) = (3, 0, 0, 1, 2);
    hit!(r#type, named(x) == out);
    hit!(utfallsrum, named(hit) == 1);
    hit!(named, named(numbers) == 2);
    hit!(named::local, named(local) == local);
    hit!(sweep, named(4));
    hit!(plain, named(5));
    assert!(is_swept("named", "type"));
    assert_complete("named");
}

fn configured(x: u8) -> u8 {
    x
}

#[outcome_space(fn = configured, classes(
    /// Documented.
    #[cfg(test)]
    here = x < 10 => x,
    #[cfg(not(test))]
    elsewhere = x < NOT_DEFINED_HERE => x,
    #[cfg(test)]
    #[cfg(target_pointer_width = "16")]
    rest = "x > 10 ⇒ 0",
    #[at_least(3)]
    rest = else => x,
))]
#[test]
fn a_class_takes_docs_cfg_and_a_quota() {
    hit!(here, configured(1));
    for x in 10..13 {
        assert!(!is_swept("configured", "rest"));
        hit!(_, configured(x));
    }
    assert_eq!(
        row("configured", "configured/utfallsrum").message,
        "2 of 2 classes swept"
    );
}

mod item_form {
    use utfallsrum::{hit, outcome_spaces};

    fn first(x: u8) -> u8 {
        x
    }

    fn second(x: u8) -> bool {
        x > 0
    }

    outcome_spaces! {
        fn = first, classes(any = "x ≥ 0 ⇒ x");
        fn = second, classes(#[cfg(test)] any = "x > 0 ⇒ true", zero = "x = 0 -> false");
    }

    #[test]
    fn declares_for_the_rest_of_the_file() {
        hit!(any, first(1));
        hit!(any, second(1));
        hit!(zero, !second(0));
        crate::assert_complete("first");
        crate::assert_complete("second");
    }
}

macro_rules! identity_tests {
    ($($module:ident: $ty:ty = $value:expr;)*) => {$(
        #[outcome_space(fn = same, classes(any = "x ≥ 0 ⇒ x"))]
        mod $module {
            use utfallsrum::hit;

            use self::defined::same;

            mod defined {
                pub fn same(x: $ty) -> $ty {
                    x
                }
            }

            #[test]
            fn a_macro_can_repeat_a_declaration() {
                hit!(any, same($value * $value) == 9 as $ty);
            }
        }
    )*};
}

identity_tests! {
    byte: u8 = 1 + 2;
    float: f64 = 1.0 + 2.0;
}

#[test]
fn a_hand_built_outcome_joins_the_rows() {
    let mut outcome = Outcome::for_fn("built").class("only", "anything");
    outcome.hit("only", "by hand").emit("declarations");
    assert_eq!(
        row("declarations::built", "only").message,
        "anything; evidence: by hand"
    );
}
