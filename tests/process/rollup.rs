use std::fs::File;
use std::process::Command;

use rstest::rstest;
use snapbox::{IntoData, assert_data_eq, str};

use crate::project::{Project, dependency, run, without_harness};

pub fn demo() -> Project {
    Project::new("demo", include_str!("../fixtures/demo.rs"))
}

/// The binary of `fixtures/rough.rs`, told what to do.
pub fn rough(act: &str) -> Command {
    let mut binary = without_harness("rough", include_str!("../fixtures/rough.rs"));
    binary.env("ACT", act);
    binary
}

#[rstest]
fn it_ends_a_plain_run_on_stderr(#[values("1", "4")] threads: &str) {
    let run = run(demo()
        .test_binary("--lib")
        .args(["--test-threads", threads]))
    .expect_pass();
    assert!(!run.stdout.contains("outcome"));
    assert_data_eq!(
        run.stderr,
        str![[r#"
outcome spaces in this test binary
  clamp01  1/3   33%  PARTIAL   src/lib.rs:10
      unswept  unit  0 ≤ x ≤ 1 ⇒ x
      unswept  big   x>1 ⇒ 1.0
      boundaries not tried: x = 0, x = 1
  div      2/2  100%  complete  (2 described)
  idle     0/3    0%  PARTIAL   src/lib.rs:35  (1 described)
      unswept  a  x<0
      unswept  b  x=0
      unswept  c  bell \u{7} and \u{1b}[2J\nline
outcome result: RED in this binary. 1 of 3 spaces complete; 3 of 8 classes swept
for the whole run: cargo utfallsrum test


"#]]
        .raw()
    );
}

#[rstest]
#[case::by_name(&["negative"], &["clamp01 1/3"])]
#[case::by_skip(&["--skip=negative"], &["div 2/2"])]
#[case::to_nothing(&["--ignored"], &[])]
fn a_filtered_run_says_so_and_lists_what_it_touched(
    #[case] filter: &[&str],
    #[case] scores: &[&str],
) {
    let run = run(demo().test_binary("--lib").args(filter)).expect_pass();
    assert!(run.stderr.contains("filtered") && !run.stderr.contains("GREEN"));
    assert_eq!(run.scores(), scores);
}

#[test]
fn it_is_silent_when_listing_or_turned_off() {
    let listed = run(demo()
        .test_binary("--lib")
        .args(["--list", "--format", "terse"]));
    assert_eq!(
        listed.stdout,
        "tests::divides: test\ntests::negative: test\n"
    );
    assert_eq!(listed.stderr, "");
    let turned_off = run(demo().test_binary("--lib").env("UTFALLSRUM_ROLLUP", "0"));
    assert_eq!(turned_off.expect_pass().stderr, "");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn it_is_silent_under_nextest() {
    let run = run(&mut demo().cargo("nextest run --no-capture")).expect_pass();
    assert!(run.stderr.contains("2 passed") && !run.stderr.contains("outcome"));
}

#[rstest]
fn it_is_silent_in_doctests(#[values("2021", "2024")] edition: &str) {
    let library = r#"
/// ```
/// utfallsrum::outcome_spaces! { fn = u8::pow(x, _), classes(one = "x = 1 ⇒ 1", two = "x = 2") }
/// utfallsrum::hit!(one, u8::pow(1, 9));
/// ```
pub struct Documented;
"#;
    let (name, rest) = (format!("doctest{edition}"), dependency("utfallsrum", ""));
    let project = Project::with_manifest(&name, edition, &rest, library);
    let run = run(&mut project.cargo("test --doc -- --nocapture")).expect_pass();
    assert!(run.stdout.contains("1 passed"));
    assert!(!(run.stdout + &run.stderr).contains("outcome"));
}

#[rstest]
#[case("always", true)]
#[case("never", false)]
#[case("auto", false)]
fn colour_follows_cargo(#[case] setting: &str, #[case] is_coloured: bool) {
    let run = run(demo().test_binary("--lib").env("CARGO_TERM_COLOR", setting));
    assert_eq!(run.stderr.contains("\x1b[33mPARTIAL"), is_coloured);
}

#[rstest]
#[ignore = "needs util-linux's script"]
#[case("", true)]
#[ignore = "needs util-linux's script"]
#[case("1", false)]
fn a_terminal_gets_colour_unless_no_color_is_set(
    #[case] no_color: &str,
    #[case] is_coloured: bool,
) {
    let binary = demo().test_binary("--lib");
    let mut terminal = Command::new("/usr/bin/script");
    terminal.env_clear().env("NO_COLOR", no_color);
    let run = run(terminal
        .arg("-qc")
        .arg(binary.get_program())
        .arg("/dev/null"));
    assert!(run.stdout.contains("PARTIAL"));
    assert_eq!(run.stdout.contains("\x1b[33mPARTIAL"), is_coloured);
}

#[test]
fn it_never_changes_the_exit_status() {
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    assert!(rough("repeat").stderr(closed).status().unwrap().success());
    if cfg!(target_os = "linux") {
        let full = File::create("/dev/full").unwrap();
        assert!(rough("repeat").stderr(full).status().unwrap().success());
    }
    let exited = rough("hold stderr").output().unwrap();
    assert_eq!(exited.status.code(), Some(7));
    assert!(String::from_utf8_lossy(&exited.stderr).contains("size  3/3"));
}

#[test]
fn many_hits_show_their_distribution() {
    let run = run(&mut rough("repeat")).expect_pass();
    let line = "hits: negative 25000 (25%), rest 50000 (50%), words 25000 (25%)";
    assert!(run.stderr.contains(line), "{}", run.stderr);
}

#[test]
fn emits_of_one_function_merge() {
    let run = run(&mut rough("emit")).expect_pass();
    assert_eq!(run.scores(), ["part::f 3/4", "size 0/3"]);
    assert!(run.stderr.contains("undeclared hits: extra"));
    let rows = "a pass\nb pass\nc listed\nextra pass\npart::f/utfallsrum fail\n";
    assert_eq!(run.stdout, rows);
}

#[test]
fn without_the_default_feature_hits_check_and_nothing_is_printed() {
    let library = r#"
#[utfallsrum::outcome_space(fn = i8::abs(x), classes(neg = "x < 0 ⇒ -x"))]
#[test]
#[should_panic(expected = "the input is not in this class")]
fn checks() {
    use utfallsrum::{Emit, Outcome, hit};
    hit!(neg, i8::abs(-1));
    Outcome::for_fn("f").class("a", "").emit("part");
    assert!(utfallsrum::rows().is_empty());
    hit!(neg, i8::abs(1));
}
"#;
    let rest = dependency("utfallsrum", ", default-features = false");
    let project = Project::with_manifest("unrecorded", "2024", &rest, library);
    let folder = project.root.join("records");
    let run = run(project
        .test_binary("--lib")
        .env("UTFALLSRUM_RECORDS", &folder));
    assert_eq!(run.expect_pass().stderr, "");
    assert!(!folder.exists());
}
