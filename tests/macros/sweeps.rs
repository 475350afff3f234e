use std::cell::RefCell;
use std::time::Duration;

use utfallsrum::{outcome_space, sweep};

use crate::assert_complete;

thread_local!(static TRIED: RefCell<Vec<String>> = RefCell::default());

pub(crate) fn note<T: std::fmt::Debug>(x: T) -> T {
    TRIED.with_borrow_mut(|tried| tried.push(format!("{x:?}")));
    x
}

pub(crate) fn tried() -> String {
    TRIED.take().join(" ")
}

/// Asserts that each of these was noted, as its `Debug` text, since the last look.
#[track_caller]
pub(crate) fn assert_tried(values: &[&str]) {
    let tried = TRIED.take();
    for value in values {
        assert!(
            tried.iter().any(|it| it == value),
            "{value} is not in {tried:?}"
        );
    }
}

fn byte(x: u8) -> u8 {
    note(x)
}

const LIMIT: u64 = 200;

#[outcome_space(fn = byte, classes(small = "x < 10 ⇒ x", large = u64::from(x) > LIMIT => x, unchecked = x == 50))]
#[test]
fn it_tries_boundaries_neighbours_and_limits_that_fit_a_checked_class() {
    sweep!(byte(_));
    assert_eq!(tried(), "0 1 8 9 201 202 255");
    utfallsrum::hit!(unchecked, byte(50) == 50);
    assert_complete("byte");
}

fn float(x: f32) -> f32 {
    note(x)
}

#[outcome_space(fn = float, classes(low = "x < 0.5 ⇒ x", rest = else => |out| out.is_nan() || *out >= 0.5))]
#[test]
fn a_float_has_adjacent_values_infinities_and_nan() {
    sweep!(float(_));
    let expected = "-inf -3.4028235e38 -1.0 0.0 0.49999997 0.5 0.50000006 1.0 3.4028235e38 inf NaN";
    assert_eq!(tried(), expected);
}

fn clamp(x: i8, low: i8, high: i8) -> i8 {
    note(x).clamp(low, high)
}

#[outcome_space(fn = clamp(x, low, high), classes(
    crossed = low > high => panics,
    below = "x < low ≤ high ⇒ low",
    within = "low ≤ x ≤ high ⇒ x",
    above = low <= high && x > high => high,
))]
#[test]
fn an_argument_that_a_guard_compares_with_is_a_border_too() {
    sweep!(clamp(_, 20, 30));
    assert_eq!(tried(), "-128 -1 0 1 18 19 20 21 29 30 31 32 127");
    sweep!(clamp(_, _, _));
    assert!(tried().split(' ').count() >= 5 * 5 * 5);
    assert_complete("clamp");
}

fn add(a: i32, b: i32) -> i32 {
    a.checked_add(b).unwrap()
}

#[outcome_space(fn = add(a, b), classes(
    negative = a + b < 0 => |out| *out < 0,
    rest = -a.abs() * 2 <= 0 && a - -b >= 0 => a + b,
    wide = a as i64 > 1 << 40 || b > 60 * 60 => a + b,
))]
#[test]
fn an_input_on_which_a_guard_overflows_is_never_passed() {
    sweep!(add(_, _));
    assert_complete("add");
}

struct Scale(u64);

impl Scale {
    async fn apply(&self, label: String, x: u64) -> Option<u64> {
        drop(label);
        x.checked_mul(self.0)
    }
}

#[outcome_space(fn = Scale::apply(self, _, x), classes(fits = x <= u64::MAX / 2 => Some(x * self.0), beyond = else => None))]
#[outcome_space(fn = i16::signum(self), classes(sign = "self < 0 ⇒ -1"))]
#[tokio::test]
async fn it_takes_methods_and_futures() {
    sweep!(Scale(2).apply("label".into(), _).await);
    sweep!(_.signum());
    assert_complete("Scale::apply");
    assert_complete("i16::signum");
}

fn scaled(x: f64, limit: &i32, timeout: Duration) -> f64 {
    x * f64::from(*limit) * timeout.as_secs_f64()
}

const SECOND: Duration = Duration::from_secs(1);

#[outcome_space(fn = scaled(x, limit, timeout), classes(
    none = "limit = 0 and -1 ≤ x ≤ 1 ⇒ 0",
    halved = x + 1.0 == 2.0 && timeout * 2 == SECOND => f64::from(*limit) / 2.0,
))]
#[test]
fn a_guard_may_have_references_and_arithmetic_that_cannot_overflow() {
    sweep!(scaled(_, &0, SECOND / 2));
    assert_complete("scaled");
}

fn overlapping(x: u8) -> u8 {
    x
}

#[outcome_space(fn = overlapping, classes(
    #[at_least(2)] low = "x < 2 ⇒ x",
    #[at_least(2)] lower = x <= 1 => x,
    #[at_least(4)] any = "out ≥ 0",
))]
#[test]
fn an_input_credits_every_class_that_it_fits() {
    sweep!(overlapping(_));
    assert_complete("overlapping");
}
