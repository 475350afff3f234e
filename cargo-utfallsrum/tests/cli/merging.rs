//! `report` on folders that are damaged, repeated or mismatched.

use std::fs;
use std::path::{Path, PathBuf};

use cargo_utfallsrum::merge::{self, Merged};
use cargo_utfallsrum::report::{Format, Render};
use cargo_utfallsrum::{Console, Stdout};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rstest::rstest;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};
use utfallsrum_core::gate::RunReport;
use utfallsrum_core::record::{Fact, Record, SpaceId, Subject};

use crate::recorded::{Recorded, hit, lines, space};
use crate::support::{Output, program};

fn two_classes() -> Recorded {
    Recorded::new([space(1, "f", &[("a", "x<0 ⇒ 0"), ("b", "x≥0 ⇒ x")])])
}

/// A folder `run` that is green, with one process for each class.
fn green() -> TempDir {
    let root = tempdir().unwrap();
    let processes = ["a", "b"].map(|class| lines(None, [hit(1, class)]));
    two_classes().write(&root.path().join("run"), processes);
    root
}

fn report(root: &TempDir, folders: &[&str]) -> Output {
    let mut command = program(root.path(), &["report", "--format", "json"]);
    Output::of(command.args(folders))
}

fn edit(path: PathBuf, change: impl FnOnce(String) -> String) {
    fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
}

fn hits(report: &Value) -> Vec<u64> {
    let classes = report["spaces"][0]["classes"].as_array().unwrap();
    classes
        .iter()
        .map(|c| c["hits"].as_u64().unwrap())
        .collect()
}

type Change = fn(String) -> String;

#[rstest]
#[case::torn(|text: String| text[..text.len() - 4].to_owned(), "line 3 is torn", 1)]
#[case::unfinished(|text: String| text.replace("{\"end\":{}}\n", ""), "it has no last line", 1)]
#[case::garbled(|text: String| text.replacen('\n', "\n}{\n", 1), "line 2 is not a record", 1)]
#[case::bad_fact(|text: String| text.replacen('\n', "\n{\"fact\":[1,{\"failure\":7}]}\n", 1), "line 2 is not a record", 1)]
#[case::doubled(|text: String| text.repeat(2), "line 4 is a second header", 1)]
#[case::endless(|text: String| text + &"x".repeat(9 << 20), "line 4 is longer than 8 MiB", 1)]
#[case::empty(|_| String::new(), "it is empty", 0)]
#[case::foreign(|_| "{\"level\":\"info\"}\n".to_owned(), "it is not a record file", 0)]
#[case::newer(|text: String| text.replace("t\":2,\"attempt\":null", "t\":3,\"attempt\":7"), "it has format 3", 0)]
#[case::undeclared(|text: String| text.replace("[1,", "[9,"), "it has a fact about a space that", 0)]
fn a_bad_record_is_named_and_loses_no_other(
    #[case] change: Change,
    #[case] cause: &str,
    #[case] surviving: u64,
) {
    let root = green();
    edit(root.path().join("run/process-2.jsonl"), change);
    let output = report(&root, &["run"]).exits(2);
    let json = output
        .complains(&format!("process-2.jsonl: {cause}"))
        .json();
    assert_eq!(json["green"], false);
    assert_eq!(json["problems"][0]["file"], "run/process-2.jsonl");
    assert_eq!(hits(&json), [1, surviving]);
}

#[rstest]
#[case::torn("run.json", |text: String| text[..40].to_owned(), "run.json: it is torn")]
#[case::newer("run.json", |_| "{\"format\":3}".to_owned(), "run.json: it has format 3")]
#[case::foreign("run.json", |_| "[]".to_owned(), "not a file of utfallsrum")]
#[case::names("names.json", |_| String::new(), "names.json: it is torn")]
fn a_bad_file_of_the_run_is_named(#[case] name: &str, #[case] change: Change, #[case] cause: &str) {
    let root = green();
    edit(root.path().join("run").join(name), change);
    report(&root, &["run"]).exits(2).complains(cause);
}

#[test]
fn a_fact_of_an_unknown_kind_is_passed_over() {
    let root = green();
    let later = |text: String| text.replacen('\n', "\n{\"fact\":[1,{\"later\":[7]}]}\n", 1);
    edit(root.path().join("run/process-2.jsonl"), later);
    assert_eq!(hits(&report(&root, &["run"]).exits(0).json()), [1, 1]);
}

#[test]
fn a_lost_file_and_a_stray_one_are_named() {
    let root = green();
    let run = root.path().join("run");
    fs::rename(run.join("process-2.jsonl"), run.join("process-3.jsonl")).unwrap();
    let output = report(&root, &["run"]).exits(2);
    let output = output.complains("process-2.jsonl: it is missing");
    let json = output.complains("process-3.jsonl: it is foreign").json();
    assert_eq!(hits(&json), [1, 0]);
}

#[test]
fn a_folder_that_is_no_run_loses_no_other() {
    let output = report(&green(), &["run", "typo"]).exits(2);
    assert_eq!(hits(&output.complains("typo: ").json()), [1, 1]);
}

#[rstest]
#[case::crlf(|text: String| text.replace('\n', "\r\n"))]
#[case::byte_order_mark(|text| format!("\u{feff}{text}"))]
#[case::blank_lines(|text: String| text.replace('\n', "\n\n"))]
#[case::no_last_line_end(|text: String| text.trim_end().to_owned())]
#[case::later_fields(|text: String| text.replace("\"format\":", "\"later\":[],\"format\":"))]
fn a_file_as_saved_elsewhere_reads_like_a_clean_one(#[case] change: Change) {
    let root = green();
    let clean = report(&root, &["run"]).exits(0);
    for entry in fs::read_dir(root.path().join("run")).unwrap() {
        edit(entry.unwrap().path(), change);
    }
    fs::write(root.path().join("run/.DS_Store"), "").unwrap();
    assert_eq!(report(&root, &["run"]).exits(0).stdout, clean.stdout);
}

#[test]
fn an_attempt_that_aborted_is_forgotten_once_it_is_retried() {
    let root = tempdir().unwrap();
    let aborted = lines(Some(("t", 1)), [hit(1, "a")]).replace("{\"end\":{}}\n", "{\"fa");
    let other = lines(Some(("u", 1)), [hit(1, "b")]);
    two_classes().write(root.path(), [aborted, other, lines(Some(("t", 2)), [])]);
    assert_eq!(hits(&report(&root, &["."]).exits(1).json()), [0, 1]);
}

#[rstest]
#[case::shards(json!({ "shard": "hash:1/2" }), json!({ "shard": "hash:2/2" }), 2)]
#[case::a_run_repeated(json!({}), json!({ "id": "again" }), 1)]
#[case::a_shard_repeated(json!({ "shard": "hash:1/1" }), json!({ "shard": "hash:1/1", "id": "again" }), 1)]
#[case::another_platform(json!({}), json!({ "host": "aarch64-macos" }), 1)]
fn hits_add_up_only_across_shards(#[case] first: Value, #[case] second: Value, #[case] sum: u64) {
    let root = tempdir().unwrap();
    for (name, fields) in [("first", first), ("second", second)] {
        let mut recorded = two_classes();
        recorded.declarations[0].classes[0].at_least = 2;
        for (field, value) in fields.as_object().unwrap() {
            recorded.run[field] = value.clone();
        }
        let process = lines(None, [hit(1, "a"), hit(1, "b")]);
        recorded.write(&root.path().join(name), [process]);
    }
    let json = report(&root, &["first", "second"]).json();
    assert_eq!(hits(&json), [sum, sum]);
    assert_eq!(json["green"], sum == 2);
}

#[test]
fn a_filtered_run_is_red_even_if_the_spaces_that_it_saw_are_complete() {
    let root = green();
    report(&root, &["run"]).exits(0);
    edit(root.path().join("run/run.json"), |text| {
        text.replace(r#""filters":[]"#, r#""filters":["--lib"]"#)
    });
    report(&root, &["run"]).exits(1);
}

#[test]
fn the_folder_above_the_runs_gets_a_hint() {
    let output = report(&green(), &["."]).exits(2);
    output.complains("but `run` in it has; name each run's own folder");
}

#[rstest]
#[case::split_otherwise("/shard", json!("count:2/2"))]
#[case::other_features("/scope/features/all", json!(true))]
#[case::filtered("/filters", json!(["--lib"]))]
fn a_shard_of_another_run_fills_no_gap(#[case] field: &str, #[case] value: Value) {
    let root = tempdir().unwrap();
    let mut recorded = two_classes();
    recorded.run["shard"] = json!("hash:1/2");
    recorded.write(&root.path().join("1"), [lines(None, [hit(1, "a")])]);
    recorded.run["shard"] = json!("hash:2/2");
    *recorded.run.pointer_mut(field).unwrap() = value;
    recorded.write(&root.path().join("2"), [lines(None, [hit(1, "b")])]);
    let output = report(&root, &["1", "2"]).exits(2);
    let json = output.complains("shard hash:2/2 is missing").json();
    assert_eq!((&json["green"], hits(&json)), (&json!(false), vec![1, 1]));
}

#[rstest]
#[case::nothing(json!({}), "demo::f", None)]
#[case::another_function(json!({ "demo::m::f": "demo::m::f" }), "demo::m::f", None)]
#[case::an_unknown_function(json!({ "dep::f": null }), "f", Some("its hits call `dep::f`"))]
#[case::two_functions(json!({ "a": "demo::A::f", "b": "demo::B::f" }), "f", Some("call both"))]
fn credit_goes_to_no_function_but_the_one_called(
    #[case] called: Value,
    #[case] name: &str,
    #[case] unresolved: Option<&str>,
) {
    let root = tempdir().unwrap();
    let mut recorded = two_classes();
    recorded.run["shard"] = json!("hash:1/2");
    recorded.write(&root.path().join("1"), []);
    recorded.run["shard"] = json!("hash:2/2");
    recorded.names["1"]["called"] = called;
    recorded.write(&root.path().join("2"), [lines(None, [hit(1, "a")])]);

    let json = report(&root, &["1", "2"]).exits(1).json();
    assert_eq!(json["spaces"].as_array().unwrap().len(), 1);
    assert_eq!(json["spaces"][0]["function"], name);
    match (json["unresolved"][0]["reason"].as_str(), unresolved) {
        (Some(reason), Some(expected)) => assert!(reason.contains(expected), "{reason}"),
        (reason, expected) => assert_eq!(reason, expected),
    }
}

#[rstest]
#[case::unresolved_paths(Subject::Function, ["m::f", "m::f"], 2)]
#[case::emits(Subject::Emitted, ["m::f", "m::f"], 1)]
#[case::one_surface(Subject::Surface, ["mcp_tool:find", "mcp_tool:find@na"], 1)]
#[case::two_modes(Subject::Surface, ["tab:Bench@thin", "tab:Bench@fat"], 2)]
fn what_merges_without_the_sources(
    #[case] subject: fn(String) -> Subject,
    #[case] written: [&str; 2],
    #[case] rows: usize,
) {
    let root = tempdir().unwrap();
    let mut recorded = Recorded::new([1, 2].map(|id| space(id, "", &[("a", "words")])));
    for (declaration, text) in recorded.declarations.iter_mut().zip(written) {
        declaration.subject = subject(text.to_owned());
        recorded.names[declaration.id.0.to_string()]["written"] = json!({ "unresolved": "why" });
    }
    recorded.write(root.path(), []);
    let json = report(&root, &["."]).exits(1).json();
    assert_eq!(json["spaces"].as_array().unwrap().len(), rows);
}

fn merged(folders: &[PathBuf]) -> anyhow::Result<Merged> {
    merge::folders(folders, &Console::terminal(Stdout::Reserved))
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn facts() -> impl Strategy<Value = Vec<Record>> {
    let fact = (0..8, "[ab]", any::<u64>()).prop_map(|(kind, class, count)| {
        let place = format!("src/lib.rs:{count}");
        match kind {
            0 => Record::Fact(SpaceId(1), Fact::Failure { class, place }),
            1 => Record::Fact(SpaceId(1), Fact::Repeats { class, count }),
            _ => hit(1, &class),
        }
    });
    prop::collection::vec(fact, 0..4)
}

/// A real record file with a line of every kind, from which the fuzzer also starts.
fn sample() -> Vec<u8> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    fs::read(checkout.join("fuzz/seeds/records/every-kind.jsonl")).unwrap()
}

fn report_of(bytes: &[u8]) -> RunReport {
    let root = tempdir().unwrap();
    Recorded::new([]).write(root.path(), [String::new()]);
    fs::write(root.path().join("process-1.jsonl"), bytes).unwrap();
    merged(&[root.path().to_owned()]).unwrap().into_report()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn shards_in_any_order_give_the_unsharded_report(
        processes in prop::collection::vec((0..3usize, facts()), 0..6),
        order in Just(vec![0, 1, 2, 1]).prop_shuffle(),
    ) {
        let root = tempdir().unwrap();
        let texts = |shard: Option<usize>| {
            let chosen = processes.iter().filter(move |(of, _)| shard.is_none_or(|s| s == *of));
            chosen.map(|(_, facts)| lines(None, facts.clone()))
        };
        let mut recorded = two_classes();
        recorded.write(&root.path().join("whole"), texts(None));
        for shard in 0..3 {
            recorded.run["shard"] = json!(format!("count:{}/3", shard + 1));
            recorded.write(&root.path().join(shard.to_string()), texts(Some(shard)));
        }
        let json = |folders: Vec<PathBuf>| merged(&folders).unwrap().into_report().render(Format::Json);
        let shards = order.iter().map(|shard| root.path().join(shard.to_string()));
        prop_assert_eq!(json(shards.collect()).unwrap(), json(vec![root.path().join("whole")]).unwrap());
    }

    #[test]
    fn a_file_cut_anywhere_is_a_problem(at in any::<Index>()) {
        let bytes = sample();
        prop_assert_eq!(report_of(&bytes).problems, []);
        let report = report_of(&bytes[..at.index(bytes.trim_ascii_end().len())]);
        prop_assert!(!report.green && !report.problems.is_empty());
    }

    #[test]
    fn a_damaged_file_is_read_and_shown_without_a_panic(
        edits in prop::collection::vec((any::<Index>(), 0..4usize, r#"[-0-9a-z"\\{}\[\],:<=.\n⇒]{0,3}"#), 1..4),
    ) {
        let mut bytes = sample();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() - removed);
            bytes.splice(at..at + removed, inserted.bytes());
        }
        let report = report_of(&bytes);
        prop_assert!(!report.green, "the sample has a class that nothing hit");
        for format in [Format::Text, Format::Json, Format::Markdown, Format::Junit] {
            prop_assert!(report.render(format).is_ok());
        }
    }
}
