use rstest::rstest;

use crate::project::{Project, dependency, run};

fn project(edition: &str) -> Project {
    let helper = format!("helper{edition}");
    let reexport = format!("[dependencies]\n{}", dependency("utfallsrum", ""));
    Project::with_manifest(&helper, "2024", &reexport, "pub use utfallsrum as testing;");
    let rest = format!(
        "{}helper = {{ package = \"{helper}\", path = \"../{helper}\" }}",
        dependency("renamed", "")
    );
    let library = include_str!("../fixtures/hygiene.rs");
    Project::with_manifest(&format!("hygiene{edition}"), edition, &rest, library)
}

#[rstest]
fn every_form_compiles_in_a_hostile_crate(#[values("2018", "2021", "2024")] edition: &str) {
    let run = run(&mut project(edition).cargo("test --lib")).expect_pass();
    assert_eq!(
        run.scores(),
        [
            "<Side as ::core::fmt::Display>::fmt 1/1",
            "<Side as ops::Add<u8>>::add 5/6",
            "<Some as fmt::Debug>::fmt 0/1",
            "Some::bump 2/2",
            "Some::reset 1/1",
            "fits 3/3",
            "step 4/4",
            "unhit 0/1"
        ]
    );
}

#[test]
fn edition_2015_needs_only_its_extern_crate() {
    let library = r#"
#![cfg(test)]
extern crate utfallsrum;

#[utfallsrum::outcome_space(fn = i8::abs(self), classes(neg = "self < 0 ⇒ -self", rest = else => self))]
#[test]
fn works() {
    utfallsrum::hit!(neg, i8::abs(-1) == 1);
    utfallsrum::hit!(_, 1_i8.abs());
}
"#;
    let project = Project::with_manifest("old", "2015", &dependency("utfallsrum", ""), library);
    assert_eq!(
        run(&mut project.cargo("test --lib")).expect_pass().scores(),
        ["i8::abs 2/2"]
    );
}

#[test]
#[ignore = "needs clippy"]
fn pedantic_and_nursery_clippy_find_nothing() {
    run(&mut project("2024").cargo("clippy --tests")).expect_pass();
}
