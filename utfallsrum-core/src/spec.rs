//! A declaration as the macros hand it to the runtime.
//!
//! It travels as one string literal, which costs the compiler far less than the same data as a
//! constant. Both ends are of one version, so the encoding may change freely.

use std::fmt::Write;

use crate::boundary::Border;
use crate::collect::vec_of;
use crate::model::{
    ClassDeclaration, ClassResult, Declaration, Guard, Part, Place, SpaceId, Subject,
};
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
    /// runtime. The parameters come first, and then each other expression that a guard compares.
    pub slots: Vec<String>,
    /// The classes as they are written, before `#[each]` splits any.
    pub classes: Vec<ClassDeclaration>,
    /// The lists of every `#[each]`, in written order.
    pub axes: Vec<Axis>,
    /// The text of each `always(..)`.
    pub always: Vec<String>,
    /// The comparisons in the guards.
    pub borders: Vec<BorderSpec>,
}

/// One `#[each]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// The position in [`Spec::classes`] of the class that it splits.
    pub class: usize,
    /// The patterns that make classes, which `never(..)` and `..` do not.
    pub parts: Vec<Part>,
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
    /// The number in this slot, which makes the comparison a *relation*. It is listed as it is
    /// written, and then with its sides swapped.
    Slot(usize),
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
            Limit::Constant(_) | Limit::Slot(_) => None,
        };
        Declaration {
            id,
            subject: self.subject.clone(),
            place,
            parameters: self.parameters.clone(),
            classes: self.cells(),
            borders: vec_of(self.borders.iter().filter_map(written)),
        }
    }

    /// The lists that split the class at this position.
    pub fn axes_of(&self, class: usize) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(move |axis| axis.class == class)
    }

    /// The classes, with each that is split replaced by its cells. The last list varies fastest.
    fn cells(&self) -> Vec<ClassDeclaration> {
        if self.axes.is_empty() {
            return self.classes.clone();
        }
        let mut all = Vec::new();
        for (position, class) in self.classes.iter().enumerate() {
            let count: usize = self.axes_of(position).map(|it| it.parts.len()).product();
            for index in 0..count {
                let (mut cell, mut stride, mut before) = (class.clone(), count, "[");
                for axis in self.axes_of(position) {
                    stride /= axis.parts.len();
                    let part = &axis.parts[index / stride % axis.parts.len()];
                    cell.name = cell.name + before + &part.pattern;
                    cell.parts.push(part.clone());
                    before = ", ";
                }
                cell.name += if cell.parts.is_empty() { "" } else { "]" };
                all.push(cell);
            }
        }
        all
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
    Axis { class, parts }
    BorderSpec { slot, operator, limit }
    ClassDeclaration { name, contract, guard, result, at_least, parts }
    Comparison { name, operator, other }
    Part { of, pattern }
    Spec { subject, is_attribute, parameters, slots, classes, axes, always, borders }
}

encoded! { enum
    ClassResult { Unchecked, Arithmetic(condition), Rust, Panics(text) }
    Guard { Words, Arithmetic(condition), Rust(condition), ElseIf(condition), Any, Else }
    Limit { Literal(literal), Constant(position), Slot(slot) }
    Name { Parameter(position), Output }
    Operand { Literal(literal), Name(name), Negated(name) }
    Operator { Less, AtMost, Greater, AtLeast, Equal, Unequal }
    Option<Condition> { None, Some(condition) }
    Subject { Function(path), Surface(key), Emitted(path) }
}
