//! A declaration as the macros hand it to the runtime.
//!
//! It travels as one string literal, which costs the compiler far less than the same data as a
//! constant. Both ends are of one version, so the encoding may change freely.

use std::fmt::{Display, Write};
use std::str::FromStr;

use crate::notation::Operator;
use crate::record::{ClassDeclaration, Subject};

/// All that the runtime needs to know of a space.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    /// What it is the space of.
    pub subject: Subject,
    /// Whether an attribute declared it, and not the item form.
    pub is_attribute: bool,
    /// The declared names of the parameters.
    pub parameters: Vec<String>,
    /// The numbers that a hit can hand over: each parameter, and then each other expression that
    /// a guard compares with a constant.
    pub slots: Vec<String>,
    /// The classes, in written order.
    pub classes: Vec<ClassSpec>,
    /// The comparisons in the guards.
    pub borders: Vec<BorderSpec>,
}

/// A class, and who checks each side of its contract.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassSpec {
    /// What the records say of it.
    pub declaration: ClassDeclaration,
    /// The left side.
    pub guard: GuardKind,
    /// The right side.
    pub result: ResultKind,
    /// For [`ResultKind::Panics`], what the message must contain.
    pub panic_text: String,
}

/// The left side of a contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardKind {
    /// Words, which nothing checks.
    Words,
    /// The runtime evaluates it.
    Arithmetic,
    /// The expansion of a hit evaluates it.
    Rust,
    /// `_`
    Any,
    /// `else`
    Else,
}

/// The right side of a contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultKind {
    /// Only the hit's own assertion.
    Unchecked,
    /// The runtime evaluates it.
    Arithmetic,
    /// The expansion of a hit evaluates it.
    Rust,
    /// `panics`
    Panics,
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
    Literal(String),
    /// The named constant at this position in the list that a hit hands over.
    Constant(usize),
    /// The parameter in this slot. That is no border, but a sweep tries its value.
    Parameter(usize),
}

// Each list is in the order of its enum's variants.
const GUARDS: [GuardKind; 5] = {
    use GuardKind::*;
    [Words, Arithmetic, Rust, Any, Else]
};
const RESULTS: [ResultKind; 4] = {
    use ResultKind::*;
    [Unchecked, Arithmetic, Rust, Panics]
};
const OPERATORS: [Operator; 6] = {
    use Operator::*;
    [Less, AtMost, Greater, AtLeast, Equal, Unequal]
};

impl Spec {
    /// Its fields in order, each as its length, a colon and its text.
    #[must_use]
    pub fn encode(&self) -> String {
        let mut encoded = String::new();
        let mut put = |fields: &[&dyn Display]| {
            for field in fields {
                let text = field.to_string();
                let _ = write!(encoded, "{}:{text}", text.len());
            }
        };
        let is_surface = matches!(self.subject, Subject::Surface(_));
        put(&[&is_surface, &self.subject.as_str(), &self.is_attribute]);
        for names in [&self.parameters, &self.slots] {
            put(&[&names.len()]);
            names.iter().for_each(|name| put(&[name]));
        }
        put(&[&self.classes.len()]);
        for class in &self.classes {
            let declared = &class.declaration;
            put(&[&declared.name, &declared.contract, &declared.at_least]);
            put(&[
                &(class.guard as u8),
                &(class.result as u8),
                &class.panic_text,
            ]);
        }
        put(&[&self.borders.len()]);
        for border in &self.borders {
            put(&[&border.slot, &(border.operator as u8)]);
            match &border.limit {
                Limit::Literal(text) => put(&[&'l', text]),
                Limit::Constant(position) => put(&[&'c', position]),
                Limit::Parameter(slot) => put(&[&'p', slot]),
            }
        }
        encoded
    }

    /// Reads what [`encode`](Self::encode) wrote.
    #[must_use]
    pub fn decode(encoded: &str) -> Option<Self> {
        let mut fields = Fields(encoded);
        Some(Self {
            subject: match fields.next()? {
                true => Subject::Surface(fields.next()?),
                false => Subject::Function(fields.next()?),
            },
            is_attribute: fields.next()?,
            parameters: fields.list(Fields::next)?,
            slots: fields.list(Fields::next)?,
            classes: fields.list(Fields::class)?,
            borders: fields.list(Fields::border)?,
        })
    }
}

struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn next<T: FromStr>(&mut self) -> Option<T> {
        let (length, rest) = self.0.split_once(':')?;
        let field;
        (field, self.0) = rest.split_at_checked(length.parse().ok()?)?;
        field.parse().ok()
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.next::<usize>()? {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn class(&mut self) -> Option<ClassSpec> {
        let (name, contract, at_least) = (self.next()?, self.next()?, self.next()?);
        let guard = *GUARDS.get(self.next::<usize>()?)?;
        Some(ClassSpec {
            declaration: ClassDeclaration {
                name,
                contract,
                checked: guard != GuardKind::Words,
                at_least,
            },
            guard,
            result: *RESULTS.get(self.next::<usize>()?)?,
            panic_text: self.next()?,
        })
    }

    fn border(&mut self) -> Option<BorderSpec> {
        Some(BorderSpec {
            slot: self.next()?,
            operator: *OPERATORS.get(self.next::<usize>()?)?,
            limit: match self.next()? {
                'l' => Limit::Literal(self.next()?),
                'c' => Limit::Constant(self.next()?),
                _ => Limit::Parameter(self.next()?),
            },
        })
    }
}
