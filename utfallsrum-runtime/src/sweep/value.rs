//! The values of holes, apart from their types.

use std::ops::Range;
use std::sync::Arc;

use utfallsrum_core::number::Number;

/// How many code points the surrogates leave out of `char`, and where.
const SURROGATES: Range<i128> = 0xD800..0xE000;

/// A character of each length in UTF-8.
pub(super) const FILLERS: [&str; 5] = ["", "a", "é", "€", "😀"];

#[derive(Clone)]
pub enum Value {
    Number(Number),
    Bool(bool),
    Char(char),
    None,
    Some(Box<Self>),
    /// Text or bytes: a sample, with a range of it replaced. Edits share their sample, which may be long.
    Edit(Arc<[u8]>, Range<usize>, Vec<u8>),
    /// Text of `len` bytes, in characters of `width` bytes. What is left over makes a shorter first
    /// character, so both the bytes and the characters grow one at a time.
    Filler {
        width: usize,
        len: usize,
    },
    Items(Vec<Self>),
    /// A list of one item, repeated.
    Run(Box<Self>, usize),
    /// The value at this position of a list that the expansion holds, with its source if that is known.
    Listed(usize, Option<String>),
}

impl Value {
    #[inline]
    pub(super) fn text(bytes: &[u8]) -> Self {
        Self::Edit(bytes.into(), 0..0, Vec::new())
    }

    /// The bytes of a text. Any other value has none.
    #[inline]
    pub(super) fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Edit(sample, cut, new) => {
                [&sample[..cut.start], new, &sample[cut.end..]].concat()
            }
            Self::Filler { width, len } => (FILLERS[len % width].to_owned()
                + &FILLERS[*width].repeat(len / width))
                .into_bytes(),
            _ => Vec::new(),
        }
    }

    /// The ranks of two values, if they ascend along one scale that can be searched.
    #[inline]
    pub(super) fn span(&self, higher: &Self) -> Option<(i128, i128)> {
        let span = match (self, higher) {
            (Self::Number(low), Self::Number(high)) if !high.is_nan() => (low.rank, high.rank),
            (Self::Char(low), Self::Char(high)) => (rank_of(*low), rank_of(*high)),
            (Self::Some(low), Self::Some(high)) => low.span(high)?,
            (
                Self::Filler { width, len },
                Self::Filler {
                    width: same,
                    len: longer,
                },
            ) if width == same => (*len as i128, *longer as i128),
            (Self::Run(_, len), Self::Run(_, longer)) => (*len as i128, *longer as i128),
            (Self::Items(low), Self::Items(high)) if low.len() == 1 && high.len() == 1 => {
                low[0].span(&high[0])?
            }
            _ => return None,
        };
        (span.0 < span.1).then_some(span)
    }

    /// The value of this rank on the same scale.
    #[inline]
    pub(super) fn at(&self, rank: i128) -> Self {
        match self {
            Self::Number(number) => Self::Number(Number { rank, ..*number }),
            Self::Char(_) => Self::Char(char_at(rank)),
            Self::Some(inner) => Self::Some(Box::new(inner.at(rank))),
            &Self::Filler { width, .. } => Self::Filler {
                width,
                len: rank as usize,
            },
            Self::Run(item, _) => Self::Run(item.clone(), rank as usize),
            Self::Items(only) => Self::Items(vec![only[0].at(rank)]),
            _ => unreachable!("only a value with a span is searched"),
        }
    }
}

#[inline]
fn rank_of(c: char) -> i128 {
    match c as i128 {
        point if point < SURROGATES.start => point,
        point => point - (SURROGATES.end - SURROGATES.start),
    }
}

#[inline]
fn char_at(rank: i128) -> char {
    let skipped = if rank < SURROGATES.start {
        0
    } else {
        SURROGATES.end - SURROGATES.start
    };
    char::from_u32((rank + skipped) as u32).unwrap_or(char::MAX)
}

/// The characters before and after `c`, and `c` itself. At either end, one of them repeats.
#[inline]
pub(super) fn around(c: char) -> [char; 3] {
    [char_at((rank_of(c) - 1).max(0)), c, char_at(rank_of(c) + 1)]
}
