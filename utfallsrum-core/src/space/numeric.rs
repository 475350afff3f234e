//! The boundaries and the number line of a space.

use std::cmp::Ordering;

use crate::boundary::{self, Border};
use crate::collect::{flat_vec_of, vec_of};
use crate::model::{ClassDeclaration, Declaration, Guard, written_name};
use crate::notation::Condition;
use crate::number::{Number, NumberType};
use crate::report::{Boundaries, NumberLine, Range};
use crate::sorted;

/// What hits showed of the numbers in a space's guards, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct NumericFacts(pub(super) Vec<NumericFact>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NumericFact {
    Typed(String, NumberType),
    Border(Border),
    Seen(String, String),
    /// With the side of its border that was tried, or `Equal` for the bare fact that it compares numbers.
    Related(String, Ordering),
    Found(String, String),
}

impl NumericFacts {
    pub(super) fn add(&mut self, fact: NumericFact) {
        sorted::insert(&mut self.0, fact, NumericFact::cmp);
    }

    fn has(&self, fact: &NumericFact) -> bool {
        sorted::find(&self.0, fact, NumericFact::cmp).is_ok()
    }

    pub(super) fn relate(&mut self, relation: &str, below: bool, above: bool) {
        for (side, is_known) in [
            (Ordering::Less, below),
            (Ordering::Equal, true),
            (Ordering::Greater, above),
        ] {
            if is_known {
                self.add(NumericFact::Related(relation.to_owned(), side));
            }
        }
    }

    pub(super) fn boundaries(&self, declarations: &[Declaration]) -> Boundaries {
        let mut values: Vec<(&String, Number)> = Vec::new();
        let mut add = |subject, value| {
            sorted::insert(&mut values, (subject, value), |(ours, a), (theirs, b)| {
                let by_value = a.compare(b, false).unwrap_or(Ordering::Equal);
                ours.cmp(theirs).then(by_value).then(a.cmp(b))
            });
        };
        let mut borders = borders_of(declarations);
        for fact in &self.0 {
            if let NumericFact::Border(border) = fact {
                borders.push(border);
            }
        }
        for border in borders {
            for ty in self.types_of(&border.subject) {
                for value in border.values(ty) {
                    add(&border.subject, value);
                }
            }
        }
        let (mut boundaries, mut other_found) = (Boundaries::default(), Vec::new());
        for fact in &self.0 {
            match fact {
                NumericFact::Found(subject, value) => match number(value) {
                    Some(number) => add(subject, number),
                    None => other_found.push(format!("{subject} = {value}")),
                },
                NumericFact::Related(relation, Ordering::Equal) => {
                    let is_tried = |side| self.has(&NumericFact::Related(relation.clone(), side));
                    if !(is_tried(Ordering::Less) && is_tried(Ordering::Greater)) {
                        boundaries.unplaced.push(relation.clone());
                    }
                }
                _ => {}
            }
        }

        let mut listed = Vec::new();
        for (subject, value) in values {
            let is_known =
                |kind: fn(_, _) -> _| self.has(&kind(subject.clone(), value.to_string()));
            let list = match is_known(NumericFact::Seen) || is_known(NumericFact::Found) {
                true => &mut boundaries.seen,
                false => &mut boundaries.unseen,
            };
            let boundary = format!("{subject} = {value}");
            if sorted::insert(&mut listed, boundary.clone(), String::cmp) {
                list.push(boundary);
            }
        }
        boundaries.seen.append(&mut other_found);
        boundaries
    }

    /// `None` unless every guard but `else` compares one and the same parameter with numbers.
    pub(super) fn number_line(&self, declarations: &[Declaration]) -> Option<NumberLine> {
        let mut borders = borders_of(declarations).into_iter();
        let subject = &borders.next()?.subject;
        // Of a generic function's types, the last has the most values between two numbers.
        let ty = self.types_of(subject).last()?;
        if borders.any(|border| border.subject != *subject) {
            return None;
        }

        let (mut names, mut guards, mut otherwise) = (Vec::new(), Vec::new(), Vec::new());
        let mut listed = Vec::new();
        // A damaged record could name any position.
        let most = declarations.iter().map(|d| d.parameters.len()).max()?;
        for class in classes_of(declarations) {
            let name = written_name(&class.name, &class.parts).to_owned();
            match &class.guard {
                _ if !sorted::insert(&mut listed, name.clone(), String::cmp) => {}
                Guard::Else => otherwise.push(name),
                Guard::Arithmetic(guard)
                | Guard::Rust(Some(guard))
                | Guard::ElseIf(Some(guard)) => {
                    guards.push((only_parameter(guard).filter(|at| *at <= most)?, guard));
                    names.push((name, matches!(class.guard, Guard::ElseIf(_))));
                }
                Guard::Words | Guard::Rust(None) | Guard::ElseIf(None) | Guard::Any => return None,
            }
        }

        let stretches = boundary::stretches(ty, &guards, &|guard| names[guard].1);
        let range = |stretch: boundary::Stretch| Range {
            label: stretch.describe(subject),
            first: stretch.first.to_string(),
            last: stretch.last.to_string(),
            classes: match stretch.guards.as_slice() {
                [] => otherwise.clone(),
                held => vec_of(held.iter().map(|&guard| names[guard].0.clone())),
            },
        };
        Some(NumberLine {
            subject: subject.clone(),
            ranges: vec_of(stretches.into_iter().map(range)),
        })
    }

    fn types_of<'a>(&'a self, subject: &'a str) -> impl Iterator<Item = NumberType> + 'a {
        let fact = |ty: &NumberType| NumericFact::Typed(subject.to_owned(), *ty);
        (NumberType::ALL.into_iter()).filter(move |ty| self.has(&fact(ty)))
    }
}

fn borders_of(declarations: &[Declaration]) -> Vec<&Border> {
    flat_vec_of(declarations, |it| &it.borders)
}

pub(super) fn classes_of(declarations: &[Declaration]) -> Vec<&ClassDeclaration> {
    flat_vec_of(declarations, |it| &it.classes)
}

/// The number that displays as `text`, if there is one.
fn number(text: &str) -> Option<Number> {
    let signed = text.parse::<i128>().ok().map(Number::from);
    let whole = signed.or(text.parse::<u128>().ok().map(Number::from));
    let number = whole.or(text.parse::<f64>().ok().map(Number::from))?;
    (number.to_string() == text && !number.is_nan()).then_some(number)
}

/// The position of the parameter, if `guard` does nothing but compare one parameter with numbers.
fn only_parameter(guard: &Condition) -> Option<usize> {
    let (first, ..) = guard.borders().next()?;
    let borders = guard.borders().filter(|(position, ..)| *position == first);
    (borders.count() == guard.comparisons().count()).then_some(first)
}
