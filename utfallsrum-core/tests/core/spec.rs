//! A declaration on its way from the macros to the runtime.

use utfallsrum_core::model::Subject;
use utfallsrum_core::spec::{Axis, BorderSpec, Limit, Spec};

use crate::support::{OPERATORS, every_kind_of_class};

/// A spec with every variant of every enum, and `text` wherever a user's text can stand.
fn spec(subject: Subject, text: &str) -> Spec {
    let limits = [
        Limit::Literal("-0.5".parse().unwrap()),
        Limit::Constant(1),
        Limit::Slot(2),
    ];
    let borders = OPERATORS.into_iter().zip(limits.into_iter().cycle());
    Spec {
        is_attribute: matches!(subject, Subject::Function(_)),
        subject,
        parameters: vec!["x".to_owned()],
        slots: vec!["x".to_owned(), text.to_owned()],
        classes: every_kind_of_class(text),
        axes: Vec::from_iter(every_kind_of_class(text).into_iter().map(|class| Axis {
            class: 1,
            parts: class.parts,
        })),
        always: vec![text.to_owned()],
        borders: Vec::from_iter(borders.map(|(operator, limit)| BorderSpec {
            slot: 1,
            operator,
            limit,
        })),
    }
}

#[test]
fn a_spec_decodes_to_what_was_encoded() {
    for text in ["", "3:a::b", "0 ≤ x ⇒ \"\n\0"] {
        for subject in [Subject::Function, Subject::Surface] {
            let spec = spec(subject(text.to_owned()), text);
            assert_eq!(Spec::decode(&spec.encode()), Some(spec));
        }
    }
}

#[test]
fn no_part_of_an_encoding_decodes() {
    let encoded = spec(Subject::Function("f".to_owned()), "x ≤ 1").encode();
    for (end, _) in encoded.char_indices() {
        assert_eq!(Spec::decode(&encoded[..end]), None);
    }
}
