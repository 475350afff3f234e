//! `test --nextest` with real nextest.

use std::fmt::Write;
use std::fs;

use serde_json::json;

use crate::support::{MANIFEST, Output, Project, program};
use crate::whole_run::{functions, hits, sign, test};

/// Runs a shard in a copy of the project, and keeps its records in the project itself.
fn run_shard(project: &Project, copy: &Project, number: u32, args: &[&str]) -> Output {
    let records = project.path(format!("shard-{number}"));
    let partition = format!("--partition=count:{number}/3");
    let own = [
        "--nextest",
        &partition,
        "--records",
        records.to_str().unwrap(),
    ];
    test(copy, &[&own, args].concat())
}

fn report(project: &Project, shards: &[u32]) -> Output {
    let mut command = program(project.root(), &["report", "--format", "json"]);
    Output::of(command.args(shards.iter().map(|number| format!("shard-{number}"))))
}

#[test]
#[ignore = "needs cargo-nextest"]
fn an_empty_run_passes_unless_the_user_says_otherwise() {
    let project = Project::new(&[("Cargo.toml", "package.name = 'demo'"), ("src/lib.rs", "")]);
    let spellings = [
        "--nextest",
        "--nocapture",
        "--cargo-quiet",
        "--no-pager",
        "--filter-expr=all()",
    ];
    test(&project, &spellings).exits(0);
    test(&project, &["--nextest", "--no-tests", "fail"]).exits(3);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn shards_from_other_folders_give_the_unsharded_report() {
    let project = Project::fixture("whole-run");
    let copies = [1, 2, 3].map(|number| (number, project.copy()));
    let whole = test(&project, &["--nextest"]).exits(0).stdout;
    // One thread makes the first hit of a process the one that the merge chooses among many.
    let with_cargo = test(&project, &["--", "--test-threads=1"]);
    assert_eq!(with_cargo.exits(0).stdout, whole);

    for (number, copy) in &copies {
        let shard = run_shard(&project, copy, *number, &[]).exits(0).json();
        assert_eq!(
            (&shard["partial"], &shard["green"]),
            (&json!(true), &json!(false))
        );
    }
    for order in [&[1, 2, 3][..], &[3, 1, 2, 1]] {
        assert_eq!(report(&project, order).exits(0).stdout, whole);
    }
    let lacking = report(&project, &[1, 2]).exits(2);
    assert_eq!(
        lacking.complains("shard count:3/3 is missing").json()["green"],
        false
    );

    let changed = &copies[2].1;
    changed.write("src/lib.rs", &(changed.read("src/lib.rs") + "// changed"));
    run_shard(&project, changed, 3, &[]).exits(0);
    let mismatched = report(&project, &[1, 2, 3]).exits(2);
    mismatched
        .complains("different sources")
        .complains("shard-3/run.json");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn shards_of_an_archive_give_the_unsharded_report() {
    let project = Project::fixture("whole-run");
    let copies = [1, 2, 3].map(|number| (number, project.copy()));
    // An archive has no counters.
    let whole = test(&project, &["--nextest", "--no-branches"])
        .exits(0)
        .stdout;
    let archive = project.path("tests.tar.zst");
    let from_archive = ["--archive-file", archive.to_str().unwrap()];
    Output::of(project.cargo(&["nextest", "archive"]).args(from_archive)).exits(0);

    for (number, copy) in &copies {
        run_shard(&project, copy, *number, &from_archive).exits(0);
    }
    assert_eq!(report(&project, &[2, 3, 1]).exits(0).stdout, whole);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn only_the_last_attempt_of_a_retried_test_counts() {
    let project = sign(
        r#"fn is_first() -> bool { std::env::var("NEXTEST_ATTEMPT").unwrap() == "1" }
        #[test] fn fails_a_hit() { hit!(pos, sign(2) == if is_first() { 7 } else { 1 }); }
        #[test] fn aborts() {
            if is_first() { hit!(neg, sign(-2) == -1); std::process::abort(); }
        }"#,
    );
    let report = test(&project, &["--nextest", "--retries", "1"])
        .exits(1)
        .json();
    assert_eq!(hits(&report["spaces"][0]), json!({ "neg": 0, "pos": 1 }));
    assert_eq!(report["spaces"][0]["unexercised"], json!(["neg"]));
    assert_eq!(report["problems"], json!([]));
    test(&project, &["--nextest"])
        .exits(3)
        .complains("aborted or was killed");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_binary_that_nextest_never_runs_still_declares_its_spaces() {
    let project = sign("");
    let report = test(&project, &["--nextest"]).exits(1).json();
    assert_eq!(functions(&report), ["demo::sign"]);

    project.write(
        ".config/nextest.toml",
        "profile.default.default-filter = 'kind(test)'",
    );
    assert_eq!(test(&project, &["--nextest"]).exits(1).json(), report);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextests_filters_make_a_run_partial_and_its_options_do_not() {
    let project = Project::fixture("whole-run");
    for filter in [
        &["-E", "kind(lib)"][..],
        &["two"],
        &["--run-ignored", "only"],
        &["--lib"],
    ] {
        let report = test(&project, &[&["--nextest"], filter].concat())
            .exits(0)
            .json();
        assert_eq!(report["partial"], true, "{filter:?}");
    }
    let options = [
        "--nextest",
        "--run-ignored=all",
        "-j1",
        "-Pdefault",
        "--cargo-profile=test",
    ];
    let report = test(&project, &options).exits(0).json();
    assert_eq!(
        (&report["green"], &report["ignored_tests"]),
        (&json!(true), &json!(0))
    );
}

#[test]
#[ignore = "needs cargo-nextest"]
fn records_grow_with_tests_plus_classes() {
    let (spaces, classes) = (200, ["a", "b", "c", "d", "e"]);
    let mut library = String::new();
    for space in 0..spaces {
        let declared = classes
            .map(|class| format!("{class} = \"{class}\""))
            .join(", ");
        let test = |c| format!("#[test] fn {c}() {{ utfallsrum::hit!({c}, f{space}()); }}");
        let tests = classes.map(test).concat();
        let _ = writeln!(
            library,
            "pub fn f{space}() -> bool {{ true }} #[cfg(test)]
            #[utfallsrum::outcome_space(fn = f{space}, classes({declared}))]
            mod t{space} {{ use super::*; {tests} }}"
        );
    }
    let project = Project::new(&[("src/lib.rs", &library)]);
    let report = test(&project, &["--nextest", "--records", "kept"])
        .exits(0)
        .json();
    assert_eq!(functions(&report).len(), spaces);

    let files = fs::read_dir(project.path("kept")).unwrap();
    let bytes: u64 = files
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum();
    let tests_plus_classes = 2 * (spaces * classes.len()) as u64;
    assert!(bytes < 400 * tests_plus_classes, "{bytes} bytes");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn an_archive_of_other_packages_or_targets_is_refused() {
    let project = Project::fixture("whole-run");
    project.write(
        "Cargo.toml",
        &format!("{MANIFEST}[workspace]\nmembers = ['b-c']"),
    );
    project.write("b-c/Cargo.toml", &MANIFEST.replace("demo", "b-c"));
    project.write("b-c/src/lib.rs", "");
    project.write("b-c/src/main.rs", "fn main() {}");
    let archive = "--archive-file=tests.tar.zst";
    let run = |built: &[&str], tested: &[&str]| {
        Output::of(project.cargo(&["nextest", "archive", archive]).args(built)).exits(0);
        test(&project, &[&["--nextest", archive], tested].concat())
    };
    run(&[], &[]).exits(2).complains("in package `b-c`");
    run(&["--lib"], &["-p", "demo"])
        .exits(2)
        .complains("lacks the tests of `big`");
    run(&["--workspace"], &["-p", "demo"])
        .exits(2)
        .complains("has tests of `b-c`");
    run(&["--workspace"], &[]).exits(0);
}
