//! One case for each diagnostic.

#[test]
fn each_mistake_gets_its_diagnostic() {
    trybuild::TestCases::new().compile_fail("ui-tests/cases/*.rs");
}
