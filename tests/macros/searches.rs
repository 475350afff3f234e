//! Borders that a sweep finds by search.

use std::time::Duration;

use proptest::prelude::*;
use utfallsrum::{outcome_space, sweep};

use crate::assert_complete;
use crate::sweeps::{assert_tried, note, tried};

fn bytes(count: u64, unit: u64) -> Option<u64> {
    note(count).checked_mul(unit)
}

#[outcome_space(fn = bytes(count, unit), classes(
    fits = unit == 0 || count <= u64::MAX / unit => Some(count * unit),
    large = else => None,
))]
#[test]
fn it_finds_a_border_that_depends_on_another_argument() {
    sweep!(bytes(_, 1000));
    assert_tried(&["18446744073709551", "18446744073709552"]);
    sweep!(bytes(_, _ in [1 << 32, 1 << 60]));
    assert_tried(&["4294967295", "4294967296", "15", "16"]);
    sweep!(bytes(_, _));
    assert_complete("bytes");
}

fn is_between(n: i128, low: i128, high: i128) -> bool {
    (low..high).contains(&note(n))
}

#[outcome_space(fn = is_between(n, low, high), classes(
    inside = n / 2 >= low / 2 && (n / 2).lt(&(high / 2)) => true,
    outside = else => false,
))]
#[test]
fn it_finds_both_ends_of_any_range_that_no_first_value_is_in() {
    let config = ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(32)
    };
    proptest!(config, |(low in 2..i128::MAX / 4, width in 1..i128::from(u64::MAX))| {
        let (low, high) = (low * 2, (low + width) * 2);
        sweep!(is_between(_, low, high));
        assert_tried(&[low - 1, low, high - 1, high].map(|n| n.to_string()).each_ref().map(String::as_str));
    });
}

fn is_square_of(n: u32, root: u32) -> bool {
    note(n) == root * root
}

#[outcome_space(fn = is_square_of(n, root), classes(square = n == root * root => true, other = else => false))]
#[test]
fn it_finds_the_one_value_of_an_equality() {
    sweep!(is_square_of(_, 111));
    assert_tried(&["12320", "12321", "12322"]);
}

fn third(x: f32) -> bool {
    note(x) * 3.0 < 1.0
}

#[outcome_space(fn = third(x), classes(less = x * 3.0 < 1.0 => true, rest = else => false))]
#[test]
fn it_finds_adjacent_floats() {
    sweep!(third(_));
    assert_tried(&["0.3333333", "0.33333334"]);
}

fn narrow(n: u32) -> Option<u16> {
    note(n).try_into().ok()
}

#[outcome_space(fn = narrow(n), classes(some = _ => matches Some(_), none = _ => None))]
#[test]
fn it_finds_where_the_result_changes_the_class() {
    sweep!(narrow(_));
    assert_tried(&["65535", "65536"]);
}

fn remainder(n: u128) -> u128 {
    note(n) % 3
}

#[outcome_space(fn = remainder(n), classes(none = n % 3 == 0 => 0, one = n % 3 == 1 => 1, two = else => 2))]
#[test]
fn classes_that_alternate_end_the_search_soon_and_the_same_way_each_time() {
    let [first, second] = [(); 2].map(|()| {
        sweep!(remainder(_));
        tried()
    });
    assert!(first.split(' ').count() < 1000);
    assert_eq!(first, second);
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Percent(u8);

impl Percent {
    fn new(value: u8) -> Self {
        assert!(value <= 100);
        Self(value)
    }

    fn is_most(&self) -> bool {
        note(self.0) > 50
    }
}

const HALF: Percent = Percent(50);

#[outcome_space(fn = Percent::is_most(self), classes(most = *self > HALF => true, rest = else => false))]
#[test]
fn a_value_on_which_the_argument_panics_is_skipped() {
    sweep!(Percent::new(_).is_most());
    assert_tried(&["0", "50", "51", "100"]);
    sweep!(Percent::is_most(&Percent::new(_ in [101, 7])));
    assert_eq!(tried(), "7");
}

async fn overtime(shift: Duration, wage: Percent) -> bool {
    note((shift.as_secs(), wage.0));
    (NIGHT..DAY).contains(&shift) && wage > HALF
}

const NIGHT: Duration = Duration::from_secs(8 * 3600);
const DAY: Duration = Duration::from_secs(24 * 3600);

#[outcome_space(fn = overtime(shift, wage), classes(
    paid = (NIGHT..DAY).contains(&shift) && wage > HALF => true,
    unpaid = else => false,
))]
#[tokio::test]
async fn it_searches_the_other_holes_where_it_meets_a_new_outcome() {
    sweep!(overtime(Duration::from_secs(_), Percent::new(_)).await);
    let tried = tried();
    for part in ["(28799,", "(28800,", "(86399,", "(86400,", " 50)", " 51)"] {
        assert!(tried.contains(part), "{part} is not in {tried}");
    }
    assert_complete("overtime");
}

fn is_short(text: &str, limit: usize) -> bool {
    note(text.len()) < limit * 100
}

#[outcome_space(fn = is_short(text, limit), classes(short = text.len() < limit * 100 => true, long = else => false))]
#[test]
fn a_hole_that_is_a_length_stops_short_of_exhausting_memory() {
    sweep!(is_short(&"a".repeat(_), 30));
    assert_tried(&["2999", "3000"]);
    sweep!(is_short(str::from_utf8(&vec![b'a'; _]).unwrap(), 40));
    assert_tried(&["3999", "4000"]);
}
