//! The boundaries and the number line of a space.

use std::collections::BTreeSet;

use crate::boundary::{self, Border};
use crate::notation::{self, Condition, Name};
use crate::number::{Number, NumberType};
use crate::record::Declaration;
use crate::report::{Boundaries, NumberLine, Range};

/// What hits showed of the numbers in a space's guards.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct NumericFacts {
    pub(super) types: BTreeSet<(String, NumberType)>,
    pub(super) borders: BTreeSet<Border>,
    pub(super) seen: BTreeSet<(String, String)>,
}

impl NumericFacts {
    pub(super) fn merge(&mut self, other: Self) {
        self.types.extend(other.types);
        self.borders.extend(other.borders);
        self.seen.extend(other.seen);
    }

    pub(super) fn boundaries(&self, declarations: &[Declaration]) -> Boundaries {
        let mut values: Vec<(&String, Number)> = Vec::new();
        let written = declarations.iter().flat_map(|d| &d.borders);
        for border in written.chain(&self.borders) {
            for ty in self.types_of(&border.subject) {
                let of_border = border.values(ty).into_iter();
                values.extend(of_border.map(|value| (&border.subject, value)));
            }
        }
        values.sort_by(|(ours, a), (theirs, b)| {
            let by_value = a.compare(b, false).unwrap_or(a.cmp(b));
            ours.cmp(theirs).then(by_value)
        });

        let mut boundaries = Boundaries::default();
        let mut listed = BTreeSet::new();
        for (subject, value) in values {
            let key = (subject.clone(), value.to_string());
            let list = match self.seen.contains(&key) {
                true => &mut boundaries.seen,
                false => &mut boundaries.unseen,
            };
            if listed.insert(key) {
                list.push(format!("{subject} = {value}"));
            }
        }
        boundaries
    }

    /// `None` unless every guard but `else` compares one and the same parameter with numbers.
    pub(super) fn number_line(&self, declarations: &[Declaration]) -> Option<NumberLine> {
        let mut borders = declarations.iter().flat_map(|d| &d.borders);
        let subject = &borders.next()?.subject;
        // Of a generic function's types, the last has the most values between two numbers.
        let ty = self.types_of(subject).last()?;
        if borders.any(|border| border.subject != *subject) {
            return None;
        }

        let (mut names, mut guards, mut otherwise) = (Vec::new(), Vec::new(), Vec::new());
        let mut listed = BTreeSet::new();
        for declaration in declarations {
            for class in &declaration.classes {
                let first_word = class.contract.split([' ', '=']).next();
                if !listed.insert(&class.name) {
                    continue;
                } else if class.checked && first_word == Some("else") {
                    otherwise.push(class.name.clone());
                } else {
                    guards.push(one_parameter_guard(&class.contract, declaration)?);
                    names.push(&class.name);
                }
            }
        }

        let range = |stretch: boundary::Stretch| Range {
            label: stretch.describe(subject),
            first: stretch.first.to_string(),
            last: stretch.last.to_string(),
            classes: match stretch.guards.as_slice() {
                [] => otherwise.clone(),
                held => held.iter().map(|&guard| names[guard].clone()).collect(),
            },
        };
        Some(NumberLine {
            subject: subject.clone(),
            ranges: (boundary::stretches(ty, &guards).into_iter().map(range)).collect(),
        })
    }

    fn types_of<'a>(&'a self, subject: &'a str) -> impl Iterator<Item = NumberType> + 'a {
        let typed = self.types.iter().filter(move |(known, _)| known == subject);
        typed.map(|(_, ty)| *ty)
    }
}

/// A guard in Rust, such as `x > 0 && x < 10`, is often also one in the notation.
fn one_parameter_guard(contract: &str, declaration: &Declaration) -> Option<(usize, Condition)> {
    let left = notation::sides(contract).0;
    let guard = notation::parse(left, &declaration.parameters)
        .ok()??
        .guard?;
    let (position, ..) = guard.borders().next()?;
    let is_simple = guard.names().all(|name| name == Name::Parameter(position))
        && guard.names().count() == guard.borders().count();
    is_simple.then_some((position, guard))
}
