//! Appends to a table, which is first created or given the columns that it lacks.

use std::collections::HashSet;

use arrow_array::RecordBatch;
use iceberg::arrow::RecordBatchPartitionSplitter;
use iceberg::spec::{DataFile, Struct, TableMetadata, Type};
use iceberg::table::Table;
use iceberg::transaction::{AddColumn, ApplyTransactionAction, Transaction};
use iceberg::writer::file_writer::{FileWriter, FileWriterBuilder, ParquetWriterBuilder};
use iceberg::{Catalog, Result};
use serde::Serialize;
use uuid::Uuid;

use super::arrow::to_batch;
use super::layout::{Column, DELETE_AFTER_COMMIT, Layout, namespace};
use super::read::load;
use crate::error::{Context, failure};

/// Writes `rows` to data files of the table, which do not count until they are committed.
pub(crate) async fn write_rows(
    catalog: &dyn Catalog,
    layout: &Layout,
    rows: &[impl Serialize],
) -> Result<(Table, Vec<DataFile>)> {
    let table = open_or_create(catalog, layout).await?;
    let table = add_missing_columns(catalog, layout, table).await?;
    if rows.is_empty() {
        return Ok((table, Vec::new()));
    }

    let batch = to_batch(table.metadata().current_schema(), rows)?;
    let mut files = Vec::new();
    for (partition, batch) in partitions(table.metadata(), batch)? {
        files.extend(write_parquet(&table, partition, &batch).await?);
    }
    Ok((table, files))
}

/// Adds `files` to the table in one commit.
pub(crate) async fn commit(
    catalog: &dyn Catalog,
    table: &Table,
    files: Vec<DataFile>,
) -> Result<()> {
    let mut transaction = Transaction::new(table);
    // Expiry must come before the append. After it, the transaction would require the catalog to
    // have the new snapshot already.
    if table.metadata().table_properties().gc_enabled()? {
        transaction = transaction.expire_snapshots().apply(transaction)?;
    }
    // The files have fresh UUIDs, and checking for duplicates would read every manifest.
    let append = transaction.fast_append().with_check_duplicate(false);
    let transaction = append.add_data_files(files).apply(transaction)?;
    let committed = transaction.commit(catalog).await?;
    delete_expired(table, &committed).await;
    Ok(())
}

async fn open_or_create(catalog: &dyn Catalog, layout: &Layout) -> Result<Table> {
    if let Some(table) = load(catalog, layout.name).await? {
        return Ok(table);
    }
    match catalog.create_table(&namespace(), layout.creation()?).await {
        Ok(table) => Ok(table),
        // Another machine may have been first.
        Err(error) => load(catalog, layout.name).await?.ok_or(error),
    }
}

async fn add_missing_columns(
    catalog: &dyn Catalog,
    layout: &Layout,
    table: Table,
) -> Result<Table> {
    let missing = missing_columns(layout, &table)?;
    if missing.is_empty() {
        return Ok(table);
    }
    let transaction = Transaction::new(&table);
    let mut update = transaction.update_schema();
    for column in missing {
        update = update.add_column(AddColumn::optional(column.name, column.kind.to_type(0)));
    }
    let transaction = update.apply(transaction)?;
    let committed = transaction.commit(catalog).await;
    // Another machine may have been first. And only a table that is loaded has the endpoint and
    // the keys that a REST catalog gives out for it: the one that a commit returns has not.
    match load(catalog, layout.name).await? {
        Some(table) if missing_columns(layout, &table)?.is_empty() => Ok(table),
        _ => committed,
    }
}

/// The optional columns that the table lacks. Any other difference means that it is not ours.
fn missing_columns(layout: &Layout, table: &Table) -> Result<Vec<&'static Column>> {
    let mut missing = Vec::new();
    for column in layout.columns {
        let expected = column.kind.to_type(0);
        match table.metadata().current_schema().field_by_name(column.name) {
            None if !column.required => missing.push(column),
            Some(field) if same_shape(&field.field_type, &expected) => {}
            _ => {
                let (table, column) = (table.identifier(), column.name);
                let message = format!("`{table}` has no column `{column}` of type {expected}");
                return Err(failure(message));
            }
        }
    }
    Ok(missing)
}

/// Whether two types are equal but for the ids within them.
fn same_shape(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::List(a), Type::List(b)) => a.element_field.field_type == b.element_field.field_type,
        _ => a == b,
    }
}

/// Splits rows by the table's current partitioning, which its owners may have changed from ours.
fn partitions(table: &TableMetadata, batch: RecordBatch) -> Result<Vec<(Struct, RecordBatch)>> {
    let (schema, spec) = (table.current_schema(), table.default_partition_spec());
    if spec.is_unpartitioned() {
        let nulls = spec.fields().iter().map(|_| None).collect();
        return Ok(vec![(nulls, batch)]);
    }
    let splitter =
        RecordBatchPartitionSplitter::try_new_with_computed_values(schema.clone(), spec.clone())?;
    let parts = splitter.split(&batch)?.into_iter();
    Ok(parts
        .map(|(key, rows)| (key.data().clone(), rows))
        .collect())
}

async fn write_parquet(
    table: &Table,
    partition: Struct,
    batch: &RecordBatch,
) -> Result<Vec<DataFile>> {
    let metadata = table.metadata();
    let uri = format!("{}/data/{}.parquet", metadata.location(), Uuid::now_v7());
    let schema = metadata.current_schema().clone();
    let builder =
        ParquetWriterBuilder::from_table_properties(&metadata.table_properties(), schema)?;
    let mut writer = builder.build(table.file_io().new_output(uri)?).await?;
    writer.write(batch).await?;

    let files = writer.close().await?.into_iter().map(|mut file| {
        file.partition(partition.clone())
            .partition_spec_id(metadata.default_partition_spec_id())
            .build()
            .context("cannot describe a data file")
    });
    files.collect()
}

/// Deletes the manifest lists and metadata files that a commit made obsolete. Each of them lists
/// all earlier runs, so keeping them would make the table grow with the square of its runs.
async fn delete_expired(before: &Table, after: &Table) {
    let properties = after.metadata().properties();
    if (properties.get(DELETE_AFTER_COMMIT)).is_some_and(|setting| setting == "true") {
        let (old, kept) = (listings(before), listings(after));
        // Only `before` was loaded, and so has a REST catalog's endpoint and keys for the table.
        delete_all(before, old.difference(&kept).copied()).await;
    }
}

fn listings(table: &Table) -> HashSet<&str> {
    let metadata = table.metadata();
    let lists = metadata.snapshots().map(|it| it.manifest_list());
    let earlier = metadata.metadata_log().iter().map(|it| &*it.metadata_file);
    lists.chain(earlier).collect()
}

/// Deletes files that nothing refers to. Errors are ignored: a leftover only takes space.
pub(crate) async fn delete_all(table: &Table, uris: impl Iterator<Item = &str>) {
    for uri in uris {
        let _ = table.file_io().delete(uri).await;
    }
}
