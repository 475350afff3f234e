//! Finds what is damaged in an embedded warehouse.
//!
//! The catalog holds nothing but the name of each table's current metadata file, so it can be
//! rebuilt from the tables. Any other file holds runs, and can only be named.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, future, stream};
use iceberg::io::FileIOBuilder;
use iceberg::table::StaticTable;
use iceberg::{Result, TableIdent};
use serde_json::Value;

use super::database;
use super::files::{Files, below_warehouse};
use crate::error::failure;
use crate::table::{LAYOUTS, NAME, manifests, namespace};

/// The tables in the folder, held against the catalog.
pub(super) struct Survey {
    root: String,
    /// Whether the catalog's file is no valid database.
    pub is_corrupt: bool,
    pub tables: Vec<TableFile>,
}

/// A table, and its current metadata file.
pub(super) struct TableFile {
    pub identifier: TableIdent,
    pub metadata: String,
    /// Whether the catalog lacks the table, or knows only an older state of it.
    pub is_lost: bool,
}

impl Survey {
    pub async fn of(root: &str) -> Result<Self> {
        let known = database::metadata_files(root).await?;
        let mut tables = Vec::new();
        for layout in LAYOUTS {
            let current = known.as_ref().and_then(|known| known.get(layout.name));
            // A writer that is killed leaves at most one version that the catalog never saw. That
            // is version 0 for a table that it was creating.
            let uncommitted = current.map_or(Some(0), |file| version(file)?.checked_add(1));
            let folder = Path::new(root).join(NAME).join(layout.name);
            let newer = uncommitted.and_then(|it| newest_metadata(&folder.join("metadata"), it));
            let is_lost = newer.is_some();
            tables.extend(newer.or(current.cloned()).map(|metadata| TableFile {
                identifier: TableIdent::new(namespace(), layout.name.to_owned()),
                metadata,
                is_lost,
            }));
        }
        Ok(Self {
            root: root.to_owned(),
            is_corrupt: known.is_none(),
            tables,
        })
    }

    pub fn needs_repair(&self) -> bool {
        self.is_corrupt || self.tables.iter().any(|table| table.is_lost)
    }

    /// Adds the file and the remedy to an error that a damaged file caused. Iceberg's own errors
    /// seldom name the file, so this reads one file after another until one fails.
    pub async fn explain<T>(&self, result: Result<T>) -> Result<T> {
        let Err(error) = result else {
            return result;
        };
        for table in &self.tables {
            if let Err(uri) = self.read_whole(table).await {
                let file = below_warehouse(&uri).map_or(&*uri, |path| &path[1..]);
                let message = format!(
                    "{file} is damaged or missing; restore it from a backup, \
                     or move the folder away to start a new history"
                );
                return Err(failure(message).with_source(error));
            }
        }
        Err(error)
    }

    /// The error is the URI of the first file that cannot be read.
    async fn read_whole(&self, file: &TableFile) -> std::result::Result<(), String> {
        let io = FileIOBuilder::new(Arc::new(Files::within(&self.root))).build();
        let table = StaticTable::from_metadata_file(&file.metadata, file.identifier.clone(), io);
        let table = table.await.map_err(|_| &file.metadata)?.into_table();
        let Some(snapshot) = table.metadata().current_snapshot() else {
            return Ok(());
        };
        let listed = manifests(&table).await;
        for manifest in listed.map_err(|_| snapshot.manifest_list())? {
            let read = table.manifest_reader().read(&manifest).await;
            read.map_err(|_| &manifest.manifest_path)?;
        }
        let tasks = async { table.scan().build()?.plan_files().await };
        let mut tasks = tasks.await.map_err(|_| &file.metadata)?;
        while let Ok(Some(task)) = tasks.try_next().await {
            let uri = task.data_file_path().to_owned();
            let task = stream::once(future::ok(task)).boxed();
            let rows = table.reader_builder().build().read(task);
            let rows = rows.map_err(|_| &uri)?.stream();
            let read = rows.try_for_each(|_| future::ok(())).await;
            read.map_err(|_| uri)?;
        }
        Ok(())
    }
}

/// The 12 of `…/00012-UUID.metadata.json`.
fn version(file: &str) -> Option<u64> {
    let name = file.rsplit(['/', '\\']).next()?;
    let (number, _) = name.strip_suffix(".metadata.json")?.split_once('-')?;
    number.parse().ok()
}

/// The newest metadata file in `folder`, if its version is above `above`.
fn newest_metadata(folder: &Path, above: u64) -> Option<String> {
    let paths = fs::read_dir(folder).ok()?.flatten().map(|file| file.path());
    let files = paths.filter_map(|path| path.into_os_string().into_string().ok());
    // Two files share a version if a writer was killed, and then the later one was committed.
    let updated = |file: &str| {
        let metadata: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        metadata["last-updated-ms"].as_i64()
    };
    let newer = files.filter(|file| version(file) > Some(above));
    newer.max_by_key(|file| (version(file), updated(file)))
}
