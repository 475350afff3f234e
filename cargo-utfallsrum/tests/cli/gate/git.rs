//! `--fix` and `--base` in a git repository.

use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};
use utfallsrum_core::gate::{FunctionFacts, Reach};

use super::{ALLOWLIST, PACKAGE, Run, function, gate};
use crate::support::{Output, Project};

const LIB: &str = "mod net;
pub struct Store;
impl Store {
    pub fn export(&self) -> u8 {
        1
    }
}
pub fn legacy(a: u8) -> u8 {
    a + 1
}
";
const NET: &str = "pub fn open() {}\n\npub fn close() {}\n";
const EXCUSES: &str = "# Ours.
[[allow]]
key = \"function:demo::Store::export@na\"
reason = 'needs a disk'
until = 2999-01-01

[[allow]]
key = \"function:demo::legacy@na\"
reason = 'going away'

[[allow]]
key = \"function:demo::net::*@na\"
reason = 'needs a network'
";

/// A repository whose branch `main` is green, with another branch checked out.
fn repository() -> Project {
    let project = Project::new(&[
        ("Cargo.toml", PACKAGE),
        (".gitignore", "/run\n/target\nCargo.lock\n"),
        ("src/lib.rs", LIB),
        ("src/net.rs", NET),
        (ALLOWLIST, EXCUSES),
    ]);
    for words in [
        "init -b main",
        "add .",
        "commit -m start",
        "switch -c topic",
    ] {
        git(&project, words);
    }
    project
}

pub(super) fn git(project: &Project, words: &str) {
    let mut git = Command::new("git");
    git.env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH"));
    git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]);
    Output::of(git.args(words.split(' ')).current_dir(project.root())).exits(0);
}

/// Writes a run in which none of these functions ran. Each is its name, its file and its line.
fn record(project: &Project, functions: &[(&str, &str, u32)]) {
    let surface = |&(name, file, line): &(&str, &str, u32)| {
        let mut surface = function(name, line, Reach::NotRun);
        surface.place.file = format!("src/{file}.rs");
        surface.function = Some(FunctionFacts {
            last_line: line + 2,
            ..FunctionFacts::default()
        });
        surface
    };
    Run::of(functions.iter().map(surface)).write(project, "run");
}

const AT_FIRST: [(&str, &str, u32); 3] = [
    ("Store::export", "lib", 4),
    ("legacy", "lib", 8),
    ("net::open", "net", 1),
];

fn since_main(project: &Project, flags: &[&str], code: i32) -> Value {
    let args = [&["run", "--base=main", "--format=json"], flags].concat();
    gate(project, &args).exits(code).json()
}

#[rstest]
fn fix_follows_what_git_shows_as_renamed(#[values(false, true)] is_committed: bool) {
    let project = repository();
    let renamed = |text: &str| {
        text.replace("Store", "Db")
            .replace("legacy", "old")
            .replace("net:", "wire:")
    };
    project.write("src/lib.rs", &renamed(LIB).replace("mod net", "mod wire"));
    std::fs::rename(project.path("src/net.rs"), project.path("src/wire.rs")).unwrap();
    if is_committed {
        git(&project, "add .");
        git(&project, "commit -m rename");
    }
    record(
        &project,
        &[
            ("Db::export", "lib", 4),
            ("old", "lib", 8),
            ("wire::open", "wire", 1),
        ],
    );
    gate(&project, &["run"]).exits(1).prints("gate --fix");
    gate(&project, &["run", "--fix"])
        .exits(0)
        .complains("3 followed");
    assert_eq!(project.read(ALLOWLIST), renamed(EXCUSES));
    assert_eq!(
        since_main(&project, &["--deny-new-excuses"], 0)["new_excuses"],
        json!([])
    );
}

#[test]
fn fix_follows_an_inline_module_and_a_signature_that_names_a_renamed_type() {
    let project = repository();
    let source =
        "pub struct Store;\n\npub fn legacy(a: Store) {}\n\nmod net {\n    fn open() {}\n}\n";
    let excuses = &EXCUSES[EXCUSES.find("\n\n").unwrap()..];
    project.write("src/lib.rs", source);
    project.write(ALLOWLIST, excuses);
    git(&project, "commit -am inline");
    let renamed = |text: &str| {
        let text = text.replace("Store", "Db").replace("legacy", "old");
        text.replace("net:", "wire:").replace("mod net", "mod wire")
    };
    project.write("src/lib.rs", &renamed(source));
    record(&project, &[("old", "lib", 3), ("wire::open", "lib", 6)]);
    gate(&project, &["run", "--fix"]).exits(0);
    assert_eq!(project.read(ALLOWLIST), renamed(excuses));
}

#[test]
fn a_new_function_in_the_place_of_an_old_one_gets_no_excuse() {
    let project = repository();
    project.write(
        "src/lib.rs",
        &LIB.replace("legacy", "fresh").replace("a + 1", "a * 2"),
    );
    record(&project, &[AT_FIRST[0], ("fresh", "lib", 8), AT_FIRST[2]]);
    let fixed = gate(&project, &["run", "--fix"]).exits(1);
    fixed
        .complains("0 added, 1 removed")
        .complains("its reason was \"going away\"");
    assert!(!project.read(ALLOWLIST).contains("fresh"));
}

#[test]
fn base_marks_new_excuses_and_puts_changed_code_first() {
    let project = repository();
    // What `main` does after the branching is not this branch's change.
    git(&project, "switch main");
    project.write(ALLOWLIST, "");
    git(&project, "commit -am later");
    git(&project, "switch topic");

    project.write("src/zone å.rs", "pub fn fresh() {}\n");
    project.write(ALLOWLIST, &EXCUSES.replace("2999-01", "2999-02"));
    let gaps = [("aged", "net", 3), ("zone::fresh", "zone å", 1)];
    record(&project, &[&AT_FIRST[..], &gaps].concat());
    let report = since_main(&project, &[], 1);
    let gaps = [0, 1].map(|it| json!([report["gaps"][it]["key"], report["gaps"][it]["changed"]]));
    let fresh = "function:demo::zone::fresh@na";
    assert_eq!(
        gaps,
        [
            json!([fresh, true]),
            json!(["function:demo::aged@na", false])
        ]
    );

    let seeded = since_main(&project, &["--seed-allowlist"], 0);
    let new = [
        "function:demo::Store::export@na",
        "function:demo::aged@na",
        fresh,
    ];
    assert_eq!(
        (&seeded["new_excuses"], &seeded["todo_reasons"]),
        (&json!(new), &json!(2))
    );
    let denied = since_main(&project, &["--deny-new-excuses"], 1);
    assert!(
        denied["reasons"][0]
            .as_str()
            .unwrap()
            .starts_with("3 allowlist entries are new")
    );
}

#[test]
fn a_base_that_cannot_be_used_gets_an_error_with_the_fix() {
    let project = repository();
    record(&project, &AT_FIRST);
    let fails = |base: &str, fix: &str| _ = gate(&project, &["run", base]).exits(2).complains(fix);
    fails("--base=origin/trunk", "git fetch origin trunk:");
    fails("--base=--all", "cannot find `--all`");
    fails("--deny-new-excuses", "--base");
    git(&project, "checkout --orphan apart");
    git(&project, "commit -m apart");
    fails("--base=main", "no commit in common");

    git(
        &project,
        &format!(
            "clone --depth=1 --branch=main file://{} shallow",
            project.root().display()
        ),
    );
    let args = ["--manifest-path=shallow/Cargo.toml", "--base=HEAD"];
    gate(&project, &args)
        .exits(2)
        .complains("git fetch --unshallow");
}

#[test]
fn a_base_with_a_slip_or_no_allowlist_excused_nothing() {
    let project = repository();
    record(&project, &AT_FIRST);
    for change in ["commit -am slip", "rm -f utfallsrum-allow.toml"] {
        project.write(ALLOWLIST, "[[allow]");
        git(&project, change);
        git(&project, "commit --allow-empty -m base");
        project.write(ALLOWLIST, EXCUSES);
        let report = gate(&project, &["run", "--base=HEAD", "--format=json"])
            .exits(0)
            .json();
        assert_eq!(report["new_excuses"].as_array().unwrap().len(), 3);
    }
}
