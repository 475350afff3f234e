//! The gate on real builds, from the first red to `--no-run`.

use serde_json::{Value, json};

use super::{ALLOWLIST, PACKAGE};
use crate::support::{MANIFEST, Output, Project};

const ORPHAN: &str = "function:demo::orphan@na";

/// It does not depend on utfallsrum.
const LIBRARY: &str = r#"pub fn tested() -> u8 {
    1
}

pub fn orphan() {}

#[test]
fn is_one() {
    assert_eq!(tested(), 1);
    assert!(std::env::var_os("DEMO_FAILS").is_none());
}
"#;

fn library() -> Project {
    let manifest = format!("{PACKAGE}[lib]\ndoctest = false\n[features]\nextra = []\n");
    Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", LIBRARY)])
}

#[track_caller]
fn verdict(project: &Project, args: &[&str], code: i32) -> Value {
    let args = [&["gate", "--format=json"], args].concat();
    project.run(&args).exits(code).json()
}

#[test]
fn an_orphan_is_red_seeding_is_green_and_a_ghost_is_stale() {
    let project = library();
    let output = project.run(&["gate"]).exits(1);
    output.prints("function:demo::orphan  src/lib.rs:5  never ran");

    project.run(&["gate", "--seed-allowlist"]).exits(0);
    let seeded = project.read(ALLOWLIST);
    let report = verdict(&project, &[], 0);
    assert_eq!([&report["covered"], &report["allowlisted"]], [1, 1]);

    let ghost = "[[allow]]\nkey = \"function:demo::ghost\"\nreason = \"boo\"\n";
    project.write(ALLOWLIST, &[ghost, &seeded].concat());
    let output = project.run(&["gate"]).exits(1);
    output.prints(&format!("function:demo::ghost  {ALLOWLIST}:2  stale"));

    project.write(
        "src/lib.rs",
        &LIBRARY.replace("    1\n", "    orphan();\n    1\n"),
    );
    let stale = json!(["function:demo::ghost@na", ORPHAN]);
    assert_eq!(verdict(&project, &[], 1)["stale"], stale);
    verdict(&project, &["--no-run", "--seed-allowlist"], 0);
    assert!(!project.read(ALLOWLIST).contains("[[allow]]"));
}

#[test]
fn moved_code_keeps_its_keys_and_seeding_again_keeps_the_file() {
    let project = library();
    verdict(&project, &["--seed-allowlist"], 0);
    let seeded = project.read(ALLOWLIST);

    project.write("src/lib.rs", &("\n".repeat(20) + LIBRARY));
    let row = &verdict(&project, &["--seed-allowlist"], 0)["rows"][0];
    assert_eq!(
        [&row["surface_key"], &row["place"]],
        [ORPHAN, "src/lib.rs:25"]
    );
    assert_eq!(project.read(ALLOWLIST), seeded);
}

#[test]
fn no_run_judges_the_stored_facts_by_todays_allowlist_and_flags() {
    let project = library();
    let ran = verdict(&project, &["--seed-allowlist"], 0);
    let output = project.run(&["gate", "--no-run", "--format=json"]).exits(0);
    assert_eq!(output.json(), ran);
    assert!(!output.stderr.contains("Finished"), "{}", output.stderr);

    project.write(ALLOWLIST, "");
    assert_eq!(
        verdict(&project, &["--no-run"], 1)["missing"],
        json!([ORPHAN])
    );
}

#[test]
fn no_run_takes_no_run_of_other_sources_or_another_scope() {
    let project = library();
    verdict(&project, &["--seed-allowlist"], 0);
    let refused = |args: &[&str]| project.run(args).exits(2).complains("no stored run");
    refused(&["gate", "--no-run", "--all-features"]);

    project.write("src/lib.rs", &format!("{LIBRARY}pub fn new() {{}}\n"));
    refused(&["gate", "--no-run"]);
    project.write("src/lib.rs", LIBRARY);
    verdict(&project, &["--no-run"], 0);
}

#[test]
fn a_later_failed_run_outranks_a_green_one_and_a_partial_run_does_not_clear_it() {
    let project = library();
    verdict(&project, &["--seed-allowlist"], 0);
    Output::of(project.command(&["gate"]).env("DEMO_FAILS", "1")).exits(3);
    let report = verdict(&project, &["--no-run"], 3);
    assert_eq!(report["reasons"][0], "the run failed: a test failed");

    verdict(&project, &["--lib"], 1);
    assert_eq!(verdict(&project, &["--no-run"], 3), report);
}

#[test]
fn a_failed_build_is_red_for_that_reason_alone() {
    let project = library();
    project.write(
        ALLOWLIST,
        "[[allow]]\nkey = 'function:demo::orphan'\nreason = 'later'",
    );
    project.write("src/lib.rs", &LIBRARY.replace("-> u8", "-> bool"));
    for args in [&[][..], &["--no-run"]] {
        let reasons = &verdict(&project, args, 3)["reasons"];
        assert_eq!(*reasons, json!(["the run failed: the build failed"]));
    }
}

#[test]
fn an_excused_function_of_another_platform_is_neither_a_gap_nor_stale() {
    let project = library();
    let source = LIBRARY.replace(
        "pub fn orphan",
        "#[cfg(target_os = \"vxworks\")]\npub fn orphan",
    );
    project.write("src/lib.rs", &source);
    project.write(
        ALLOWLIST,
        &format!("[[allow]]\nkey = '{ORPHAN}'\nreason = 'no runner'"),
    );
    assert_eq!(verdict(&project, &[], 0)["not_built"], json!([ORPHAN]));
}

#[test]
fn kept_records_of_two_feature_sets_unite() {
    let project = library();
    let source = r#"#[cfg(feature = "extra")]
pub fn with() {}
#[cfg(not(feature = "extra"))]
pub fn without() {}
#[test]
fn calls() {
    #[cfg(feature = "extra")]
    with();
    #[cfg(not(feature = "extra"))]
    without();
}"#;
    project.write("src/lib.rs", source);
    project.run(&["test", "--records=plain"]).exits(0);
    project
        .run(&["test", "--records=extra", "--all-features"])
        .exits(0);
    let output = project.run(&["gate", "plain"]).exits(1);
    output
        .prints("function:demo::with ")
        .prints("--all-features");
    assert_eq!(verdict(&project, &["plain", "extra"], 0)["covered"], 2);
}

const TODO: &str = r#"use clap::Parser;

#[derive(Parser)]
enum Todo {
    Add { title: String },
}

fn main() {
    match Todo::parse() {
        Todo::Add { title } if title.is_empty() => std::process::exit(1),
        Todo::Add { title } => println!("added {title}"),
    }
}
"#;

#[test]
fn a_subcommand_is_covered_by_its_second_class() {
    let manifest =
        format!("{MANIFEST}[dependencies]\nclap = {{ version = '4', features = ['derive'] }}");
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/main.rs", TODO)]);
    let test = |declaration: &str, body: &str| {
        let source = format!(
            r#"fn adds(title: &str) -> bool {{
    let mut todo = std::process::Command::new(env!("CARGO_BIN_EXE_demo"));
    todo.args(["add", title]).status().unwrap().success()
}}
{declaration}
#[test]
fn add() {{ {body} }}"#
        );
        project.write("tests/cli.rs", &source);
    };

    test("", r#"assert!(adds("milk"));"#);
    let gap = &verdict(&project, &[], 1)["gaps"][0];
    assert_eq!(
        [&gap["key"], &gap["cause"]],
        ["cli_command:demo add@na", "no_space"]
    );
    let offered = gap["declaration"].as_str().unwrap();
    let pasted = &offered.replacen("…", "an item", 1).replace("…", "an error");

    let one = r#"utfallsrum::hit!(ok, adds("milk"));"#;
    test(pasted, one);
    let row = &verdict(&project, &[], 1)["rows"][0];
    assert_eq!(row["reason"], "swept 1 of the 2 classes it needs");
    verdict(&project, &["--no-run", "--min-classes=1"], 0);

    test(
        pasted,
        &format!(r#"{one} utfallsrum::hit!(bad, !adds(""));"#),
    );
    assert_eq!(
        verdict(&project, &[], 0)["rows"][0]["utfallsrum_covered"],
        1.0
    );
}

#[test]
fn only_declared_classes_of_a_function_that_ran_count() {
    let source = r#"pub fn padded(x: u8) -> u8 { x }
pub fn claimed(x: u8) -> u8 { x }
pub fn proved(x: u8) -> u8 { x }

#[test]
fn by_hand() {
    use utfallsrum::{Emit, Outcome};
    assert_eq!(padded(1) + proved(1), 2);
    for (name, hits) in [("padded", ["a", "x"]), ("claimed", ["a", "b"]), ("proved", ["a", "b"])] {
        let mut outcome = Outcome::for_fn(name).classes([("a", "one"), ("b", "two")]);
        outcome.hit(hits[0], "").hit(hits[1], "");
        outcome.emit("demo");
    }
}"#;
    let report = verdict(&Project::new(&[("src/lib.rs", source)]), &[], 1);
    let reasons = [0, 1, 2].map(|row| report["rows"][row]["reason"].as_str());
    assert_eq!(
        reasons,
        [
            Some("never ran"),
            Some("swept 1 of the 2 classes it needs"),
            None
        ]
    );
    assert_eq!(report["rows"][2]["utfallsrum_covered"], 1.0);
}
