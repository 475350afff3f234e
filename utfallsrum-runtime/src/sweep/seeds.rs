//! The values that a `_` starts from, before any search.

use utfallsrum_core::boundary::{self, sweep_values};
use utfallsrum_core::notation::{Constant, Literal, Operator};
use utfallsrum_core::number::{Number, NumberType};

use super::shape::Shape;
use super::value::{Value, around};

/// The edges of the control characters, the digits, the letters, ASCII, each length in UTF-8 and the surrogates.
const EDGES: &str = "\0\u{1}\t\n\u{1f} /09:@AZ[`az{~\u{7f}\u{80}\u{7ff}\u{800}\u{d7ff}\u{e000}\u{ffff}\u{10000}\u{10ffff}";

/// The search for a length goes up to this many items or characters, or as far as a guard's number.
const LONG: usize = 1024;

/// No greater number in a guard is taken for a length.
pub(super) const LONGEST: usize = 1 << 20;

/// A literal or a constant in a guard or in an `#[each]`.
pub enum Hint<'a> {
    /// A number as it is written, since it may fit no type that the compiler would choose for it.
    Digits(&'a str),
    Number(Number),
    Byte(u8),
    Char(char),
    Text(&'a [u8]),
    /// An array of numbers as they are written.
    List(&'a [&'a str]),
    /// A constant of any other type.
    Other,
}

#[derive(Default)]
pub(super) struct Hints {
    pub(super) numbers: Vec<Constant>,
    texts: Vec<Vec<u8>>,
    lists: Vec<Vec<Literal>>,
}

impl Hints {
    #[inline]
    pub(super) fn add(&mut self, hints: &[Hint<'_>]) {
        for hint in hints {
            match *hint {
                Hint::Digits(digits) => self
                    .numbers
                    .extend(Literal::parse(digits).map(|it| it.constant)),
                Hint::Number(number) => self.numbers.extend(Constant::of(number)),
                Hint::Byte(byte) => self.add(&[Hint::Number(byte.into())]),
                Hint::Char(c) => self.texts.push(c.to_string().into_bytes()),
                Hint::Text(text) => self.texts.push(text.to_vec()),
                Hint::List(list) => self
                    .lists
                    .push(list.iter().filter_map(|it| Literal::parse(it)).collect()),
                Hint::Other => {}
            }
        }
    }

    /// Each number and its neighbours, as far as `ty` has them.
    #[inline]
    fn around(&self, ty: NumberType) -> Vec<Number> {
        let mut numbers = Vec::new();
        for constant in &self.numbers {
            numbers.extend(boundary::values(Operator::Equal, constant, ty));
        }
        numbers
    }

    /// In ascending order: the shortest, those around each number, and one that is longer than those.
    #[inline]
    fn lengths(&self) -> Vec<usize> {
        let mut lengths = vec![0, 1, 2, LONG];
        lengths.extend(
            self.around(NumberType::U64)
                .into_iter()
                .map(|it| it.rank.min(1 << 30) as usize),
        );
        lengths.retain(|len| *len <= LONGEST + 1);
        lengths.sort_unstable();
        lengths.dedup();
        lengths
    }

    /// The distinct texts, with blank ones first.
    #[inline]
    fn texts(&self) -> Vec<&[u8]> {
        let mut texts: Vec<&[u8]> = vec![b" ", b" \t\r\n"];
        for text in &self.texts {
            if !text.is_empty() && !texts.contains(&&**text) {
                texts.push(text);
            }
        }
        texts
    }
}

impl Shape {
    /// A value that few constructors refuse.
    #[inline]
    pub(super) fn ordinary(&self) -> Value {
        match self {
            Self::Number(NumberType::F32) => Value::Number(1_f32.into()),
            Self::Number(NumberType::F64) => Value::Number(1_f64.into()),
            Self::Number(NumberType::U128) => Value::Number(1_u128.into()),
            &Self::Number(ty) => Value::Number(Number { ty, rank: 1 }),
            Self::Bool => Value::Bool(true),
            Self::Char => Value::Char('a'),
            Self::Text => Value::text(b"a"),
            Self::Option(inner) => Value::Some(Box::new(inner.ordinary())),
            Self::List(_, item) => Value::Items(vec![item.ordinary()]),
            Self::Wrapped(_, inner, _) => inner.ordinary(),
            Self::Listed(_) => Value::Listed(0, None),
        }
    }

    #[inline]
    pub(super) fn is_number(&self) -> Option<NumberType> {
        match self {
            Self::Number(ty) => Some(*ty),
            Self::Wrapped(_, inner, _) => inner.is_number(),
            _ => None,
        }
    }

    /// The values to try. Those on one scale follow each other in ascending order. `boundaries` are
    /// those of a number that is a whole argument.
    #[inline]
    pub(super) fn seeds(&self, hints: &Hints, boundaries: &[Number]) -> Vec<Value> {
        let mut values = Vec::new();
        match self {
            Self::Number(ty) => {
                let mut numbers = sweep_values(*ty, boundaries);
                numbers.extend(hints.around(*ty));
                numbers.sort_unstable();
                numbers.dedup();
                values.extend(numbers.into_iter().map(Value::Number));
            }
            Self::Bool => values.extend([false, true].map(Value::Bool)),
            Self::Char => {
                let mut chars = Vec::from_iter(EDGES.chars());
                for text in &hints.texts {
                    String::from_utf8_lossy(text)
                        .chars()
                        .for_each(|c| chars.extend(around(c)));
                }
                chars.sort_unstable();
                chars.dedup();
                values.extend(chars.into_iter().map(Value::Char));
            }
            Self::Text => {
                let mut lengths = hints.lengths();
                let longest = lengths.pop().unwrap_or(LONG);
                for width in 1..=4 {
                    let lengths = lengths.iter().copied().chain([longest * width]);
                    // A shorter text has no character of this width.
                    let shortest = if width == 1 { 0 } else { width };
                    let lengths = [shortest]
                        .into_iter()
                        .chain(lengths.filter(|len| *len > shortest));
                    values.extend(lengths.map(|len| Value::Filler { width, len }));
                }
                let texts = hints
                    .texts()
                    .into_iter()
                    .filter(|text| str::from_utf8(text).is_ok());
                values.extend(texts.map(Value::text));
            }
            Self::Option(inner) => {
                values.push(Value::None);
                values.extend(
                    inner
                        .seeds(hints, &[])
                        .into_iter()
                        .map(|it| Value::Some(Box::new(it))),
                );
            }
            Self::List(_, item) => {
                let run = |len| Value::Run(Box::new(item.ordinary()), len);
                values.extend(hints.lengths().into_iter().map(run));
                values.extend(
                    item.seeds(hints, &[])
                        .into_iter()
                        .map(|it| Value::Items(vec![it])),
                );
                if let Some(ty) = item.is_number() {
                    for list in &hints.lists {
                        let items = list.iter().map(|it| it.value(ty).map(Value::Number));
                        values.extend(items.collect::<Option<_>>().map(Value::Items));
                    }
                    if ty == NumberType::U8 {
                        values.extend(hints.texts().into_iter().map(Value::text));
                    }
                }
            }
            Self::Wrapped(_, inner, _) => return inner.seeds(hints, boundaries),
            Self::Listed(_) => {}
        }
        values
    }
}
