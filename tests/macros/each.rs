//! `#[each]`, `always`, `else if`, and words with a result.

use std::cell::Cell;

use utfallsrum::{hit, outcome_space, sweep};

use crate::{assert_complete, is_swept};

#[derive(Clone, Copy, Debug)]
enum Unit {
    Byte,
    Kilo,
}

#[derive(Debug, PartialEq)]
enum Error {
    Empty,
    Overflow,
    Unit(String),
}

fn size(count: u64, unit: Unit) -> Result<u64, Error> {
    let factor = if matches!(unit, Unit::Kilo) { 1000 } else { 1 };
    match count {
        0 => Err(Error::Empty),
        _ => count.checked_mul(factor).ok_or(Error::Overflow),
    }
}

#[outcome_space(fn = size(count, unit), always(|out| out.is_err() || count > 0), classes(
    #[each(unit in [Unit::Byte, Unit::Kilo])]
    #[each(count in [1, 2.., never(0)])]
    fits = count > 0 && count <= 1000 => matches Ok(_),
    empty = else if count == 0 => Err(Error::Empty),
    large = else => Err(Error::Overflow),
))]
#[test]
fn a_hit_earns_only_the_cell_that_it_falls_in() {
    let fits = |count, unit| _ = hit!(fits, size(count, unit));
    fits(1, Unit::Kilo);
    fits(1, Unit::Kilo);
    let cells = [
        "Unit::Byte, 1",
        "Unit::Byte, 2..",
        "Unit::Kilo, 1",
        "Unit::Kilo, 2..",
    ];
    let swept = || cells.map(|cell| is_swept("size", &format!("fits[{cell}]")));
    assert_eq!(swept(), [false, false, true, false]);
    fits(7, Unit::Byte);
    assert_eq!(swept(), [false, true, true, false]);
    hit!(_, size(7, Unit::Kilo) == Ok(7000));
    assert_eq!(swept(), [false, true, true, true]);
    hit!(
        fits,
        with(count = 1, unit = Unit::Byte, out = size(count, unit))
    );
    hit!(empty, size(0, Unit::Byte));
    hit!(large, size(u64::MAX, Unit::Kilo));
    assert_complete("size");
}

fn read(text: String) -> Result<u8, Error> {
    match text.parse::<u32>() {
        Ok(number) => number.try_into().map_err(|_| Error::Overflow),
        Err(_) if text.is_empty() => Err(Error::Empty),
        Err(_) => Err(Error::Unit(text)),
    }
}

#[outcome_space(fn = read(text), classes(
    #[each(text.len() in [1, 2, ..])]
    valid = "a small number" => matches Ok(_),
    #[each(out in [Err(Error::Empty), Err(Error::Overflow), Err(Error::Unit(_)), never(Ok(_))])]
    invalid = _ => matches Err(_),
    #[each(text.as_str() in ["0", "00", ..])]
    zero = _ => Ok(0),
))]
#[test]
fn a_list_may_be_of_the_output_or_of_an_argument_that_the_call_consumes() {
    hit!(valid, read("100".into()));
    assert!(!is_swept("read", "valid[1]") && !is_swept("read", "valid[2]"));
    hit!(
        valid,
        ["1", "10"]
            .iter()
            .all(|text| read(text.to_string()).is_ok())
    );
    hit!(invalid, read("300".into()));
    assert!(is_swept("read", "invalid[Err(Error::Overflow)]"));
    assert!(!is_swept("read", "invalid[Err(Error::Empty)]"));
    for text in ["", "kB", "0", "00"] {
        hit!(_, read(text.into()));
    }
    assert_complete("read");
}

fn halve(x: i8) -> i8 {
    assert!(x >= 0, "negative");
    x / 2
}

#[outcome_space(fn = halve(x), always(matches 0..=63), classes(
    #[each(x in [i8::MIN, _])]
    refused = _ => panics "negative",
    #[each(x % 2 in [0, 1, never(_)])]
    #[each(out > 0 in [true, false])]
    halved = x > -1 && x < 100 => x / 2,
    #[each(x in [0, 1.., never(_)])]
    any = "x ≥ 0 ⇒ out ≤ x",
))]
#[test]
fn a_sweep_earns_a_cell_of_each_class_that_an_input_fits() {
    sweep!(halve(_));
    assert_complete("halve");
}

fn name_of(unit: &Unit) -> String {
    format!("{unit:?}")
}

#[outcome_space(fn = name_of(unit), classes(#[each(unit in [Unit::Byte, Unit::Kilo])] named = "its name"))]
#[test]
fn words_may_be_split() {
    // The second hit of a site takes a faster path, and here it falls in another cell.
    for units in [[Unit::Byte], [Unit::Kilo]] {
        hit!(named, units.iter().all(|unit| name_of(unit).len() == 4));
    }
    assert_complete("name_of");
}

fn is_leap(year: u32) -> bool {
    year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))
}

#[outcome_space(fn = is_leap(year), classes(
    fourth_century = year % 400 == 0 => true,
    century = else if year % 100 == 0 => false,
    fourth = else if year % 4 == 0 => true,
    common = else => false,
))]
#[test]
fn else_if_gives_way_to_earlier_guards() {
    sweep!(is_leap(_));
    assert!(!is_swept("is_leap", "century") && !is_swept("is_leap", "fourth"));
    hit!(century, is_leap(1900));
    hit!(_, is_leap(2024));
    assert_complete("is_leap");
}

fn head(list: &[u8]) -> u8 {
    list.first().copied().unwrap_or(0)
}

#[outcome_space(fn = head(list), classes(
    none = list.is_empty() => 0,
    some = else if list[0] > 0 => list[0],
))]
#[test]
fn else_if_is_not_evaluated_once_an_earlier_guard_holds() {
    hit!(_, head(&[]));
    hit!(some, head(&[1]));
    assert_complete("head");
}

fn count(calls: &Cell<u8>) -> u8 {
    calls.replace(calls.get() + 1)
}

#[outcome_space(fn = count(calls), always(old(calls.get())), always(|out| calls.get() == out + 1), classes(
    fresh = "never counted before" => 0,
    used = "counted before",
))]
#[test]
fn always_is_checked_beside_words() {
    let calls = Cell::new(0);
    assert_eq!(hit!(fresh, count(&calls)), 0);
    hit!(used, count(&calls) == 1);
    assert_complete("count");
}

#[outcome_space(fn = Vec::clear(self), classes(any = _ => self.is_empty()))]
#[outcome_space(fn = Vec::push(self, item), classes(last = _ => self.last() == Some(&old(item.clone()))))]
#[test]
fn the_result_of_a_function_that_returns_nothing_may_be_a_condition() {
    let mut list: Vec<String> = Vec::new();
    hit!(last, list.push("a".to_owned()));
    hit!(any, list.clear());
    assert_complete("Vec::clear");
}

mod math {
    pub fn abs(value: i8) -> i8 {
        value.max(-value)
    }
}

fn valid(value: i8) -> bool {
    value > i8::MIN
}

#[outcome_space(fn = math::abs(value), classes(any = Some(value).is_some_and(valid) => value.abs()))]
#[test]
fn a_method_of_the_same_name_and_a_function_as_an_argument_are_no_slips() {
    hit!(any, math::abs(-1));
    assert_complete("math::abs");
}
