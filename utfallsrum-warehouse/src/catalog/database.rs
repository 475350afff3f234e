//! The embedded catalog's SQLite file, for what Iceberg's `Catalog` trait cannot do with it.
//!
//! The table `iceberg_tables` is the layout that all of Iceberg's SQL catalogs share.

use std::collections::HashMap;
use std::path::Path;

use iceberg::spec::TableMetadata;
use iceberg::table::Table;
use iceberg::{MetadataLocation, Result};
use sqlx::{AnyConnection, Connection};
use url::form_urlencoded::byte_serialize;

use crate::error::Context;
use crate::table::NAME;

pub(super) const DATABASE: &str = "catalog.db";

/// SQLite's result code for a missing table, among other faults of a statement.
const SQLITE_ERROR: &str = "1";

/// SQLite's result codes for a malformed database, and for a file that is no database.
const SQLITE_CORRUPT: [&str; 2] = ["11", "26"];

/// The URL of the SQLite file, in which `?` and `%` must be escaped.
pub(super) fn url(root: &str) -> String {
    let escaped: String = byte_serialize(root.as_bytes()).collect();
    let escaped = escaped.replace('+', "%20");
    format!("sqlite:{escaped}/{DATABASE}?mode=rwc")
}

/// The current metadata file of each table that the catalog knows, or `None` if it is corrupt.
pub(super) async fn metadata_files(root: &str) -> Result<Option<HashMap<String, String>>> {
    if !Path::new(root).join(DATABASE).exists() {
        return Ok(Some(HashMap::new()));
    }
    let query = "SELECT table_name, metadata_location FROM iceberg_tables
                 WHERE catalog_name = ? AND table_namespace = ?";
    let rows = async {
        let mut database = connect(root).await?;
        let query = sqlx::query_as(query).bind(NAME).bind(NAME);
        let rows = query.fetch_all(&mut database).await;
        database.close().await.and(rows)
    };
    let rows = rows.await;
    let error = rows.as_ref().err().and_then(sqlx::Error::as_database_error);
    match error.and_then(|error| error.code()).as_deref() {
        Some(SQLITE_ERROR) => return Ok(Some(HashMap::new())),
        Some(code) if SQLITE_CORRUPT.contains(&code) => return Ok(None),
        _ => {}
    }
    let rows = rows.context(format!("cannot open {DATABASE}"))?;
    Ok(Some(rows.into_iter().collect()))
}

/// Writes new metadata for `table`, and points the catalog at it in one step. The `Catalog` trait
/// would need two, dropping the table and registering it again.
pub(super) async fn replace_metadata(root: &str, table: &Table, new: &TableMetadata) -> Result<()> {
    let file: MetadataLocation = table.metadata_location_result()?.parse()?;
    let file = file.with_next_version().try_with_new_metadata(new)?;
    new.write_to(table.file_io(), &file).await?;

    let query = "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = NULL
                 WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";
    let switch = async {
        let mut database = connect(root).await?;
        let query = sqlx::query(query).bind(file.to_string()).bind(NAME);
        let query = query.bind(NAME).bind(table.identifier().name());
        query.execute(&mut database).await?;
        database.close().await
    };
    switch.await.context(format!("cannot update {DATABASE}"))
}

async fn connect(root: &str) -> sqlx::Result<AnyConnection> {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(&url(root)).await
}
