//! Which function a declaration names.

use rstest::rstest;
use utfallsrum_core::record::{ClassDeclaration, Declaration, Place, SpaceId, Subject};

use super::{Scanned, manifest};

const LIBRARY: &str = r#"
pub mod a { pub fn parse() {} pub fn only_a() {} fn shared() {} }
pub mod b { pub fn parse() {} pub fn shared() {} }
mod hidden { pub fn deep() {} pub struct Stack<T>(T); impl<T> Stack<T> { pub fn pop() {} } }
mod ops { impl crate::Stack<u8> { pub fn sum() {} } impl super::Shape for u8 { fn area() {} } }
pub mod prelude { pub use crate::hidden::*; }
pub use prelude::{Stack, deep as exported};
pub type Bytes = Stack<u8>;
pub mod r#type { pub fn r#match() {} }
pub struct Id;
impl Id { pub fn area() {} }
impl From<u8> for Id { fn from(_: u8) -> Self { Id } }
impl From<std::io::Error> for Id { fn from(_: std::io::Error) -> Self { Id } }
impl From<std::fmt::Error> for Id { fn from(_: std::fmt::Error) -> Self { Id } }
impl std::str::FromStr for Id { fn from_str(_: &str) {} }
pub trait Shape { fn area(); fn name() {} }
impl Shape for Id { fn area() {} }
pub trait Ext { fn ext(); }
impl<T> Ext for T { fn ext() {} }
#[cfg(unix)] mod unix { pub fn open() {} }
#[cfg(windows)] mod windows { pub fn open() {} }
#[cfg(unix)] pub use unix::open;
#[cfg(windows)] pub use windows::open;
#[cfg(not(test))] pub fn now() {}
#[cfg(test)] pub fn now() {}
"#;

fn declaration(path: &str, module: &str, file: &str, line: u32) -> Declaration {
    let class = ClassDeclaration::described("c", "words");
    Declaration {
        id: SpaceId(0),
        subject: Subject::Function(path.to_owned()),
        place: Place {
            file: file.to_owned(),
            line,
            package: "demo".to_owned(),
            module: module.to_owned(),
            doctest: module.starts_with("doctest_bundle"),
        },
        parameters: Vec::new(),
        classes: vec![class],
        borders: Vec::new(),
    }
}

/// An integration test whose second line declares a space of `path`.
fn in_test(before: &str, path: &str, after: &str) -> (Scanned, Declaration) {
    let test =
        format!("{before}\noutcome_spaces! {{ fn = {path}, classes(c = \"words\") }}\n{after}");
    let scanned = Scanned::new(&[("src/lib.rs", LIBRARY), ("tests/t.rs", &test)]);
    (scanned, declaration(path, "t", "tests/t.rs", 2))
}

#[rstest]
#[case("", "demo::a::parse", "demo::a::parse")]
#[case("", "::demo::b::parse", "demo::b::parse")]
#[case("use demo::b::parse as p;", "p", "demo::b::parse")]
#[case("use demo::{a::{self as first}};", "first::parse", "demo::a::parse")]
#[case("extern crate demo as d;", "d::exported", "demo::hidden::deep")]
#[case("use demo::a::*; use demo::b::parse;", "parse", "demo::b::parse")]
#[case("use demo::a::*; use demo::b::*;", "shared", "demo::b::shared")]
#[case("use a::*; use demo::*;", "only_a", "demo::a::only_a")]
#[case("use demo::a::*; fn parse() {}", "parse", "demo[test:t]::parse")]
#[case("use demo::a::*; mod parse {}", "parse", "demo::a::parse")]
#[case("use demo::*;", "open", "demo::unix::open")]
#[case("use demo::*;", "now", "demo::now")]
#[case("use demo::*;", "Stack::pop", "demo::hidden::Stack::pop")]
#[case("use demo::*;", "Stack::<u8>::pop", "demo::hidden::Stack::pop")]
#[case("use demo::*;", "Bytes::sum", "demo::ops::Stack<u8>::sum")]
#[case("use demo::*;", "Id::area", "demo::Id::area")]
#[case("use demo::*;", "<Id as Shape>::area", "demo::<Id as Shape>::area")]
#[case("use demo::*;", "<Id as Shape>::name", "demo::Shape::name")]
#[case("use demo::*;", "Id::name", "demo::Shape::name")]
#[case("use demo::*;", "Shape::area", "demo::Shape::area")]
#[case("use demo::*;", "u8::area", "demo::ops::<u8 as Shape>::area")]
#[case("use demo::*;", "Id::ext", "demo::<T as Ext>::ext")]
#[case("use demo::*;", "Id::from_str", "demo::<Id as FromStr>::from_str")]
#[case(
    "use demo::*; use core::str::FromStr;",
    "<Id as FromStr>::from_str",
    "demo::<Id as FromStr>::from_str"
)]
#[case(
    "use demo::*;",
    "<Id as From<u8>>::from",
    "demo::<Id as From<u8>>::from"
)]
#[case(
    "use demo::*; use std::fmt::Error;",
    "<Id as From<Error>>::from",
    "demo::<Id as From<std::fmt::Error>>::from"
)]
fn a_path_resolves(#[case] imports: &str, #[case] path: &str, #[case] expected: &str) {
    let (mut scanned, declaration) = in_test(imports, path, "");
    assert_eq!(
        scanned.sources.resolve(&declaration).as_deref(),
        Ok(expected)
    );
}

#[rstest]
#[case("", "parse", "names no function")]
#[case("", "std::cmp::max", "names no function")]
#[case("use demo::a::*; use serde_json::parse;", "parse", "names no function")]
#[case("use demo::*;", "<Id as From<u16>>::from", "names no function")]
#[case(
    "use demo::*;",
    "Id::from",
    "may name `demo::<Id as From<u8>>::from` or"
)]
#[case("use demo::a::*; use demo::b::*;", "parse", "may name")]
#[case("fn (", "parse", "tests/t.rs:1:")]
#[case("", "not a path", "names no function")]
fn an_unresolved_path_says_why(#[case] imports: &str, #[case] path: &str, #[case] why: &str) {
    let (mut scanned, declaration) = in_test(imports, path, "");
    let error = scanned
        .sources
        .resolve(&declaration)
        .unwrap_err()
        .to_string();
    assert!(error.contains(why), "{error}");
}

#[rstest]
#[case::in_a_function("#[test] fn t() { use demo::b::parse; hit!(c, parse()); }")]
#[case::in_a_block("fn t() { for _ in 0..2 { use demo::b::*; assert!(hit!(_, parse())); } }")]
#[case::in_a_module(
    "mod inner { use demo::b::parse; fn t() { utfallsrum::hit!(parse::c, parse()); } }"
)]
#[case::in_a_macro(
    "proptest! { #[test] fn t(x in 0..9) { use demo::b::parse; hit!(c, parse()); } }"
)]
#[case::through_a_helper(
    "macro_rules! check { () => { hit!(c, parse()) } } fn t() { use demo::b::parse; check!(); }"
)]
#[case::not_other_classes(
    "fn s() { hit!(other, f()); } fn t() { use demo::b::parse; hit!(c, parse()); }"
)]
#[case::not_inner_spaces(
    "#[outcome_space(fn = f, classes(c = \"\"))] fn s() { hit!(c, f()); }
     fn t() { use demo::b::parse; hit!(c, parse()); }"
)]
fn a_path_counts_where_the_hits_stand(#[case] tests: &str) {
    let (mut scanned, declaration) = in_test("use demo::a::parse;", "parse", tests);
    assert_eq!(
        scanned.sources.resolve(&declaration).unwrap(),
        "demo::b::parse"
    );
}

#[test]
fn hits_on_two_functions_of_one_name_resolve_to_neither() {
    let tests = "fn s() { hit!(c, parse()); } fn t() { use demo::b::parse; hit!(c, parse()); }";
    let (mut scanned, declaration) = in_test("use demo::a::parse;", "parse", tests);
    let error = scanned
        .sources
        .resolve(&declaration)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("`demo::a::parse` or `demo::b::parse`"),
        "{error}"
    );
}

#[rstest]
#[case("shared", "use super::a::*; use super::b::*;", "demo::b::shared")]
#[case("super::hidden::deep", "", "demo::hidden::deep")]
#[case("crate::Stack::pop", "", "demo::hidden::Stack::pop")]
#[case("now", "use super::*;", "demo::now[test]")]
fn a_unit_test_sees_its_own_crate(
    #[case] path: &str,
    #[case] imports: &str,
    #[case] expected: &str,
) {
    let source = format!(
        "#[cfg(test)]\n#[outcome_space(\nfn = {path})]\nmod tests {{ {imports} }}{LIBRARY}"
    );
    let mut scanned = Scanned::new(&[("src/lib.rs", &source), ("src/main.rs", "mod tests {}")]);
    let declaration = declaration(path, "demo::tests", "src/lib.rs", 2);
    assert_eq!(scanned.sources.resolve(&declaration).unwrap(), expected);
}

#[rstest]
#[case("demo::hidden::deep", Some("demo::hidden::deep"))]
#[case(
    "demo::hidden::Stack<alloc::string::String>::pop",
    Some("demo::hidden::Stack::pop")
)]
#[case(
    "demo::ops::<impl demo::hidden::Stack<u8>>::sum",
    Some("demo::ops::Stack<u8>::sum")
)]
#[case(
    "demo::ops::<impl demo::Shape for u8>::area",
    Some("demo::ops::<u8 as Shape>::area")
)]
#[case(
    "<demo::Id as core::str::traits::FromStr>::from_str",
    Some("demo::<Id as FromStr>::from_str")
)]
#[case(
    "<demo::Id as core::convert::From<std::io::error::Error>>::from",
    Some("demo::<Id as From<std::io::Error>>::from")
)]
#[case("<dyn demo::Shape as demo::Shape>::area", Some("demo::Shape::area"))]
#[case(
    "demo::a::parse<t::case::{{closure}}, &'_ str, 3>",
    Some("demo::a::parse")
)]
#[case("demo::type::match<u8>", Some("demo::type::match"))]
#[case("core::cmp::max<i32>", None)]
#[case::made_by_a_macro("demo::Id::name", None)]
#[case("<demo::Id as core::clone::Clone>::clone", None)]
fn a_type_name_resolves(#[case] type_name: &str, #[case] expected: Option<&str>) {
    let (mut scanned, declaration) = in_test("mod demo {}", "f", "");
    assert_eq!(
        scanned
            .sources
            .resolve_called(type_name, &declaration)
            .as_deref(),
        expected
    );
}

#[rstest]
#[case::comment(
    "/// ```\n/// # use demo::b::parse;\n/// outcome_spaces! { fn = parse, classes(c = \"words\") }\n/// ```\n\
     /// ```\n/// use demo::a::parse;\n/// outcome_spaces! { fn = parse, classes(c = \"other\") }\n/// ```\nstruct S;",
    "demo::b::parse"
)]
#[case::readme("#![doc = include_str!(\"../README.md\")]", "demo::a::parse")]
#[case::own_function(
    "//! ```\n//! fn parse() {}\n//! outcome_spaces! { fn = parse(x), classes(c = \"words\") }\n//! ```",
    "demo[doc:src/lib.rs:1]::parse"
)]
fn a_doctest_is_found_by_its_text(#[case] docs: &str, #[case] expected: &str) {
    let readme = "1. Try:\r\n\r\n   ~~~rust\r\n   #[utfallsrum::outcome_space(fn = parse, classes(c = \"words\"))]\r\n   \
                  fn main() { use demo::a::*; hit!(c, parse()); }\r\n   ~~~\r\n";
    let mut scanned = Scanned::new(&[
        ("src/lib.rs", &format!("{docs}{LIBRARY}")),
        ("README.md", readme),
    ]);
    let declaration = declaration(
        "parse",
        "doctest_bundle_2024::__doctest_0",
        "/tmp/bundle.rs",
        40,
    );
    assert_eq!(scanned.sources.resolve(&declaration).unwrap(), expected);
}

#[test]
fn paths_cross_the_crates_of_a_workspace() {
    let root = manifest(
        "2015",
        "[workspace]\n[dependencies]\nshort = { package = 'the-facade', path = 'facade' }",
    );
    let facade = "[package]\nname = 'the-facade'\nedition = '2024'\n[dependencies]\nthe-core.path = '../core'";
    let mut scanned = Scanned::new(&[
        ("Cargo.toml", &root),
        (
            "src/lib.rs",
            "extern crate short; use short::*;\nmod m { use g; outcome_spaces! { fn = g } }",
        ),
        ("facade/Cargo.toml", facade),
        ("facade/src/lib.rs", "pub use the_core::f as g;"),
        (
            "core/Cargo.toml",
            "[package]\nname = 'the-core'\nedition = '2024'",
        ),
        ("core/src/lib.rs", "pub fn f() {}"),
    ]);
    let mut declaration = declaration("g", "demo::m", "src/lib.rs", 2);
    assert_eq!(
        scanned.sources.resolve(&declaration).unwrap(),
        "the_core::f"
    );
    declaration.subject = Subject::Emitted("the-facade::g".to_owned());
    assert_eq!(
        scanned.sources.resolve(&declaration).unwrap(),
        "the_core::f"
    );
}
