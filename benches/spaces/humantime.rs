//! Spaces for a parser: humantime's durations.

use std::time::Duration;

use humantime::{DurationError as Error, parse_duration};
use utfallsrum::{hit, outcome_spaces};

outcome_spaces! {
    fn = parse_duration(text), classes(
        blank        = text.trim().is_empty() => Err(Error::Empty),
        valid        = _ => matches Ok(_),
        no_number    = _ => matches Err(Error::NumberExpected(_)),
        bad_char     = _ => matches Err(Error::InvalidCharacter(_)),
        unknown_unit = _ => matches Err(Error::UnknownUnit { .. }),
        overflow     = _ => Err(Error::NumberOverflow),
    );
    fn = <Error as std::fmt::Display>::fmt, classes(
        placed = "an error with an offset ⇒ says where",
        other  = "any other error ⇒ says what is wrong",
    )
}

fn millis(count: u64) -> Result<Duration, Error> {
    Ok(Duration::from_millis(count))
}

#[test]
fn first_hits() {
    hit!(blank, parse_duration(""));
    hit!(valid, parse_duration("2h 37min") == millis(9_420_000));
    hit!(valid, parse_duration("1.5s") == millis(1_500));
    hit!(no_number, parse_duration("min") == Err(Error::NumberExpected(0)));
    hit!(bad_char, parse_duration("12#s") == Err(Error::InvalidCharacter(2)));
    hit!(unknown_unit, parse_duration("3 fortnights"));
    hit!(overflow, parse_duration("99999999999999999999s"));
}

#[test]
fn first_hits_of_messages() {
    hit!(placed, Error::InvalidCharacter(2).to_string() == "invalid character at 2");
    hit!(other, Error::Empty.to_string() == "value was empty");
}

#[test]
fn further_hits() {
    const DAY: u64 = 86_400_000_000_000;
    for (text, nanos) in [
        ("0", 0),
        (" 2s", 2_000_000_000),
        ("1m30s", 90_000_000_000),
        ("2ns", 2),
        ("2us", 2_000),
        ("1500ms", 1_500_000_000),
        ("2d", 2 * DAY),
        ("2w", 14 * DAY),
        ("2M", 2 * DAY / 100 * 3044),
        ("2y", 2 * DAY / 100 * 36525),
        ("1.050s", 1_050_000_000),
        ("1.5 us", 1_500),
        ("1.5ms", 1_500_000),
        ("1.5m", 90_000_000_000),
        ("1.5h", DAY / 16),
        ("1.5d", DAY / 2 * 3),
        ("1.5w", DAY / 2 * 21),
        ("1.5M", DAY / 200 * 3 * 3044),
        ("1.5y", DAY / 200 * 3 * 36525),
    ] {
        hit!(valid, parse_duration(text) == Ok(Duration::from_nanos(nanos)));
    }
    for (text, offset) in [("1.s", 1), ("1.5#s", 3), ("1s#", 2)] {
        hit!(bad_char, parse_duration(text) == Err(Error::InvalidCharacter(offset)));
    }
    hit!(no_number, parse_duration("1s x") == Err(Error::NumberExpected(3)));
    hit!(unknown_unit, parse_duration("1x30s"));

    let most = u64::MAX;
    for unit in ["us", "ms", "m", "h", "d", "w", "M", "y"] {
        hit!(overflow, parse_duration(&format!("{most}{unit}")));
    }
    for unit in ["ns", "us", "ms", "s", "m", "h", "d", "w", "M", "y"] {
        hit!(overflow, parse_duration(&format!("0.9999999999999999999{unit}")));
        hit!(overflow, parse_duration(&format!("0.0000000000001{unit}")));
    }
    for text in [
        format!("0.{}s", "0".repeat(20)),
        format!("0.{}s", "1".repeat(20)),
        format!("{most}s 1s"),
        format!("{most}s 0.5h"),
        format!("1ns {most}ns"),
    ] {
        hit!(overflow, parse_duration(&text));
    }
}

#[test]
fn further_hits_of_messages() {
    let unknown = |unit: &str| Error::UnknownUnit {
        start: 1,
        end: 1 + unit.len(),
        unit: unit.into(),
        value: 7,
    };
    hit!(placed, Error::NumberExpected(4).to_string() == "expected number at 4");
    hit!(other, unknown("").to_string() == "time unit needed, for example 7sec or 7ms");
    hit!(other, unknown("x").to_string().starts_with("unknown time unit \"x\""));
    hit!(other, Error::NumberOverflow.to_string().starts_with("number is too large"));
}
