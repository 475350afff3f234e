//! Inference and coercion flow from the signature, as in a plain call.

use std::fmt::Write;
use std::net::Ipv4Addr;

use utfallsrum::{hit, outcome_space};

use crate::assert_complete;

fn sign(x: f32) -> f32 {
    x.signum()
}

fn greet(name: String, suffix: Option<&str>) -> String {
    name + suffix.unwrap_or_default()
}

#[outcome_space(fn = sign(x), classes(negative = !x.is_nan() && x < 0.0 => -1.0))]
#[outcome_space(fn = greet(name, _), classes(short = name.len() < 3 => |out| out.len() >= old(name.len())))]
#[test]
fn a_guard_sees_the_types_of_the_parameters() {
    hit!(negative, sign(-0.5));
    hit!(short, greet("al".into(), Some(&String::from("!"))) == "al!");
    hit!(short, greet(Default::default(), None).is_empty());
    assert_complete("sign");
    assert_complete("greet");
}

fn fill(buffer: &mut [u8], count: usize) {
    buffer[..count].fill(1);
}

fn shout<W: Write>(mut sink: W, text: impl AsRef<str>) -> std::fmt::Result {
    sink.write_str(&text.as_ref().to_uppercase())
}

#[outcome_space(fn = fill(buffer, count), classes(
    whole = count == buffer.len() => |()| buffer.iter().all(|byte| *byte == 1),
))]
#[outcome_space(fn = shout(sink, text: &str), classes(
    appends = !text.is_empty() => matches Ok(()) if sink.len() == old(sink.len()) + text.len(),
))]
#[test]
fn a_mutable_reference_is_reborrowed_and_the_result_sees_it() {
    let buffer: &mut [u8] = &mut [0; 3];
    hit!(whole, fill(buffer, buffer.len()));
    hit!(whole, fill(&mut [0, 0], 2));
    let sink = &mut String::new();
    hit!(appends, shout(&mut *sink, "a"));
    hit!(appends, shout(&mut *sink, &String::from("b")));
    assert_eq!((&*buffer, sink.as_str()), (&[1, 1, 1][..], "AB"));
    assert_complete("fill");
    assert_complete("shout");
}

fn count_if(items: &[&str], keep: impl Fn(&str) -> bool) -> usize {
    items.iter().filter(|item| keep(item)).count()
}

#[outcome_space(fn = count_if(items, keep), classes(
    none = !items.iter().any(|item| keep(item)) => 0,
    some = else => |out| (1..=items.len()).contains(out),
))]
#[test]
fn a_closure_infers_its_parameters() {
    hit!(none, count_if(&["a"], |item| item.is_empty()));
    hit!(
        some,
        count_if(&["a", ""], &|item: &str| item.is_empty()) == 1
    );
    assert_complete("count_if");
}

fn decode<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

/// # Safety
///
/// `pointer` is valid.
unsafe fn read(pointer: *const u8) -> u8 {
    unsafe { *pointer }
}

#[outcome_space(fn = decode(text), classes(empty = text.is_empty() => matches None, full = else => matches Some(_)))]
#[outcome_space(fn = read(pointer), classes(valid = !pointer.is_null()))]
#[test]
fn generic_and_unsafe_functions_need_nothing_more() {
    hit!(empty, decode::<u8>(""));
    let number: Option<u64> = hit!(full, decode("7"));
    hit!(valid, unsafe { read(&7) } == 7);
    assert_eq!(number, Some(7));
    assert_complete("decode");
    assert_complete("read");
}

fn distance(from: Ipv4Addr, to: u32) -> u32 {
    to - from.to_bits()
}

trait Advance {
    fn advance(&mut self) -> u32;
}

impl Advance for Ipv4Addr {
    fn advance(&mut self) -> u32 {
        *self = Self::from_bits(self.to_bits() + 1);
        self.to_bits()
    }
}

#[outcome_space(fn = distance(from, to), classes(next = from.to_bits() < to => 1))]
#[test]
fn arguments_are_evaluated_in_order() {
    let mut address = Ipv4Addr::LOCALHOST;
    hit!(next, distance(address, address.advance()));
}
