use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::project::run;
use crate::rollup::{demo, rough};

/// Runs each command with one folder for records, and gives the lines of each file, sorted by name.
fn records(commands: impl IntoIterator<Item = Command>) -> Vec<Vec<Value>> {
    let folder = tempfile::tempdir().unwrap();
    for mut command in commands {
        run(command.env("UTFALLSRUM_RECORDS", folder.path()));
    }
    let files = fs::read_dir(&folder).unwrap();
    let mut paths = Vec::from_iter(files.map(|file| file.unwrap().path()));
    paths.sort();
    let lines = |text: String| text.lines().map(|line| line.parse().unwrap()).collect();
    paths
        .iter()
        .map(|path| lines(fs::read_to_string(path).unwrap()))
        .collect()
}

fn facts<'a>(file: &'a [Value], kind: &str) -> Vec<&'a Value> {
    file.iter()
        .filter_map(|line| line["fact"][1].get(kind))
        .collect()
}

#[test]
fn listing_writes_nothing() {
    let mut list = demo().test_binary("--lib");
    list.arg("--list");
    assert_eq!(records([list]).len(), 0);
}

#[test]
fn a_binary_declares_its_spaces_once_however_many_processes_run() {
    let files = records(["negative", "divides", "no such test"].map(|filter| {
        let mut binary = demo().test_binary("--lib");
        binary.arg(filter);
        binary
    }));
    let spaces = |file: &Vec<Value>| file.iter().filter(|line| line["space"].is_object()).count();
    assert_eq!(Vec::from_iter(files.iter().map(spaces)), [0, 0, 3]);
}

#[test]
fn repeated_hits_allocate_nothing_and_keep_the_record_small() {
    run(&mut rough("repeat")).expect_pass();
    let [process, spaces] = &records([rough("repeat")])[..] else {
        panic!("expected two files");
    };
    assert!(process.len() < 20);
    assert_eq!(
        facts(process, "repeats")[0],
        &json!({ "class": "negative", "count": 24_999 })
    );
    assert_eq!(process.last(), Some(&json!({ "end": {} })));
    assert_eq!(
        spaces[1]["space"]["classes"][2]["contract"],
        r#"a "quoted" \ word"#
    );
}

#[test]
fn a_class_whose_hit_checked_a_call_is_recorded_as_having_run() {
    let process = &records([rough("abort")])[0];
    let classes = Vec::from_iter(facts(process, "ran").into_iter().map(|fact| &fact["class"]));
    assert_eq!(classes, ["negative", "rest"]);
}

#[test]
fn first_hits_survive_an_abort_and_the_file_has_no_end() {
    let process = &records([rough("abort")])[0];
    assert_eq!(facts(process, "hit").len(), 3);
    assert!(process.iter().all(|line| line.get("end").is_none()));
}
