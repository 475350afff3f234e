//! `_ near SAMPLES`: each sample, its prefixes and its single edits.

use std::sync::Arc;

use super::shape::Shape;
use super::value::{Value, around};
use utfallsrum_core::number::NumberType;

/// What takes the place of a character: the neighbours of the digits, of the letters and of the
/// hexadecimal letters, a space, and a letter, a digit and two symbols of several bytes.
const STRANGERS: &str = "/:@[`{Gg é٣€😀";

/// In bytes, also these, which no text has or which end one in C.
const STRANGE_BYTES: [u8; 3] = [0, 0x80, 0xFF];

#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither text nor bytes",
    label = "`_ near` edits samples of text or bytes",
    note = "to try these values as they are, write `_ in`"
)]
pub trait Sample {
    /// `str` or `[u8]`.
    type Kind: Kind + ?Sized;

    fn sample(&self) -> &Self::Kind;
}

pub trait Kind: AsRef<[u8]> {
    const IS_TEXT: bool;
}

impl Kind for str {
    const IS_TEXT: bool = true;
}

impl Kind for [u8] {
    const IS_TEXT: bool = false;
}

macro_rules! samples {
    ($([$($generics:tt)*] $ty:ty => $kind:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Sample for $ty {
            type Kind = $kind;

            #[inline]
            fn sample(&self) -> &$kind {
                self
            }
        }
    )*};
}

samples!([] str => str, [] String => str, [] [u8] => [u8], [] Vec<u8> => [u8], [const N: usize] [u8; N] => [u8]);

#[diagnostic::do_not_recommend]
impl<T: Sample + ?Sized> Sample for &T {
    type Kind = T::Kind;

    fn sample(&self) -> &T::Kind {
        T::sample(self)
    }
}

#[inline]
pub(super) fn shape(is_text: bool) -> Shape {
    match is_text {
        true => Shape::Text,
        false => Shape::List("&", Box::new(Shape::Number(NumberType::U8))),
    }
}

/// Adds the values near one sample, but stops once there are more than `most`. Text is edited by
/// characters, and so stays UTF-8.
#[inline]
pub(super) fn add_edits(values: &mut Vec<Value>, sample: &[u8], is_text: bool, most: usize) {
    let shared = Arc::<[u8]>::from(sample);
    let encoded = |c: char| c.to_string().into_bytes();
    let mut strangers = Vec::from_iter(STRANGERS.chars().map(encoded));
    // Each character, with its two neighbours in code order.
    let units: Vec<[Vec<u8>; 3]> = match str::from_utf8(sample) {
        Ok(text) if is_text => text
            .chars()
            .take(most)
            .map(|c| around(c).map(encoded))
            .collect(),
        _ => {
            strangers.extend(STRANGE_BYTES.map(|byte| vec![byte]));
            let around =
                |&byte: &u8| [byte.wrapping_sub(1), byte, byte.wrapping_add(1)].map(|it| vec![it]);
            sample.iter().take(most).map(around).collect()
        }
    };

    values.push(Value::Edit(shared.clone(), 0..0, Vec::new()));
    let mut start = 0;
    for (position, [before, unit, after]) in units.iter().enumerate() {
        if values.len() > most {
            return;
        }
        let end = start + unit.len();
        values.push(Value::Edit(shared.clone(), start..sample.len(), Vec::new()));
        let mut edit =
            |new: &[u8]| values.push(Value::Edit(shared.clone(), start..end, new.to_vec()));
        // In a run of one character, it does not matter which is deleted or doubled.
        if position == 0 || units[position - 1][1] != *unit {
            if end < sample.len() {
                edit(&[]);
            }
            edit(&unit.repeat(2));
        }
        let neighbours = [before, after]
            .into_iter()
            .filter(|it| !strangers.contains(it));
        neighbours
            .chain(&strangers)
            .filter(|new| *new != unit)
            .for_each(|new| edit(new));
        start = end;
    }
}
