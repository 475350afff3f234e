//! Under nextest, only a test's last attempt counts.

use super::{gaps, gate, project, ran, verdict};

const PROGRAM: &str = r#"fn main() {
        match &*std::env::args().nth(1).unwrap() {
            "earlier" => earlier(),
            "failed" => failed(),
            "failed_bare" => failed_bare(),
            _ => last_bare(),
        }
    }
    fn earlier() {}
    fn failed() {}
    fn failed_bare() {}
    fn last_bare() {}"#;

const TESTS: &str = r#"
    fn app(word: &str) -> std::process::Command {
        let mut app = std::process::Command::new(env!("CARGO_BIN_EXE_demo"));
        app.arg(word);
        app
    }
    #[test] fn a_before() { demo::before(); app("earlier").status().unwrap(); }
    #[test] fn b_flaky() {
        match &*std::env::var("NEXTEST_ATTEMPT").unwrap() {
            "1" => { demo::first(); app("failed").status().unwrap(); panic!() }
            "2" => {
                demo::second();
                app("failed_bare").env_clear().status().unwrap();
                std::process::abort()
            }
            _ => { demo::third(); app("last_bare").env_clear().status().unwrap(); }
        }
    }
    #[test] fn c_after() { demo::after() }
    #[test] fn d_never_retried() { demo::once() }"#;

#[test]
#[ignore = "needs cargo-nextest"]
fn what_ran_only_in_a_retried_attempt_is_a_gap_and_no_other_test_loses_anything() {
    let library = ["before", "first", "second", "third", "after", "once"];
    let library = library
        .map(|name| format!("pub fn {name}() {{}}\n"))
        .concat();
    let retries = "profile.default.overrides = [{ filter = 'not test(never)', retries = 2 }]";
    let files = [
        ("src/lib.rs", &*library),
        ("src/main.rs", PROGRAM),
        ("tests/t.rs", TESTS),
        (".config/nextest.toml", retries),
    ];
    let project = project("", &files);
    for threads in ["-j1", "-j4"] {
        let report = verdict(&mut gate(&project, &["--no-store", "--nextest", threads]));
        let lost = [
            "demo::first",
            "demo::second",
            "demo[bin:demo]::failed",
            "demo[bin:demo]::failed_bare",
        ];
        assert_eq!(gaps(&report), lost);
        assert_eq!(ran(&report).len(), 7);
    }
}
