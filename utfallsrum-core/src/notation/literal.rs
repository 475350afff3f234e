//! A number as a contract writes it, before it meets a type.

use std::cmp::Ordering;

use crate::number::{Number, NumberType};

const SUFFIXES: [&str; 14] = [
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32",
    "f64",
];

/// A written number. It meets a float in the float's type, and an integer exactly.
#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    text: String,
    integer: Position,
    u128: Position,
    f32: Position,
    f64: Position,
}

/// Where a literal lies among the values of a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Position {
    /// The rank of the nearest value at or below the literal, or else the lowest rank.
    pub(crate) rank: i128,
    /// How that value compares with the literal.
    pub(crate) tie: Ordering,
}

impl Literal {
    /// Reads a number as Rust writes it, with an optional minus: `-1`, `0.5`, `1e9`, `0xFF_u8`.
    #[must_use]
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-');
        let negative = unsigned.is_some();
        let digits = decimal(unsigned.unwrap_or(text))?;
        let text = if negative {
            format!("-{digits}")
        } else {
            digits.clone()
        };
        let exact = |number: Number| Position {
            rank: number.rank,
            tie: Ordering::Equal,
        };
        let (f32, f64) = (text.parse::<f32>().ok()?, text.parse::<f64>().ok()?);

        let (whole, has_rest) = whole_part(&digits)?;
        let tie = if has_rest {
            Ordering::Less
        } else {
            Ordering::Equal
        };
        let beyond = |rank, tie| Position { rank, tie };
        let below = beyond(i128::MIN, Ordering::Greater);
        let (integer, u128) = if negative && (whole > 0 || has_rest) {
            let floor = 0_i128.checked_sub_unsigned(whole.saturating_add(has_rest.into()));
            (floor.map_or(below, |rank| Position { rank, tie }), below)
        } else {
            let above = beyond(i128::MAX, Ordering::Less);
            let rank = Number::from(whole).rank;
            let integer = i128::try_from(whole).map_or(above, |rank| Position { rank, tie });
            (integer, Position { rank, tie })
        };
        Some(Self {
            text,
            integer,
            u128,
            f32: exact(f32.into()),
            f64: exact(f64.into()),
        })
    }

    /// The number in decimal, without separators or a suffix.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The value of `ty` that equals it, if there is one.
    #[must_use]
    pub fn value(&self, ty: NumberType) -> Option<Number> {
        let position = self.position(ty);
        ty.at(position.rank).filter(|_| position.tie.is_eq())
    }

    pub(crate) fn negated(&self) -> Option<Self> {
        match self.text.strip_prefix('-') {
            Some(unsigned) => Self::parse(unsigned),
            None => Self::parse(&format!("-{}", self.text)),
        }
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
    let suffixes = SUFFIXES
        .iter()
        .filter(|s| radix == 10 || !s.starts_with('f'));
    let bare = suffixes.filter_map(|s| text.strip_suffix(s)).next();
    let bare = bare.unwrap_or(&text);
    if radix == 10 {
        return Some(bare.to_owned());
    }
    let value = u128::from_str_radix(bare.get(2..)?, radix).ok()?;
    Some(value.to_string())
}

/// The largest `u128` at or below a decimal number, and whether the number is larger.
fn whole_part(number: &str) -> Option<(u128, bool)> {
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
