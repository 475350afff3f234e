//! What each format shows of a whole run.

use std::fs;

use rstest::rstest;
use serde_json::json;
use snapbox::{IntoData, assert_data_eq, str};
use tempfile::{TempDir, tempdir};
use utfallsrum_core::record::{Fact, Record, SpaceId};

use crate::recorded::{Recorded, hit, lines, space};
use crate::support::{Output, Project, program};

const HOSTILE: &str = "a | `b` <img src=x> ]]> & \"c\"\n\u{1b}[2J\u{ffff}";

/// A complete space, a partial one, a failed class, a disagreement and an unresolved path.
fn mixed() -> TempDir {
    let root = tempdir().unwrap();
    let mut recorded = Recorded::new([
        space(1, "clamp", &[("neg", "x<0 ⇒ 0"), ("big", "x>1 ⇒ 1")]),
        space(2, "div", &[("zero", "b == 0 => None")]),
        space(3, "div", &[("zero", "b == 0 => Some(0)")]),
        space(4, "parse", &[("empty", "empty ⇒ an error")]),
        space(5, "made", &[("any", "_ => 1")]),
    ]);
    recorded.run["ignored_tests"] = json!(2);
    recorded.names["5"]["written"] = json!({ "unresolved": "a macro defines it" });
    let (class, place) = ("empty".to_owned(), "src/lib.rs:40".to_owned());
    let failure = Record::Fact(SpaceId(4), Fact::Failure { class, place });
    let facts = [hit(1, "neg"), hit(2, "zero"), failure, hit(5, "any")];
    recorded.write(root.path(), [lines(None, facts)]);
    root
}

fn report(root: &TempDir, args: &[&str]) -> Output {
    Output::of(program(root.path(), &["report", "."]).args(args))
}

#[test]
fn text() {
    assert_data_eq!(
        report(&mixed(), &[]).exits(1).stdout,
        str![[r#"
outcome spaces in the whole run
  demo::clamp  1/2   50%  PARTIAL   src/lib.rs:1    branches not measured
      unswept  big  x>1 ⇒ 1
  demo::div    0/1    0%  PARTIAL   src/lib.rs:2, src/lib.rs:3    branches not measured
      unswept  zero  b == 0 => None
      declarations disagree on zero:
        src/lib.rs:2  b == 0 => None
        src/lib.rs:3  b == 0 => Some(0)
  demo::parse  0/1    0%  FAILED    src/lib.rs:4    branches not measured
      failed   empty  empty ⇒ an error  (at src/lib.rs:40)
  made         1/1  100%  complete    branches not measured
unresolved made (src/lib.rs:5): a macro defines it
outcome result: RED. 1 of 4 spaces complete; 2 of 5 classes swept; 2 tests ignored

"#]]
        .raw()
    );
}

#[test]
fn markdown() {
    let output = report(&mixed(), &["--format", "markdown"]).exits(1);
    assert_data_eq!(
        output.stdout,
        str![[r#"
## Outcome spaces: RED

1 of 4 spaces complete; 2 of 5 classes swept; 2 tests ignored

### Declarations that disagree

| Space | Class | Declared at | Contract |
|---|---|---|---|
| `demo::div` | `zero` | `src/lib.rs:2` | `b == 0 => None` |
| `demo::div` | `zero` | `src/lib.rs:3` | `b == 0 => Some(0)` |

### Left to prove

| Space | Class | Status | Contract |
|---|---|---|---|
| `demo::clamp` | `big` | unswept | `x>1 ⇒ 1` |
| `demo::div` | `zero` | unswept | `b == 0 => None` |
| `demo::parse` | `empty` | **failed** at `src/lib.rs:40` | `empty ⇒ an error` |

### Unresolved

| Path | Declared at | Why |
|---|---|---|
| `made` | `src/lib.rs:5` | a macro defines it |

### Spaces

| Space | Swept | Status | Branches | Declared at | Boundaries not tried | No class holds |
|---|---|---|---|---|---|---|
| `demo::parse` | 0/1 (0%) | **FAILED** | branches not measured | `src/lib.rs:4` |  |  |
| `demo::div` | 0/1 (0%) | **PARTIAL** | branches not measured | `src/lib.rs:2, src/lib.rs:3` |  |  |
| `demo::clamp` | 1/2 (50%) | **PARTIAL** | branches not measured | `src/lib.rs:1` |  |  |
| `made` | 1/1 (100%) | complete | branches not measured | `src/lib.rs:5` |  |  |

"#]]
        .raw()
    );
}

#[rstest]
#[case(
    "text",
    "boundaries tried: n = 85\n      borders not placed: n <= max / 2\n"
)]
#[case("markdown", "| `n <= max / 2 (border not placed)` |")]
#[case("json", r#""unplaced": ["#)]
#[case("html", "1 border not placed")]
#[case("html", "n = 85")]
fn found_borders_and_those_not_placed_are_shown(#[case] format: &str, #[case] shown: &str) {
    let (root, recorded) = (
        tempdir().unwrap(),
        Recorded::new([space(1, "half", &[("any", "_ => 1")])]),
    );
    let found = Fact::Found {
        subject: "n".to_owned(),
        value: "85".to_owned(),
    };
    let related = Fact::Related {
        relation: "n <= max / 2".to_owned(),
        below: true,
        above: false,
    };
    let [found, related] = [found, related].map(|fact| Record::Fact(SpaceId(1), fact));
    recorded.write(root.path(), [lines(None, [hit(1, "any"), found, related])]);
    let output = report(&root, &["--format", format]).exits(0).stdout;
    assert!(output.contains(shown), "{output}");
}

#[test]
fn junit() {
    let output = report(&mixed(), &["--format", "junit"]).exits(1);
    assert_data_eq!(output.stdout, str![[r#"
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="utfallsrum" tests="5" skipped="0" failures="3" errors="0">
    <testsuite name="demo::clamp" tests="2" skipped="0" errors="0" failures="1">
        <properties>
            <property name="branches" value="branches not measured"/>
            <property name="places" value="src/lib.rs:1"/>
        </properties>
        <testcase name="neg" classname="demo::clamp" file="src/lib.rs" line="1">
            <properties>
                <property name="contract" value="x&lt;0 ⇒ 0"/>
            </properties>
            <system-out>proves(neg)</system-out>
        </testcase>
        <testcase name="big" classname="demo::clamp" file="src/lib.rs" line="1">
            <properties>
                <property name="contract" value="x&gt;1 ⇒ 1"/>
            </properties>
            <failure message="unswept, with 0 of 1 hits: x&gt;1 ⇒ 1"/>
        </testcase>
    </testsuite>
    <testsuite name="demo::div" tests="1" skipped="0" errors="0" failures="1">
        <properties>
            <property name="branches" value="branches not measured"/>
            <property name="places" value="src/lib.rs:2, src/lib.rs:3"/>
        </properties>
        <testcase name="zero" classname="demo::div" file="src/lib.rs" line="2">
            <properties>
                <property name="contract" value="b == 0 =&gt; None"/>
            </properties>
            <failure message="declarations disagree: b == 0 =&gt; None at src/lib.rs:2, b == 0 =&gt; Some(0) at src/lib.rs:3"/>
            <system-out>proves(zero)</system-out>
        </testcase>
    </testsuite>
    <testsuite name="demo::parse" tests="1" skipped="0" errors="0" failures="1">
        <properties>
            <property name="branches" value="branches not measured"/>
            <property name="places" value="src/lib.rs:4"/>
        </properties>
        <testcase name="empty" classname="demo::parse" file="src/lib.rs" line="40">
            <properties>
                <property name="contract" value="empty ⇒ an error"/>
            </properties>
            <failure message="failed at src/lib.rs:40: empty ⇒ an error"/>
        </testcase>
    </testsuite>
    <testsuite name="made" tests="1" skipped="0" errors="0" failures="0">
        <properties>
            <property name="branches" value="branches not measured"/>
            <property name="places" value="src/lib.rs:5"/>
        </properties>
        <testcase name="any" classname="made" file="src/lib.rs" line="5">
            <properties>
                <property name="contract" value="_ =&gt; 1"/>
            </properties>
            <system-out>proves(any)</system-out>
        </testcase>
    </testsuite>
</testsuites>

"#]].raw());
}

#[test]
fn json() {
    let json = report(&mixed(), &["--format", "json"]).exits(1).json();
    let expected = json!({
        "/format": 1, "/green": false, "/tests": "passed", "/partial": false, "/ignored_tests": 2,
        "/spaces/0/function": "demo::clamp", "/spaces/0/declared": 2, "/spaces/0/exercised": 1,
        "/spaces/0/covered": 0.5, "/spaces/0/complete": false, "/spaces/0/unexercised": ["big"],
        "/spaces/0/classes/0/status": "swept", "/spaces/0/classes/0/evidence": "proves(neg)",
        "/spaces/1/disagreements/0/places": ["src/lib.rs:2", "src/lib.rs:3"],
        "/spaces/2/classes/0/status": "failed", "/unresolved/0/function": "made",
    });
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(json.pointer(pointer), Some(value), "{pointer}");
    }
}

#[rstest]
#[case("text", r#"a | `b` <img src=x> ]]> & "c"\n\u{1b}[2J"#)]
#[case("json", r#"a | `b` <img src=x> ]]> & \"c\"\n\u001b[2J"#)]
#[case("markdown", r#"| `` a \| `b` <img src=x> ]]> & "c"\n\u{1b}[2J"#)]
#[case(
    "junit",
    "&lt;img src=x&gt; ]]&gt; &amp; &quot;c&quot;\\n\\u{1b}[2J\u{fffd}"
)]
fn users_text_stays_text(#[case] format: &str, #[case] shown: &str) {
    let root = tempdir().unwrap();
    Recorded::new([space(1, HOSTILE, &[(HOSTILE, HOSTILE)])]).write(root.path(), []);
    let output = report(&root, &["--format", format, "--color", "always"]);
    assert!(!output.exits(1).prints(shown).stdout.contains("\u{1b}[2J"));
}

#[rstest]
#[case("text", "RED. a test failed; 1 problem in the records")]
#[case("markdown", "| `./process-1.jsonl` | it is empty |")]
#[case("junit", r#"<error message="it is empty"/>"#)]
#[case("junit", r#"<error message="a test failed"/>"#)]
fn every_format_shows_that_a_run_went_wrong(#[case] format: &str, #[case] shown: &str) {
    let root = tempdir().unwrap();
    let mut recorded = Recorded::new([]);
    recorded.run["status"] = json!("failed");
    recorded.write(root.path(), [String::new()]);
    report(&root, &["--format", format]).exits(3).prints(shown);
}

#[test]
fn colours_go_to_the_terminal_and_never_to_a_file() {
    let root = mixed();
    report(&root, &["--color", "always"]).prints("\u{1b}[");
    let output = report(&root, &["--color", "always", "--output", "new/report.txt"]);
    assert_eq!(output.exits(1).complains("RED. ").stdout, "");
    let written = fs::read_to_string(root.path().join("new/report.txt")).unwrap();
    assert_eq!(written, report(&root, &[]).stdout);
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    let output = report(&mixed(), &["--output", "run.json/report.txt"]);
    output
        .exits(2)
        .complains("cannot write run.json/report.txt");
}

#[test]
fn github() {
    let output = report(&mixed(), &["--format", "github"]).exits(1);
    assert_data_eq!(output.stdout, str![[r#"
::error file=src/lib.rs,line=1,title=Unswept class::class big of demo::clamp: unswept, with 0 of 1 hits: x>1 ⇒ 1
::error file=src/lib.rs,line=2,title=Failed class::class zero of demo::div: src/lib.rs:2 and src/lib.rs:3 disagree on its contract
::error file=src/lib.rs,line=40,title=Failed class::class empty of demo::parse: a hit failed: empty ⇒ an error
::warning file=src/lib.rs,line=5,title=Space of nothing::made: a macro defines it
outcome result: RED. 1 of 4 spaces complete; 2 of 5 classes swept; 2 tests ignored

"#]].raw());
}

#[test]
fn annotations_keep_users_text_as_text() {
    let root = tempdir().unwrap();
    let mut declared = space(1, "f", &[("a", "50%\n::error::[x](1) {0}")]);
    declared.place.file = "src/a,b: é.rs".to_owned();
    Recorded::new([declared]).write(root.path(), []);
    let github =
        report(&root, &["--format=github"]).prints("::error file=src/a%2Cb%3A é.rs,line=1,");
    assert_eq!(github.prints(r"50%25\n::error::").stdout.lines().count(), 2);

    let sarif = report(&root, &["--format=sarif"]).exits(1).json();
    let result = &sarif["runs"][0]["results"][0];
    assert!(
        result["message"]["text"]
            .as_str()
            .unwrap()
            .ends_with(r"\[x\](1) {{0}}")
    );
    let location = &result["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(location["uri"], "src/a%2Cb%3A%20%C3%A9.rs");
}

#[test]
fn markdown_stays_below_what_a_summary_may_hold() {
    let root = tempdir().unwrap();
    let contract = "long words ".repeat(200);
    let spaces = (1..=600).map(|id| space(id, &format!("f{id}"), &[("a", &contract)]));
    Recorded::new(spaces).write(root.path(), []);
    let output = report(&root, &["--format=markdown"]).prints("more, which `--format json` has");
    assert!(output.stdout.len() < 1 << 20 && output.stdout.starts_with("## Outcome spaces: RED"));
    assert_eq!(output.stdout.matches("**PARTIAL**").count(), 600);
}

#[test]
fn every_format_names_the_failed_tests() {
    let source = "/// ```\n/// panic!()\n/// ```\npub fn f() {}\n#[test] fn holds() {}\n\
        #[test] fn breaks() { panic!(\"failures:\\n    decoy\\n\") }";
    let crashes = "#[test] fn aborts() { std::process::abort() }";
    let project = Project::new(&[("src/lib.rs", source), ("tests/crash.rs", crashes)]);
    let failed = [
        "crash (the binary named no test)",
        "demo breaks",
        "src/lib.rs - f (line 1)",
    ];
    assert_eq!(
        project.run(&["test", "--format=json"]).exits(3).json()["failed_tests"],
        json!(failed)
    );
    for format in ["text", "markdown", "junit", "html", "github", "sarif"] {
        project
            .run(&["report", "--format", format])
            .exits(3)
            .prints("demo breaks");
    }
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_names_only_the_tests_whose_last_attempt_failed() {
    let source = "#[test] fn breaks() { panic!() }\n\
        #[test] fn flaky() { assert_eq!(std::env::var(\"NEXTEST_ATTEMPT\").unwrap(), \"2\") }";
    let project = Project::new(&[("src/lib.rs", source)]);
    let output = project.run(&["test", "--nextest", "--retries=1", "--format=json"]);
    assert_eq!(
        output.exits(3).json()["failed_tests"],
        json!(["demo breaks"])
    );
}
