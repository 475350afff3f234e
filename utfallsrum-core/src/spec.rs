//! A declaration as the macros hand it to the runtime.
//!
//! It travels as one string literal, which costs the compiler far less than the same data as a
//! constant. Both ends are of one version, so the encoding may change freely.

use std::fmt::Write;

use crate::boundary::Border;
use crate::model::{ClassDeclaration, ClassResult, Declaration, Guard, Place, SpaceId, Subject};
use crate::notation::{Comparison, Condition, Literal, Name, Operand, Operator};

/// The part of a declaration that is known when it is expanded, and where a hit puts its numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    /// What it is the space of.
    pub subject: Subject,
    /// Whether an attribute declared it, and not the item form.
    pub is_attribute: bool,
    /// The declared names of the parameters.
    pub parameters: Vec<String>,
    /// The source text of each *slot*: a position in the array of numbers that a hit hands to the
    /// runtime. The parameters come first, and then each other expression that a guard compares
    /// with a constant.
    pub slots: Vec<String>,
    /// The classes, in written order.
    pub classes: Vec<ClassDeclaration>,
    /// The comparisons in the guards.
    pub borders: Vec<BorderSpec>,
}

/// A comparison of the number in a slot.
#[derive(Clone, Debug, PartialEq)]
pub struct BorderSpec {
    /// The position in [`Spec::slots`].
    pub slot: usize,
    /// How it is compared.
    pub operator: Operator,
    /// What it is compared with.
    pub limit: Limit,
}

/// The other side of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub enum Limit {
    /// A written number.
    Literal(Literal),
    /// The named constant at this position in the list that a hit hands over.
    Constant(usize),
    /// The parameter in this slot. That is no border, but a sweep tries its value.
    Parameter(usize),
}

impl Spec {
    /// The whole declaration, given what is known only once the code is compiled.
    #[must_use]
    pub fn declaration(&self, id: SpaceId, place: Place) -> Declaration {
        let written = |border: &BorderSpec| match &border.limit {
            Limit::Literal(value) => Some(Border::new(
                &self.slots[border.slot],
                border.operator,
                value,
            )),
            Limit::Constant(_) | Limit::Parameter(_) => None,
        };
        Declaration {
            id,
            subject: self.subject.clone(),
            place,
            parameters: self.parameters.clone(),
            classes: self.classes.clone(),
            borders: self.borders.iter().filter_map(written).collect(),
        }
    }

    /// Its values in order, each as its length, a colon and its text.
    #[must_use]
    pub fn encode(&self) -> String {
        let mut encoded = String::new();
        self.put(&mut encoded);
        encoded
    }

    /// Reads what [`encode`](Self::encode) wrote.
    #[must_use]
    pub fn decode(mut encoded: &str) -> Option<Self> {
        Self::take(&mut encoded)
    }
}

trait Encoded: Sized {
    fn put(&self, to: &mut String);
    fn take(from: &mut &str) -> Option<Self>;
}

fn put_text(text: &str, to: &mut String) {
    let _ = write!(to, "{}:{text}", text.len());
}

fn take_text<'a>(from: &mut &'a str) -> Option<&'a str> {
    let (length, rest) = from.split_once(':')?;
    let text;
    (text, *from) = rest.split_at_checked(length.parse().ok()?)?;
    Some(text)
}

impl<T: Encoded> Encoded for Vec<T> {
    fn put(&self, to: &mut String) {
        self.len().put(to);
        self.iter().for_each(|item| item.put(to));
    }

    fn take(from: &mut &str) -> Option<Self> {
        let mut items = Self::new();
        for _ in 0..usize::take(from)? {
            items.push(T::take(from)?);
        }
        Some(items)
    }
}

impl Encoded for Condition {
    fn put(&self, to: &mut String) {
        self.alternatives.put(to);
    }

    fn take(from: &mut &str) -> Option<Self> {
        Vec::take(from).map(Self::from)
    }
}

/// Implements [`Encoded`] for types that are plain text, for structs and for enums.
macro_rules! encoded {
    (text $($ty:ty),*) => {$(
        impl Encoded for $ty {
            fn put(&self, to: &mut String) { put_text(&self.to_string(), to) }
            fn take(from: &mut &str) -> Option<Self> { take_text(from)?.parse().ok() }
        }
    )*};
    (struct $($ty:ty { $($field:ident),* })*) => {$(
        impl Encoded for $ty {
            fn put(&self, to: &mut String) { $(self.$field.put(to);)* }
            fn take(from: &mut &str) -> Option<Self> { Some(Self { $($field: Encoded::take(from)?),* }) }
        }
    )*};
    (enum $($ty:ty { $($variant:ident $(($data:ident))?),* })*) => {$(
        impl Encoded for $ty {
            fn put(&self, to: &mut String) {
                match self {$(
                    Self::$variant $(($data))? => { put_text(stringify!($variant), to); $($data.put(to);)? }
                )*}
            }
            fn take(from: &mut &str) -> Option<Self> {
                match take_text(from)? {
                    $(stringify!($variant) => { $(let $data = Encoded::take(from)?;)? Some(Self::$variant $(($data))?) })*
                    _ => None,
                }
            }
        }
    )*};
}

encoded!(text bool, u64, usize, String, Literal);

encoded! { struct
    BorderSpec { slot, operator, limit }
    ClassDeclaration { name, contract, guard, result, at_least }
    Comparison { name, operator, other }
    Spec { subject, is_attribute, parameters, slots, classes, borders }
}

encoded! { enum
    ClassResult { Unchecked, Arithmetic(condition), Rust, Panics(text) }
    Guard { Words, Arithmetic(condition), Rust(condition), Any, Else }
    Limit { Literal(literal), Constant(position), Parameter(slot) }
    Name { Parameter(position), Output }
    Operand { Literal(literal), Name(name), Negated(name) }
    Operator { Less, AtMost, Greater, AtLeast, Equal, Unequal }
    Option<Condition> { None, Some(condition) }
    Subject { Function(path), Surface(key), Emitted(path) }
}
