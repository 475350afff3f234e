//! What `Display` writes, `serde` reads.

use std::collections::BTreeSet;

use proptest::prelude::*;
use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::{
    Attempt, Declaration, FORMAT, Fact, Header, Record, SpaceId, Subject,
};
use utfallsrum_core::space::Space;

use crate::support::*;

/// A record of every kind.
fn records(text: &str, number: u64) -> Vec<Record> {
    let attempt = Attempt {
        test: text.to_owned(),
        number: 2,
    };
    let headers = [None, Some(attempt)].map(|attempt| {
        Record::Header(Header {
            format: FORMAT,
            attempt,
        })
    });
    let spaces = [Subject::Function, Subject::Surface, Subject::Emitted].map(|subject| {
        Record::Space(Box::new(Declaration {
            subject: subject(text.to_owned()),
            ..declaration(
                3,
                [
                    described(text, text),
                    class("a", "0 < x < 9"),
                    quota("b", number),
                ]
                .into_iter()
                .chain(every_kind_of_class(text)),
            )
        }))
    });
    let mut facts = vec![
        hit_showing("a", text, "x = 1"),
        repeats(text, number),
        failure(text),
        Fact::Called(text.to_owned()),
        Fact::Ran {
            class: text.to_owned(),
        },
        seen(text, "0"),
        Fact::Related {
            relation: text.to_owned(),
            below: true,
            above: false,
        },
        Fact::Found {
            subject: text.to_owned(),
            value: text.to_owned(),
        },
    ];
    facts.extend(NumberType::ALL.map(|ty| typed(text, ty)));
    facts.extend(OPERATORS.map(|operator| Fact::Border(border(text, operator, "0"))));
    let facts = facts
        .into_iter()
        .map(|fact| Record::Fact(SpaceId(number), fact));
    Vec::from_iter(
        headers
            .into_iter()
            .chain(spaces)
            .chain(facts)
            .chain([Record::End {}]),
    )
}

#[test]
fn a_reader_ignores_fields_that_it_does_not_know() {
    let line = r#"{"fact":[7,{"repeats":{"class":"a","count":2,"later":true}}]}"#;
    let record: Record = serde_json::from_str(line).unwrap();
    assert_eq!(record, Record::Fact(SpaceId(7), repeats("a", 2)));
}

#[test]
fn every_fact_is_of_a_known_kind() {
    let facts = records("", 1).into_iter().filter_map(|record| {
        let line: serde_json::Value = record.to_string().parse().unwrap();
        line["fact"][1].as_object()?.keys().next().cloned()
    });
    assert_eq!(
        BTreeSet::from_iter(facts),
        Fact::KINDS.map(String::from).into()
    );
}

#[test]
fn a_class_of_format_1_gets_its_guard_from_its_text() {
    let line = r#"{"space":{"id":1,"subject":{"function":"f"},"parameters":["n"],
        "place":{"file":"a.rs","line":1,"package":"p","module":"m","doctest":false},
        "classes":[{"name":"low","contract":"n < 0 => 0","checked":true,"at_least":7},
                   {"name":"rest","contract":"else=>1","checked":true,"at_least":1}],
        "borders":[{"subject":"n","operator":"<","constant":"0"}]}}"#;
    let Record::Space(declaration) = serde_json::from_str(line).unwrap() else {
        panic!("it is a declaration");
    };
    let mut space = Space::default();
    space.declare(*declaration);
    space.apply(typed("n", NumberType::I8));
    let report = space.report("f");
    assert_eq!(
        (report.classes[0].at_least, report.classes[0].checked),
        (7, true)
    );
    let ranges = report.number_line.unwrap().ranges.into_iter();
    assert_eq!(
        Vec::from_iter(ranges.flat_map(|range| range.classes)),
        ["low", "rest"]
    );
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_record_is_one_line_and_reads_back(text in r#"([\x00-\x20"\\\x7f\u{2028}]|.){0,12}"#, number: u64) {
        for record in records(&text, number) {
            let line = record.to_string();
            prop_assert!(!line.contains(['\n', '\r']));
            prop_assert_eq!(serde_json::from_str::<Record>(&line).unwrap(), record);
        }
    }
}
