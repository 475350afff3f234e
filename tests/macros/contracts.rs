use utfallsrum::{hit, outcome_space};

use crate::{assert_complete, is_swept};

#[derive(Debug, PartialEq)]
enum DivError {
    Zero,
}

fn div(a: i32, b: i32) -> Result<i32, DivError> {
    if b == 0 {
        Err(DivError::Zero)
    } else {
        Ok(a / b)
    }
}

#[outcome_space(fn = div(a, b), classes(
    zero = b == 0 => Err(DivError::Zero),
    overflow = a == i32::MIN && b == -1 => panics "overflow",
    exact = a % b == 0 => matches Ok(q) if q * b == a,
    rounded = else => |out| { let Ok(q) = out else { return false }; (q * b).abs() < a.abs() },
))]
#[test]
fn any_picks_the_first_class_whose_guard_holds() {
    let table = [
        ("zero", 1, 0),
        ("overflow", i32::MIN, -1),
        ("exact", 6, 3),
        ("rounded", 7, 2),
    ];
    for (class, a, b) in table {
        assert!(!is_swept("div", class));
        let () = hit!(_, div(a, b));
        assert!(is_swept("div", class));
    }
    hit!(_, div(i32::MIN, -1) == Ok(0));
    hit!(_, div(4, 2) == Ok(2), "with a message");
    hit!(rounded, div(-7, 2));
    assert_eq!(hit!(exact, div(8, 2)).unwrap(), 4);
}

fn parse(text: &str) -> Result<u8, std::num::ParseIntError> {
    text.parse()
}

#[outcome_space(fn = parse(text), classes(
    described = "never fits",
    unchecked = text.len() == 1,
    bad = _ => matches Err(_),
    good = !text.is_empty() => matches Ok(_),
))]
#[test]
fn a_class_guarded_by_any_fits_when_its_result_does() {
    let swept = || ["unchecked", "bad", "good"].map(|class| is_swept("parse", class));
    hit!(_, parse("7"));
    assert_eq!(swept(), [false, false, true]);
    hit!(_, parse("many"));
    assert_eq!(swept(), [false, true, true]);
    hit!(_, parse("7") == Ok(7));
    assert_eq!(swept(), [true, true, true]);
    assert!(!is_swept("parse", "described"));
    hit!(described, parse("").is_err());
}

fn widen<T: Into<i128>>(x: T) -> i128 {
    x.into()
}

fn negate(x: f32) -> f64 {
    -f64::from(x)
}

#[outcome_space(fn = widen, classes(
    negative = "x<0 ⇒ out < 0",
    exact = "input > 9007199254740992 and input ≠ 0xFFFF_FFFF_FFFF_FFFF → output == input",
    between = "0.5 < x < 1.5 || x = 1e2 => x",
))]
#[outcome_space(fn = negate(n), classes(tenth = "n = 0.1 ⇒ -n", other = "n != 0.1 ⇒ -n"))]
#[test]
fn arithmetic_is_exact_for_every_type() {
    hit!(negative, widen(-1_i8));
    hit!(exact, widen(9_007_199_254_740_993_u64));
    hit!(between, widen(1_u8));
    hit!(between, widen(100_i64));
    hit!(tenth, negate(0.1));
    hit!(other, negate(f32::NAN));
    assert_complete("widen");
    assert_complete("negate");
}

fn counted(x: u8) -> u8 {
    x
}

#[outcome_space(fn = counted, classes(#[at_least(400)] any = "x ≥ 0 ⇒ x", #[at_least(400)] shared = x > 0 => x))]
#[test]
fn hits_on_other_threads_count() {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for x in 1..=100 {
                    hit!(any, counted(x));
                    hit!(shared, [x].into_iter().all(|x| counted(x) == x));
                }
            });
        }
    });
    assert_complete("counted");
}

fn guard_only(x: u8) -> u8 {
    100 / x
}

#[outcome_space(fn = guard_only, classes(zero = x == 0))]
#[test]
fn a_test_may_catch_the_panic_itself() {
    hit!(zero, std::panic::catch_unwind(|| guard_only(0)).is_err());
    assert_complete("guard_only");
}

fn offered(x: i8) -> i8 {
    x
}

#[outcome_space(fn = offered, classes(
    negative = "out < 0",
    small = x < 10 => x.max(0),
    even = _ => |out| out % 2 == 0,
))]
#[test]
fn an_earlier_quoted_result_takes_the_hit_from_a_guard_that_holds() {
    let swept = || ["negative", "small", "even"].map(|class| is_swept("offered", class));
    hit!(_, offered(-2));
    assert_eq!(swept(), [true, false, false]);
    hit!(_, offered(2));
    assert_eq!(swept(), [true, true, false]);
    hit!(_, offered(20));
    assert_complete("offered");
}

fn nested(x: u8) -> u8 {
    x
}

#[outcome_space(fn = nested, classes(#[at_least(50)] even = x % 2 == 0 => x, #[at_least(50)] odd = else => x))]
#[test]
fn many_hits_with_calls_in_closures_may_be_open_at_once() {
    fn descend(depth: u8) -> bool {
        if depth > 0 {
            hit!(
                _,
                [depth].iter().all(|x| nested(*x) == *x) && descend(depth - 1)
            );
        }
        true
    }
    descend(100);
    assert_complete("nested");
}
