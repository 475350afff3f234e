//! No test outlives the command.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::Project;

/// The test locks `held`, and starts a daemon that shares the lock. So the lock is free only once
/// both have ended.
const LIBRARY: &str = r#"#[test] fn holds() {
    use std::os::unix::process::CommandExt;
    let held = std::fs::File::open("held").unwrap();
    held.lock().unwrap();
    let mut daemon = std::process::Command::new("sh");
    daemon.args(["-c", &std::env::var("DAEMON").unwrap()]).process_group(0);
    daemon.stdout(held.try_clone().unwrap()).status().unwrap();
    eprintln!("holding");
    if std::env::var_os("WAIT").is_some() {
        std::thread::sleep(std::time::Duration::from_secs(60));
    }
}"#;

fn project() -> Project {
    let manifest = "package.name = 'demo'\npackage.edition = '2024'\nlib.doctest = false";
    Project::new(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", LIBRARY),
        ("held", ""),
    ])
}

fn is_free(project: &Project) -> bool {
    File::open(project.path("held")).unwrap().try_lock().is_ok()
}

fn assert_signals_end_all(args: &[&str]) {
    let project = project();
    let alone = [Signal::TERM, Signal::INT, Signal::HUP, Signal::KILL].map(|it| (it, false));
    for (signal, whole_group) in alone.into_iter().chain([(Signal::KILL, true)]) {
        let mut command = project.command(args);
        command.env("WAIT", "1").env("DAEMON", "sleep 60 &");
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut run = command.process_group(0).spawn().unwrap();
        let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "holding"));
        assert!(!is_free(&project));
        match whole_group {
            true => kill_process_group(Pid::from_child(&run), signal).unwrap(),
            false => kill_process(Pid::from_child(&run), signal).unwrap(),
        }
        assert!(!run.wait().unwrap().success());
        let start = Instant::now();
        while !is_free(&project) {
            assert!(start.elapsed().as_secs() < 20, "alive after {signal:?}");
            thread::sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn a_signal_to_the_command_ends_its_tests_and_their_daemons() {
    assert_signals_end_all(&["test", "--", "--nocapture"]);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_signal_to_the_command_ends_the_tests_of_nextest() {
    assert_signals_end_all(&["test", "--nextest", "--no-capture"]);
}

#[test]
fn a_daemon_ends_with_the_run_even_if_it_ignores_sigterm() {
    let project = project();
    let mut command = project.command(&["test"]);
    command.env("DAEMON", "trap '' TERM; sleep 60 &");
    command.stdout(Stdio::null()).stderr(Stdio::null());
    assert!(command.status().unwrap().success());
    assert!(is_free(&project));
}
