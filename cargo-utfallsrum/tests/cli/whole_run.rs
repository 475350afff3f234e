//! `test` with real cargo.

use std::fs;
use std::process::Stdio;

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{MANIFEST, Output, Project, program, shared_target};

/// The name and hits of each class of a space.
pub fn hits(space: &Value) -> Value {
    let classes = space["classes"].as_array().unwrap().iter();
    let pair = |class: &Value| {
        (
            class["name"].as_str().unwrap().into(),
            class["hits"].clone(),
        )
    };
    Value::Object(classes.map(pair).collect())
}

/// The names of a report's spaces.
pub fn functions(report: &Value) -> Vec<&str> {
    let spaces = report["spaces"].as_array().unwrap().iter();
    spaces.map(|s| s["function"].as_str().unwrap()).collect()
}

/// A library with a space of `sign`, whose classes are `neg` and `pos`, around these tests.
pub fn sign(tests: &str) -> Project {
    let library = format!(
        r#"pub fn sign(x: i32) -> i32 {{ x.signum() }}
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = sign, classes(neg = "x<0 ⇒ -1", pos = "x>0 ⇒ 1"))]
        mod tests {{ use super::*; use utfallsrum::hit; {tests} }}"#
    );
    Project::new(&[("src/lib.rs", &library)])
}

const BOTH: &str = "#[test] fn neg() { hit!(neg, sign(-2) == -1); }
    #[test] fn pos() { hit!(pos, sign(2) == 1); }";

/// Runs `test` with these arguments, for a report in JSON.
pub fn test(project: &Project, args: &[&str]) -> Output {
    Output::of(project.command(&["test", "--format", "json"]).args(args))
}

#[test]
fn one_function_in_the_library_a_test_file_and_a_doctest_is_one_row() {
    let project = Project::fixture("whole-run");
    let output = project.run(&["test"]).exits(0);
    assert!(!output.stderr.contains("in this test binary"));
    output
        .prints("test tests::negative ... ok")
        .prints("outcome spaces in the whole run\n  demo::clamp01  3/3  100%  complete    no branches\n")
        .prints("GREEN. 1 of 1 spaces complete; 3 of 3 classes swept; 1 test ignored\n");

    let last = project.run(&["report", "--format", "json"]).exits(0).json();
    assert_eq!(functions(&last), ["demo::clamp01"]);
    assert_eq!(
        hits(&last["spaces"][0]),
        json!({ "neg": 2, "unit": 1, "big": 2 })
    );
    let places = json!(["src/lib.rs:4", "src/lib.rs:15", "tests/big.rs:3"]);
    assert_eq!(last["spaces"][0]["places"], places);

    project.write("Cargo.toml", &MANIFEST.replace("2024", "2021"));
    let unmerged_doctests = test(&project, &[]).exits(0).json();
    assert_eq!(functions(&unmerged_doctests), ["demo::clamp01"]);
}

#[test]
fn a_space_in_the_library_itself_is_one_row_however_many_binaries_link_it() {
    let library = r#"
        /// ```
        /// utfallsrum::outcome_spaces! { fn = demo::sign, classes(neg = "x<0 ⇒ -1") }
        /// fn main() { demo::checks::negative(); }
        /// ```
        pub fn sign(x: i32) -> i32 { x.signum() }

        #[utfallsrum::outcome_space(fn = sign, classes(neg = "x<0 ⇒ -1"))]
        pub mod checks {
            use super::sign;
            pub fn negative() { utfallsrum::hit!(neg, sign(-2) == -1); }
        }"#;
    let project = Project::new(&[
        ("Cargo.toml", &MANIFEST.replace("dev-", "")),
        ("src/lib.rs", library),
        ("tests/a.rs", "#[test] fn a() { demo::checks::negative(); }"),
    ]);
    let report = test(&project, &[]).exits(0).json();
    assert_eq!(functions(&report), ["demo::sign"]);
    assert_eq!(hits(&report["spaces"][0]), json!({ "neg": 2 }));
}

#[test]
fn a_deleted_hit_or_test_file_loses_its_credit_on_a_warm_target() {
    let project = Project::fixture("whole-run");
    let unexercised =
        |code| test(&project, &[]).exits(code).json()["spaces"][0]["unexercised"].take();
    assert_eq!(unexercised(0), json!([]));
    fs::remove_file(project.path("tests/big.rs")).unwrap();
    assert_eq!(unexercised(1), json!(["big"]));
    project.write(
        "src/lib.rs",
        &project.read("src/lib.rs").replace("hit!(neg, ", "assert!("),
    );
    assert_eq!(unexercised(1), json!(["big", "neg"]));
}

#[test]
fn filters_and_target_selectors_make_a_run_partial() {
    let project = Project::fixture("whole-run");
    for args in [
        &["--lib"][..],
        &["--doc"],
        &["negative"],
        &["--", "--skip", "negative"],
    ] {
        let report = test(&project, args).exits(0).json();
        assert_eq!(
            (&report["partial"], &report["green"]),
            (&json!(true), &json!(false)),
            "{args:?}"
        );
    }
    project.run(&["report"]).exits(1).prints("PARTIAL RUN");

    let harmless = [
        "--",
        "--test-threads",
        "1",
        "--nocapture",
        "--include-ignored",
        "--test",
    ];
    let report = test(&project, &harmless).exits(0).json();
    assert_eq!(
        (&report["green"], &report["ignored_tests"]),
        (&json!(true), &json!(0))
    );
}

#[rstest]
#[case::aborts("std::process::abort();")]
#[cfg_attr(
    unix,
    case::is_killed(
        r#"std::process::Command::new("sh").args(["-c", "kill -KILL $PPID"]).status().unwrap();"#
    )
)]
fn a_process_that_dies_keeps_its_hits_and_is_named(#[case] death: &str) {
    let hits_of_both = "hit!(neg, sign(-2) == -1); hit!(pos, sign(2) == 1);";
    let project = sign(&format!("#[test] fn dies() {{ {hits_of_both} {death} }}"));
    let report = test(&project, &[])
        .exits(3)
        .complains("aborted or was killed")
        .json();
    assert_eq!(report["green"], false);
    assert_eq!(hits(&report["spaces"][0]), json!({ "neg": 1, "pos": 1 }));
    assert!(
        report["problems"][0]["file"]
            .as_str()
            .unwrap()
            .contains("process-")
    );
}

#[test]
fn a_failed_test_outranks_a_partial_space_and_stops_no_other() {
    let project = Project::fixture("whole-run");
    project.write("tests/a_failure.rs", "#[test] fn fails() { panic!() }");
    let report = test(&project, &[]).exits(3).json();
    assert_eq!(
        (&report["tests"], &report["green"]),
        (&json!("failed"), &json!(false))
    );
    assert_eq!(report["spaces"][0]["complete"], true);

    project.write("tests/a_failure.rs", "fn");
    project
        .run(&["test"])
        .exits(3)
        .prints("RED. the build failed");
    project
        .run(&["report"])
        .exits(3)
        .prints("RED. the build failed");
    let unknown_feature = project.run(&["test", "--features", "nothing"]);
    unknown_feature.exits(2).complains("nothing");
}

#[test]
fn a_failure_that_a_test_hides_is_red_even_in_a_partial_run() {
    let hidden = "#[test] #[should_panic] fn hidden() { hit!(pos, sign(2) == 7); }";
    let report = test(&sign(&format!("{BOTH} {hidden}")), &["--lib"])
        .exits(1)
        .json();
    assert_eq!(report["spaces"][0]["classes"][1]["status"], "failed");
}

#[test]
fn declarations_that_disagree_are_shown_with_both_places() {
    let project = Project::fixture("whole-run");
    project.write(
        "tests/big.rs",
        &project.read("tests/big.rs").replace("x>1", "x≥1"),
    );
    let output = project.run(&["test"]).exits(1);
    let output = output.prints("declarations disagree on big");
    output
        .prints("src/lib.rs:15  x>1 ⇒ 1.0")
        .prints("tests/big.rs:3  x≥1 ⇒ 1.0");
}

#[test]
fn the_default_scope_is_the_workspace_and_one_name_is_not_one_function() {
    let project = sign(BOTH);
    project.write(
        "Cargo.toml",
        &format!("{MANIFEST}[workspace]\nmembers = ['other']"),
    );
    project.write("other/Cargo.toml", &MANIFEST.replace("demo", "other"));
    project.write("other/src/lib.rs", &sign("").read("src/lib.rs"));

    let report = test(&project, &[]).exits(1).json();
    assert_eq!(functions(&report), ["demo::sign", "other::sign"]);
    assert_eq!(report["spaces"][1]["exercised"], 0);
    for only_demo in [["-p", "d*"], ["-p", "demo@0.1"], ["--exclude", "other"]] {
        assert_eq!(test(&project, &only_demo).exits(0).json()["green"], true);
    }
}

#[test]
fn generic_functions_and_methods_are_named_as_in_the_sources() {
    let report = test(&Project::fixture("named"), &[]).exits(0).json();
    let expected = [
        "demo::<Circle as Shape>::area",
        "demo::Stack::len",
        "demo::inner::first",
        "demo::later",
        "str::len",
    ];
    assert_eq!(functions(&report), expected);
    assert_eq!(report["unresolved"].as_array().unwrap().len(), 1);
}

#[test]
fn a_custom_target_directory_and_a_test_that_moves_lose_nothing() {
    let moves = "#[test] fn a() { std::env::set_current_dir(std::env::temp_dir()).unwrap(); }";
    let project = sign(&format!("{moves} {BOTH}"));
    let target = shared_target();
    let elsewhere = [
        "--manifest-path",
        "../Cargo.toml",
        "--target-dir",
        target.to_str().unwrap(),
    ];
    let run = |command, args: &[&str]| {
        let mut command = project.command(&[command]);
        command
            .args(elsewhere)
            .args(args)
            .env_remove("CARGO_TARGET_DIR");
        Output::of(command.current_dir(project.path("src"))).exits(0)
    };
    run("test", &["--records", "../kept", "--", "--test-threads=1"]).prints("GREEN");
    run("report", &[]).prints("GREEN");
    assert!(!project.path("target").exists());

    fs::remove_dir_all(project.path("src")).unwrap();
    fs::remove_file(project.path("Cargo.toml")).unwrap();
    Output::of(&mut program(project.root(), &["report", "kept"]))
        .exits(0)
        .prints("GREEN");
}

#[test]
fn a_cargo_that_a_test_starts_on_another_workspace_adds_nothing() {
    let starts = r#"#[test] fn starts() {
        let mut cargo = std::process::Command::new(env!("CARGO"));
        let output = cargo.args(["test", "--lib"]).current_dir("inner").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("SIGABRT"), "{output:?}");
    }"#;
    let project = sign(&format!("{BOTH} {starts}"));
    let fails = "#[test] fn fails() {
        let _ = std::panic::catch_unwind(|| hit!(pos, sign(2) == 7));
        std::process::abort();
    }";
    project.write("inner/Cargo.toml", &MANIFEST.replace("demo", "inner"));
    project.write("inner/src/lib.rs", &sign(fails).read("src/lib.rs"));
    let report = test(&project, &[]).exits(0).json();
    assert_eq!(functions(&report), ["demo::sign"]);
}

#[test]
fn two_runs_at_once_are_not_mixed() {
    let project = sign(BOTH);
    let started = ["tests::neg", "tests::pos"].map(|name| {
        let mut command = project.command(&["test", "--format", "json", name]);
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    });
    let outputs = started.map(|child| Output::from(child.wait_with_output().unwrap()));
    let found = outputs.map(|output| hits(&output.exits(0).json()["spaces"][0]));
    assert_eq!(
        found,
        [json!({ "neg": 1, "pos": 0 }), json!({ "neg": 0, "pos": 1 })]
    );
}

#[test]
fn records_replace_an_earlier_run_and_nothing_else() {
    let project = sign(BOTH);
    for _ in 0..2 {
        let report = test(&project, &["--records", "kept"]).exits(0).json();
        assert_eq!(hits(&report["spaces"][0]), json!({ "neg": 1, "pos": 1 }));
    }
    for (folder, name) in [("kept", "notes.txt"), ("mine", "run.json")] {
        let path = format!("{folder}/{name}");
        project.write(&path, "mine");
        let output = project.run(&["test", "--records", folder]).exits(2);
        output.complains(&format!("{folder} holds `{name}`"));
        assert_eq!(project.read(path), "mine");
    }
    project.run(&["report", "kept"]).exits(0);
    project.run(&["report"]).exits(0);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_is_no_run_and_hides_the_one_before() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, kill_process_group};

    let waits = r#"#[test] fn waits() {
        if std::env::var_os("WAIT").is_some() {
            println!("waiting");
            std::thread::sleep(std::time::Duration::from_secs(60));
        }
    }"#;
    let project = sign(&format!("{BOTH} {waits}"));
    project.run(&["test"]).exits(0);

    let mut command = project.command(&["test", "--", "--nocapture"]);
    command.env("WAIT", "1").process_group(0);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("waiting")));
    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    Output::from(child.wait_with_output().unwrap())
        .exits(130)
        .complains("interrupted");
    project
        .run(&["report"])
        .exits(2)
        .complains("no finished run");
}

#[test]
fn in_one_log_the_lines_of_cargo_and_the_tests_keep_their_order() {
    let project = Project::fixture("whole-run");
    let log = fs::File::create(project.path("log")).unwrap();
    let mut command = project.command(&["test"]);
    command.stderr(log.try_clone().unwrap()).stdout(log);
    assert!(command.status().unwrap().success());

    let log = project.read("log");
    let words = log
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    let words = words.filter(|word| ["Running", "Doc-tests", "running", "test"].contains(word));
    let expected = "Running running test test test test Running running test test test \
        Doc-tests running test test";
    assert_eq!(Vec::from_iter(words).join(" "), expected);
}

#[test]
fn a_harness_of_the_users_own_gets_no_flag_of_ours() {
    let project = sign(BOTH);
    let coloured = ["test", "--color", "always"];
    let output = Output::of(project.command(&coloured).env("TERM", "xterm")).exits(0);
    output.prints("test tests::neg ... \u{1b}[");

    project.write(
        "Cargo.toml",
        &format!("{MANIFEST}[[test]]\nname = 'own'\nharness = false"),
    );
    project.write(
        "tests/own.rs",
        "fn main() { assert_eq!(std::env::args().count(), 1); }",
    );
    project.run(&coloured).exits(0);
}

#[cfg(unix)]
#[test]
fn a_process_that_a_test_leaves_behind_does_not_hold_the_run_up() {
    let leaves = r#"#[test] fn leaves() { std::process::Command::new("cat").spawn().unwrap(); }"#;
    let project = sign(&format!("{BOTH} {leaves}"));
    let mut command = project.command(&["test"]);
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    // `cat` lives, and keeps the tests' stdout open, for as long as this does.
    let _stdin = child.stdin.take();
    assert!(child.wait().unwrap().success());
}

#[rstest]
fn a_test_that_exits_hides_no_failure(#[values("--color=always", "--quiet")] flag: &str) {
    let tests = "#[test] fn a_fails() { panic!() } #[test] fn b_exits() { std::process::exit(0) }";
    let project = sign(&format!("{BOTH} {tests}"));
    let output = test(&project, &["--", "--test-threads=1", flag]).exits(3);
    output.complains("ended its binary with status 0");
}
