//! The values of each kind of hole.

use std::fmt::{self, Display, Formatter};
use std::ops::Add;
use std::str::FromStr;

use utfallsrum::{outcome_space, sweep};

use crate::assert_complete;
use crate::sweeps::{assert_tried, note, tried};

fn both(flag: bool, limit: Option<u8>) -> bool {
    note((flag, limit)).0 && limit.is_some_and(|n| n > 9)
}

#[outcome_space(fn = both(flag, limit), classes(yes = flag && limit > Some(9) => true, no = else => false))]
#[test]
fn a_bool_and_an_option_have_every_variant() {
    sweep!(both(_, _));
    assert_tried(&[
        "(false, None)",
        "(true, None)",
        "(true, Some(9))",
        "(true, Some(10))",
        "(false, Some(255))",
    ]);
}

fn is_greek(c: char) -> bool {
    ('α'..='ω').contains(&note(c))
}

#[outcome_space(fn = is_greek(c), classes(
    greek = matches!(c, 'α'..='ω') => true,
    far = u32::from(c) / 2 >= 0x7800 => false,
    rest = else => false,
))]
#[test]
fn a_char_has_the_edges_of_ascii_and_utf8_and_is_searched_across_the_surrogates() {
    sweep!(is_greek(_));
    let edges = [
        '\0',
        '/',
        ':',
        '\x7f',
        '\u{80}',
        '\u{7ff}',
        '\u{800}',
        '\u{ffff}',
        '\u{10000}',
        char::MAX,
    ];
    let borders = ['ΰ', 'α', 'ω', 'ϊ', '\u{efff}', '\u{f000}'];
    let wanted = Vec::from_iter(edges.iter().chain(&borders).map(|c| format!("{c:?}")));
    assert_tried(&Vec::from_iter(wanted.iter().map(String::as_str)));
}

fn is_digit(byte: &u8) -> bool {
    note(byte).is_ascii_digit()
}

#[outcome_space(fn = is_digit(byte), classes(
    digit = byte.is_ascii_digit() => true,
    listed = matches!(byte, b'#' | 200..=210) || [150, 160].contains(byte) => false,
))]
#[test]
fn a_number_has_those_of_patterns_and_lists() {
    sweep!(is_digit(_));
    assert_tried(&["35", "48", "57", "150", "160", "200", "210"]);
}

const ADMIN: &str = "root";

fn is_name(name: &str) -> bool {
    !note(name).trim().is_empty()
        && name.chars().count() <= 5
        && name != ADMIN
        && !name.starts_with("--")
}

#[outcome_space(fn = is_name(name), classes(
    blank = name.trim().is_empty() => false,
    long = else if name.chars().count() > 5 => false,
    reserved = else if name == ADMIN || name.starts_with("--") => false,
    fine = else => true,
))]
#[test]
fn text_is_empty_blank_a_literal_or_of_a_length_at_a_border() {
    sweep!(is_name(_));
    let wanted = [
        "",
        " ",
        "root",
        "--",
        "aaaaa",
        "aaaaaa",
        "ééééé",
        "aééééé",
        "😀😀😀😀😀",
    ];
    assert_tried(
        &wanted
            .map(|it| format!("{it:?}"))
            .each_ref()
            .map(String::as_str),
    );
    assert_complete("is_name");
}

fn count(words: Vec<String>, prefix: Option<&str>, seen: &mut [i8]) -> usize {
    seen.fill(0);
    note((words.len(), prefix.map(str::len))).0
}

#[outcome_space(fn = count(words, prefix, seen), classes(few = words.len() < 3 => matches ..3, many = else => matches 3..))]
#[test]
fn owned_nested_and_mutable_types_are_varied() {
    sweep!(count(_, None, &mut []));
    assert_tried(&["(0, None)", "(2, None)", "(3, None)"]);
    sweep!(count(vec![], _, &mut _));
    assert_tried(&["(0, None)", "(0, Some(0))", "(0, Some(1))"]);
}

fn is_magic(bytes: &[u8]) -> bool {
    note(bytes) == b"GIF" || bytes == [1, 2]
}

#[outcome_space(fn = is_magic(bytes), classes(magic = bytes == b"GIF" || bytes == [1, 2] => true, other = else => false))]
#[test]
fn a_slice_has_the_literals_of_the_guards() {
    sweep!(is_magic(_));
    assert_tried(&["[]", "[255]", "[71, 73, 70]", "[1, 2]"]);
    sweep!(is_magic(&[_, _ in 1..=2]));
    assert_tried(&["[1, 2]", "[255, 1]"]);
    sweep!(is_magic(_ in [b"GIF", b"JPEG"]));
    assert_eq!(tried(), "[71, 73, 70] [74, 80, 69, 71]");
}

/// It has no `Clone`.
#[derive(Debug)]
enum Unit {
    Byte,
    Kilo,
    Block(u16),
}

impl Unit {
    fn times(&self, count: u16) -> u32 {
        note((self, count));
        u32::from(count) * factor(self)
    }
}

fn factor(unit: &Unit) -> u32 {
    match unit {
        Unit::Byte => 1,
        Unit::Kilo => 1000,
        Unit::Block(size) => u32::from(*size),
    }
}

#[outcome_space(fn = Unit::times(self, count), classes(
    #[each(self in [Unit::Byte | Unit::Kilo, Unit::Block(512), never(Unit::Block(_))])]
    #[each(count in [7, 100..=200, _])]
    any = _ => u32::from(count) * factor(&self),
))]
#[outcome_space(fn = factor(unit), classes(#[each(unit in [Unit::Byte, Unit::Kilo, ..])] some = _ => matches 1..))]
#[test]
fn a_split_parameter_has_the_patterns_that_are_values() {
    sweep!(_.times(_));
    assert_tried(&[
        "(Byte, 7)",
        "(Kilo, 99)",
        "(Kilo, 100)",
        "(Block(512), 200)",
        "(Block(512), 201)",
    ]);
    sweep!(factor(_));
    assert_complete("Unit::times");
    assert_complete("factor");
}

fn pair(unit: Unit, name: String, n: u64) -> usize {
    note((unit, name, n)).1.len()
}

#[outcome_space(fn = pair(unit, name, n), classes(any = n < 9 => old(name.len())))]
#[test]
fn any_iterable_gives_its_values_and_no_others() {
    sweep!(pair(_ in [Unit::Byte, Unit::Block(2)], _ in ["a"], _ in (0..99).step_by(8)));
    assert_eq!(
        tried(),
        r#"(Byte, "a", 0) (Byte, "a", 8) (Block(2), "a", 0) (Block(2), "a", 8)"#
    );
    let (name, numbers) = ("b".to_owned(), vec![3]);
    sweep!(pair(Unit::Kilo, _ in [name], _ in &numbers));
    sweep!(pair(Unit::Kilo, _ in "C,D".to_lowercase().split(','), _ in numbers));
    assert_eq!(tried(), r#"(Kilo, "b", 3) (Kilo, "c", 3) (Kilo, "d", 3)"#);
}

fn length(text: impl AsRef<[u8]>) -> usize {
    note(text.as_ref().escape_ascii().to_string());
    text.as_ref().len()
}

#[outcome_space(fn = length(text), classes(any = _ => old(text.len())))]
#[test]
fn bytes_near_a_sample_may_be_no_text() {
    sweep!(length(_ near [b"\xff", b"ab"]));
    assert_tried(&[
        r#""\\xfe""#,
        r#""\\x00""#,
        r#""a\\x80""#,
        r#""a\\xc3\\xa9""#,
        r#""b""#,
    ]);
    sweep!(length(_ near vec!["é".to_owned()]));
    assert_tried(&[r#""\\xc3\\xaa""#]);
}

#[derive(Debug, PartialEq)]
struct Meters(u8);

impl FromStr for Meters {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        note(text)
            .strip_suffix('m')
            .and_then(|n| n.parse().ok())
            .map(Self)
            .ok_or(())
    }
}

impl Display for Meters {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}m", self.0)
    }
}

impl Add<u8> for Meters {
    type Output = Option<u8>;

    fn add(self, more: u8) -> Option<u8> {
        self.0.checked_add(more)
    }
}

#[outcome_space(fn = <Meters as FromStr>::from_str(text), always(|out| out.is_err() || text.ends_with('m')), classes(
    valid = _ => matches Ok(_),
    invalid = _ => Err(()),
))]
#[outcome_space(fn = <Meters as Display>::fmt(self, _), classes(shown = _ => |out| out.ends_with('m')))]
#[outcome_space(fn = <Meters as Add<u8>>::add(self, more), classes(
    fits = more <= u8::MAX - self.0 => matches Some(_),
    large = else => None,
))]
#[test]
fn a_call_through_a_trait_is_swept() {
    sweep!((_ near "5m").parse::<Meters>());
    let edits = [
        "5m", "", "m", "55m", "4m", "6m", "/m", ":m", "@m", "[m", "`m", "{m", "Gm", "gm", " m",
        "ém", "٣m", "€m", "😀m", "5", "5mm", "5l", "5n", "5/", "5:", "5@", "5[", "5`", "5{", "5G",
        "5g", "5 ", "5é", "5٣", "5€", "5😀",
    ];
    assert_eq!(tried(), edits.map(|it| format!("{it:?}")).join(" "));
    sweep!(_.parse::<Meters>());
    sweep!(format!("{}m", _ in 250..260).parse::<Meters>());
    sweep!(Meters(_).to_string());
    sweep!(Meters(_) + _);
    assert_complete("<Meters as FromStr>::from_str");
    assert_complete("<Meters as Display>::fmt");
    assert_complete("<Meters as Add<u8>>::add");
}

fn apply(n: u8, change: impl Fn((u8, u8)) -> u8) -> u8 {
    change((note(n), 0))
}

#[outcome_space(fn = apply(n, _), classes(any = _ => n))]
#[test]
fn an_underscore_in_a_pattern_or_a_type_is_no_hole() {
    sweep!(apply(_ in [4], |(n, _): (_, u8)| {
        let mut all = Vec::<_>::new();
        for _ in 0..n {
            all.push(());
        }
        all.len() as _
    }));
    assert_eq!(tried(), "4");
}

#[derive(Clone, Debug)]
struct Tag;

fn lengths(text: &str, bytes: &[u8], owned: Vec<u8>, _: &mut Tag) -> usize {
    note(text.len() + bytes.len() + owned.len())
}

#[outcome_space(fn = lengths(text, bytes, owned, _), classes(any = _ => old(text.len() + bytes.len() + owned.len())))]
#[test]
fn a_listed_value_is_borrowed_or_converted_for_its_parameter() {
    let (text, tags) = (vec!["a".to_owned()], [Tag]);
    sweep!(lengths(_ in text, _ in ["ab"], _ in ["abc"], _ in tags));
    sweep!(lengths("", _ in [vec![1]], _ in b"ab".chunks(2), &mut Tag));
    assert_eq!(tried(), "6 3");
}
