//! The lines of a roll-up.

use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::Fact;
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::rollup::{Printable, Table, Totals};

use crate::support::*;

fn lines(spaces: &[SpaceReport]) -> Vec<String> {
    let paint = |_, word: &str| word.to_owned();
    let text = Table {
        add: &|_| Default::default(),
        spaces,
        paint,
    }
    .to_string();
    text.lines().map(String::from).collect()
}

#[test]
fn each_space_has_a_line_and_lists_what_it_lacks() {
    let clamp = [
        class("neg", "x<0 ⇒ 0.0"),
        class("unit", "0 ≤ x ≤ 1 ⇒ x"),
        class("big", "x>1 ⇒ 1.0"),
    ];
    let div = [class("ok", "_"), described("zero", "by zero ⇒ an error")];
    let spaces = [
        space_of(
            &clamp,
            &[hit("neg"), typed("x", NumberType::F32), seen("x", "0")],
        )
        .report("clamp01"),
        space_of(&div, &[hit("ok"), hit("zero"), hit("extra")]).report("div"),
        space_of(&[class("any", "")], &[hit("any"), failure("any")]).report("abs"),
    ];
    let expected = [
        "  clamp01  1/3   33%  PARTIAL   tests/all.rs:3",
        "      unswept  unit  0 ≤ x ≤ 1 ⇒ x",
        "      unswept  big   x>1 ⇒ 1.0",
        "      boundaries tried: x = 0",
        "      boundaries not tried: x = 1",
        "  div      3/3  100%  complete  (1 described)",
        "      undeclared hits: extra",
        "  abs      0/1    0%  FAILED    tests/all.rs:3",
        "      failed   any  (at tests/all.rs:9)",
    ];
    assert_eq!(lines(&spaces), expected);
    assert_eq!(
        Totals(&spaces).to_string(),
        "1 of 3 spaces complete; 4 of 7 classes swept"
    );
}

#[test]
fn a_quota_and_a_disagreement_say_why_a_hit_class_is_unswept() {
    let facts = [hit("few"), hit("torn"), repeats("torn", 2)];
    let mut space = space_of(&[quota("few", 2), quota("torn", 3)], &facts);
    space.declare(declaration(40, [class("torn", "else")]));
    let expected = [
        "  f  0/2    0%  PARTIAL   tests/all.rs:3, tests/all.rs:40",
        "      unswept  few   _  (1 of 2 hits)",
        "      unswept  torn  _",
        "      declarations disagree on torn:",
        "        tests/all.rs:3  _",
        "        tests/all.rs:40  else",
        "      hits: few 1 (25%), torn 3 (75%)",
    ];
    assert_eq!(lines(&[space.report("f")]), expected);
}

#[test]
fn a_failure_is_painted_bad_and_what_is_left_as_a_warning() {
    let spaces = &[space_of(&[quota("a", 1), quota("b", 1)], &[failure("a")]).report("f")];
    let paint = |tone, word: &str| format!("{tone:?}({})", word.trim());
    let text = Table {
        add: &|_| Default::default(),
        spaces,
        paint,
    }
    .to_string();
    for painted in ["Bad(FAILED)", "Bad(failed)", "Warning(unswept)"] {
        assert!(text.contains(painted), "{text}");
    }
}

#[test]
fn many_hits_show_their_distribution() {
    let notes = |count| {
        lines(&[space_of(&[quota("a", 1)], &[repeats("a", count)]).report("f")]).split_off(1)
    };
    assert_eq!(notes(49), [""; 0]);
    assert_eq!(notes(50), ["      hits: a 50 (100%)"]);
}

#[test]
fn nan_alone_is_named_as_a_gap_once_the_classes_are_swept() {
    let gaps = |contract, fact: Fact| {
        let space = space_of(
            &[class("a", contract)],
            &[typed("x", NumberType::F64), fact],
        );
        let lines = lines(&[space.report("f")]);
        lines
            .iter()
            .find_map(|line| Some(line.strip_prefix("      no class holds: ")?.to_owned()))
    };
    assert_eq!(gaps("x < 0 or x ≥ 0", seen("x", "0")), None);
    assert_eq!(gaps("x < 0 or x ≥ 0", hit("a")).unwrap(), "x = NaN");
    assert_eq!(gaps("x ≠ 0", seen("x", "0")).unwrap(), "x = 0");
}

#[test]
fn a_long_list_is_cut_and_a_long_name_widens_no_other_line() {
    let hits = Vec::from_iter(('a'..='n').map(|name| hit(&name.to_string())));
    let spaces = [
        space_of(&[], &hits).report("f"),
        space_of(&[], &[]).report(&"g".repeat(61)),
    ];
    let lines = lines(&spaces);
    assert!(lines[0].starts_with("  f  14/14"), "{lines:?}");
    assert!(lines[1].ends_with("k, l, and 2 more"), "{lines:?}");
}

#[test]
fn a_terminal_obeys_nothing_in_users_text() {
    assert_eq!(Printable("å\n\x1b[2J\"").to_string(), r#"å\n\u{1b}[2J""#);
}
