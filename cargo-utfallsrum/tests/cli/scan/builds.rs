//! What the scan learns from a real build.

use cargo_metadata::{Artifact, Message};
use cargo_utfallsrum::dep_info::DepInfo;
use serde_json::{Value, json};

use super::manifest;
use crate::support::{Output, Project};

/// The report of a gate for which having run is enough.
fn report(project: &Project, args: &[&str]) -> Value {
    let gate = ["gate", "--min-classes=0", "--format=json", "--no-store"];
    project.run(&[&gate, args].concat()).json()
}

/// The id and the cause of each gap.
fn gaps(report: &Value) -> Vec<String> {
    let line = |gap: &Value| {
        let [key, cause] = ["key", "cause"].map(|field| gap[field].as_str().unwrap());
        format!(
            "{} {cause}",
            key.trim_start_matches("function:").trim_end_matches("@na")
        )
    };
    let mut gaps: Vec<_> = report["gaps"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    gaps.sort();
    gaps
}

#[cfg(unix)]
#[test]
fn the_options_that_rustc_got_decide_even_if_the_crate_is_fresh() {
    use std::os::unix::fs::PermissionsExt;

    let library = "#[cfg(wrapped)] macro_rules! make { () => { pub fn on() {} } }
        #[cfg(wrapped)] make!();
        #[cfg(not(wrapped))] pub fn off() {}";
    let project = Project::new(&[
        ("Cargo.toml", &manifest("2024", "")),
        ("src/lib.rs", library),
        ("wrapper", "#!/bin/sh\nexec \"$@\" --cfg wrapped\n"),
        (
            ".cargo/config.toml",
            "build.rustc-workspace-wrapper = './wrapper'",
        ),
    ]);
    std::fs::set_permissions(project.path("wrapper"), PermissionsExt::from_mode(0o755)).unwrap();
    for _ in 0..2 {
        let report = report(&project, &[]);
        assert_eq!(report["missing"], json!(["function:demo::make!::on@na"]));
        assert_eq!(report["not_built"], json!(["function:demo::off@na"]));
    }
}

/// `all!("folder")` declares a module for each file there, and `named!(a)` declares `mod a;`.
const DECLARING_MACROS: &str = r##"use proc_macro::TokenStream;
    #[proc_macro] pub fn all(input: TokenStream) -> TokenStream {
        let root = std::env::var("CARGO_MANIFEST_DIR").unwrap();
        let folder = format!("{root}/{}", input.to_string().trim_matches('"'));
        let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let module = |file: std::path::PathBuf| {
            format!("#[path = {file:?}] pub mod {};", file.file_stem().unwrap().display())
        };
        files.filter(|file| file.is_file()).map(module).collect::<String>().parse().unwrap()
    }
    #[proc_macro] pub fn named(input: TokenStream) -> TokenStream {
        format!("pub mod {input};").parse().unwrap()
    }
    #[proc_macro_attribute] pub fn with_child(_: TokenStream, _: TokenStream) -> TokenStream {
        "pub mod outer { pub mod child; }".parse().unwrap()
    }"##;

#[test]
fn every_compiled_file_is_on_the_surface_and_no_data_is() {
    let library = r#"
        #![doc = concat!("```ignore\n", include_str!("shown.rs"), "```")]
        pub mod rules { declare::all!("plugins"); }
        declare::named!(flat);
        #[declare::with_child] pub mod outer {}
        #[cfg(feature = "off")] pub mod optional { declare::all!("src/extra"); }
        #[cfg(test)] mod checks { declare::all!("src/cases"); }
        macro_rules! embed { ($path:literal) => { include_str!($path) } }
        pub const TEMPLATE: &str = embed!("../templates/main.rs");
        include!(concat!(env!("OUT_DIR"), "/made.rs"));
        #[test] fn t() { rules::first::tested(); }"#;
    let script = r#"fn main() {
        let made = std::env::var("OUT_DIR").unwrap() + "/made.rs";
        std::fs::write(made, "pub fn generated() {}").unwrap();
    }"#;
    let macros = "[package]\nname = 'declare'\nedition = '2024'\n[lib]\nproc-macro = true";
    let f = "pub fn f() {}";
    let project = Project::new(&[
        (
            "Cargo.toml",
            &manifest("2024", "[dependencies]\ndeclare.path = 'declare'"),
        ),
        ("declare/Cargo.toml", macros),
        ("declare/src/lib.rs", DECLARING_MACROS),
        ("build.rs", script),
        ("src/lib.rs", library),
        ("plugins/first.rs", "pub fn tested() {}"),
        ("plugins/second.rs", f),
        ("src/flat.rs", "pub mod inner;"),
        ("src/flat/inner.rs", f),
        ("src/outer/child.rs", f),
        ("src/extra/off.rs", f),
        ("src/cases/one.rs", f),
        ("src/shown.rs", f),
        ("templates/main.rs", "fn {{name}}() {}"),
        (
            "src/main.rs",
            r#"macro_rules! part { ($name:literal) => { include!(concat!($name, ".in")); } }
            part!("code"); const _: &str = include_str!("notes.txt"); fn main() {}"#,
        ),
        ("src/code.in", f),
        ("src/notes.txt", "fn not_code() {}"),
    ]);
    let report = report(&project, &[]);
    let expected = [
        "demo::flat::inner::f not_run",
        "demo::optional::off::f feature_off",
        "demo::outer::child::f not_run",
        "demo::rules::second::f not_run",
        "demo[bin:demo]::main not_run",
        "demo[bin:demo]::part!::f not_run",
    ];
    assert_eq!(gaps(&report), expected);
    assert_eq!(report["covered"], 1);
    assert!(
        !report["notes"].to_string().contains("computed"),
        "{}",
        report["notes"]
    );
}

#[test]
fn each_block_that_a_macro_makes_a_function_of_must_run() {
    let library = "macro_rules! jobs { ($($name:ident => $body:block)*) => { $(pub fn $name() -> u8 $body)* } }
        jobs! { first => { 1 }
                second => { 2 } }
        macro_rules! getter { ($name:ident, $body:block) => { pub fn $name(&self) -> u8 $body } }
        pub struct S; impl S { getter!(get, { 3 }); }
        #[test] fn t() { assert_eq!(first() + S.get(), 4); }";
    let project = Project::new(&[
        ("Cargo.toml", &manifest("2024", "")),
        ("src/lib.rs", library),
    ]);
    let report = report(&project, &[]);
    assert_eq!(gaps(&report), ["demo::jobs!::$name not_run"]);
    assert_eq!(report["gaps"][0]["place"], "src/lib.rs:3");
    assert_eq!(report["covered"], 1);
}

#[test]
fn what_a_release_build_has_is_a_gap_until_one_tests_it() {
    let library = r#"#[cfg(debug_assertions)] pub fn check() {}
        #[cfg(not(debug_assertions))] pub fn check() {}
        #[cfg(panic = "abort")] pub fn hook() {}
        #[test] fn t() { check() }"#;
    let manifest = manifest("2024", "[profile.release]\npanic = 'abort'");
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", library)]);
    let debug = report(&project, &[]);
    assert_eq!(
        gaps(&debug),
        ["demo::check release_only", "demo::hook release_only"]
    );
    assert!(debug["hints"].to_string().contains("--release"));
    // Cargo builds no test with `panic = "abort"`.
    assert_eq!(
        gaps(&report(&project, &["--release"])),
        ["demo::hook release_only"]
    );
}

#[test]
fn each_artifact_has_the_files_that_rustc_read_for_it() {
    let reads = |file| format!("const _: &str = include_str!({file:?}); fn main() {{}}");
    let project = Project::new(&[
        ("Cargo.toml", &manifest("2024", "")),
        ("build.rs", "fn main() {}"),
        ("src/lib.rs", &reads("a b.txt")),
        ("src/a b.txt", ""),
        ("src/bin/lib-tool.rs", "fn main() {}"),
        ("examples/shown.rs", "fn main() {}"),
        ("tests/t.rs", ""),
    ]);
    let mut build = project.cargo(&["test", "--no-run", "--message-format=json"]);
    let messages = Output::of(&mut build).exits(0).stdout;
    let artifact = |message| match message {
        Message::CompilerArtifact(artifact) => Some(artifact),
        _ => None,
    };
    let messages = Message::parse_stream(messages.as_bytes()).flatten();
    let artifacts: Vec<Artifact> = messages.filter_map(artifact).collect();
    assert_eq!(artifacts.len(), 7);
    let dep_info = DepInfo::new(&artifacts);
    for artifact in &artifacts {
        let mut expected = vec![artifact.target.src_path.clone().into_std_path_buf()];
        expected.extend(
            artifact
                .target
                .is_lib()
                .then(|| project.path("src/a b.txt")),
        );
        assert_eq!(dep_info.files(artifact, project.root()).unwrap(), expected);
    }
}
