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

fn allow_hits(project: &Project) {
    let manifest = "\n[dev-dependencies]\nutfallsrum = { path = \"$UTFALLSRUM\" }";
    project.write("Cargo.toml", &(project.read("Cargo.toml") + manifest));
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
    allow_hits(&project);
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

/// The classes whose names start with `no_` must earn nothing.
#[test]
fn a_hit_on_a_command_counts_once_its_own_test_has_tried_the_command() {
    let project = Project::fixture("reach-programs");
    allow_hits(&project);
    let in_process = r#"
        #[cfg(test)]
        utfallsrum::outcome_spaces! {
            surface = "cli_command:ends", classes(in_process = "a", no_other_arm = "b");
        }
        #[test] fn bare() { utfallsrum::hit!(in_process, run(Cli::parse_from(["ends"])) == 0); }
        #[test] fn other() { utfallsrum::hit!(no_other_arm, run(Cli::parse_from(["ends", "up"])) == 0); }"#;
    project.write(
        "src/bin/ends.rs",
        &(project.read("src/bin/ends.rs") + in_process),
    );
    let started = r#"
        use std::{path::Path, process::Command};
        use utfallsrum::hit;

        utfallsrum::outcome_spaces! {
            surface = "cli_command:early wipe", classes(
                no_program = "a", no_other = "b", rejected = "c", guarded = "d", own = "e", no_next_test = "g",
            );
            surface = "cli_command:ends stop", classes(no_sharer = "a", shared = "b");
            surface = "cli_command:ends crash", classes(panics_in_it = "a");
            surface = "cli_command:only go", classes(no_usage = "a", only_arm = "b");
            surface = "cli_command:flat", classes(bad_flag = "a", armless = "b");
            surface = "cli_command:early sync", classes(cleared = "a");
        }

        fn command(line: &str) -> Command {
            let mut words = line.split(' ');
            let mut command = Command::new(Path::new(env!("CARGO_BIN_EXE_flat")).with_file_name(words.next().unwrap()));
            command.args(words);
            command
        }

        fn run(line: &str) -> bool { command(line).output().is_ok() }

        #[test]
        fn first() {
            hit!(no_program, Path::new("src").exists());
            hit!(no_other, run("early sync"));
            hit!(rejected, run("early wipe --nope"));
            hit!(guarded, run("early wipe --dry"));
            hit!(own, run("early wipe"));
            hit!(no_sharer, run("ends start"));
            hit!(shared, run("ends stop"));
            hit!(panics_in_it, run("ends crash now"));
            hit!(no_usage, run("only --nope"));
            hit!(only_arm, run("only go"));
            hit!(bad_flag, run("flat --nope"));
            hit!(armless, run("flat"));
        }

        #[test]
        fn second() {
            hit!(no_next_test, run("early sync"));
            hit!(cleared, command("early sync").env_clear().output().is_ok());
        }"#;
    project.write("tests/lines.rs", started);

    let report = project.run(&["test", "--format=json"]).exits(1).json();
    let spaces = report["spaces"].as_array().unwrap();
    let classes = Vec::from_iter(
        spaces
            .iter()
            .flat_map(|it| it["classes"].as_array().unwrap()),
    );
    assert_eq!(classes.len(), 16);
    for class in classes {
        let is_empty = class["name"].as_str().unwrap().starts_with("no_");
        let expected = [u8::from(!is_empty), u8::from(is_empty)];
        assert_eq!([&class["hits"], &class["empty_hits"]], expected, "{class}");
    }
    assert!(spaces.iter().all(|space| space["branches"].is_null()));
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
        "early sync",
        "early wipe",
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
        "twice db list",
        "twice list",
        "twice user list",
    ];
    let rejected = all
        .map(|line| format!("{line} --help; {line} --nope"))
        .join(";");
    let report = after(&format!(
        "{rejected}; ends --config missing; ends --config missing stop; early wipe --dry"
    ));
    assert_eq!(ids(&report, "cli_command", false), all);
    for command in [
        "built wipe",
        "early wipe",
        "ends crash",
        "ends stop",
        "only go",
        "twice db list",
    ] {
        assert_eq!(reason(&report, command), "never ran", "{command}");
    }
    assert!(reason(&report, "flat").contains("arguments that clap accepted"));

    let report = after(
        "built remote list; built st; built wipe; ends fail 2; ends up; ends crash now; \
         flat; only --help; only go; polite go; early wipe; twice list; twice db list",
    );
    let first_half = [
        "built remote list",
        "built stats",
        "built wipe",
        "early wipe",
        "ends crash",
        "ends fail",
        "ends start",
        "flat",
        "only go",
        "polite go",
        "twice db list",
        "twice list",
    ];
    assert_eq!(ids(&report, "cli_command", true), first_half);
    // The optimizer may leave a shared arm without a mark, and the gap then says that it cannot tell.
    if flags.is_empty() {
        assert_eq!(reason(&report, "twice user list"), "never ran");
    }

    let report = after(
        "built; built doctor; built list; built remote add; ends; ends listen; \
         ends --config x stop; polite; early sync; twice user list",
    );
    let left = ids(&report, "cli_command", false);
    assert_eq!(
        left,
        Vec::from_iter(BTreeSet::from_iter(
            first_half.into_iter().chain(["built sync"])
        ))
    );
}
