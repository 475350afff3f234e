//! Other engines read what the gate stored.

use std::fs;

use rstest::rstest;
use serde_json::{Value, json};

use super::{CLASSES, Shop};
use crate::clients::python;
use crate::support::Output;

#[rstest]
#[ignore = "needs Python and tests/clients/requirements.txt"]
fn an_engine_reads_back_exactly_what_was_stored(#[values("pyiceberg", "duckdb")] engine: &str) {
    let shop = Shop::new();
    let mut verdicts = vec![shop.run("gate green --format json --warehouse old").json()];
    fs::rename(shop.0.path("old"), shop.0.path("new")).unwrap();
    verdicts.push(shop.run("gate red --format json --warehouse new").json());

    let mut read = python("read_tables.py");
    let mut tables = Output::of(read.arg(engine).arg(shop.0.path("new")))
        .exits(0)
        .json();

    let rows = verdicts
        .iter()
        .flat_map(|it| it["rows"].as_array().unwrap());
    assert_eq!(tables["surface_coverage"], Value::from_iter(rows.cloned()));

    let runs = shop.runs("--warehouse new");
    for run in tables["runs"].as_array_mut().unwrap() {
        let run = run.as_object_mut().unwrap();
        assert_eq!(run.remove("facts_format").unwrap(), 1);
        let facts = run.remove("facts").unwrap().to_string();
        assert!(facts.contains("proves(neg)") && !facts.contains("x = 1"));
        assert!(run.remove("sequence").unwrap().as_u64() > Some(0));
        for column in ["provenance", "files"] {
            let text = run.remove(column).unwrap();
            let json: Value = serde_json::from_str(text.as_str().unwrap()).unwrap();
            assert!(json.is_object(), "{column}");
        }
    }
    assert_eq!(tables["runs"], Value::from(runs.clone()));

    let results = tables["test_results"].as_array().unwrap();
    let [(_, neg), (_, unit), (_, big)] = CLASSES;
    let red = [
        ("big", "listed", big.to_owned(), 0.0),
        (
            "demo::clamp/utfallsrum",
            "fail",
            "1 of 3 classes swept".to_owned(),
            1.0 / 3.0,
        ),
        ("neg", "pass", format!("{neg}; evidence: proves(neg)"), 1.0),
        ("unit", "listed", unit.to_owned(), 0.0),
    ];
    let red = red.map(|(name, status, message, metric)| {
        json!({
            "run_id": runs[1]["run_id"], "ts_micros": runs[1]["ts_micros"], "repo": "demo",
            "suite": "demo::clamp", "test_name": name, "status": status, "duration_ms": 0.0,
            "message": message, "aspect": "utfallsrum", "metric": metric,
        })
    });
    assert_eq!(results[4..], red);
    assert!(results[..4].iter().all(|row| row["status"] == "pass"));
}
