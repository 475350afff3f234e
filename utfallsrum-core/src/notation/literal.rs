//! A number as a contract writes it, before it meets a type.

use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter};
use std::io::{Cursor, Write};
use std::str::FromStr;

use crate::number::{Number, NumberType};

const SUFFIXES: [&str; 14] = [
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32",
    "f64",
];

/// A written number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    text: String,
    /// Its value.
    pub constant: Constant,
}

/// A number that can be compared with a value of any type: with a float after rounding to the
/// float's type, and with an integer exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constant {
    integer: Position,
    u128: Position,
    f32: Position,
    f64: Position,
}

/// Where a constant lies among the values of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    /// The rank of the nearest value at or below the constant, or else the lowest rank.
    pub(crate) rank: i128,
    /// How that value compares with the constant.
    pub(crate) tie: Ordering,
}

impl Literal {
    /// Reads a number as Rust writes it, with an optional minus: `-1`, `0.5`, `1e9`, `0xFF_u8`.
    #[must_use]
    pub fn parse(text: &str) -> Option<Self> {
        let text = match text.strip_prefix('-') {
            Some(unsigned) => format!("-{}", decimal(unsigned)?),
            None => decimal(text)?,
        };
        let constant = Constant::of_decimal(&text)?;
        Some(Self { text, constant })
    }

    /// The value of `ty` that equals it, if there is one.
    #[must_use]
    pub fn value(&self, ty: NumberType) -> Option<Number> {
        let position = self.constant.position(ty);
        ty.at(position.rank).filter(|_| position.tie.is_eq())
    }

    pub(crate) fn negated(&self) -> Option<Self> {
        match self.text.strip_prefix('-') {
            Some(unsigned) => Self::parse(unsigned),
            None => Self::parse(&format!("-{}", self.text)),
        }
    }
}

/// The number in decimal, without separators or a suffix.
impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for Literal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text).ok_or("not a number")
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Literal {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        (String::deserialize(input)?.parse()).map_err(serde::de::Error::custom)
    }
}

impl Constant {
    /// The constant that `number` would be if it were written out. Infinity and NaN have none.
    #[must_use]
    pub fn of(number: Number) -> Option<Self> {
        // On the stack, since a passing hit must not allocate.
        let mut text = Cursor::new([0; 64]);
        write!(text, "{number}").ok()?;
        Self::of_decimal(str::from_utf8(&text.get_ref()[..text.position() as usize]).ok()?)
    }

    fn of_decimal(text: &str) -> Option<Self> {
        let at = |rank, tie| Position { rank, tie };
        let f32 = at(
            Number::from(text.parse::<f32>().ok()?).rank,
            Ordering::Equal,
        );
        let f64 = at(
            Number::from(text.parse::<f64>().ok()?).rank,
            Ordering::Equal,
        );

        let (whole, has_rest) = whole_part(text.trim_start_matches('-'))?;
        let tie = 0.cmp(&u8::from(has_rest));
        let (below, above) = (
            at(i128::MIN, Ordering::Greater),
            at(i128::MAX, Ordering::Less),
        );
        let (integer, u128) = if text.starts_with('-') && (whole > 0 || has_rest) {
            let floor = 0_i128.checked_sub_unsigned(whole.saturating_add(has_rest.into()));
            (floor.map_or(below, |rank| at(rank, tie)), below)
        } else {
            let integer = i128::try_from(whole).map_or(above, |rank| at(rank, tie));
            (integer, at(Number::from(whole).rank, tie))
        };
        Some(Self {
            integer,
            u128,
            f32,
            f64,
        })
    }

    /// How `value` compares with the constant. NaN compares with nothing.
    #[must_use]
    pub fn order_of(&self, value: &Number) -> Option<Ordering> {
        let position = self.position(value.ty);
        (!value.is_nan()).then_some(value.rank.cmp(&position.rank).then(position.tie))
    }

    /// Whether `value` is the constant, or one of the two values of its type around it.
    #[inline]
    #[must_use]
    pub fn is_beside(&self, value: &Number) -> bool {
        self.position(value.ty).rank.abs_diff(value.rank) <= 1
    }

    pub(crate) fn position(&self, ty: NumberType) -> &Position {
        match ty {
            NumberType::F32 => &self.f32,
            NumberType::F64 => &self.f64,
            NumberType::U128 => &self.u128,
            _ => &self.integer,
        }
    }
}

/// The digits of an unsigned Rust literal, in base ten.
fn decimal(text: &str) -> Option<String> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    if let Ok(plain) = text.parse::<u64>() {
        return Some(plain.to_string());
    }
    let text = text.replace('_', "");
    let radix = match text.get(..2) {
        Some("0x") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ => 10,
    };
    // In `0xf32`, `f32` is digits.
    let is_suffix =
        |suffix: &&str| text.ends_with(suffix) && (radix == 10 || !suffix.starts_with('f'));
    let bare = SUFFIXES
        .into_iter()
        .find(is_suffix)
        .and_then(|s| text.strip_suffix(s));
    let bare = bare.unwrap_or(&text);
    if radix == 10 {
        return Some(bare.to_owned());
    }
    let value = u128::from_str_radix(bare.get(2..)?, radix).ok()?;
    Some(value.to_string())
}

/// The largest `u128` at or below a decimal number, and whether the number is larger.
fn whole_part(number: &str) -> Option<(u128, bool)> {
    let number = Some(number).filter(|number| !number.contains(['i', 'N']))?; // `inf`, `NaN`
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (before, after) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let point = before.len() as i64 + i64::from(exponent.parse::<i16>().ok()?);
    let mut digits = before.bytes().chain(after.bytes()).map(|c| c - b'0');
    let whole = (0..point).try_fold(0_u128, |whole, _| {
        let digit = digits.next().unwrap_or(0);
        whole.checked_mul(10)?.checked_add(digit.into())
    });
    Some(whole.map_or((u128::MAX, true), |whole| (whole, digits.any(|d| d != 0))))
}
