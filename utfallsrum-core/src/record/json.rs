//! Writes records. `serde_json` would do it, but would double the build time of users' tests.

use std::fmt::{self, Display, Formatter, Write};

use super::{Attempt, Evidence, Fact, Header, Record};
use crate::boundary::Border;
use crate::model::{
    ClassDeclaration, ClassResult, Declaration, Guard, Part, Place, SpaceId, Subject,
};
use crate::notation::{Comparison, Condition, Literal, Name, Operand, Operator};
use crate::number::NumberType;

/// One line of JSON, without the line end.
impl Display for Record {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header(header) => tagged(f, "utfallsrum", header),
            Self::Space(declaration) => tagged(f, "space", &**declaration),
            Self::Fact(space, fact) => {
                write!(f, r#"{{"fact":[{},"#, space.0)?;
                fact.write(f)?;
                f.write_str("]}")
            }
            Self::End {} => tagged(f, "end", &Object(&[])),
        }
    }
}

trait Json {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result;
}

struct Object<'a>(&'a [(&'a str, &'a dyn Json)]);

fn tagged(f: &mut Formatter<'_>, tag: &str, content: &dyn Json) -> fmt::Result {
    Object(&[(tag, content)]).write(f)
}

impl Json for Object<'_> {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('{')?;
        for (index, (key, value)) in self.0.iter().enumerate() {
            write!(f, "{}\"{key}\":", if index == 0 { "" } else { "," })?;
            value.write(f)?;
        }
        f.write_char('}')
    }
}

impl<T: Json> Json for Vec<T> {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('[')?;
        for (index, item) in self.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            item.write(f)?;
        }
        f.write_char(']')
    }
}

impl<T: Json> Json for Option<T> {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Some(value) => value.write(f),
            None => f.write_str("null"),
        }
    }
}

impl Json for String {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                '\0'..='\x1f' => write!(f, "\\u{:04x}", u32::from(c))?,
                _ => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}

/// Writes each type as the value that its closure-like expression gives.
macro_rules! write_as {
    ($($($ty:ty),+ => |$value:ident, $f:ident| $written:expr;)*) => {$($(
        impl Json for $ty {
            fn write(&self, $f: &mut Formatter<'_>) -> fmt::Result {
                let $value = self;
                $written
            }
        }
    )+)*};
}

write_as! {
    bool, u32, u64, usize => |value, f| write!(f, "{value}");
    Literal, NumberType, Operator => |value, f| value.to_string().write(f);
    SpaceId => |id, f| id.0.write(f);
    Condition => |condition, f| condition.alternatives.write(f);
}

macro_rules! structs {
    ($($ty:ident { $($field:ident),* })*) => {
        write_as!($($ty => |value, f| {
            let $ty { $($field),* } = value;
            Object(&[$((stringify!($field), $field)),*]).write(f)
        };)*);
    };
}

structs! {
    Attempt { test, number }
    Border { subject, operator, constant }
    ClassDeclaration { name, contract, guard, result, at_least, parts }
    Comparison { name, operator, other }
    Declaration { id, subject, place, parameters, classes, borders }
    Evidence { source, values }
    Header { format, attempt }
    Part { of, pattern }
    Place { file, line, package, module, doctest }
}

/// Writes enums as `serde` does: a variant without data is its name, and any other is an object
/// with its name as the only key.
macro_rules! enums {
    ($($ty:ident { $($variant:ident $(($data:ident))? $({ $($field:ident),* })?),* })*) => {
        write_as!($($ty => |value, f| match value {$(
            $ty::$variant $(($data))? $({ $($field),* })? => variant(f, stringify!($variant), &[
                $($data)? $(&Object(&[$((stringify!($field), $field)),*]))?
            ]),
        )*};)*);
    };
}

fn variant(f: &mut Formatter<'_>, name: &str, data: &[&dyn Json]) -> fmt::Result {
    match data {
        [] => name.to_lowercase().write(f),
        [data, ..] => tagged(f, &name.to_lowercase(), *data),
    }
}

enums! {
    ClassResult { Unchecked, Arithmetic(condition), Rust, Panics(text) }
    Fact {
        Hit { class, evidence }, Repeats { class, count }, Failure { class, place }, Ran { class },
        Called(function), Typed { subject, ty }, Border(border), Seen { subject, value },
        Related { relation, below, above }, Found { subject, value }
    }
    Guard { Words, Arithmetic(condition), Rust(condition), ElseIf(condition), Any, Else }
    Name { Parameter(position), Output }
    Operand { Literal(literal), Name(name), Negated(name) }
    Subject { Function(path), Surface(key), Emitted(path) }
}
