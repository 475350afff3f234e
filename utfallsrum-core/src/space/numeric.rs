//! The boundaries and the number line of a space.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use crate::boundary::{self, Border};
use crate::notation::{self, Condition, Name};
use crate::number::{Number, NumberType};
use crate::record::Declaration;
use crate::report::{Boundaries, NumberLine, Range};

/// What hits showed of the numbers in a space's guards. One set for all, as each type of set costs
/// users' builds a tenth of a second.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct NumericFacts(pub(super) BTreeSet<NumericFact>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NumericFact {
    Typed(String, NumberType),
    Border(Border),
    Seen(String, String),
}

impl NumericFacts {
    pub(super) fn boundaries(&self, declarations: &[Declaration]) -> Boundaries {
        let mut values: Vec<(&String, Number)> = Vec::new();
        let written = declarations.iter().flat_map(|d| &d.borders);
        let named = self.0.iter().filter_map(|fact| match fact {
            NumericFact::Border(border) => Some(border),
            _ => None,
        });
        for border in written.chain(named) {
            for ty in self.types_of(&border.subject) {
                for value in border.values(ty) {
                    values.push((&border.subject, value));
                }
            }
        }
        values.sort_unstable_by(|(ours, a), (theirs, b)| {
            let by_value = a.compare(b, false).unwrap_or(Ordering::Equal);
            ours.cmp(theirs).then(by_value).then(a.cmp(b))
        });

        let (mut boundaries, mut listed) = (Boundaries::default(), BTreeSet::new());
        for (subject, value) in values {
            let list = match self
                .0
                .contains(&NumericFact::Seen(subject.clone(), value.to_string()))
            {
                true => &mut boundaries.seen,
                false => &mut boundaries.unseen,
            };
            let boundary = format!("{subject} = {value}");
            if listed.insert(boundary.clone()) {
                list.push(boundary);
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
                if !listed.insert(class.name.clone()) {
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
        let typed = move |ty: &NumberType| {
            self.0
                .contains(&NumericFact::Typed(subject.to_owned(), *ty))
        };
        NumberType::ALL.into_iter().filter(typed)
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
