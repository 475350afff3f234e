//! rustc's module rules, the targets, and files that cannot be read.

use rstest::rstest;
use utfallsrum_scan::Selection;

use super::{Scanned, assert_surfaces, listed, manifest};
use crate::support::{Output, Project};

const F: &str = "pub fn f() {}";

#[test]
fn files_are_found_where_rustc_finds_them() {
    let manifest = manifest("2024", "[lib]\nname = 'other'\npath = 'code/root.rs'");
    let root = r#"
        pub mod flat; pub mod nested; pub mod r#type; mod only_tests;
        pub mod inline { pub mod deep; }
        #[path = "../common/moved.rs"] pub mod moved;
        #[path = "folder"] pub mod renamed { pub mod inside; }
        #[cfg_attr(all(), path = "chosen.rs")] #[cfg_attr(any(), path = "unchosen.rs")] pub mod sys;
        #[cfg(any())] mod absent;
        include!("parts/included.rs");"#;
    let flat = r#"pub mod child; #[path = "sibling.rs"] pub mod beside;
        pub mod inline { #[path = "given.rs"] pub mod given; }"#;
    let project = Project::new(&[
        ("Cargo.toml", &manifest),
        ("code/root.rs", root),
        ("code/flat.rs", flat),
        ("code/flat/child.rs", F),
        ("code/sibling.rs", F),
        ("code/flat/inline/given.rs", F),
        ("code/nested/mod.rs", "pub mod child;"),
        ("code/nested/child.rs", F),
        ("code/type.rs", F),
        ("code/only_tests.rs", "//! Docs.\n#![cfg(test)]\nfn f() {}"),
        ("code/inline/deep.rs", F),
        ("common/moved.rs", "pub mod child;"),
        ("common/child.rs", F),
        ("code/folder/inside.rs", F),
        ("code/chosen.rs", F),
        ("code/unchosen.rs", "pub fn g() {}"),
        (
            "code/parts/included.rs",
            "pub fn included() {} pub mod part;",
        ),
        ("code/parts/part.rs", F),
    ]);
    Output::of(&mut project.cargo(&["check"])).exits(0);
    let inventory = Scanned::of(project).inventory();
    let expected = [
        "other::flat::beside::f",
        "other::flat::child::f",
        "other::flat::inline::given::f",
        "other::included",
        "other::inline::deep::f",
        "other::moved::child::f",
        "other::nested::child::f",
        "other::part::f",
        "other::renamed::inside::f",
        "other::sys::f",
        "other::sys::g (not built)",
        "other::type::f",
    ];
    assert_eq!(listed(&inventory), expected);
    let moved = inventory
        .surfaces
        .iter()
        .find(|s| s.key.id.contains("moved"));
    assert_eq!(moved.unwrap().file.to_str(), Some("common/child.rs"));
}

#[test]
fn only_libraries_and_binaries_are_on_the_surface() {
    let manifest = manifest(
        "2024",
        "[[bin]]\nname = 'extra'\nrequired-features = ['off']",
    );
    let main = "fn main() {}";
    let files = [
        ("Cargo.toml", &*manifest),
        ("src/lib.rs", "mod util;"),
        ("src/util.rs", F),
        ("src/main.rs", "mod util; fn main() {}"),
        ("src/bin/extra.rs", main),
        ("build.rs", main),
        ("examples/e.rs", main),
        ("benches/b.rs", main),
        ("tests/t.rs", "fn broken("),
    ];
    let expected = [
        "demo::util::f",
        "demo[bin:demo]::main",
        "demo[bin:extra]::main (feature)",
    ];
    assert_surfaces(&files, &expected);
}

#[test]
fn a_proc_macro_crate_is_left_out_with_a_note() {
    let manifest = manifest("2024", "[lib]\nproc-macro = true");
    let inventory = Scanned::new(&[("Cargo.toml", &manifest), ("src/lib.rs", F)]).inventory();
    assert_eq!(inventory.surfaces, []);
    assert!(inventory.notes[0].contains("proc-macro crate `demo`"));
}

#[rstest]
#[case(
    "2015",
    "pub fn async(dyn: u8, try: u8) -> u8 { let await = dyn; await + try }",
    "demo::async"
)]
#[case(
    "2015",
    "pub trait T { fn f(&self, u8, &str, Vec<u8>) {} }",
    "demo::T::f"
)]
#[case(
    "2015",
    "pub fn f() -> Result<u8, ()> { match try!(Ok(1)) { 0...9 => Ok(1), _ => Err(()) } }",
    "demo::f"
)]
#[case(
    "2018",
    "pub fn f<'a, F: Fn()>(_: Box<Fn(u8) + Send>, _: &'a mut std::ops::FnMut(), _: F) {}",
    "demo::f"
)]
#[case("2021", "pub fn gen() { let gen = c\"text\"; }", "demo::gen")]
#[case(
    "2024",
    "pub fn f(x: Option<u8>) -> impl Sized + use<> { if let Some(y) = x && y > 1 {} async || {} }",
    "demo::f"
)]
fn every_edition_parses(#[case] edition: &str, #[case] source: &str, #[case] expected: &str) {
    assert_surfaces(
        &[
            ("Cargo.toml", &manifest(edition, "")),
            ("src/lib.rs", source),
        ],
        &[expected],
    );
}

#[rstest]
#[case("\nfn f() { let = 1; }", "src/bad.rs:2:14: the file does not parse")]
#[case("\n\nfn f() { (] }", "src/bad.rs:3:11: the file does not parse")]
#[case("fn f() {}\nfn g()\n", "src/bad.rs:2:7: the file does not parse")]
fn a_bad_file_is_an_error_with_its_place(#[case] text: &str, #[case] expected: &str) {
    let root = "#[cfg(windows)] mod bad;";
    let error = Scanned::new(&[("src/lib.rs", root), ("src/bad.rs", text)]).error();
    assert!(error.starts_with(expected), "{error}");
}

#[test]
fn a_missing_file_is_an_error_where_it_is_named() {
    let error = Scanned::new(&[("src/lib.rs", "\nmod gone;")]).error();
    assert_eq!(error, "src/lib.rs:2: the file `src/gone.rs` does not exist");
}

#[test]
fn a_module_with_only_conditional_paths_needs_no_usual_file() {
    let root = "#[cfg_attr(from_a_wrapper, path = \"a.rs\")] mod backend;";
    assert_surfaces(
        &[("src/lib.rs", root), ("src/a.rs", F)],
        &["demo::backend::f (not built)"],
    );
}

#[test]
fn a_file_that_is_not_utf8_is_an_error() {
    let project = Project::new(&[("src/lib.rs", "mod bad;")]);
    std::fs::write(project.path("src/bad.rs"), b"fn f() {} // \xff").unwrap();
    let error = Scanned::of(project).error();
    assert!(
        error.starts_with("src/bad.rs: the file cannot be read"),
        "{error}"
    );
}

#[test]
fn cycles_end() {
    let source = r#"#[cfg(windows)] #[path = "lib.rs"] mod again;
        use a::x; mod a { pub use super::*; pub use super::x; }
        type A = B; type B = A; impl A { fn f() {} }"#;
    assert_surfaces(&[("src/lib.rs", source)], &["demo::A::f"]);
}

#[test]
fn long_chains_are_read_and_absurd_nesting_is_refused() {
    let chain = format!("fn f() -> u32 {{ 1{} }}", " + 1".repeat(5_000));
    assert_surfaces(&[("src/lib.rs", &chain)], &["demo::f"]);
    let nested = format!(
        "fn f() {{ {}{} }}",
        "(".repeat(200_000),
        ")".repeat(200_000)
    );
    let error = Scanned::new(&[("src/lib.rs", &nested)]).error();
    assert!(
        error.contains("src/lib.rs:1:") && error.contains("nest"),
        "{error}"
    );
}

#[rstest]
fn excluded_files_are_left_out(
    #[values("src/generated/**", "./src/generated/", "**/generated/*.rs")] glob: &str,
) {
    let mut scanned = Scanned::new(&[
        ("src/lib.rs", "mod generated; fn kept() {}"),
        ("src/generated/mod.rs", "mod bad; fn dropped() {}"),
        ("src/generated/bad.rs", "fn ("),
    ]);
    let selection = Selection {
        exclude: vec![glob.to_owned()],
        ..scanned.everything()
    };
    assert_eq!(
        listed(&scanned.sources.surfaces(&selection).unwrap()),
        ["demo::kept"]
    );
}

#[test]
fn a_file_that_no_module_has_is_named() {
    let files = [
        ("src/lib.rs", "automod::dir!(\"src/all\");"),
        ("src/all/a.rs", F),
    ];
    let notes = Scanned::new(&files).inventory().notes;
    assert!(notes[0].ends_with("src/all/a.rs"), "{notes:?}");
}
