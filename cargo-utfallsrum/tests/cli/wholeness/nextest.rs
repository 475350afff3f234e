//! The same under nextest, and what only nextest can do to a run.

use super::{BOTH, script};
use crate::support::{Output, Project};
use crate::whole_run::{sign, test};

const CONFIG: &str = ".config/nextest.toml";

#[test]
fn an_old_nextest_is_refused() {
    let project = Project::new(&[("Cargo.toml", "package.name = 'demo'"), ("src/lib.rs", "")]);
    let old = r#"[ "$1" = nextest ] && exec echo cargo-nextest 0.9.115; exec "$REAL" "$@""#;
    script(&project, "cargo", old);
    let mut command = project.command(&["test", "--nextest"]);
    command
        .env("CARGO", project.path("cargo"))
        .env("REAL", env!("CARGO"));
    Output::of(&mut command)
        .exits(2)
        .complains("upgrade it to 0.9.116");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_test_that_exits_fails_and_one_that_may_time_out_passes() {
    let tests = r#"#[test] fn neg() { hit!(neg, sign(-2) == -1); }
        #[test] fn pos() {
            hit!(pos, sign(2) == 1);
            if std::env::var_os("QUIT").is_some() { std::process::exit(0) }
            std::thread::sleep(std::time::Duration::from_secs(60));
        }"#;
    let project = sign(tests);
    let mut quits = project.command(&["test", "--nextest"]);
    Output::of(quits.env("QUIT", "1"))
        .exits(3)
        .complains("did not report its end");

    for grace in ["0s", "10s"] {
        let timeout = "period = '2s', terminate-after = 1, on-timeout = 'pass'";
        let timeout = format!("{{ {timeout}, grace-period = '{grace}' }}");
        project.write(CONFIG, &format!("profile.default.slow-timeout = {timeout}"));
        assert_eq!(
            test(&project, &["--nextest"]).exits(0).json()["green"],
            true
        );
    }
}

#[test]
#[ignore = "needs cargo-nextest"]
fn what_nextests_configuration_leaves_out_is_noticed() {
    let project = sign(&format!(
        "{BOTH} #[test] fn spare() {{}} #[test] #[ignore] fn off() {{}}"
    ));
    project.write("tests/more.rs", "#[test] fn more() {}");
    let with = |config: &str, args: &[&str]| {
        project.write(CONFIG, config);
        test(&project, &[&["--nextest"], args].concat())
    };
    for (config, is_partial) in [
        ("default-filter = 'not test(off)'", false),
        ("default-filter = 'not test(spare)'", true),
        ("default-filter = 'not binary(more)'", true),
        ("run-extra-args = ['--skip', 'tests::spare']", true),
    ] {
        let report = with(&format!("profile.default.{config}"), &[])
            .exits(0)
            .json();
        assert_eq!(report["partial"], is_partial, "{config}");
    }
    let filter = "profile.default.default-filter = 'none()'";
    assert_eq!(
        with(filter, &["--ignore-default-filter"]).exits(0).json()["green"],
        true
    );

    let wrapped = "experimental = ['wrapper-scripts']
        profile.default.scripts = [{ filter = 'test(spare)', run-wrapper = 'env' }]
        scripts.wrapper.env.command = 'env'\n";
    let placed = |how| {
        with(
            &format!("{wrapped}scripts.wrapper.env.target-runner = '{how}'"),
            &[],
        )
    };
    for how in ["ignore", "around-wrapper"] {
        placed(how)
            .exits(2)
            .complains("`demo tests::spare` was not started directly");
    }
    assert_eq!(placed("within-wrapper").exits(0).json()["green"], true);
}
