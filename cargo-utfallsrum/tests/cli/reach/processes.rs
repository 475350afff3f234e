//! Processes that tests start, and what a run leaves behind.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process_group};

use super::{gaps, gate, project, ran, verdict};
use crate::support::{Output, Project};

const PROGRAM: &str = r#"
    fn main() {
        match std::env::args().nth(1).as_deref() {
            Some("serve") => serve(),
            Some("bare") => bare(),
            _ => spared(),
        }
    }
    fn serve() { println!("ready"); loop { std::thread::park() } }
    fn bare() {}
    fn spared() {}"#;

/// A project with [`PROGRAM`], and a test with this body.
fn with_test(body: &str) -> Project {
    let test = format!(
        "#![allow(unused)] use std::{{io::*, process::*}};
        const APP: &str = env!(\"CARGO_BIN_EXE_demo\");
        #[test] fn t() {{ {body} }}"
    );
    project("", &[("src/main.rs", PROGRAM), ("tests/t.rs", &test)])
}

fn profiles(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    let paths = walk.flatten().map(ignore::DirEntry::into_path);
    let is_profile = |path: &PathBuf| path.extension().is_some_and(|end| end == "profraw");
    paths.filter(is_profile).collect()
}

#[rstest]
#[case::plain("target")]
#[case::with_what_llvm_takes_for_a_pattern("feature%2Fx %p/target")]
fn children_count_though_killed_or_without_an_environment(#[case] target: &str) {
    let project = with_test(
        r#"Command::new(APP).arg("bare").env_clear().status().unwrap();
        let mut server = Command::new(APP).arg("serve").stdout(Stdio::piped()).spawn().unwrap();
        server.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        server.kill().unwrap();"#,
    );
    // lld cannot write to a path with a `%`.
    let mut gate = gate(&project, &["--target-dir", target]);
    let report = verdict(gate.env("RUSTFLAGS", "-Clink-arg=-fuse-ld=bfd"));
    assert_eq!(gaps(&report), ["demo[bin:demo]::spared"]);
    assert_eq!(profiles(project.root()), [] as [PathBuf; 0]);
}

#[test]
fn a_cargo_that_a_test_starts_counts_for_our_program_but_not_its_build_script() {
    let project = with_test(
        r#"let cargo = |args: &str| {
            let mut cargo = Command::new(env!("CARGO"));
            assert!(cargo.args(args.split(' ')).status().unwrap().success());
        };
        cargo("run --target-dir second --features other bare");
        cargo("run --target-dir third --manifest-path foreign/Cargo.toml");"#,
    );
    let more = "[features]\nother = []\n[workspace]\nexclude = [\"foreign\"]
        [build-dependencies]\nhelper.path = \"helper\"";
    let package = |name| super::PLAIN.replace("demo", name);
    project.write("Cargo.toml", &(package("demo") + more));
    project.write("build.rs", "fn main() { helper::f() }");
    project.write("helper/Cargo.toml", &package("helper"));
    project.write("helper/src/lib.rs", "pub fn f() {}");
    project.write("foreign/Cargo.toml", &package("foreign"));
    project.write("foreign/src/main.rs", "fn main() {}");

    let report = verdict(&mut gate(&project, &[]));
    assert_eq!(
        ran(&report),
        ["demo[bin:demo]::bare", "demo[bin:demo]::main"]
    );
    assert!(!is_instrumented(&project.path("third/debug/foreign")));
}

fn is_instrumented(program: &Path) -> bool {
    let bytes = fs::read(program).unwrap();
    bytes.windows(13).any(|bytes| bytes == b"__llvm_covmap")
}

fn compiles(project: &Project) -> bool {
    let mut cargo = project.cargo(&["test", "--no-run", "--target-dir=target"]);
    Output::of(&mut cargo).exits(0).stderr.contains("Compiling")
}

#[test]
fn the_ordinary_build_is_as_it_was() {
    let project = with_test("");
    let program = project.path("target/debug/demo");
    verdict(&mut gate(&project, &["--target-dir=target"]));
    assert!(!program.exists());

    assert!(compiles(&project));
    verdict(&mut gate(&project, &["--target-dir=target"]));
    assert!(!is_instrumented(&program));
    assert!(!compiles(&project));
}

/// Cargo gives such a library one name, whichever way it is built.
#[test]
fn a_shared_library_is_measured_and_the_ordinary_one_is_left_alone() {
    let files = [
        ("src/lib.rs", "pub fn f() {}"),
        ("tests/t.rs", "#[test] fn t() { demo::f() }"),
    ];
    let project = project("[lib]\ncrate-type = [\"cdylib\", \"rlib\"]", &files);
    assert!(compiles(&project));
    let report = verdict(&mut gate(&project, &["--target-dir=target"]));
    assert_eq!(ran(&report), ["demo::f"]);
    assert!(!is_instrumented(
        &project.path("target/debug/deps/libdemo.so")
    ));
    assert!(!compiles(&project));
}

#[rstest]
fn an_interrupted_run_leaves_nothing_behind(#[values(Signal::INT, Signal::KILL)] signal: Signal) {
    let project = with_test(r#"Command::new(APP).arg("serve").status().unwrap();"#);
    assert!(compiles(&project));
    let program = project.path("target/debug/demo");
    let mut command = gate(&project, &["--target-dir=target"]);
    command.stderr(Stdio::piped()).process_group(0);
    let mut run = command.spawn().unwrap();
    let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("ready")));
    assert!(is_instrumented(&program));

    kill_process_group(Pid::from_child(&run), signal).unwrap();
    run.wait().unwrap();
    // After a kill, a process of its own tidies up. The profiles go last.
    let mut waits = (0..600).inspect(|_| std::thread::sleep(Duration::from_millis(50)));
    assert!(waits.any(|_| profiles(project.root()).is_empty()));
    assert!(!is_instrumented(&program));
}

#[test]
fn a_damaged_profile_is_an_error_that_names_it() {
    let project = with_test(
        r#"Command::new(APP).status().unwrap();
        let pattern = std::path::PathBuf::from(std::env::var("LLVM_PROFILE_FILE").unwrap());
        let mut all = std::fs::read_dir(pattern.parent().unwrap()).unwrap().map(|it| it.unwrap().path());
        let whole = all.find(|path| path.extension().is_some_and(|end| end == "profraw"));
        let mut bytes = std::fs::read(whole.unwrap()).unwrap();
        match std::env::var("DAMAGE").unwrap().as_str() {
            "header" => bytes.truncate(40),
            "half" => bytes.truncate(bytes.len() / 2),
            "end" => bytes.truncate(bytes.len() - 9),
            "size" => bytes[24..32].fill(0x7f),
            "version" => bytes[8] = 99,
            _ => bytes = b"no profile".to_vec(),
        }
        std::fs::write(pattern.with_file_name("bad.profraw"), bytes).unwrap();"#,
    );
    let cases = [
        ("header", "truncated"),
        ("half", "truncated"),
        ("end", "truncated"),
        ("size", "truncated"),
        ("version", "unknown version 99"),
        ("kind", "not a raw profile"),
    ];
    for (damage, cause) in cases {
        let output = Output::of(gate(&project, &[]).env("DAMAGE", damage)).exits(2);
        let output = output.complains("bad.profraw").complains(cause);
        assert!(!output.stderr.contains("panicked"), "{}", output.stderr);
    }
}
