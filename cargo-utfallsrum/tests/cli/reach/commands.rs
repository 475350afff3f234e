//! Which subcommands ran. One arm of each `match` has no counter, and must earn nothing by that.

use super::{gate, ids, verdict};
use crate::support::Project;

#[track_caller]
fn check(project: &Project, lines: &str, expected: &[&str]) {
    let report = verdict(gate(project, &[]).env("LINES", lines));
    assert_eq!(
        ids(&report, "cli_command", true),
        expected,
        "after `{lines}`"
    );
}

#[test]
fn a_process_that_ends_before_an_arm_earns_it_nothing() {
    let project = Project::fixture("reach-commands");
    check(&project, "--help", &[]);
    check(
        &project,
        "--help; nonsense; add --help; db; db wipe --help",
        &[],
    );
    check(&project, "EXIT cache clear; PANIC cache clear", &[]);
    check(&project, "CATCH cache clear", &[]);
    check(&project, "DETACH cache clear", &[]);
    check(&project, "--help; add; list", &["app add", "app list"]);
}

#[test]
#[cfg(target_os = "linux")]
fn each_subcommand_runs_alone_even_beside_a_process_that_ends_early() {
    let project = Project::fixture("reach-commands");
    for line in ["add", "list", "db init", "db wipe"] {
        let expected = format!("app {line}");
        check(&project, &format!("--help; {line}"), &[&expected]);
    }
    check(&project, "cache clear", &["app cache clear"]);
}

/// The program never returns from `main`, so its ends say nothing about the arm.
#[test]
fn a_passed_hit_is_the_witness_where_the_counters_have_none() {
    let project = Project::fixture("reach-commands");
    let manifest = "\n[dev-dependencies]\nutfallsrum = { path = \"$UTFALLSRUM\" }";
    project.write("Cargo.toml", &(project.read("Cargo.toml") + manifest));
    let exiting = "{ println!(\"cleared\"); std::process::exit(0) }";
    let main = project.read("src/main.rs");
    project.write(
        "src/main.rs",
        &main.replace("println!(\"cleared\")", exiting),
    );
    check(&project, "cache clear", &[]);

    let hit = r#"
        utfallsrum::outcome_spaces! { surface = "cli_command:app cache clear", classes(ok = "it says so") }

        #[test]
        fn clears() {
            let mut app = std::process::Command::new(env!("CARGO_BIN_EXE_app"));
            let output = app.args(["cache", "clear"]).output().unwrap();
            utfallsrum::hit!(ok, output.stdout == b"cleared\n");
        }"#;
    project.write("tests/hit.rs", hit);
    check(&project, "--help", &["app cache clear"]);
}
