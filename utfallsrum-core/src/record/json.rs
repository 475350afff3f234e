//! Writes records. `serde_json` would do it, but would double the build time of users' tests.

use std::fmt::{self, Display, Formatter, Write};

use super::{
    Attempt, ClassDeclaration, Declaration, Evidence, Fact, Header, Place, Record, Subject,
};
use crate::boundary::Border;

/// One line of JSON, without the line end.
impl Display for Record {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header(header) => tagged(f, "utfallsrum", header),
            Self::Space(declaration) => tagged(f, "space", &**declaration),
            Self::Fact(space, fact) => {
                let pair: Vec<&dyn Json> = vec![&space.0, fact];
                tagged(f, "fact", &pair)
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

impl Json for &dyn Json {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (**self).write(f)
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

macro_rules! json_as_displayed {
    ($($ty:ty),*) => {$(
        impl Json for $ty {
            fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
                write!(f, "{self}")
            }
        }
    )*};
}

json_as_displayed!(bool, u32, u64);

macro_rules! json_objects {
    ($($ty:ident { $($field:ident),* })*) => {$(
        impl Json for $ty {
            fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let Self { $($field),* } = self;
                Object(&[$((stringify!($field), $field)),*]).write(f)
            }
        }
    )*};
}

json_objects! {
    Attempt { test, number }
    Border { subject, operator, constant }
    ClassDeclaration { name, contract, checked, at_least }
    Declaration { id, subject, place, parameters, classes, borders }
    Evidence { source, values }
    Header { format, attempt }
    Place { file, line, package, module, doctest }
}

impl Json for super::SpaceId {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.write(f)
    }
}

impl Json for crate::notation::Operator {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.to_string().write(f)
    }
}

impl Json for Subject {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(path) => tagged(f, "function", path),
            Self::Surface(key) => tagged(f, "surface", key),
            Self::Emitted(path) => tagged(f, "emitted", path),
        }
    }
}

impl Json for Fact {
    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut pair = |tag, first, second| tagged(f, tag, &Object(&[first, second]));
        match self {
            Self::Hit { class, evidence } => pair("hit", ("class", class), ("evidence", evidence)),
            Self::Repeats { class, count } => pair("repeats", ("class", class), ("count", count)),
            Self::Failure { class, place } => pair("failure", ("class", class), ("place", place)),
            Self::Seen { subject, value } => pair("seen", ("subject", subject), ("value", value)),
            Self::Typed { subject, ty } => {
                let ty = ty.to_string();
                tagged(f, "typed", &Object(&[("subject", subject), ("ty", &ty)]))
            }
            Self::Called(function) => tagged(f, "called", function),
            Self::Border(border) => tagged(f, "border", border),
        }
    }
}
