//! The embedded catalog: a SQLite file beside the tables, behind a file lock.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use iceberg::memory::{MEMORY_CATALOG_WAREHOUSE, MemoryCatalogBuilder};
use iceberg::{Catalog, CatalogBuilder, Result};
use iceberg_catalog_sql::{SqlBindStyle, SqlCatalogBuilder};

use super::damage::{Survey, TableFile};
use super::database::{self, DATABASE};
use super::files::Files;
use super::{Connection, Warn, clock, relocate};
use crate::error::{Context, failure};
use crate::table::{self, LAYOUTS, NAME, namespace};

const LOCK: &str = "catalog.lock";
const LOST: &str = "was missing, damaged or out of date";

/// Ignores only our own files, since the user may keep other things in the folder.
const GITIGNORE: &str = "/.gitignore\n/catalog.db*\n/catalog.lock\n/utfallsrum/\n";

/// How long to wait for another process to release the lock.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) async fn open_for_writing(folder: &Path, warn: &Warn) -> Result<Connection> {
    fs::create_dir_all(folder).context("cannot create the folder")?;
    let lock = File::create(folder.join(LOCK)).context(format!("cannot write {LOCK}"))?;
    wait_for(|| lock.try_lock()).await?;
    ignore_in_git(folder).context("cannot write .gitignore")?;

    let root = canonical(folder)?;
    let survey = Survey::of(&root).await?;
    if survey.is_corrupt {
        let aside = folder.join(format!("{DATABASE}.damaged"));
        fs::rename(folder.join(DATABASE), aside).context(format!("cannot move {DATABASE}"))?;
    }
    let catalog = open(&root).await?;
    let prepare = async {
        if survey.needs_repair() {
            register(&*catalog, survey.tables.iter().filter(|it| it.is_lost)).await?;
            warn(&format!(
                "{DATABASE} {LOST}, and has been rebuilt from the tables"
            ));
        }
        for layout in LAYOUTS {
            if let Some(table) = table::load(&*catalog, layout.name).await? {
                clock::rewind_if_ahead(&table, &root).await?;
            }
            if let Some(table) = table::load(&*catalog, layout.name).await? {
                relocate::if_moved(&table, warehouse_uri(&root), &root).await?;
            }
        }
        Ok(())
    };
    survey.explain(prepare.await).await?;
    let embedded = Some((survey, Some(lock)));
    Ok(Connection {
        catalog,
        embedded,
        rest: None,
    })
}

pub(super) async fn open_for_reading(folder: &Path, warn: &Warn) -> Result<Option<Connection>> {
    if !fs::exists(folder).context("cannot open the folder")? {
        return Ok(None);
    }
    // Copying a warehouse may drop the empty lock file. A writer would have created it again, so
    // without it there is no writer to wait for.
    let lock = match File::open(folder.join(LOCK)) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        opened => Some(opened.context(format!("cannot open {LOCK}"))?),
    };
    if let Some(lock) = &lock {
        wait_for(|| lock.try_lock_shared()).await?;
    }

    // A reader may not be allowed to write, so its catalog is a copy in memory.
    let root = canonical(folder)?;
    let survey = Survey::of(&root).await?;
    let properties = [(MEMORY_CATALOG_WAREHOUSE.to_owned(), warehouse_uri(&root))];
    let catalog = MemoryCatalogBuilder::default()
        .with_storage_factory(Arc::new(Files::within(&root)))
        .load(NAME, properties.into())
        .await?;
    (catalog.create_namespace(&namespace(), HashMap::new())).await?;
    survey
        .explain(register(&catalog, &survey.tables).await)
        .await?;
    if survey.needs_repair() {
        warn(&format!(
            "{DATABASE} {LOST}, so the tables were read without it; the next stored run rebuilds it"
        ));
    }
    let (catalog, embedded) = (Box::new(catalog), Some((survey, lock)));
    Ok(Some(Connection {
        catalog,
        embedded,
        rest: None,
    }))
}

async fn open(root: &str) -> Result<Box<dyn Catalog>> {
    let catalog = SqlCatalogBuilder::default()
        .uri(database::url(root))
        .warehouse_location(warehouse_uri(root))
        .sql_bind_style(SqlBindStyle::QMark)
        .prop("pool.max-connections", "1")
        .with_storage_factory(Arc::new(Files::within(root)))
        .load(NAME, HashMap::new())
        .await
        .context(format!("cannot open {DATABASE}"))?;
    Ok(Box::new(catalog))
}

/// Makes the catalog name these metadata files. Dropping a table deletes none of its files.
async fn register(
    catalog: &dyn Catalog,
    tables: impl IntoIterator<Item = &TableFile>,
) -> Result<()> {
    for table in tables {
        let (identifier, metadata) = (&table.identifier, table.metadata.clone());
        if catalog.table_exists(identifier).await? {
            catalog.drop_table(identifier).await?;
        }
        catalog.register_table(identifier, metadata).await?;
    }
    Ok(())
}

async fn wait_for(try_lock: impl Fn() -> std::result::Result<(), TryLockError>) -> Result<()> {
    let start = Instant::now();
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            Err(TryLockError::WouldBlock) => {
                let seconds = PATIENCE.as_secs();
                let message = format!("another process has held {LOCK} for {seconds} seconds");
                return Err(failure(message));
            }
            result => return result.context(format!("cannot lock {LOCK}")),
        }
    }
}

fn ignore_in_git(folder: &Path) -> io::Result<()> {
    let path = folder.join(".gitignore");
    // An empty file is written again: a full disk or a kill can leave one.
    if fs::metadata(&path).is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    fs::write(path, GITIGNORE)
}

fn canonical(folder: &Path) -> Result<String> {
    let path = fs::canonicalize(folder).context("cannot open the folder")?;
    let text = path.to_str();
    let text = text.ok_or_else(|| failure("Iceberg needs a path that is valid UTF-8"))?;
    // After this prefix, Windows would not take `/` for a separator.
    Ok(text.trim_start_matches(r"\\?\").to_owned())
}

/// The folder's location as it is written into Iceberg's metadata. Query engines do not unescape a
/// `file:` URI, but they do cut it at `?` or `#`. A path with either is thus written bare.
fn warehouse_uri(root: &str) -> String {
    if root.starts_with('/') && !root.contains(['?', '#']) {
        format!("file://{root}")
    } else {
        root.to_owned()
    }
}
