//! Which functions are on the surface, and which of them ran.

use rstest::rstest;
use serde_json::{Value, json};

use super::{gaps, gate, project, ran, reason, verdict};
use crate::support::{Output, Project};

#[track_caller]
fn assert_is_what_the_fixture_runs(report: &Value) {
    let expected = [
        "demo::<A as Drop>::drop",
        "demo::A::new",
        "demo::Shape::through_dyn",
        "demo::generic",
        "demo::is_first_in_its_process",
        "demo::makes_a_closure",
        "demo::mapped",
        "demo::one_line::second",
        "demo::panics_at_once",
        "demo::polled",
        "demo::polled_in_a_doctest",
        "demo::twin",
        "helper::in_a_doctest_just_like_it",
        "helper::in_a_doctest_of_its_own",
    ];
    assert_eq!(ran(report), expected);
    let expected = [
        "demo::<A as Shape>::required",
        "demo::B::new",
        "demo::Shape::default_unused",
        "demo::for_an_ignored_test",
        "demo::generic_unused",
        "demo::in_a_doctest_that_never_runs",
        "demo::makes_a_closure::nested_unused",
        "demo::never_polled",
        "demo::never_polled_in_a_doctest",
        "demo::one_line::first",
        "demo::one_line::third",
        "demo::only_at_compile_time",
        "demo::uncallable",
        "helper::for_the_build_script",
        "helper::for_the_macro",
    ];
    assert_eq!(gaps(report), expected);
}

#[test]
fn only_what_executed_in_a_test_ran() {
    let project = Project::fixture("reach-functions");
    let report = verdict(&mut gate(&project, &[]));
    assert_is_what_the_fixture_runs(&report);
    assert_eq!(reason(&report, "demo::never_polled"), "never ran");
    assert!(reason(&report, "demo::uncallable").starts_with("cannot be measured"));
}

#[test]
fn optimizing_across_crates_changes_nothing() {
    let project = Project::fixture("reach-functions");
    assert_is_what_the_fixture_runs(&verdict(&mut gate(&project, &["--release"])));
}

#[test]
#[ignore = "needs cargo-nextest"]
fn shards_of_nextest_unite_to_the_same() {
    let project = Project::fixture("reach-functions");
    let copy = project.copy();
    let folders = tempfile::tempdir().unwrap();
    let folders = ["1", "2"].map(|name| folders.path().join(name).display().to_string());
    for (shard, (place, folder)) in (1..).zip([&project, &copy].iter().zip(&folders)) {
        let partition = format!("--partition=count:{shard}/2");
        (place.run(&["test", "--nextest", &partition, "--records", folder])).exits(0);
    }
    assert_is_what_the_fixture_runs(&verdict(gate(&project, &[]).args(&folders)));
}

#[test]
fn a_function_that_a_macro_rewrote_is_found_by_its_body() {
    let library = "
        #[async_trait::async_trait]
        pub trait Service {
            async fn called(&self) {}
            async fn spared(&self) {}
        }
        impl Service for () {}
        macro_rules! copies { ($($t:ty),*) => { $(impl Copied for $t { fn copied(&self) {} })* } }
        pub trait Copied { fn copied(&self); }
        copies!(u8, u16);

        #[test]
        fn calls() {
            let mut context = std::task::Context::from_waker(std::task::Waker::noop());
            assert!(().called().as_mut().poll(&mut context).is_ready());
            1u16.copied();
        }";
    let project = project(
        "[dependencies]\nasync-trait = \"0.1\"",
        &[("src/lib.rs", library)],
    );
    let report = verdict(&mut gate(&project, &[]));
    assert_eq!(gaps(&report), ["demo::Service::spared"]);
    assert_eq!(ran(&report).len(), 2);
}

#[rstest]
#[case::plain("", "\n")]
#[case::as_windows_saves_it("\u{feff}", "\r\n")]
fn files_are_found_by_the_compilers_rules(#[case] mark: &str, #[case] line_end: &str) {
    let root = "pub fn a() {} pub fn b() {} pub fn c() {}
        #[path = \"../elsewhere/file.rs\"]
        pub mod moved;
        mod checks;";
    let checks = "#![cfg(test)]
        fn helper() {}
        #[test]
        fn calls() { crate::b(); crate::moved::called(); }";
    let files = [
        ("code/root.rs", root),
        ("code/checks.rs", checks),
        ("code/stray.rs", "pub fn in_no_module() {}"),
        (
            "elsewhere/file.rs",
            "pub fn called() {}\npub fn spared() {}",
        ),
    ];
    let project = project("[lib]\npath = \"code/root.rs\"", &[]);
    for (path, text) in files {
        project.write(path, &format!("{mark}{}", text.replace('\n', line_end)));
    }
    let report = verdict(&mut gate(&project, &[]));
    assert_eq!(ran(&report), ["demo::b", "demo::moved::called"]);
    assert_eq!(gaps(&report), ["demo::a", "demo::c", "demo::moved::spared"]);
}

#[rstest]
#[case::that_breaks_the_build("mod broken;")]
#[case::that_is_not_built("#[cfg(windows)] mod broken;")]
fn a_file_that_does_not_parse_is_an_error(#[case] root: &str) {
    let files = [("src/lib.rs", root), ("src/broken.rs", "\nfn f() -> {}")];
    let output = Output::of(&mut gate(&project("", &files), &[])).exits(2);
    let error = output.stderr.rsplit("error: ").next().unwrap();
    assert!(error.contains("src/broken.rs:2"), "{error}");
}

#[test]
#[cfg(unix)]
fn an_excused_function_of_another_platform_is_neither_gap_nor_stale() {
    let library = "#[cfg(windows)] pub fn registry() {} pub fn f() {} #[test] fn t() { f() }";
    let excuse = "[[allow]]\nkey = \"function:demo::registry\"\nreason = \"needs Windows\"";
    let files = [("src/lib.rs", library), ("utfallsrum-allow.toml", excuse)];
    let report = verdict(&mut gate(&project("", &files), &[]));
    assert_eq!(report["green"], true);
    assert_eq!(report["not_built"], json!(["function:demo::registry@na"]));
}

#[test]
fn what_a_feature_leaves_out_is_a_gap_until_some_run_has_it() {
    let manifest = "[features]\nextra = []\n
        [[bin]]\nname = \"tool\"\npath = \"tool.rs\"\nrequired-features = [\"extra\"]";
    let library = "
        #[cfg(feature = \"extra\")] pub mod extra { pub fn f() {} #[test] fn t() { f() } }
        #[cfg(feature = \"extra\")] pub fn twin() {}
        #[cfg(not(feature = \"extra\"))] pub fn twin() {}
        #[cfg(not(feature = \"extra\"))] #[test] fn t() { twin() }";
    let tool = "fn main() {} #[test] fn t() { main() }";
    let project = project(manifest, &[("src/lib.rs", library), ("tool.rs", tool)]);
    let folders = tempfile::tempdir().unwrap();
    let [without, with] = ["a", "b"].map(|name| folders.path().join(name).display().to_string());

    let report = verdict(&mut gate(&project, &["--records", &without]));
    let left_out = ["demo::extra::f", "demo::twin", "demo[bin:tool]::main"];
    assert_eq!(gaps(&report), left_out);
    (project.run(&["gate", &without]).exits(1)).prints("--all-features");

    (project.run(&["test", "--all-features", "--records", &with])).exits(0);
    let united = verdict(&mut gate(&project, &[&without, &with]));
    assert_eq!(gaps(&united), ["demo::twin"], "one of two built twins ran");
}

#[test]
fn credit_goes_with_the_test_that_earned_it() {
    let files = [
        ("src/lib.rs", "pub fn f() {}"),
        ("tests/t.rs", "#[test] fn t() { demo::f() }"),
    ];
    let project = project("", &files);
    assert_eq!(ran(&verdict(&mut gate(&project, &[]))), ["demo::f"]);
    std::fs::remove_file(project.path("tests/t.rs")).unwrap();
    assert_eq!(gaps(&verdict(&mut gate(&project, &[]))), ["demo::f"]);
}

/// The compiler places a doctest's code at the lines after the start of its comment.
#[test]
fn a_doctests_own_code_is_not_taken_for_the_function_at_its_place() {
    let calls: String = ('a'..='e')
        .map(|f| format!("fn {f}() {{ let _a_long_body = 1; }} {f}();\\n"))
        .collect();
    let library =
        format!("#![doc = \"```standalone_crate\\n{calls}```\"]\n\n\npub fn spared() {{}}");
    let report = verdict(&mut gate(&project("", &[("src/lib.rs", &library)]), &[]));
    assert_eq!(gaps(&report), ["demo::spared"]);
}
