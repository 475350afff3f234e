//! What each format shows of a verdict.

use rstest::rstest;
use serde_json::json;
use snapbox::{IntoData, assert_data_eq, str};
use utfallsrum_core::gate::Reach;

use super::{ALLOWLIST, Run, demo, entry_point, function, gate, surface, verdict};
use crate::recorded::{hit, space};
use crate::support::Project;

/// One of each thing that a verdict can say.
fn mixed() -> Project {
    let project = demo();
    let add = "cli_command:todo add";
    let mut run = Run::of([
        function("tested", 1, Reach::Ran),
        function("legacy", 2, Reach::NotRun),
        function("orphan", 3, Reach::NotRun),
        function(
            "connect",
            4,
            Reach::FeatureOff(r#"feature = "tls""#.to_owned()),
        ),
        function("registry", 5, Reach::NotBuilt("windows".to_owned())),
        surface(add, 10, Reach::Ran),
        surface("cli_command:todo list", 11, Reach::Ran),
    ])
    .spaces([entry_point(40, add)], [hit(40, "ok")]);
    run.measured
        .notes
        .push("`demo_derive` is a proc-macro, and off the surface".to_owned());
    run.write(&project, "run");
    let entry =
        |name| format!("[[allow]]\nkey = 'function:demo::{name}'\nreason = 'removed in 2.0'\n");
    project.write(
        ALLOWLIST,
        &["legacy", "ghost", "tested", "registry"]
            .map(entry)
            .concat(),
    );
    project
}

fn shown(format: &str) -> String {
    gate(&mixed(), &["run", "--format", format]).exits(1).stdout
}

#[test]
fn text() {
    assert_data_eq!(shown("text"), str![[r#"
not built here
  function:demo::registry  src/lib.rs:5  cfg(windows)

partial spaces
  cli_command:todo add  1/2   50%  PARTIAL   src/lib.rs:40    branches not measured
      unswept  bad  none ⇒ usage

gaps in src/lib.rs
  function:demo::orphan   src/lib.rs:3   never ran
  function:demo::connect  src/lib.rs:4   left out by a feature: needs feature = "tls"
  cli_command:todo add    src/lib.rs:10  swept 1 of the 2 classes it needs
  cli_command:todo list   src/lib.rs:11  ran, but has no outcome space
      #[utfallsrum::outcome_space(surface = "cli_command:todo list", classes(ok = "valid input ⇒ …", bad = "bad input ⇒ …"))] /* in the test below: utfallsrum::hit!(ok, …); */

allowlist
  function:demo::ghost   utfallsrum-allow.toml:5  stale: no such surface
  function:demo::tested  utfallsrum-allow.toml:8  stale: it is covered now

gate result: RED. 1 of 6 surfaces covered, 1 allowlisted
  4 surfaces are neither covered nor excused
  2 allowlist entries are stale
note: `demo_derive` is a proc-macro, and off the surface
hint: `cargo utfallsrum gate --fix` updates the entries whose code has moved, and removes those that are covered or gone; add `--no-run` to reuse this run
hint: build what a feature left out with `cargo utfallsrum gate --all-features`, or unite several feature sets with `cargo utfallsrum gate DIR_A DIR_B`
hint: with utfallsrum as a dev-dependency, paste the declaration above a test, fill in each `…`, and run `cargo utfallsrum gate`
hint: add the missing hits, which `cargo utfallsrum explain 'cli_command:todo add'` shows
hint: write a test that runs each gap, then run `cargo utfallsrum gate`

"#]].raw());
}

#[test]
fn markdown() {
    assert_data_eq!(shown("markdown"), str![[r###"
## Release gate: RED

1 of 6 surfaces covered, 1 allowlisted

- 4 surfaces are neither covered nor excused
- 2 allowlist entries are stale

Note: `demo_derive` is a proc-macro, and off the surface

Hint: `cargo utfallsrum gate --fix` updates the entries whose code has moved, and removes those that are covered or gone; add `--no-run` to reuse this run

Hint: build what a feature left out with `cargo utfallsrum gate --all-features`, or unite several feature sets with `cargo utfallsrum gate DIR_A DIR_B`

Hint: with utfallsrum as a dev-dependency, paste the declaration above a test, fill in each `…`, and run `cargo utfallsrum gate`

Hint: add the missing hits, which `cargo utfallsrum explain 'cli_command:todo add'` shows

Hint: write a test that runs each gap, then run `cargo utfallsrum gate`

### Gaps

| Surface | Place | Why |
|---|---|---|
| `cli_command:todo add@na` | `src/lib.rs:10` | swept 1 of the 2 classes it needs |
| `cli_command:todo list@na` | `src/lib.rs:11` | ran, but has no outcome space; declare `#[utfallsrum::outcome_space(surface = "cli_command:todo list", classes(ok = "valid input ⇒ …", bad = "bad input ⇒ …"))] /* in the test below: utfallsrum::hit!(ok, …); */` |
| `function:demo::connect@na` | `src/lib.rs:4` | left out by a feature: needs feature = "tls" |
| `function:demo::orphan@na` | `src/lib.rs:3` | never ran |

### Stale entries

| Key | Place | Why |
|---|---|---|
| `function:demo::ghost@na` | `utfallsrum-allow.toml:5` | stale: no such surface |
| `function:demo::tested@na` | `utfallsrum-allow.toml:8` | stale: it is covered now |

### Partial spaces

| Space | Declared at | Swept | Left to prove |
|---|---|---|---|
| `cli_command:todo add` | `src/lib.rs:40` | 1/2 | `bad` |

### Allowlisted

| Surface | Place | Reason |
|---|---|---|
| `function:demo::legacy@na` | `src/lib.rs:2` | removed in 2.0 |

### Not built here

| Surface | Place | Needs |
|---|---|---|
| `function:demo::registry@na` | `src/lib.rs:5` | `windows` |

"###]].raw());
}

#[test]
fn junit() {
    assert_data_eq!(shown("junit"), str![[r#"
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="utfallsrum gate" tests="10" skipped="2" failures="7" errors="0">
    <testsuite name="utfallsrum gate" tests="3" skipped="0" errors="0" failures="3">
        <testcase name="verdict" classname="utfallsrum gate">
            <failure message="4 surfaces are neither covered nor excused; 2 allowlist entries are stale"/>
            <system-out>1 of 6 surfaces covered, 1 allowlisted
partial space cli_command:todo add: bad left to prove
`demo_derive` is a proc-macro, and off the surface
`cargo utfallsrum gate --fix` updates the entries whose code has moved, and removes those that are covered or gone; add `--no-run` to reuse this run
build what a feature left out with `cargo utfallsrum gate --all-features`, or unite several feature sets with `cargo utfallsrum gate DIR_A DIR_B`
with utfallsrum as a dev-dependency, paste the declaration above a test, fill in each `…`, and run `cargo utfallsrum gate`
add the missing hits, which `cargo utfallsrum explain &apos;cli_command:todo add&apos;` shows
write a test that runs each gap, then run `cargo utfallsrum gate`</system-out>
        </testcase>
        <testcase name="function:demo::ghost@na" classname="utfallsrum gate" file="utfallsrum-allow.toml" line="5">
            <failure message="utfallsrum-allow.toml:5: stale: no such surface"/>
        </testcase>
        <testcase name="function:demo::tested@na" classname="utfallsrum gate" file="utfallsrum-allow.toml" line="8">
            <failure message="utfallsrum-allow.toml:8: stale: it is covered now"/>
        </testcase>
    </testsuite>
    <testsuite name="cli_command" tests="2" skipped="0" errors="0" failures="2">
        <testcase name="cli_command:todo add@na" classname="cli_command" file="src/lib.rs" line="10">
            <failure message="src/lib.rs:10: swept 1 of the 2 classes it needs"/>
        </testcase>
        <testcase name="cli_command:todo list@na" classname="cli_command" file="src/lib.rs" line="11">
            <failure message="src/lib.rs:11: ran, but has no outcome space">#[utfallsrum::outcome_space(surface = &quot;cli_command:todo list&quot;, classes(ok = &quot;valid input ⇒ …&quot;, bad = &quot;bad input ⇒ …&quot;))] /* in the test below: utfallsrum::hit!(ok, …); */</failure>
        </testcase>
    </testsuite>
    <testsuite name="function" tests="5" skipped="2" errors="0" failures="2">
        <testcase name="function:demo::connect@na" classname="function" file="src/lib.rs" line="4">
            <failure message="src/lib.rs:4: left out by a feature: needs feature = &quot;tls&quot;"/>
        </testcase>
        <testcase name="function:demo::orphan@na" classname="function" file="src/lib.rs" line="3">
            <failure message="src/lib.rs:3: never ran"/>
        </testcase>
        <testcase name="function:demo::legacy@na" classname="function" file="src/lib.rs" line="2">
            <skipped message="allowlisted: removed in 2.0"/>
        </testcase>
        <testcase name="function:demo::tested@na" classname="function" file="src/lib.rs" line="1"/>
        <testcase name="function:demo::registry@na" classname="function" file="src/lib.rs" line="5">
            <skipped message="not built: cfg(windows)"/>
        </testcase>
    </testsuite>
</testsuites>

"#]].raw());
}

#[test]
fn json() {
    let report = verdict(&mixed(), 1);
    let key = |name| format!("function:demo::{name}@na");
    let missing = [
        "cli_command:todo add@na",
        "cli_command:todo list@na",
        &key("connect"),
        &key("orphan"),
    ];
    let expected = json!({
        "format": 1, "green": false, "workspace": "demo",
        "total": 6, "covered": 1, "allowlisted": 1, "gap": 4,
        "missing": missing, "stale": [key("ghost"), key("tested")], "not_built": [key("registry")],
        "reasons": ["4 surfaces are neither covered nor excused", "2 allowlist entries are stale"],
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(report[field], *value, "{field}");
    }
    let gap = json!({
        "key": missing[0], "place": "src/lib.rs:10", "declaration": null,
        "cause": "too_few_classes", "swept": 1, "needed": 2, "changed": false,
        "space": "cli_command:todo add",
    });
    assert_eq!(report["gaps"][0], gap);
    assert_eq!(report["rows"][0]["utfallsrum_covered"], 0.5);
}

#[test]
fn a_report_in_a_file_leaves_the_verdict_on_stderr() {
    let project = demo();
    let output = gate(&project, &["run", "--output=gate.txt"]).exits(1);
    assert_eq!(
        output
            .complains("Judged RED. 1 of 3 surfaces covered")
            .stdout,
        ""
    );
    assert!(project.read("gate.txt").contains("function:demo::orphan "));
}

#[test]
fn a_green_gate_is_one_line_and_its_partial_spaces() {
    let project = demo();
    let classes = [("a", "x<0 ⇒ 0"), ("b", "x=0 ⇒ 1"), ("c", "x>0 ⇒ 2")];
    Run::of([function("sign", 1, Reach::Ran)])
        .spaces([space(7, "sign", &classes)], [hit(7, "a"), hit(7, "b")])
        .write(&project, "run");
    assert_data_eq!(
        gate(&project, &["run"]).exits(0).stdout,
        str![[r#"
partial spaces
  demo::sign  2/3   67%  PARTIAL   src/lib.rs:7    branches not measured
      unswept  c  x>0 ⇒ 2

gate result: GREEN. 1 of 1 surfaces covered

"#]]
        .raw()
    );
}

#[rstest]
#[case("text", r"a | `b` <img> ]]> &\n\u{1b}[2J")]
#[case("markdown", r"a \| \`b\` &lt;img\> \]\]\> &amp;\\n\\u{1b}\[2J")]
#[case("junit", r"a | `b` &lt;img&gt; ]]&gt; &amp;\n\u{1b}[2J")]
fn users_text_stays_text(#[case] format: &str, #[case] expected: &str) {
    let hostile = "a | `b` <img> ]]> &\n\u{1b}[2J";
    let project = demo();
    let tool = surface(&format!("mcp_tool:{hostile}"), 1, Reach::Ran);
    Run::of([tool, function("legacy", 2, Reach::NotRun)]).write(&project, "run");
    let entry = format!(
        "[[allow]]\nkey = 'function:demo::legacy'\nreason = {}",
        json!(hostile)
    );
    project.write(ALLOWLIST, &entry);
    let output = gate(&project, &["run", "--format", format, "--color=always"]);
    assert!(
        !output
            .exits(1)
            .prints(expected)
            .stdout
            .contains("\u{1b}[2J")
    );
}

#[test]
fn github() {
    assert_data_eq!(shown("github"), str![[r#"
::error file=src/lib.rs,line=10,title=Neither covered nor excused::cli_command:todo add: swept 1 of the 2 classes it needs
::error file=src/lib.rs,line=11,title=Neither covered nor excused::cli_command:todo list: ran, but has no outcome space%0A#[utfallsrum::outcome_space(surface = "cli_command:todo list", classes(ok = "valid input ⇒ …", bad = "bad input ⇒ …"))] /* in the test below: utfallsrum::hit!(ok, …); */
::error file=src/lib.rs,line=4,title=Neither covered nor excused::function:demo::connect: left out by a feature: needs feature = "tls"
::error file=src/lib.rs,line=3,title=Neither covered nor excused::function:demo::orphan: never ran
::error file=utfallsrum-allow.toml,line=5,title=Stale allowlist entry::function:demo::ghost: stale: no such surface
::error file=utfallsrum-allow.toml,line=8,title=Stale allowlist entry::function:demo::tested: stale: it is covered now
::warning file=src/lib.rs,line=40,title=Unswept class::class bad of cli_command:todo add: unswept, with 0 of 1 hits: none ⇒ usage
::notice title=Note::`demo_derive` is a proc-macro, and off the surface
gate result: RED. 1 of 6 surfaces covered, 1 allowlisted

"#]].raw());
}

#[test]
fn sarif_has_a_result_at_each_gap_stale_entry_and_unswept_class() {
    let sarif = gate(&mixed(), &["run", "--format=sarif"]).exits(1).json();
    let results = sarif["runs"][0]["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| {
            let line = &result["locations"][0]["physicalLocation"]["region"]["startLine"];
            format!("{} {line}", result["ruleId"].as_str().unwrap())
        });
    let expected = "gap 10, gap 11, gap 4, gap 3, stale-entry 5, stale-entry 8, unswept-class 40";
    assert_eq!(Vec::from_iter(results).join(", "), expected);
}

#[test]
fn a_report_with_annotations_is_no_source() {
    let project = mixed();
    for format in ["sarif", "github", "text"] {
        gate(&project, &["run", "--format", format, "--output", format]).exits(1);
    }
}

#[test]
fn annotations_name_files_from_the_root_of_the_repository() {
    let project = Project::new(&[
        ("app/Cargo.toml", super::PACKAGE),
        ("app/src/lib.rs", ""),
        (".git/HEAD", ""),
    ]);
    project.write("Cargo.toml", "[workspace]\nexclude = ['app']");
    crate::recorded::Recorded::new([space(7, "f", &[("a", "any")])])
        .write(&project.path("run"), []);
    let words = [
        "report",
        "run",
        "--format=github",
        "--manifest-path=app/Cargo.toml",
    ];
    crate::support::Output::of(&mut crate::support::program(project.root(), &words))
        .prints("file=app/src/lib.rs,line=7,");
}

#[test]
fn the_page_unfolds_its_first_gaps_however_many_they_are() {
    let project = demo();
    Run::of((0..2_500).map(|n| function(&format!("f{n}"), n, Reach::NotRun)))
        .write(&project, "run");
    gate(&project, &["run", "--format=html"])
        .prints(r#"<details class="card surfaces" data-group open>"#);
}
