//! What a sweep knows of a hole's type, and how a value of it is written in Rust.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use utfallsrum_core::number::{Number, NumberType};

use super::value::{FILLERS, Value};

/// The longest run that is written out.
const SPELT_OUT: usize = 16;

pub enum Shape {
    Number(NumberType),
    Bool,
    Char,
    /// A `&str`.
    Text,
    Option(Box<Self>),
    /// With what stands before its `[`: `vec!`, `&` or `&mut `.
    List(&'static str, Box<Self>),
    /// A type that is written as another with something before and after it, as a `String` is.
    Wrapped(&'static str, Box<Self>, &'static str),
    /// Any type. It has the source of what is iterated.
    Listed(&'static str),
}

impl Shape {
    #[inline]
    pub(super) fn wrapped(self, before: &'static str, after: &'static str) -> Self {
        Self::Wrapped(before, Box::new(self), after)
    }

    /// An expression that gives `value`.
    #[inline]
    pub(super) fn source(&self, value: &Value) -> String {
        match (self, value) {
            (Self::Wrapped(before, inner, after), _) => {
                format!("{before}{}{after}", inner.source(value))
            }
            (Self::Option(inner), Value::Some(value)) => format!("Some({})", inner.source(value)),
            (Self::List(before, item), Value::Items(items)) => {
                format!(
                    "{before}[{}]",
                    Vec::from_iter(items.iter().map(|it| item.source(it))).join(", ")
                )
            }
            (Self::List(before, item), Value::Run(value, len)) => match *len {
                ..=SPELT_OUT => self.source(&Value::Items(vec![(**value).clone(); *len])),
                _ => format!(
                    "{}vec![{}; {len}]",
                    before.trim_end_matches("vec!"),
                    item.source(value)
                ),
            },
            (Self::List(before, _), _) => {
                let literal = format!("b\"{}\"", value.bytes().escape_ascii());
                match *before {
                    "&" => literal,
                    _ => format!("{}{literal}.to_vec()", before.trim_end_matches("vec!")),
                }
            }
            (Self::Listed(all), Value::Listed(position, None)) => {
                format!("({all}).into_iter().nth({position}).unwrap()")
            }
            (_, Value::Listed(_, Some(source))) => source.clone(),
            (_, Value::Number(number)) => literal(*number),
            (_, Value::Bool(value)) => value.to_string(),
            (_, Value::Char(value)) => format!("{value:?}"),
            (_, Value::None) => "None".to_owned(),
            (_, &Value::Filler { width, len }) if len / width > SPELT_OUT => {
                let run = format!("{:?}.repeat({})", FILLERS[width], len / width);
                match FILLERS[len % width] {
                    "" => run + ".as_str()",
                    first => format!("format!(\"{first}{{}}\", {run}).as_str()"),
                }
            }
            _ => format!("{:?}", String::from_utf8_lossy(&value.bytes())),
        }
    }

    /// The subject and the value with which a report lists a value beside a border.
    #[inline]
    pub(super) fn boundary(&self, name: &str, value: &Value) -> (String, String) {
        match (self, value) {
            (Self::Wrapped(_, inner, _), _) => inner.boundary(name, value),
            (_, Value::Number(number)) => (name.to_owned(), number.to_string()),
            (_, Value::Filler { len, .. } | Value::Run(_, len)) => {
                (format!("{name}.len()"), len.to_string())
            }
            _ => (name.to_owned(), self.source(value)),
        }
    }
}

#[inline]
pub(super) fn literal(number: Number) -> String {
    let (ty, digits) = (number.ty, number.to_string());
    match digits.as_str() {
        "NaN" => format!("{ty}::NAN"),
        "inf" => format!("{ty}::INFINITY"),
        "-inf" => format!("{ty}::NEG_INFINITY"),
        _ if ty.is_float() && !digits.contains(['.', 'e']) => digits + ".0",
        _ => digits,
    }
}

/// A value for each hole.
pub(super) type Point = Vec<Arc<Value>>;

pub(super) struct Template {
    /// The source of the call, cut at each hole.
    pub(super) pieces: &'static [&'static str],
    pub(super) shapes: Vec<Shape>,
}

/// It displays as the call with these values, in Rust.
pub(super) struct Input(pub(super) Arc<Template>, pub(super) Point);

impl Display for Input {
    #[inline]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(template, point) = self;
        f.write_str(template.pieces[0])?;
        for (hole, piece) in template.pieces[1..].iter().enumerate() {
            let source = template.shapes[hole].source(&point[hole]);
            match piece.starts_with('.') && source.starts_with(['-', '&', '*']) {
                true => write!(f, "({source}){piece}")?,
                false => write!(f, "{source}{piece}")?,
            }
        }
        Ok(())
    }
}
