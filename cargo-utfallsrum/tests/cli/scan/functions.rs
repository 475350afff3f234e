//! Which functions are surfaces, and their keys, spans and states.

use rstest::rstest;
use utfallsrum_scan::{EnumSurface, Presence, Selection, Witness};

use super::{Scanned, assert_surfaces, listed, manifest};

#[rstest]
#[case::methods(
    "struct Stack<T>(T); impl<T> Stack<T> { fn pop() {} } impl Stack<u8> { fn sum() {} }",
    &["demo::Stack::pop", "demo::Stack<u8>::sum"]
)]
#[case::unions_and_constants(
    "union Bits { a: u8 } impl Bits { const A: u8 = { const fn one() -> u8 { 1 } one() }; fn get() {} }",
    &["demo::Bits::A::one", "demo::Bits::get"]
)]
#[case::trait_impls(
    "impl From<u8> for Id { fn from(_: u8) -> Id { Id } }
     impl<'a> std::convert::From<&'a io::Error> for Id { fn from(_: &io::Error) -> Id { Id } }
     impl<'a, T> IntoIterator for &'a mut Stack<T> { fn into_iter(self) {} }
     impl<T: Sized> Ext for T { fn ext() {} }
     impl Ext for [(u8, u8); 4] { fn ext() {} }
     impl dyn Ext + Send { fn on_object() {} }",
    &[
        "demo::<Id as From<u8>>::from",
        "demo::<Id as From<&io::Error>>::from",
        "demo::<&mut Stack<T> as IntoIterator>::into_iter",
        "demo::<T as Ext>::ext",
        "demo::<[(u8, u8); 4] as Ext>::ext",
        "demo::<dyn Ext + Send>::on_object",
    ]
)]
#[case::traits_of_one_name(
    "impl fmt::Write for W { fn write_fmt() {} } impl io::Write for W { fn write_fmt() {} }",
    &["demo::<W as fmt::Write>::write_fmt", "demo::<W as io::Write>::write_fmt"]
)]
#[case::only_what_has_a_body(
    "#[derive(Clone)] struct S; trait T { fn required(); fn provided() { let _ = || 1; } }
     unsafe extern \"C\" { fn abs(x: i32) -> i32; } type F = fn(u8);",
    &["demo::T::provided"]
)]
#[case::nested(
    "fn outer() { if true { fn inner() {} } struct G; impl Drop for G { fn drop(&mut self) {} } }
     static TABLE: fn() = { fn entry() {} entry }; const _: () = { impl S { fn hidden() {} } };",
    &[
        "demo::outer",
        "demo::outer::inner",
        "demo::outer::<G as Drop>::drop",
        "demo::TABLE::entry",
        "demo::S::hidden",
    ]
)]
#[case::raw_names("mod r#type { fn r#match() {} }", &["demo::type::match"])]
#[case::wrapped(
    "#[tokio::main] async fn start() {} #[tracing::instrument] fn traced() {}
     #[async_trait] impl Job for J { async fn run(&self) {} }",
    &["demo::start", "demo::traced", "demo::<J as Job>::run"]
)]
#[case::tests(
    "#[test] fn a() { fn helper() {} } #[tokio::test] async fn b() {} #[rstest] fn c() {}
     #[cfg_attr(not(miri), test)] fn d() {} #[cfg(test)] impl S { fn e() {} }
     mod m { #![cfg(test)] fn f() {} } fn kept() { #[cfg(test)] { fn g() {} } }",
    &["demo::kept"]
)]
fn keys(#[case] source: &str, #[case] expected: &[&str]) {
    assert_surfaces(&[("src/lib.rs", source)], expected);
}

#[rstest]
#[case("cfg(unix)", Some(""))]
#[case("cfg(target_os = \"linux\")", Some(""))]
#[case("cfg(feature = \"on\")", Some(""))]
#[case("cfg(not(test))", Some(""))]
#[case("cfg(any(test, feature = \"off\"))", Some(""))]
#[case("cfg(feature = \"off\")", Some(" (feature)"))]
#[case("cfg(not(feature = \"on\"))", Some(" (feature)"))]
#[case("cfg(any(windows, feature = \"off\",))", Some(" (feature)"))]
#[case("cfg(debug_assertions)", Some(""))]
#[case("cfg(not(debug_assertions))", Some(" (release)"))]
#[case(
    "cfg(all(not(debug_assertions), feature = \"off\"))",
    Some(" (feature)")
)]
#[case("cfg(all(not(debug_assertions), windows))", Some(" (not built)"))]
#[case(
    "cfg(all(not(debug_assertions), debug_assertions))",
    Some(" (not built)")
)]
#[case("cfg(panic = \"abort\")", Some(" (not built)"))]
#[case("cfg_attr(test, test)", Some(""))]
#[case("cfg(windows)", Some(" (not built)"))]
#[case("cfg(fuzzing)", Some(" (not built)"))]
#[case("cfg(false)", Some(" (not built)"))]
#[case("cfg(not(all()))", Some(" (not built)"))]
#[case("cfg(any())", Some(" (not built)"))]
#[case("cfg(feature = \"undeclared\")", Some(" (not built)"))]
#[case("cfg(all(windows, feature = \"off\"))", Some(" (not built)"))]
#[case("cfg_attr(unix, cfg(windows))", Some(" (not built)"))]
#[case("cfg_attr(windows, cfg(windows))", Some(""))]
#[case(
    "cfg_attr(unix, inline, cfg_attr(unix, cfg(feature = \"off\")))",
    Some(" (feature)")
)]
#[case("cfg(test)", None)]
#[case("cfg(doctest)", None)]
#[case("cfg(all(test, windows))", None)]
#[case("cfg(not(not(test)))", None)]
fn cfg_decides_the_state(#[case] attribute: &str, #[case] suffix: Option<&str>) {
    let source = format!("#[{attribute}] fn f() {{}}");
    let files = [
        ("Cargo.toml", &*manifest("2024", "")),
        ("src/lib.rs", &source),
    ];
    let expected = suffix.map(|suffix| format!("demo::f{suffix}"));
    assert_surfaces(&files, expected.as_deref().as_slice());
}

#[test]
fn what_was_left_out_names_the_predicates_that_it_needs() {
    let source = r#"#[cfg(unix)] mod m {
        #[cfg(feature = "off")] fn a() {}
        #[cfg(feature = "off")] impl S { #[cfg(not(target_os = "linux"))] fn b() {} }
    }"#;
    let inventory = Scanned::new(&[
        ("Cargo.toml", &manifest("2024", "")),
        ("src/lib.rs", source),
    ])
    .inventory();
    let found: Vec<_> = inventory
        .surfaces
        .into_iter()
        .map(|surface| surface.presence)
        .collect();
    let both = r#"all(feature = "off", not(target_os = "linux"))"#;
    assert_eq!(
        found,
        [
            Presence::LeftOutByFeature(r#"feature = "off""#.into()),
            Presence::NotBuilt(both.into())
        ]
    );
}

#[rstest]
#[case::plain("", "\n")]
#[case::bom_and_crlf("\u{feff}", "\r\n")]
#[case::shebang("#!/usr/bin/env run\n", "\n")]
fn spans_count_bytes(#[case] start: &str, #[case] newline: &str) {
    let source =
        format!("{start}/* ⇒ */ #[inline]{newline}/* å */ pub async fn f(x: u8) {{ 'ö' }}");
    let mut scanned = Scanned::new(&[("src/lib.rs", &source)]);
    let surface = scanned.inventory().surfaces.remove(0);
    let Witness::Function(spans) = surface.witness else {
        panic!("{surface:?}");
    };
    assert!(spans.is_async);
    assert_eq!(surface.line as usize, source.lines().count());
    assert_eq!(
        scanned.text(&spans.file, spans.signature),
        "pub async fn f(x: u8) "
    );
    assert_eq!(scanned.text(&spans.file, spans.body), "{ 'ö' }");
    assert!(
        scanned
            .text(&spans.file, spans.item)
            .starts_with("#[inline]")
    );
}

#[test]
fn public_means_that_users_can_name_it() {
    let source = "
        pub fn top(_: u8) {} pub(crate) fn internal(_: u8) {} pub fn constant() {}
        mod private {
            pub fn hidden(_: u8) {} pub fn renamed(_: u8) {}
            pub struct Shown; impl Shown { pub fn method(_: u8) {} fn helper(_: u8) {} }
            pub struct Hidden; impl Hidden { pub fn method(_: u8) {} }
            impl Shown { pub fn getter(&self) -> u8 { 1 } pub fn tries(&self) -> Option<u8> { None? } }
            impl From<u8> for Shown { fn from(_: u8) -> Self { Self } }
            impl From<u8> for Hidden { fn from(_: u8) -> Self { Self } }
            impl Default for Shown { fn default() -> Self { Self } }
            trait Sealed { fn seal(_: u8); } impl Sealed for Shown { fn seal(_: u8) {} }
        }
        mod globbed { pub fn all(_: u8) {} pub trait T { fn provided(_: u8) {} } }
        pub use private::{renamed as other, Shown};
        pub use globbed::*;";
    let mut inventory =
        Scanned::new(&[("src/lib.rs", source), ("src/main.rs", "pub fn main() {}")]).inventory();
    inventory.surfaces.retain(|surface| surface.public);
    let expected = [
        "demo::globbed::T::provided",
        "demo::globbed::all",
        "demo::private::<Shown as From<u8>>::from",
        "demo::private::Shown::method",
        "demo::private::Shown::tries",
        "demo::private::renamed",
        "demo::top",
    ];
    assert_eq!(listed(&inventory), expected);
}

fn with_enum(path: &str, modes: &[&str]) -> anyhow::Result<Vec<String>> {
    let source =
        "mod ui { pub enum Tab { Bench, Log(u8), #[cfg(windows)] Registry, #[cfg(test)] Fake } }
        pub use ui::Tab as Exported; pub struct Plain;";
    let mut scanned = Scanned::new(&[("src/lib.rs", source)]);
    let configured = EnumSurface {
        kind: "tab".to_owned(),
        path: path.to_owned(),
        modes: modes.iter().map(|&mode| mode.to_owned()).collect(),
    };
    let selection = Selection {
        enums: vec![configured],
        ..scanned.everything()
    };
    Ok(listed(&scanned.sources.surfaces(&selection)?))
}

#[test]
fn an_enum_gives_its_variants_times_its_modes() {
    let expected = [
        "tab:Bench@fat",
        "tab:Bench@thin",
        "tab:Log@fat",
        "tab:Log@thin",
        "tab:Registry@fat (not built)",
        "tab:Registry@thin (not built)",
    ];
    assert_eq!(
        with_enum("demo::ui::Tab", &["thin", "fat"]).unwrap(),
        expected
    );
    let expected = ["tab:Bench", "tab:Log", "tab:Registry (not built)"];
    assert_eq!(with_enum("demo::Exported", &[]).unwrap(), expected);
}

#[rstest]
fn an_enum_that_does_not_exist_is_an_error(
    #[values("demo::ui::Tabs", "demo::Plain", "ui::Tab", "")] path: &str,
) {
    let error = with_enum(path, &[]).unwrap_err().to_string();
    assert!(error.contains(&format!("the enum `{path}`")), "{error}");
}
