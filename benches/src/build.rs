//! What the dev-dependency costs to build, and its macros to rebuild.

use std::fs;

use crate::scratch::{Crate, compare, cpu_seconds, folder, output};
use crate::suite::{FORMS, OURS, Style};

const BUILD: &str = "test --no-run";

pub fn clean() {
    // Cargo builds a dependency incrementally only if it is given by path, and that costs more.
    let contenders = [
        ("rstest", "rstest", "1"),
        ("nornir-testmatrix", "nornir-testmatrix", "1"),
        ("test-case", "test-case", "1"),
        ("utfallsrum, by path", "utfallsrum", "1"),
        ("utfallsrum, not incremental", "utfallsrum", "0"),
    ];
    let crates = contenders.map(|(name, dependency, incremental)| {
        let mut empty = Crate::new(&format!("clean-{dependency}"), dependency, "");
        empty.target = folder().join("clean-target");
        (name, (empty, incremental))
    });
    compare("s", 3, &crates, |(empty, incremental), _| {
        let _ = fs::remove_dir_all(&empty.target);
        cpu_seconds(|| output(empty.cargo(BUILD).env("CARGO_INCREMENTAL", incremental)))
    });
}

pub fn rebuild() {
    let peers = [
        ("rstest", Style::Rstest),
        ("assert_eq!", Style::Assert),
        ("antithesis_sdk", Style::Antithesis),
    ];
    let suites =
        peers
            .iter()
            .chain(&OURS)
            .chain(&FORMS)
            .enumerate()
            .map(|(number, &(name, style))| {
                let suite = Crate::new(
                    &format!("rebuild{number}"),
                    style.dependency(),
                    &style.library(0),
                );
                output(&mut suite.cargo(BUILD));
                (name, (suite, style))
            });
    compare("s", 5, &Vec::from_iter(suites), |(suite, style), round| {
        suite.write(&style.library(round + 1));
        cpu_seconds(|| output(&mut suite.cargo(BUILD)))
    });
}
