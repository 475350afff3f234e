//! What the gate counts as built, and as having run.

mod commands;
mod functions;
mod processes;
#[cfg(target_os = "linux")]
mod retries;
mod toolchain;
mod uncounted;

use std::process::Command;

use serde_json::Value;

use crate::support::{Output, Project};

/// The manifest of a project that needs nothing from utfallsrum.
const PLAIN: &str = "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";

/// A project of these files, with [`PLAIN`] and `more` for its manifest.
fn project(more: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write("Cargo.toml", &format!("{PLAIN}{more}"));
    project
}

/// A gate for which having run is enough, not yet started.
fn gate(project: &Project, args: &[&str]) -> Command {
    project.command(&[&["gate", "--min-classes=0", "--format=json"], args].concat())
}

/// The report of a gate that came to a verdict.
#[track_caller]
fn verdict(gate: &mut Command) -> Value {
    let output = Output::of(gate);
    assert!(output.code <= 1, "{}\n{}", output.stderr, output.stdout);
    assert!(!output.stderr.contains("LLVM"), "{}", output.stderr);
    output.json()
}

/// The ids of the surfaces of a kind that ran, or else of those that did not.
fn ids<'a>(report: &'a Value, kind: &str, ran: bool) -> Vec<&'a str> {
    let rows = report["rows"].as_array().unwrap().iter();
    let rows = rows.filter(|row| row["kind"] == kind && row["ran"] == ran);
    let mut ids: Vec<_> = rows.map(|row| row["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids
}

fn ran(report: &Value) -> Vec<&str> {
    ids(report, "function", true)
}

fn gaps(report: &Value) -> Vec<&str> {
    ids(report, "function", false)
}

/// Why the surface with this id is a gap.
fn reason<'a>(report: &'a Value, id: &str) -> &'a str {
    let mut rows = report["rows"].as_array().unwrap().iter();
    let row = rows.find(|row| row["id"] == id).unwrap();
    row["reason"].as_str().unwrap()
}
