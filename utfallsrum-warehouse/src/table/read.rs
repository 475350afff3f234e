//! Scans that open few files, however many runs are stored.
//!
//! Each run adds a manifest to each table. The tables are partitioned by the run's time, so a
//! filter on it is settled in the manifest list, and only the manifests that it admits are read.

use futures::TryStreamExt;
use iceberg::expr::{Predicate, Reference};
use iceberg::spec::{Datum, ManifestFile};
use iceberg::table::Table;
use iceberg::{Catalog, ErrorKind, Result, TableIdent};
use serde::de::DeserializeOwned;

use super::arrow::from_batch;
use super::layout::{TIME, namespace};

/// The table called `name`, if it exists.
pub(crate) async fn load(catalog: &dyn Catalog, name: &str) -> Result<Option<Table>> {
    let identifier = TableIdent::new(namespace(), name.to_owned());
    match catalog.load_table(&identifier).await {
        Err(error) if error.kind() == ErrorKind::TableNotFound => Ok(None),
        loaded => loaded.map(Some),
    }
}

pub(crate) fn equals(column: &str, text: &str) -> Predicate {
    Reference::new(column).equal_to(Datum::string(text))
}

pub(crate) fn stored_at(ts_micros: i64) -> Predicate {
    Reference::new(TIME).equal_to(Datum::timestamptz_micros(ts_micros))
}

pub(crate) fn since(ts_micros: i64) -> Predicate {
    Reference::new(TIME).greater_than_or_equal_to(Datum::timestamptz_micros(ts_micros))
}

/// The rows that pass `filter`, in no order, with those of `columns` that the table has.
pub(crate) async fn scan<Row: DeserializeOwned>(
    table: &Table,
    columns: &[&str],
    filter: Predicate,
) -> Result<Vec<Row>> {
    let Some(snapshot) = table.metadata().current_snapshot() else {
        return Ok(Vec::new());
    };
    let schema = snapshot.schema(table.metadata())?;
    let present = (columns.iter()).filter(|name| schema.field_by_name(name).is_some());
    let scan = table.scan().select(present).with_filter(filter).build()?;

    let mut batches = scan.to_arrow().await?;
    let mut rows = Vec::new();
    while let Some(batch) = batches.try_next().await? {
        rows.extend(from_batch(&batch)?);
    }
    Ok(rows)
}

/// Like [`scan`], but it may stop once it has the newest `count` rows.
pub(crate) async fn newest<Row: DeserializeOwned>(
    table: &Table,
    columns: &[&str],
    filter: Predicate,
    count: usize,
) -> Result<Vec<Row>> {
    let times = append_times(table).await?;
    let mut rows = Vec::new();
    let mut unread = filter;
    let mut depth = count.max(1);
    // Scans ever older spans of time, each with twice as many runs. The spans adjoin and the last is
    // open-ended, so no row is missed even if `times` is incomplete.
    while let Some(&start) = times.get(depth - 1) {
        rows.extend(scan(table, columns, unread.clone().and(since(start))).await?);
        if rows.len() >= count {
            return Ok(rows);
        }
        unread = unread.and(since(start).negate());
        depth *= 2;
    }
    rows.extend(scan(table, columns, unread).await?);
    Ok(rows)
}

/// The manifests of the table as it is now.
pub(crate) async fn manifests(table: &Table) -> Result<Vec<ManifestFile>> {
    let Some(snapshot) = table.metadata().current_snapshot() else {
        return Ok(Vec::new());
    };
    let list = table.manifest_list_reader(snapshot).load().await?;
    Ok(list.consume_entries().into_iter().collect())
}

/// The latest time in each manifest that is partitioned by time, newest first.
async fn append_times(table: &Table) -> Result<Vec<i64>> {
    let time = |manifest: &ManifestFile| {
        let spec = (table.metadata()).partition_spec_by_id(manifest.partition_spec_id)?;
        let position = (spec.fields().iter()).position(|field| field.name == TIME)?;
        let summary = manifest.partitions.as_ref()?.get(position)?;
        let greatest = summary.upper_bound.as_ref()?.as_slice();
        Some(i64::from_le_bytes(greatest.try_into().ok()?))
    };
    let mut times: Vec<i64> = manifests(table).await?.iter().filter_map(time).collect();
    times.sort_unstable_by(|a, b| b.cmp(a));
    Ok(times)
}
