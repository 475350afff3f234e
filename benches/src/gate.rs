//! What recording and gating add to a whole run.

use std::fs;
use std::path::Path;

use crate::scratch::{Crate, cargo, compare, cpu_seconds, folder, output};
use crate::suite::{OURS, Style};

pub fn nextest() {
    let records = folder().join("records");
    let plain = [("assert_eq!", Style::Assert)];
    let suites = plain
        .iter()
        .chain(&OURS)
        .enumerate()
        .map(|(number, &(name, style))| {
            let suite = Crate::new(
                &format!("nextest{number}"),
                style.dependency(),
                &style.library(0),
            );
            output(&mut suite.cargo("nextest run --no-run"));
            (name, suite)
        });
    compare("s", 7, &Vec::from_iter(suites), |suite, _| {
        let _ = fs::remove_dir_all(&records);
        cpu_seconds(|| {
            output(
                suite
                    .cargo("nextest run")
                    .env("UTFALLSRUM_RECORDS", &records),
            )
        })
    });
}

pub fn run(project: Option<&Path>) {
    let Some(project) = project else {
        return println!("  skipped: name the folder of a project to gate");
    };
    let target = folder().join("gate-target");
    let _ = fs::remove_dir_all(&target);
    // `cargo llvm-cov` runs no doctests on stable Rust, so neither do the others.
    let contenders = [
        ("cargo llvm-cov", "llvm-cov --workspace --summary-only"),
        ("cargo utfallsrum gate", "utfallsrum gate --tests"),
        ("cargo test", "test --workspace --tests"),
    ];
    let measure = |arguments: &&str, _| {
        let mut command = cargo(project, &target, arguments);
        cpu_seconds(|| {
            let status = command.output().unwrap().status;
            assert!(
                matches!(status.code(), Some(0 | 1)),
                "{command:?}: {status}"
            );
        })
    };
    output(&mut cargo(
        project,
        &target,
        "test --workspace --tests --no-run",
    ));
    println!("the first run after an ordinary build");
    compare("s", 1, &contenders, measure);
    println!("a repeated run");
    compare("s", 2, &contenders, measure);
}
