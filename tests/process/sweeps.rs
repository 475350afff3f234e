//! What sweeps print: the lines to paste, and the borders in the roll-up and the records.

use std::fs;

use snapbox::{IntoData, assert_data_eq, str};

use crate::project::{Project, run};

#[test]
fn each_failure_ends_in_a_hit_that_compiles_and_fails_too() {
    let sweeps = include_str!("../fixtures/pasted.rs");
    let stderr = |name, library: &str| {
        let mut binary = Project::new(name, library).test_binary("--lib");
        run(binary.arg("--nocapture")).expect_pass().stderr
    };
    let printed = stderr("to_paste", sweeps);
    let hits = printed
        .lines()
        .filter_map(|line| line.trim().strip_prefix("as a test: "));
    assert_data_eq!(
        Vec::from_iter(hits.clone()).join("\n"),
        str![[r#"
hit!(_, Size(1000).is_small());
hit!(_, ": kB".parse::<Size>());
hit!(early, is_late(Duration::from_secs(60)));
hit!(long, fits("aéé", 4));
hit!(long, fits(format!("a{}", "é".repeat(20)).as_str(), 40));
hit!(full, is_full(&vec![1; 100]));
hit!(room, is_full(&[-1]));
hit!(plain, is_plain("\"\n".to_owned(), None));
hit!(plain, is_plain("a".to_owned(), Some('\u{80}')));
hit!(other, is_ascii(b"\x80\n".to_vec()));
hit!(other, is_ascii(vec![128]));
hit!(_, is_byte(&Unit::Kilo));
hit!(_, is_byte(&(UNITS).into_iter().nth(1).unwrap()));
hit!(_, i8::abs(-128));
"#]]
        .raw()
    );

    let mut hits = hits;
    let paste = |line: &str| match line.contains("sweep!") {
        true => format!("|| {{ {} }},\n", hits.next().unwrap()),
        false => format!("{line}\n"),
    };
    stderr("pasted", &String::from_iter(sweeps.lines().map(paste)));
}

const BORDERS: &str = r#"
#![cfg(test)]
use utfallsrum::{hit, outcome_spaces, sweep};

fn swept(count: u8, unit: u8) -> bool { count.checked_mul(unit).is_some() }
use {swept as far, swept as one_side, swept as both_sides, swept as unreached};

fn is_less(a: f32, b: f32) -> bool { a < b / 2.0 }
fn is_lower(c: char) -> bool { c.is_ascii_lowercase() }
fn is_same(a: &str, b: &str) -> bool { a == b }

outcome_spaces! {
    fn = swept(count, unit), classes(fits = count <= 255 / unit => true, large = count > 255 / unit => false);
    fn = far(count, unit), classes(fits = count <= 255 / unit => true, large = else => false);
    fn = one_side(count, unit), classes(fits = count <= 255 / unit => true);
    fn = both_sides(count, unit), classes(fits = 255 / unit >= count => true, large = else => false);
    fn = unreached(count, unit), classes(fits = unit.is_power_of_two() || count / 2 < 128 / unit => true);
    fn = is_less(a, b), classes(not = a >= b / 2.0 => false);
    fn = is_lower(c), classes(lower = ('a'..='z').contains(&c) => true, before = 'a' > c => false);
    fn = is_same(a, b), classes(same = a.trim() == b.trim() => true);
}

#[test]
fn test() {
    sweep!(swept(_, 10));
    hit!(_, far(2, 10));
    hit!(_, far(99, 10));
    hit!(_, one_side(25, 10));
    hit!(_, both_sides(25, 10));
    hit!(_, both_sides(26, 10));
    hit!(_, unreached(1, 2));
    hit!(_, is_less(1.0, 2.0));
    hit!(_, is_lower('a'));
    hit!(_, is_same("a", "a"));
}
"#;

#[test]
fn the_rollup_and_the_records_have_found_borders_and_those_not_placed() {
    let mut binary = Project::new("borders", BORDERS).test_binary("--lib");
    assert_data_eq!(
        run(&mut binary).expect_pass().stderr,
        str![[r#"
outcome spaces in this test binary
  both_sides  2/2  100%  complete
  far         2/2  100%  complete
      borders not placed: count <= 255 / unit
  is_less     1/1  100%  complete
  is_lower    1/2   50%  PARTIAL   src/lib.rs:[..]
      unswept  before  'a' > c => false
      borders not placed: c <= 'z'
  is_same     1/1  100%  complete
  one_side    1/1  100%  complete
      borders not placed: count <= 255 / unit
  swept       2/2  100%  complete
      boundaries tried: count = 25, count = 26
  unreached   1/1  100%  complete
      borders not placed: count / 2 < 128 / unit
outcome result: RED in this binary. 7 of 8 spaces complete; 11 of 12 classes swept
for the whole run: cargo utfallsrum test


"#]]
    );

    let records = tempfile::tempdir().unwrap();
    run(binary.env("UTFALLSRUM_RECORDS", records.path())).expect_pass();
    let files = fs::read_dir(records.path()).unwrap();
    let text =
        String::from_iter(files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()));
    for fact in [
        r#"{"found":{"subject":"count","value":"26"}}"#,
        r#"{"related":{"relation":"count <= 255 / unit","below":true,"above":true}}"#,
        r#"{"related":{"relation":"count <= 255 / unit","below":true,"above":false}}"#,
    ] {
        assert!(text.contains(fact), "{fact} is not in {text}");
    }
}
