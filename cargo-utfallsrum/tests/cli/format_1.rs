//! A record folder and an allowlist of format 1 still open whole.
//!
//! Version 0.1.0 wrote `records`, `report.json` and `gate.json` from the project beside them.
//! None of those files may change.

use serde_json::Value;

use crate::support::{Output, Project, program};

/// Asserts that `now` says all that `frozen` said. Objects may have gained fields.
fn assert_keeps(frozen: &Value, now: &Value, at: &str) {
    match (frozen, now) {
        (Value::Object(fields), _) => {
            for (name, value) in fields {
                assert_keeps(value, &now[name], &format!("{at}.{name}"));
            }
        }
        (Value::Array(frozen), Value::Array(now)) if frozen.len() == now.len() => {
            for (index, (frozen, now)) in frozen.iter().zip(now).enumerate() {
                assert_keeps(frozen, now, &format!("{at}[{index}]"));
            }
        }
        _ => assert_eq!(now, frozen, "at {at}"),
    }
}

/// What a command said of the frozen folder then, and what it says now.
fn then_and_now(args: &[&str]) -> (Value, Value) {
    let project = Project::fixture("format-1");
    // Cargo would take it for the root of a workspace around `shop`.
    std::fs::remove_file(project.path("Cargo.toml")).unwrap();
    // Format 1 did not note which files are executable.
    #[cfg(unix)]
    project.set_mode("shop/src/lib.rs", 0o755);
    let then = serde_json::from_str(&project.read(format!("{}.json", args[0]))).unwrap();
    let mut command = program(&project.path("shop"), args);
    let now = Output::of(command.args(["records", "--format=json"])).exits(1);
    (then, now.json())
}

#[test]
fn the_records_give_the_same_spaces() {
    let (then, now) = then_and_now(&["report"]);
    assert_eq!(then["spaces"].as_array().unwrap().len(), 5);
    assert_keeps(&then, &now, "report");
}

#[test]
fn the_records_and_the_allowlist_give_the_same_verdict() {
    let (mut then, now) = then_and_now(&["gate", "--no-store"]);
    // Each verdict on a folder is a new event, with an id and a time of its own.
    for row in then["rows"].as_array_mut().unwrap() {
        (row.as_object_mut().unwrap()).retain(|name, _| name != "run_id" && name != "ts_micros");
    }
    for field in ["rows", "gaps", "stale_entries", "partial_spaces", "flaws"] {
        assert_keeps(&then[field], &now[field], field);
    }
}
