//! The user's runner still runs, and cannot make part of a run pass for the whole.

use std::fs;

use super::{BOTH, script};
use crate::support::{Output, Project};
use crate::whole_run::{sign, test};

fn host() -> String {
    let config = cargo_config2::Config::load().unwrap();
    config.host_triple().unwrap().to_owned()
}

#[test]
fn a_runner_that_loses_tests_or_records_gives_no_green() {
    let project = sign(&format!(
        "{BOTH} #[test] fn spare() {{ assert!(std::env::var(\"FAIL\").is_err()) }}"
    ));
    project.write(".cargo/config.toml", "target.'cfg(unix)'.runner = './run'");
    let with = |runner: &str| {
        script(&project, "run", runner);
        test(&project, &[])
    };
    assert_eq!(with(r#"exec "$@""#).exits(0).json()["green"], true);
    with(r#"FAIL=1 "$@" | cat"#)
        .exits(3)
        .complains("reported a failed test");
    with("true").exits(3).complains("announced no tests");
    with(r#"exec "$@" --list"#).exits(3);
    assert_eq!(
        with(r#"exec "$@" --skip spare"#).exits(0).json()["partial"],
        true
    );

    let lost = "has outcome spaces but recorded none";
    with(r#"exec env -i "$@""#).exits(2).complains(lost);
    project.run(&["report"]).exits(2).complains(lost);
    project.write(
        "src/lib.rs",
        "#[test] fn t() { let _ = utfallsrum::rows(); }",
    );
    test(&project, &[]).exits(0);
}

#[test]
fn a_runner_runs_from_wherever_it_is_set_and_is_still_watched() {
    let host = host();
    let variable = format!(
        "CARGO_TARGET_{}_RUNNER",
        host.to_uppercase().replace('-', "_")
    );
    let library = format!(
        r#"#[test] fn t() {{
            let variable = |name| std::env::var(name).unwrap_or_default();
            assert!(!variable("{variable}").contains("utfallsrum"));
            println!("run by <{{}}>", variable("BY"));
            if variable("QUIT") == "yes" {{ std::process::exit(0) }}
        }}"#
    );
    let manifest = "package.name = 'demo'\nlib.doctest = false";
    let project = Project::new(&[("Cargo.toml", manifest), ("src/lib.rs", &library)]);
    script(&project, "run", r#"export BY="$1"; shift; exec "$@""#);
    project.write(
        "etc/extra.toml",
        "target.'cfg(unix)'.runner = ['./run', 'an extra file']",
    );
    let check = |args: &[&str], value: Option<&str>, by: &str| {
        let mut command = project.command(&["test"]);
        command.args(args).args(["--", "--nocapture"]);
        command.envs(value.map(|value| (&variable, value)));
        Output::of(&mut command)
            .exits(0)
            .prints(&format!("run by <{by}>"));
        Output::of(command.env("QUIT", "yes")).exits(3);
    };
    check(&[], Some("./run variable"), "variable");
    check(&["--config", "etc/extra.toml"], None, "an extra file");
    check(
        &["--config", "target.'cfg(windows)'.runner='./run no'"],
        None,
        "",
    );
    check(
        &["--config", &format!("target.{host}.runner='./run flag'")],
        None,
        "flag",
    );
    project.write(".cargo/config.toml", "include = ['../etc/extra.toml']");
    check(&[], None, "an extra file");
    for (runner, by) in [("'./run text'", "text"), ("['./run', 'a list']", "a list")] {
        project.write(
            ".cargo/config.toml",
            &format!("target.{host}.runner = {runner}"),
        );
        check(&[], None, by);
    }

    let installed = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = installed.path().join("my tools/cargo-utfallsrum");
    fs::create_dir(program.parent().unwrap()).unwrap();
    let built = env!("CARGO_BIN_EXE_cargo-utfallsrum");
    (fs::hard_link(built, &program).or_else(|_| fs::copy(built, &program).map(drop))).unwrap();
    let mut spaced = project.other(program.to_str().unwrap(), &["test", "--", "--nocapture"]);
    Output::of(&mut spaced).exits(0).prints("run by <a list>");
}

#[test]
fn a_filter_in_rustdocs_flags_makes_the_run_partial() {
    let library = "/// ```\n/// panic!()\n/// ```\npub fn broken() {}";
    let project = Project::new(&[
        ("Cargo.toml", "package.name = 'demo'"),
        ("src/lib.rs", library),
    ]);
    let with = |flags| {
        let mut command = project.command(&["test", "--format=json"]);
        Output::of(command.env("RUSTDOCFLAGS", flags))
    };
    assert_eq!(with("--test-args other").exits(0).json()["partial"], true);
    assert_eq!(
        with("--test-args=--nocapture").exits(3).json()["partial"],
        false
    );
}
