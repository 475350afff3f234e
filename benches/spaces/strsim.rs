//! Spaces for an algorithm: two of strsim's measures.

use strsim::{StrSimError, hamming, jaro_winkler};
use utfallsrum::{hit, outcome_spaces};

outcome_spaces! {
    fn = hamming(a, b), classes(
        same    = a == b => Ok(0),
        lengths = a.chars().count() != b.chars().count() => Err(StrSimError::DifferentLengthArgs),
        differ  = else => matches Ok(1..),
    );
    fn = jaro_winkler(a, b), classes(
        equal    = a == b => 1.0,
        disjoint = a != b && !a.chars().any(|letter| b.contains(letter)) => 0.0,
        similar  = else => |out| (0.0..1.0).contains(out),
    )
}

fn is_near(found: f64, expected: f64) -> bool {
    (found - expected).abs() < 0.001
}

#[test]
fn first_hits() {
    hit!(same, hamming("rust", "rust"));
    hit!(lengths, hamming("rust", "rusty"));
    hit!(differ, hamming("karolin", "kathrin") == Ok(3));

    hit!(equal, jaro_winkler("rust", "rust"));
    hit!(disjoint, jaro_winkler("abc", "xyz"));
    hit!(similar, is_near(jaro_winkler("martha", "marhta"), 0.961));
}

#[test]
fn further_hits() {
    hit!(equal, jaro_winkler("", ""));
    hit!(disjoint, jaro_winkler("", "abc"));
    // Each has letters that the other lacks.
    hit!(similar, is_near(jaro_winkler("dixon", "dicksonx"), 0.813));
}
