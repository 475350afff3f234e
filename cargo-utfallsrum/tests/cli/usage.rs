//! The command line itself.

use std::process::Command;

use rstest::rstest;

use crate::support::{Output, Project, program};

fn run_in_empty_folder(args: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    Output::of(&mut program(folder.path(), args))
}

#[rstest]
#[case(&["test"], "could not find `Cargo.toml`")]
#[case(&["test", "--manifest-path", "nowhere/Cargo.toml"], "nowhere/Cargo.toml")]
#[case(&["test", "--no-run"], "unexpected argument '--no-run'")]
#[case(&["test", "--partition", "hash:1/2"], "--nextest")]
#[case(&["test", "--retries", "2"], "--nextest")]
#[case(&["test", "--nextest", "--partition", "hash:3/2"], "1 ≤ M ≤ N")]
#[case(&["report", "--format", "pdf"], "possible values: text, json")]
#[case(&["report", "nowhere"], "nowhere: No such file")]
#[case(&["report", "."], "it has no run.json")]
fn wrong_use_is_an_error_on_stderr(#[case] args: &[&str], #[case] message: &str) {
    let output = run_in_empty_folder(args).exits(2).complains(message);
    assert_eq!(output.stdout, "");
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_the_flags_of_a_command() {
    let script = run_in_empty_folder(&["completions", "bash"])
        .exits(0)
        .stdout;
    let attempt = "COMP_WORDS=(cargo-utfallsrum test --nex) COMP_CWORD=2
        _cargo__utfallsrum cargo-utfallsrum --nex test; echo ${COMPREPLY[@]}";
    let output = Output::of(Command::new("bash").arg("-c").arg(script + attempt));
    assert_eq!(output.exits(0).stdout, "--nextest\n");
}

#[test]
fn a_project_without_spaces_says_so() {
    let manifest = "[package]\nname = 'demo'\nedition = '2024'";
    let tests = "#[test] fn passes() {} #[test] #[ignore] fn waits() {}";
    let project = Project::new(&[("Cargo.toml", manifest), ("src/lib.rs", tests)]);
    let result = "outcome result: NO SPACES. the tests declare no outcome spaces; 1 test ignored";
    project
        .run(&["report"])
        .exits(2)
        .complains("no finished run");
    project.run(&["test"]).exits(0).prints(result);
    project.run(&["report"]).exits(0).prints(result);
    let unknown = project.run(&["test", "-p", "other"]).exits(2);
    unknown.complains("`other` matches no package");
}
