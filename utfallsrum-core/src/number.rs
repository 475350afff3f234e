//! Values of every primitive numeric type, compared exactly.
//!
//! A value is held as its *rank*: an `i128` that orders the values of its type, with neighbours one
//! apart. Comparisons, boundaries and ranges are then integer work for floats too.

use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeInclusive;

/// The rank of NaN, far from that of every other float.
const NAN_RANK: i128 = i128::MAX;

/// A primitive numeric type. `isize` and `usize` are the integers of their width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[expect(missing_docs, reason = "each variant is the type of its name")]
pub enum NumberType {
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
    F32,
    F64,
}

impl NumberType {
    /// Every type, at the position that is its discriminant.
    pub const ALL: [Self; 12] = {
        use NumberType::*;
        [I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64]
    };

    /// Whether it is `f32` or `f64`.
    #[must_use]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The ranks of all its values but NaN.
    #[must_use]
    pub fn ranks(self) -> RangeInclusive<i128> {
        let signed = |max: i128| -max - 1..=max;
        let symmetric = |infinity: Number| -infinity.rank..=infinity.rank;
        match self {
            Self::I8 => signed(i8::MAX.into()),
            Self::I16 => signed(i16::MAX.into()),
            Self::I32 => signed(i32::MAX.into()),
            Self::I64 => signed(i64::MAX.into()),
            Self::I128 | Self::U128 => signed(i128::MAX),
            Self::U8 => 0..=u8::MAX.into(),
            Self::U16 => 0..=u16::MAX.into(),
            Self::U32 => 0..=u32::MAX.into(),
            Self::U64 => 0..=u64::MAX.into(),
            Self::F32 => symmetric(f32::INFINITY.into()),
            Self::F64 => symmetric(f64::INFINITY.into()),
        }
    }

    /// Its value of that rank, if it has one.
    #[must_use]
    pub fn at(self, rank: i128) -> Option<Number> {
        let exists = self.ranks().contains(&rank);
        exists.then_some(Number { ty: self, rank })
    }

    /// NaN, for a float.
    #[must_use]
    pub fn nan(self) -> Option<Number> {
        let rank = NAN_RANK;
        self.is_float().then_some(Number { ty: self, rank })
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A value of a primitive numeric type. The two zeros of a float are one value.
///
/// The derived order sorts by type and then by value; [`compare`](Self::compare) is the numeric one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number {
    /// Its type.
    pub ty: NumberType,
    /// Its place among the values of that type.
    pub rank: i128,
}

macro_rules! integer_ranks {
    ($($primitive:ty => $ty:expr),*) => {$(
        impl From<$primitive> for Number {
            #[inline(always)]
            fn from(value: $primitive) -> Self {
                Self { ty: $ty, rank: value as i128 }
            }
        }

        impl From<Number> for $primitive {
            fn from(number: Number) -> Self {
                number.rank as Self
            }
        }
    )*};
}

integer_ranks! {
    i8 => NumberType::I8, i16 => NumberType::I16, i32 => NumberType::I32, i64 => NumberType::I64,
    u8 => NumberType::U8, u16 => NumberType::U16, u32 => NumberType::U32, u64 => NumberType::U64,
    i128 => NumberType::I128,
    isize => if isize::BITS == 64 { NumberType::I64 } else { NumberType::I32 },
    usize => if usize::BITS == 64 { NumberType::U64 } else { NumberType::U32 }
}

impl From<u128> for Number {
    #[inline(always)]
    fn from(value: u128) -> Self {
        Self {
            ty: NumberType::U128,
            rank: value as i128 ^ i128::MIN,
        }
    }
}

impl From<Number> for u128 {
    fn from(number: Number) -> Self {
        (number.rank ^ i128::MIN) as Self
    }
}

macro_rules! float_ranks {
    ($($primitive:ident: $bits:ident => $ty:expr),*) => {$(
        impl From<$primitive> for Number {
            #[inline(always)]
            fn from(value: $primitive) -> Self {
                const INFINITY: i128 = $primitive::INFINITY.to_bits() as i128;
                let magnitude = (value.to_bits() & ($bits::MAX >> 1)) as i128;
                let rank = if magnitude > INFINITY {
                    NAN_RANK
                } else if value < 0.0 {
                    -magnitude
                } else {
                    magnitude
                };
                Self { ty: $ty, rank }
            }
        }

        impl From<Number> for $primitive {
            fn from(number: Number) -> Self {
                match number.rank {
                    NAN_RANK => Self::NAN,
                    rank => Self::from_bits(rank.unsigned_abs() as $bits).copysign(rank as Self),
                }
            }
        }
    )*};
}

float_ranks!(f32: u32 => NumberType::F32, f64: u64 => NumberType::F64);

impl Number {
    /// Whether it is a float's NaN.
    #[must_use]
    #[inline(always)]
    pub fn is_nan(&self) -> bool {
        self.rank == NAN_RANK && self.ty.is_float()
    }

    /// Compares it exactly with a value of any type, which is negated first if `negate` is set.
    /// NaN compares with nothing.
    #[must_use]
    pub fn compare(&self, other: &Self, negate: bool) -> Option<Ordering> {
        if self.is_nan() || other.is_nan() {
            return None;
        } else if self.ty as u8 == other.ty as u8 && !negate {
            return Some(self.rank.cmp(&other.rank));
        }
        let ((our_sign, ours), (their_sign, theirs)) = (self.split(), other.split());
        let their_sign = if negate { -their_sign } else { their_sign };
        let by_size = match our_sign < 0 {
            true => theirs.partial_cmp(&ours)?,
            false => ours.partial_cmp(&theirs)?,
        };
        Some(our_sign.cmp(&their_sign).then(by_size))
    }

    /// The nearest `f64`, for drawing.
    #[must_use]
    pub fn approximate(self) -> f64 {
        match self.ty {
            NumberType::F32 => f32::from(self).into(),
            NumberType::F64 => self.into(),
            NumberType::U128 => u128::from(self) as f64,
            _ => self.rank as f64,
        }
    }

    /// The sign, and the magnitude as its whole part and what that leaves over.
    fn split(self) -> (i128, (u128, f64)) {
        match self.ty {
            NumberType::U128 => ((u128::from(self) > 0).into(), (self.into(), 0.0)),
            NumberType::F32 | NumberType::F64 => {
                let size = self.approximate().abs();
                let too_large = size >= u128::MAX as f64;
                let rest = if too_large { size } else { size.fract() };
                (self.rank.signum(), (size as u128, rest))
            }
            _ => (self.rank.signum(), (self.rank.unsigned_abs(), 0.0)),
        }
    }
}

/// The shortest text that reads back as the same value: `0`, `0.1`, `1e-45`, `inf`, `NaN`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `Debug` writes a whole float below 1e16 with `.0`, and `Display` never uses an exponent.
        let is_whole = self.approximate().fract() == 0.0 && self.approximate().abs() < 1e16;
        match self.ty {
            NumberType::F32 if is_whole => write!(f, "{}", f32::from(*self)),
            NumberType::F64 if is_whole => write!(f, "{}", f64::from(*self)),
            NumberType::F32 => write!(f, "{:?}", f32::from(*self)),
            NumberType::F64 => write!(f, "{:?}", f64::from(*self)),
            NumberType::U128 => write!(f, "{}", u128::from(*self)),
            _ => write!(f, "{}", self.rank),
        }
    }
}
