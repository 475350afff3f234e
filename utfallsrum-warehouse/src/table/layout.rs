//! The columns of the three tables. This is a released format: a column is never changed or
//! removed, and a new one is optional and goes last.

use iceberg::spec::{ListType, NestedField, PartitionSpec, PrimitiveType, Schema, Transform, Type};
use iceberg::{NamespaceIdent, Result, TableCreation};

use self::Kind::{Boolean, Double, Long, Text, TextList, Time};

/// The name of the namespace, and of the embedded catalog.
pub(crate) const NAME: &str = "utfallsrum";

/// The column that holds a run's time, in every table.
pub(super) const TIME: &str = "ts_micros";

/// The column of `runs` that holds the digest of the sources.
const FINGERPRINT: &str = "fingerprint";

/// The table property that says whether files that a commit makes obsolete are deleted.
pub(super) const DELETE_AFTER_COMMIT: &str = "write.metadata.delete-after-commit.enabled";

/// A new table's settings. Every run stays in the current snapshot, so older snapshots are kept
/// only for queries that are still reading them.
const PROPERTIES: [(&str, &str); 7] = [
    ("history.expire.max-snapshot-age-ms", "1"),
    ("history.expire.min-snapshots-to-keep", "10"),
    ("write.metadata.previous-versions-max", "10"),
    (DELETE_AFTER_COMMIT, "true"),
    ("commit.retry.num-retries", "20"),
    ("commit.retry.max-wait-ms", "2000"),
    ("write.parquet.compression-codec", "zstd"),
];

pub(crate) const LAYOUTS: [Layout; 3] = [SURFACE_COVERAGE, TEST_RESULTS, RUNS];

pub(crate) const SURFACE_COVERAGE: Layout = Layout {
    name: "surface_coverage",
    columns: &[
        required("run_id", Text),
        required(TIME, Time),
        required("workspace", Text),
        required("surface_key", Text),
        required("kind", Text),
        required("id", Text),
        required("mode", Text),
        required("verdict", Text),
        optional("reason", Text),
        optional("utfallsrum_covered", Double),
        optional("package", Text),
        optional("place", Text),
        optional("ran", Boolean),
        optional("branches_total", Long),
        optional("branches_taken", Long),
    ],
    partitions: &[TIME],
};

pub(crate) const TEST_RESULTS: Layout = Layout {
    name: "test_results",
    columns: &[
        required("run_id", Text),
        required("repo", Text),
        required("suite", Text),
        required("test_name", Text),
        required("status", Text),
        required("duration_ms", Double),
        required(TIME, Time),
        optional("message", Text),
        optional("aspect", Text),
        optional("metric", Double),
    ],
    partitions: &[TIME],
};

pub(crate) const RUNS: Layout = Layout {
    name: "runs",
    columns: &[
        required("run_id", Text),
        required(TIME, Time),
        required("workspace", Text),
        optional("commit", Text),
        required("scope", Text),
        required(FINGERPRINT, Text),
        required("green", Boolean),
        required("reasons", TextList),
        required("total", Long),
        required("covered", Long),
        required("allowlisted", Long),
        required("gap", Long),
        required("facts_format", Long),
        required("facts", Text),
        optional("sequence", Long),
        optional("provenance", Text),
        optional("files", Text),
        optional("branches_total", Long),
        optional("branches_taken", Long),
    ],
    partitions: &[TIME, FINGERPRINT],
};

/// A table as this version creates it.
pub(crate) struct Layout {
    pub name: &'static str,
    pub(super) columns: &'static [Column],
    /// The columns by which a run is looked up.
    partitions: &'static [&'static str],
}

pub(super) struct Column {
    pub name: &'static str,
    pub kind: Kind,
    pub required: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    TextList,
    Long,
    Double,
    Boolean,
    Time,
}

pub(crate) fn namespace() -> NamespaceIdent {
    NamespaceIdent::new(NAME.to_owned())
}

const fn required(name: &'static str, kind: Kind) -> Column {
    Column {
        name,
        kind,
        required: true,
    }
}

const fn optional(name: &'static str, kind: Kind) -> Column {
    Column {
        required: false,
        ..required(name, kind)
    }
}

impl Layout {
    pub(super) fn creation(&self) -> Result<TableCreation> {
        let fields = (1..).zip(self.columns).map(|(id, column)| {
            let field_type = column.kind.to_type(id + self.columns.len() as i32);
            NestedField::new(id, column.name, field_type, column.required).into()
        });
        let schema = Schema::builder().with_fields(fields).build()?;
        let mut spec = PartitionSpec::builder(schema.clone());
        for &column in self.partitions {
            spec = spec.add_partition_field(column, column, Transform::Identity)?;
        }
        Ok(TableCreation::builder()
            .name(self.name.to_owned())
            .schema(schema)
            .partition_spec(spec.build()?)
            .properties(PROPERTIES.map(|(key, value)| (key.to_owned(), value.to_owned())))
            .build())
    }
}

impl Kind {
    /// The Iceberg type, in which a list's element has the id `element_id`.
    pub fn to_type(self, element_id: i32) -> Type {
        match self {
            Text => PrimitiveType::String.into(),
            Long => PrimitiveType::Long.into(),
            Double => PrimitiveType::Double.into(),
            Boolean => PrimitiveType::Boolean.into(),
            Time => PrimitiveType::Timestamptz.into(),
            TextList => {
                let element = NestedField::list_element(element_id, Text.to_type(0), true);
                Type::List(ListType::new(element.into()))
            }
        }
    }
}
