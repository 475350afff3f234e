//! A test binary must report its end.

use super::BOTH;
use crate::support::{MANIFEST, Output, Project};
use crate::whole_run::sign;

const NO_END: &str = "did not report its end";

#[test]
fn a_binary_that_exits_half_way_has_failed_in_every_output_format() {
    let quits = r#"#[test] fn z_quits() {
        print!("no line end");
        if std::env::var_os("QUIT").is_some() { std::process::exit(0) }
    }"#;
    let library = format!("#[test] fn a() {{}} {quits}");
    let project = Project::new(&[
        ("Cargo.toml", "package.name = 'demo'"),
        ("src/lib.rs", &library),
    ]);
    for format in ["pretty", "terse", "json", "junit"] {
        let mut command = project.command(&["test", "--", "--test-threads=1", "--nocapture"]);
        command.args(["-Zunstable-options", "--format", format]);
        command.env("RUSTC_BOOTSTRAP", "1");
        Output::of(&mut command).exits(0);
        Output::of(command.env("QUIT", "1"))
            .exits(3)
            .complains(NO_END);
    }
    project
        .run(&["test", "--", "--list"])
        .exits(0)
        .prints("PARTIAL RUN");
}

#[test]
fn a_test_binary_that_a_test_starts_neither_gives_nor_takes_an_end() {
    let tests = r#"
        #[test] #[ignore] fn child_ends() {}
        #[test] #[ignore] fn child_quits() { std::process::exit(0) }
        #[test] fn z_starts() {
            for child in ["child_quits", "child_ends"] {
                let mut binary = std::process::Command::new(std::env::current_exe().unwrap());
                assert!(binary.args(["--ignored", child]).status().unwrap().success());
            }
            if std::env::var_os("QUIT").is_some() { std::process::exit(0) }
        }"#;
    let project = sign(&format!("{BOTH} {tests}"));
    let mut command = project.command(&["test"]);
    Output::of(&mut command).exits(0).prints("GREEN");
    Output::of(command.env("QUIT", "1"))
        .exits(3)
        .complains(NO_END);
}

#[test]
fn another_harness_needs_an_end_only_if_it_has_one_like_libtests() {
    let targets = ["silent", "own", "lookalike"];
    let targets = targets.map(|name| format!("[[test]]\nname = '{name}'\nharness = false\n"));
    let lookalike = r#"fn main() {
        let how = std::env::var("HOW").unwrap();
        if how != "skip" { println!("running 1 test"); }
        if how == "whole" {
            println!("test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out");
        }
    }"#;
    let project = Project::new(&[
        ("Cargo.toml", &format!("{MANIFEST}{}", targets.concat())),
        ("tests/silent.rs", "fn main() {}"),
        (
            "tests/own.rs",
            r#"fn main() { println!("running 2 tests\nall is well") }"#,
        ),
        ("tests/lookalike.rs", lookalike),
    ]);
    for (how, code) in [("whole", 0), ("skip", 0), ("quit", 3)] {
        Output::of(project.command(&["test"]).env("HOW", how)).exits(code);
    }
}

#[test]
fn a_doctest_may_exit_unless_it_ends_the_others() {
    let library = "/// ```\n/// std::process::exit(0);\n/// ```\npub fn a() {}
/// ```standalone_crate\n/// std::process::exit(0);\n/// ```\npub fn b() {}";
    let project = Project::new(&[("src/lib.rs", library)]);
    project.run(&["test"]).exits(0);

    // With a runner, rustdoc runs merged doctests in one process.
    project.write(".cargo/config.toml", "target.'cfg(unix)'.runner = 'env'");
    project.run(&["test"]).exits(3).complains(NO_END);
}

#[test]
fn a_failed_member_that_cargo_would_leave_out_gets_a_hint() {
    let workspace = "[workspace]\nmembers = ['odd', 'even']";
    let project = Project::new(&[
        ("Cargo.toml", &format!("package.name = 'demo'\n{workspace}")),
        ("src/lib.rs", ""),
        ("even/Cargo.toml", "package.name = 'even'"),
        ("even/src/lib.rs", ""),
        ("odd/Cargo.toml", "package.name = 'odd'"),
        (
            "odd/src/lib.rs",
            "compile_error!(\"only for another target\");",
        ),
    ]);
    project
        .run(&["test"])
        .exits(3)
        .complains("add `--exclude odd`");
    project.run(&["test", "--exclude", "odd"]).exits(0);

    project.write("odd/src/lib.rs", "");
    project.write("src/lib.rs", "fn");
    assert!(!project.run(&["test"]).exits(3).stderr.contains("--exclude"));
}

#[test]
fn libtest_is_recognised_however_the_binary_was_linked() {
    let stripped = "profile.test = { lto = true, strip = true, opt-level = 'z' }";
    for manifest in ["lib.proc-macro = true", stripped] {
        let project = Project::new(&[
            ("Cargo.toml", &format!("package.name = 'demo'\n{manifest}")),
            ("src/lib.rs", "#[test] fn quits() { std::process::exit(0) }"),
        ]);
        project.run(&["test"]).exits(3).complains(NO_END);
    }
}
