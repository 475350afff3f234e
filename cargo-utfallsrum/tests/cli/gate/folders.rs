//! Judging given folders: shards, feature sets and packages.

use std::fs;
use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};
use utfallsrum_core::gate::{Reach, Surface};

use super::settings::members;
use super::{ALLOWLIST, PACKAGE, Run, demo, entry_point, function, gate, surface, verdict};
use crate::recorded::hit;
use crate::support::{Output, Project};

fn covered() -> Run {
    Run::of([function("tested", 1, Reach::Ran)])
}

fn scope(package: &str, whole: bool, features: &[&str]) -> Value {
    let features = json!({ "all": false, "no_default": false, "named": features });
    json!({ "packages": [package], "whole_workspace": whole, "features": features })
}

#[test]
fn shards_unite_what_ran_and_what_was_swept() {
    let project = demo();
    let add = "cli_command:todo add";
    let shards = [
        ("1", [Reach::Ran, Reach::NotRun], "ok"),
        ("2", [Reach::NotRun, Reach::Ran], "bad"),
    ];
    for (number, [f, g], class) in shards {
        Run::of([
            function("f", 1, f),
            function("g", 2, g),
            surface(add, 3, Reach::Ran),
        ])
        .spaces([entry_point(1, add)], [hit(1, class)])
        .with("shard", json!(format!("hash:{number}/2")))
        .write(&project, number);
    }
    gate(&project, &["2", "1", "2"])
        .exits(0)
        .prints("3 of 3 surfaces covered");
    gate(&project, &["1", "1"])
        .exits(2)
        .complains("shard hash:2/2 is missing");
}

#[test]
fn feature_sets_unite() {
    let project = demo();
    let off = |name: &str| Reach::FeatureOff(format!("feature = {name:?}"));
    for (name, [tls, zip]) in [
        ("tls", [Reach::Ran, off("zip")]),
        ("zip", [off("tls"), Reach::Ran]),
    ] {
        Run::of([function("tls", 1, tls), function("zip", 2, zip)])
            .with("scope", scope("demo", true, &[name]))
            .write(&project, name);
    }
    let output = gate(&project, &["tls"]).exits(1);
    output
        .prints(r#"needs feature = "zip""#)
        .prints("--all-features");
    gate(&project, &["tls", "zip"]).exits(0);
}

#[rstest]
#[case("status", json!("failed"), 3, "the run failed: a test failed")]
#[case("status", json!("build_failed"), 3, "the run failed: the build failed")]
#[case("filters", json!(["--lib"]), 1, "the run is partial: `--lib` left tests out")]
#[case("shard", json!("hash:1/2"), 2, "the run is partial: other shards hold the rest")]
fn one_failed_or_partial_folder_is_never_green(
    #[case] field: &str,
    #[case] value: Value,
    #[case] code: i32,
    #[case] reason: &str,
) {
    let project = demo();
    covered().write(&project, "whole");
    covered().with(field, value).write(&project, "other");
    let report = gate(&project, &["whole", "other", "--format=json"])
        .exits(code)
        .json();
    assert_eq!(
        (&report["green"], &report["gap"]),
        (&json!(false), &json!(0))
    );
    assert_eq!(report["reasons"][0], reason);
}

#[rstest]
fn a_torn_or_lost_file_is_named_and_never_green(
    #[values("process-1.jsonl", "surfaces.json", "names.json", "run.json")] name: &str,
    #[values(true, false)] torn: bool,
) {
    let project = demo();
    covered().write(&project, "whole");
    covered().write(&project, "other");
    let path = project.path("other").join(name);
    let text = project.read(&path);
    match torn {
        true => project.write(&path, &text[..text.len() - 4]),
        false => fs::remove_file(&path).unwrap(),
    }
    let output = gate(&project, &["whole", "other"]).exits(2);
    output.complains(name).prints("gate result: RED");
}

#[test]
fn a_run_that_was_not_measured_proves_nothing() {
    let project = demo();
    let mut recorded = covered().recorded;
    let measured: Value = serde_json::from_str(&project.read("run/run.json")).unwrap();
    recorded.run["fingerprint"] = measured["content"]["fingerprint"].clone();
    recorded.write(&project.path("run"), []);
    let output = gate(&project, &["run"]).exits(2);
    output.complains("run: it does not say which surfaces ran");
}

#[test]
#[ignore = "needs git"]
fn folders_of_other_sources_are_refused_at_any_commit() {
    let project = demo();
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        git.current_dir(project.root());
        git.args("-c user.name=a -c user.email=a@example.com".split(' '));
        Output::of(git.args(args.split(' '))).exits(0).stdout
    };
    git("init");
    git("add src Cargo.toml");
    git("commit -m tested");
    let head = git("rev-parse HEAD");
    covered()
        .with("commit", json!(head.trim()))
        .write(&project, "run");

    git("commit --allow-empty -m same");
    assert_eq!(verdict(&project, 0)["notes"], json!([]));
    project.write("src/lib.rs", "pub fn untested() {}");
    let refusal = format!("the folders were tested at commit {head:.12}");
    gate(&project, &["run"]).exits(2).complains(&refusal);
    git("reset HEAD~");
    let output = gate(&project, &["run"]).exits(2);
    output.complains("the folders were tested with other sources");
}

#[test]
fn a_checkout_may_lack_the_lock_file_and_nothing_else() {
    let library = "pub fn f() {} #[test] fn calls() { f() }";
    let project = Project::new(&[("Cargo.toml", PACKAGE), ("src/lib.rs", library)]);
    project.run(&["test", "--records", "run"]).exits(0);
    verdict(&project, 0);

    project.write("Cargo.lock", "version = 4");
    let output = gate(&project, &["run"]).exits(2);
    output.complains("tested with another Cargo.lock");
    fs::remove_file(project.path("Cargo.lock")).unwrap();
    verdict(&project, 0);

    project.write("src/lib.rs", &format!("{library} pub fn untested() {{}}"));
    let output = gate(&project, &["run"]).exits(2);
    output.complains("the folders were tested with other sources");
}

#[test]
fn each_verdict_on_folders_has_its_own_name_and_time() {
    let project = demo();
    let [one, other] = [(); 2].map(|()| verdict(&project, 1));
    assert_ne!(one["run_id"], other["run_id"]);
    assert_eq!(one["rows"][0]["ts_micros"], one["rows"][2]["ts_micros"]);
}

/// `demo` is covered and `zoo` is not, each in a folder of its own.
fn per_package() -> Project {
    let project = members("");
    let feed = Surface {
        package: "zoo".to_owned(),
        ..surface("function:zoo::feed", 1, Reach::NotRun)
    };
    covered()
        .with("scope", scope("demo", false, &[]))
        .write(&project, "a");
    Run::of([feed])
        .with("scope", scope("zoo", false, &[]))
        .write(&project, "b");
    project
}

#[test]
fn a_package_without_a_folder_is_not_passed_over() {
    let project = per_package();
    gate(&project, &["a"])
        .exits(2)
        .complains("no folder holds a run of `zoo`");
    gate(&project, &["a", "b"])
        .exits(1)
        .prints("function:zoo::feed ");
    let output = gate(&project, &["a", "b", "-p", "demo"]).exits(0);
    output.prints("1 of 1 surfaces covered (only in demo)");
}

#[test]
fn under_p_no_excuse_is_gone_and_seeding_removes_none() {
    let project = per_package();
    let entries = "[[allow]]\nkey = 'function:demo::ghost'\nreason = 'mine'\n";
    project.write(ALLOWLIST, entries);
    gate(&project, &["b", "-p", "zoo", "--seed-allowlist"]).exits(0);
    assert!(project.read(ALLOWLIST).starts_with(entries));
    gate(&project, &["a", "b"])
        .exits(1)
        .prints("1 allowlist entry is stale");
}

#[rstest]
#[case(&["run", "--no-run"], "cannot be used with")]
#[case(&["run", "--all-features"], "cannot be used with")]
#[case(&["--no-run", "--records", "new"], "cannot be used with")]
#[case(&["run", "--lib"], "`--lib` chooses tests to run")]
#[case(&["--seed-allowlist", "--lib"], "--seed-allowlist refuses a partial run")]
#[case(&["--no-run"], "no stored run")]
#[case(&["nowhere"], "nowhere")]
fn wrong_use(#[case] args: &[&str], #[case] error: &str) {
    assert_eq!(gate(&demo(), args).exits(2).complains(error).stdout, "");
}
