//! Which subcommands ran. One arm of each `match` has no counter, and must earn nothing by that.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use rstest::rstest;

use super::{gate, ids, reason, verdict};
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
fn each_subcommand_runs_alone_even_beside_a_process_that_ends_early() {
    let project = Project::fixture("reach-commands");
    for line in ["add", "list", "db init", "db wipe"] {
        let expected = format!("app {line}");
        check(&project, &format!("--help; {line}"), &[&expected]);
    }
    check(&project, "cache clear", &["app cache clear"]);
}

/// A hit says nothing about which code ran, whether it is on the command or not.
#[test]
fn only_the_arm_proves_a_command_that_exits_in_it() {
    let project = Project::fixture("reach-commands");
    let manifest = "\n[dev-dependencies]\nutfallsrum = { path = \"$UTFALLSRUM\" }";
    project.write("Cargo.toml", &(project.read("Cargo.toml") + manifest));
    let exiting = "{ println!(\"cleared\"); std::process::exit(0) }";
    let main = project.read("src/main.rs");
    project.write(
        "src/main.rs",
        &main.replace("println!(\"cleared\")", exiting),
    );
    let hit = r#"
        utfallsrum::outcome_spaces! { surface = "cli_command:app cache clear", classes(ok = "it succeeds") }

        #[test]
        fn clears() {
            let mut app = std::process::Command::new(env!("CARGO_BIN_EXE_app"));
            let output = app.args(["cache", "clear"]).env("TROUBLE", "exit").output().unwrap();
            utfallsrum::hit!(ok, output.status.success());
        }"#;
    project.write("tests/hit.rs", hit);
    check(&project, "--help", &[]);
    check(&project, "cache clear", &["app cache clear"]);
}

#[rstest]
#[case::debug(&[])]
#[case::optimized(&["--release"])]
fn a_command_ran_however_it_is_made_and_however_its_program_ends(#[case] flags: &[&str]) {
    let project = Project::fixture("reach-programs");
    let after = |lines: &str| verdict(gate(&project, flags).env("LINES", lines));
    let all = [
        "built",
        "built doctor",
        "built list",
        "built remote add",
        "built remote list",
        "built stats",
        "built sync",
        "built wipe",
        "ends",
        "ends crash",
        "ends fail",
        "ends listen",
        "ends start",
        "ends stop",
        "flat",
        "only go",
        "polite",
        "polite go",
    ];
    let rejected = all
        .map(|line| format!("{line} --help; {line} --nope"))
        .join(";");
    let report = after(&format!(
        "{rejected}; ends --config missing; ends --config missing stop"
    ));
    assert_eq!(ids(&report, "cli_command", false), all);
    for command in ["built wipe", "ends crash", "ends stop", "only go"] {
        assert_eq!(reason(&report, command), "never ran", "{command}");
    }
    assert!(reason(&report, "flat").contains("arguments that clap accepted"));

    let report = after(
        "built remote list; built st; built wipe; ends fail 2; ends up; ends crash now; \
         flat; only --help; only go; polite go",
    );
    let first_half = [
        "built remote list",
        "built stats",
        "built wipe",
        "ends crash",
        "ends fail",
        "ends start",
        "flat",
        "only go",
        "polite go",
    ];
    assert_eq!(ids(&report, "cli_command", true), first_half);

    let report = after(
        "built; built doctor; built list; built remote add; ends; ends listen; \
         ends --config x stop; polite",
    );
    let left = ids(&report, "cli_command", false);
    assert_eq!(
        left,
        Vec::from_iter(BTreeSet::from_iter(
            first_half.into_iter().chain(["built sync"])
        ))
    );
}
