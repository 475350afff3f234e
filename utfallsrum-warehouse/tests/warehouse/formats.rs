//! Tables that an earlier or a later version wrote.

use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, RecordBatch, StringArray, TimestampMicrosecondArray};
use iceberg::arrow::schema_to_arrow_schema;
use iceberg::spec::{NestedField, PrimitiveType, Schema};
use iceberg::transaction::{AddColumn, ApplyTransactionAction, Transaction};
use tempfile::tempdir;
use utfallsrum_core::gate::{Facts, Flaw, Owner, Reach};
use utfallsrum_core::report::{ClassStatus, Disagreement, NumberLine, Range};

use crate::engine::Engine;
use crate::sample::{facts, judged, origin, warehouse};
use crate::{copy_folder, newest, run_ids, store};

const NINE_COLUMNS: [&str; 9] = [
    "run_id",
    "ts_micros",
    "workspace",
    "surface_key",
    "kind",
    "id",
    "mode",
    "verdict",
    "reason",
];

fn schema(columns: &[&str]) -> Schema {
    let fields = (1..).zip(columns).map(|(id, &name)| {
        let field_type = match name {
            "ts_micros" => PrimitiveType::Timestamptz,
            _ => PrimitiveType::String,
        };
        NestedField::new(id, name, field_type.into(), name != "reason").into()
    });
    Schema::builder().with_fields(fields).build().unwrap()
}

#[test]
fn a_table_of_nine_columns_gains_the_rest_and_keeps_its_rows() {
    let folder = tempdir().unwrap();
    let engine = Engine::open(&folder.path().canonicalize().unwrap());
    let nine = schema(&NINE_COLUMNS);
    let cells = NINE_COLUMNS.map(|name| match name {
        "ts_micros" => {
            Arc::new(TimestampMicrosecondArray::from(vec![1]).with_timezone_utc()) as ArrayRef
        }
        _ => Arc::new(StringArray::from(vec![format!("old {name}")])),
    });
    let arrow = Arc::new(schema_to_arrow_schema(&nine).unwrap());
    engine.create("surface_coverage", nine);
    let old_row = RecordBatch::try_new(arrow, cells.into()).unwrap();
    engine.append("surface_coverage", &old_row);
    let uuid = engine.table("surface_coverage").metadata().uuid();

    store(&warehouse(folder.path()), "a", &facts(1, 1, 7));

    let table = engine.table("surface_coverage");
    assert_eq!(table.metadata().uuid(), uuid);
    let schema = table.metadata().current_schema();
    assert_eq!(schema.field_id_by_name("utfallsrum_covered"), Some(10));
    let mut rows = Vec::new();
    for batch in engine.read("surface_coverage") {
        let verdicts = batch["verdict"].as_string::<i32>().iter().flatten();
        let scores = batch["utfallsrum_covered"].as_primitive::<Float64Type>();
        rows.extend(verdicts.map(str::to_owned).zip(scores));
    }
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(
        rows,
        [("covered".into(), Some(1.0)), ("old verdict".into(), None)]
    );
}

#[test]
fn a_column_of_a_later_version_is_left_empty() {
    let folder = tempdir().unwrap();
    let warehouse = warehouse(folder.path());
    store(&warehouse, "a", &facts(1, 1, 7));
    let engine = Engine::open(folder.path());
    let transaction = Transaction::new(&engine.table("runs"));
    let later = AddColumn::optional("later", PrimitiveType::Date.into());
    let update = transaction.update_schema().add_column(later);
    engine.commit(update.apply(transaction).unwrap());

    assert_eq!(run_ids(&warehouse), ["run-1"]);
    store(&warehouse, "a", &facts(2, 1, 7));
    assert_eq!(run_ids(&warehouse), ["run-1", "run-2"]);
    let batches = engine.read("runs").into_iter();
    let nulls = batches.map(|batch| batch["later"].logical_null_count());
    assert_eq!(nulls.sum::<usize>(), 2);
}

#[test]
fn a_table_that_is_not_ours_is_refused() {
    let folder = tempdir().unwrap();
    let engine = Engine::open(&folder.path().canonicalize().unwrap());
    engine.create("surface_coverage", schema(&["run_id", "ts_micros"]));
    let facts = facts(1, 1, 7);
    let stored = warehouse(folder.path()).store(&origin("a"), &facts, &judged(&facts));
    let error = stored.unwrap_err().to_string();
    assert!(error.ends_with("has no column `workspace` of type string"));
    assert_eq!(engine.count("surface_coverage"), 0);
}

/// The facts in `tests/format-1`, which have every kind of value.
fn released_facts() -> Facts {
    let mut facts = facts(1, 21, 3);
    let text = || "text".to_owned();
    facts.packages = Some(["shop".to_owned()].into());
    facts.flaws = [Flaw::Failed, Flaw::Partial, Flaw::Damaged]
        .map(|flaw| flaw(text()))
        .into();
    facts.notes = vec![text()];
    let reaches = [
        Reach::NotBuilt(text()),
        Reach::FeatureOff(text()),
        Reach::Unmeasurable(text()),
        Reach::NotRun,
        Reach::NeedsHit,
    ];
    for (surface, reach) in facts.surfaces[1..].iter_mut().zip(reaches) {
        (surface.reach, surface.public, surface.handler) = (reach, true, Some(text()));
    }
    facts.spaces[1].owner = Owner::Surface("cli_command:shop".into());
    facts.spaces[2].owner = Owner::Unresolved;

    let space = &mut facts.spaces[0].report;
    (space.classes[6].status, space.classes[6].failed_at) = (ClassStatus::Failed, Some(text()));
    (space.boundaries.seen, space.gaps) = (vec![text()], vec![text()]);
    let range = Range {
        label: text(),
        first: text(),
        last: text(),
        classes: vec![text()],
    };
    space.number_line = Some(NumberLine {
        subject: text(),
        ranges: vec![range],
    });
    space.disagreements = vec![Disagreement {
        class: text(),
        contracts: [text(), text()],
        places: [text(), text()],
    }];
    facts.without_values()
}

/// Users have such folders, so this one is never written anew.
#[test]
fn a_warehouse_of_the_first_release_is_read_and_continued() {
    let folder = tempdir().unwrap();
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    copy_folder(&released, folder.path());
    let warehouse = warehouse(folder.path());
    let stored = || newest(&warehouse, "shop", &origin("a")).unwrap();

    assert_eq!(stored(), Some(released_facts()));
    store(&warehouse, "b", &facts(2, 1, 7));
    assert_eq!(stored(), Some(released_facts()));
    assert_eq!(run_ids(&warehouse), ["run-1", "run-2"]);
}
