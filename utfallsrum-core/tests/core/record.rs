//! What `Display` writes, `serde` reads.

use proptest::prelude::*;
use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::{
    Attempt, Declaration, FORMAT, Fact, Header, Record, SpaceId, Subject,
};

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
                ],
            )
        }))
    });
    let mut facts = vec![
        hit_showing("a", text, "x = 1"),
        repeats(text, number),
        failure(text),
        Fact::Called(text.to_owned()),
        seen(text, "0"),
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
