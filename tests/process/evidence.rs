//! What a passing hit shows of its values, and whose code runs for that.

use crate::project::{run, without_harness};

/// The output of `fixtures/evidence.rs`, with each of these variables naming a new folder.
fn evidence(variables: &[&str]) -> String {
    let mut binary = without_harness("evidence", include_str!("../fixtures/evidence.rs"));
    let folder = tempfile::tempdir().unwrap();
    binary.env_remove("LLVM_PROFILE_FILE");
    for variable in variables {
        binary.env(variable, folder.path().join(variable));
    }
    run(&mut binary).expect_pass().stdout
}

#[track_caller]
fn assert_has(output: &str, lines: &[&str]) {
    for line in lines {
        assert!(
            output.lines().any(|l| l == *line),
            "{line}\nis not in\n{output}"
        );
    }
}

#[test]
fn a_recorded_hit_shows_its_source_and_its_values() {
    let output = evidence(&["UTFALLSRUM_RECORDS"]);
    let lines = [
        "opaque: echo(Opaque) with x = <no Debug>, out = <no Debug>",
        "touchy: echo(Touchy) with x = …, out = …",
        r#"text: echo("{\"}\\") with x = "{\"}\\", out = "{\"}\\""#,
        "nan: echo(f64::NAN) with x = NaN, out = NaN",
        "infinite: echo(f64::NEG_INFINITY) with x = -inf, out = -inf",
        "zero: echo(-0.0_f32) == 0.0 with x = -0.0, out = -0.0",
        "nested: echo(vec![Loud]) with x = [LOUD], out = [LOUD]",
        "words: echo(Loud) == Loud with left = LOUD, right = LOUD",
        "swept: second(vec![Loud], 0) with argument 1 = [LOUD], x = 0, out = 0",
        "grows: list.push(1) with self = [], item = 1, out = (), self after = [1]",
    ];
    assert_has(&output, &lines);
    let line = |class| output.lines().find(|line| line.starts_with(class)).unwrap();
    assert!(line("huge").len() < 2200 && line("huge").ends_with('…'));
    assert!(line("bound").ends_with("self after = [7, 1]"));
}

#[test]
fn without_records_a_passing_hit_formats_nothing() {
    let output = evidence(&[]);
    assert_has(
        &output,
        &["nan: echo(f64::NAN)", "swept: second(vec![Loud], 0)"],
    );
    assert!(
        !output.contains("ran ") && !output.contains(" with "),
        "{output}"
    );
}

#[test]
fn under_coverage_a_passing_hit_runs_none_of_the_users_code() {
    let output = evidence(&["UTFALLSRUM_RECORDS", "LLVM_PROFILE_FILE"]);
    let lines = [
        "nested: echo(vec![Loud]) with x = <not shown>, out = <not shown>",
        "grows: list.push(1) with self = [], item = 1, out = (), self after = [1]",
    ];
    assert_has(&output, &lines);
    assert!(!output.contains("ran "), "{output}");
}

#[test]
fn without_records_only_the_first_hit_of_a_process_allocates() {
    let mut binary = without_harness("frugal", include_str!("../fixtures/frugal.rs"));
    let rollup = run(&mut binary).expect_pass().stderr;
    assert!(
        rollup.contains("GREEN") && rollup.contains("boundaries tried: x = 0.25"),
        "{rollup}"
    );
}
