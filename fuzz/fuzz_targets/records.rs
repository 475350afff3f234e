//! No record file makes the reader, the scoring or the roll-up panic.

#![no_main]

#[path = "../../cargo-utfallsrum/src/folder/reader.rs"]
mod reader;

use utfallsrum_core::record::Record;
use utfallsrum_core::rollup::{Table, Totals};
use utfallsrum_core::space::Space;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(reader) = reader::RecordReader::new(bytes) else {
        return;
    };
    assert!((1..=utfallsrum_core::record::FORMAT).contains(&reader.header.format));

    // One space takes everything, so that any two declarations and facts can meet.
    let mut space = Space::default();
    let _ = reader.read(|record| match record {
        Record::Space(declaration) => space.declare(*declaration),
        Record::Fact(_, fact) => space.apply(fact),
        Record::Header(_) | Record::End {} => unreachable!("the reader keeps these to itself"),
    });
    let spaces = &[space.report("f")];
    let paint = |_, text: &str| text.to_owned();
    let text = format!("{}{}", Table { spaces, paint }, Totals(spaces));
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
});
