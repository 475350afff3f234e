use std::process::Command;

use snapbox::{assert_data_eq, str};

use crate::project::{CHECKOUT, Project, Run, executable, isolated, run};

fn wrong_tests(arguments: &[&str]) -> Run {
    run(binary().args(arguments)).expect_pass()
}

fn binary() -> Command {
    let mut build = isolated(env!("CARGO"));
    build.args(["test", "--test=wrong", "--no-run", "--message-format=json"]);
    executable(build.current_dir(CHECKOUT))
}

#[test]
fn no_wrong_test_earns_a_class() {
    let run = wrong_tests(&[]);
    let scores = run.scores();
    let tests = run.stdout.lines().filter(|line| line.ends_with(" ... ok"));
    assert_eq!(scores.len(), tests.count());
    for score in scores {
        assert!(score.contains(" 0/"), "{score}");
    }
}

#[test]
fn a_hidden_failure_marks_its_class_as_failed() {
    let run = wrong_tests(&["detached", "swallowed", "other_class", "guard_panics"]);
    assert_eq!(run.stderr.matches("FAILED").count(), 6, "{}", run.stderr);
    assert!(
        run.stderr.contains("RED")
            && run
                .stderr
                .contains("failed   neg  x<0 ⇒ x  (at tests/fixtures/wrong.rs:")
    );
}

#[test]
fn a_hidden_failure_with_no_class_fails_its_space() {
    let run = wrong_tests(&["hidden_", "fits_none", "sweep_of_nothing", "past_the_limit"]);
    let line = "failed   _";
    assert_eq!(run.stderr.matches(line).count(), 6, "{}", run.stderr);
    assert_eq!(run.stderr.matches("FAILED").count(), 6, "{}", run.stderr);
}

#[test]
fn a_failed_class_is_red_in_colour() {
    let run = run(binary().arg("detached").env("CARGO_TERM_COLOR", "always"));
    assert!(run.stderr.contains("\x1b[31mFAILED"));
}

#[test]
fn a_panic_in_a_guard_blames_the_guard() {
    let run = wrong_tests(&["--exact", "guard_panics::test", "--nocapture"]);
    assert!(run.stderr.contains("failed: the guard of `bad` panicked"));
}

#[test]
fn a_failure_points_at_the_hit_and_shows_the_values() {
    let library = r#"
#[utfallsrum::outcome_space(fn = f32::abs(x), classes(neg = "x<0 ⇒ -x"))]
#[test]
fn outside() {
    utfallsrum::hit!(neg, f32::abs(0.5) == 0.5);
}

#[utfallsrum::outcome_space(fn = Vec::push(self, item), classes(first = self.is_empty() => |()| self.len() == 2))]
#[test]
fn wrong_result() {
    let mut list = Vec::new();
    utfallsrum::hit!(
        first,
        list.push("a".to_owned())
    );
}
"#;
    let mut binary = Project::new("failing", library).test_binary("--lib");
    binary.args(["--nocapture", "--test-threads=1"]);
    let unrecorded = run(&mut binary).stderr;
    assert!(
        unrecorded.contains("item: <given to the call>\n         out: ()\n  self after: [\"a\"]")
    );

    let records = tempfile::tempdir().unwrap();
    binary.env("UTFALLSRUM_RECORDS", records.path());
    let run = run(binary.env_remove("LLVM_PROFILE_FILE"));
    assert!(!run.passed);
    assert_data_eq!(
        run.stderr,
        str![[r#"

thread 'outside' [..]panicked at src/lib.rs:5:5:
hit of `f32::abs` failed: the input is not in this class
     class: neg
  contract: x<0 ⇒ -x
       hit: f32::abs(0.5) == 0.5
         x: 0.5
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace

thread 'wrong_result' [..]panicked at src/lib.rs:12:5:
hit of `Vec::push` failed: the result breaks the contract
       class: first
    contract: self.is_empty() => |()| self.len() == 2
         hit: list.push("a".to_owned())
        self: []
        item: "a"
         out: ()
  self after: ["a"]
...
"#]]
    );
}
