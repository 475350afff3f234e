//! Storing runs and reading them back.

use rstest::rstest;
use tempfile::tempdir;
use utfallsrum_core::gate::{Facts, Flaw, Reach, SurfaceKey, Verdict};
use utfallsrum_warehouse::Origin;

use crate::engine::Engine;
use crate::sample::{SECRET, facts, files, judged, origin, warehouse};
use crate::{newest, run_ids, store};

#[test]
fn facts_come_back_exactly_but_for_their_values() {
    let folder = tempdir().unwrap();
    let warehouse = warehouse(folder.path());
    // A score of 1/7 needs all seventeen digits.
    let mut facts = facts(1, 12, 1);
    facts.surfaces[3].reach = Reach::NotBuilt("windows".into());
    store(&warehouse, "a", &facts);

    let stored = newest(&warehouse, "shop", &origin("a")).unwrap().unwrap();
    assert_eq!(judged(&stored), judged(&facts));
    assert_eq!(stored, facts.without_values());

    let engine = Engine::open(folder.path());
    for (table, rows) in [("surface_coverage", 11), ("test_results", 16), ("runs", 1)] {
        assert_eq!(engine.count(table), rows);
        let text = format!("{:?}", engine.read(table));
        assert!(!text.contains(SECRET), "{text}");
        assert_eq!(text.contains("f0(password)"), table != "surface_coverage");
    }
}

#[test]
fn the_newest_run_of_the_same_workspace_scope_and_sources_is_found() {
    let folder = tempdir().unwrap();
    let warehouse = warehouse(folder.path());
    let failed = Facts {
        flaws: vec![Flaw::Failed("a test failed".into())],
        ..facts(5, 0, 0)
    };
    // A slow machine may store an older run later.
    store(&warehouse, "a", &failed);
    store(&warehouse, "a", &facts(1, 1, 7));
    for number in 6..10 {
        store(&warehouse, "b", &facts(number, 1, 7));
    }
    let other_workspace = Facts {
        workspace: "depot".into(),
        ..facts(10, 1, 7)
    };
    store(&warehouse, "a", &other_workspace);
    let other_scope = Origin {
        scope: "-p shop".into(),
        ..origin("a")
    };
    let narrow = facts(11, 1, 7);
    (warehouse.store(&other_scope, &narrow, &judged(&narrow))).unwrap();

    let found = |workspace, origin| Some(newest(&warehouse, workspace, &origin).unwrap()?.run_id);
    assert_eq!(found("shop", origin("a")).as_deref(), Some("run-5"));
    assert_eq!(found("shop", origin("b")).as_deref(), Some("run-9"));
    assert_eq!(found("depot", origin("a")).as_deref(), Some("run-10"));
    assert_eq!(found("shop", other_scope).as_deref(), Some("run-11"));
    assert_eq!(found("shop", origin("c")), None);
    assert_eq!(found("depot", origin("b")), None);

    let history = warehouse.history("shop", None, 3).unwrap();
    let ids: Vec<_> = history.runs.iter().map(|run| &run.run_id).collect();
    assert_eq!(ids, ["run-8", "run-9", "run-11"]);
    assert_eq!(history.compared_with, None, "no other run has its scope");
}

#[rstest]
#[case::lower_score(facts(2, 2, 3), &["function:shop::f0@na"])]
#[case::higher_score(facts(2, 2, 7), &[])]
#[case::lost_space(Facts { spaces: Vec::new(), ..facts(2, 2, 0) }, &["function:shop::f0@na"])]
#[case::no_longer_runs(not_run(facts(2, 2, 5), 1), &["function:shop::f1@na"])]
#[case::new_gap(not_run(facts(2, 4, 5), 3), &["function:shop::f3@na"])]
#[case::removed(facts(2, 1, 5), &[])]
fn history_names_what_got_worse(#[case] after: Facts, #[case] expected: &[&str]) {
    let folder = tempdir().unwrap();
    let warehouse = warehouse(folder.path());
    store(&warehouse, "a", &facts(1, 2, 5));
    store(&warehouse, "b", &after);

    let history = warehouse.history("shop", None, 1).unwrap();
    assert_eq!(history.compared_with.as_deref(), Some("run-1"));
    let worse: Vec<_> = history.worse.iter().map(|it| &it.key).collect();
    assert_eq!(worse, expected);
}

fn not_run(mut facts: Facts, function: usize) -> Facts {
    facts.surfaces[function].reach = Reach::NotRun;
    facts
}

#[test]
fn a_run_without_its_last_row_does_not_exist() {
    let folder = tempdir().unwrap();
    let warehouse = warehouse(folder.path());
    store(&warehouse, "a", &facts(1, 1, 7));

    let data = folder.path().join("utfallsrum/runs/data");
    let aside = folder.path().join("aside");
    std::fs::rename(&data, &aside).unwrap();
    std::fs::write(&data, "not a folder").unwrap();
    let lost = facts(2, 1, 3);
    assert!((warehouse.store(&origin("b"), &lost, &judged(&lost))).is_err());
    std::fs::remove_file(&data).unwrap();
    std::fs::rename(&aside, &data).unwrap();
    store(&warehouse, "c", &facts(3, 1, 0));

    assert_eq!(Engine::open(folder.path()).count("surface_coverage"), 3);
    assert_eq!(newest(&warehouse, "shop", &origin("b")).unwrap(), None);
    let key = SurfaceKey::function("shop::f0");
    let history = warehouse.history("shop", Some(&key), 10).unwrap();
    let points = history.surface.unwrap().points.into_iter();
    let points: Vec<_> = (points.map(|it| (it.verdict, it.utfallsrum_covered))).collect();
    assert_eq!(
        points,
        [(Verdict::Covered, Some(1.0)), (Verdict::Missing, Some(0.0))]
    );
}

#[test]
fn each_run_leaves_only_its_data_and_manifests() {
    let folder = tempdir().unwrap();
    let warehouse = warehouse(folder.path());
    let mut counts = Vec::new();
    for number in 0..16 {
        store(&warehouse, "a", &facts(number, 1, 7));
        counts.push(files(folder.path()).len());
    }
    assert_eq!(counts[15] - counts[12], 3 * 6);
    assert_eq!(run_ids(&warehouse).len(), 16);
    assert_eq!(Engine::open(folder.path()).count("surface_coverage"), 16);
}
