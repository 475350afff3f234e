//! The embedded catalog: a SQLite file beside the tables, behind a file lock.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use iceberg::{CatalogBuilder, Result};
use iceberg_catalog_sql::{SqlBindStyle, SqlCatalogBuilder};
use url::form_urlencoded::byte_serialize;

use super::files::Files;
use super::{Connection, NAME, relocate};
use crate::error::{Context, failure};
use crate::table::LAYOUTS;

const DATABASE: &str = "catalog.db";
const LOCK: &str = "catalog.lock";

/// Ignores only our own files, since the user may keep other things in the folder.
const GITIGNORE: &str = "/.gitignore\n/catalog.db*\n/catalog.lock\n/utfallsrum/\n";

/// How long to wait for another process to release the lock.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) async fn open_for_writing(folder: &Path) -> Result<Connection> {
    fs::create_dir_all(folder).context("cannot create the folder")?;
    let lock = File::create(folder.join(LOCK)).context(format!("cannot write {LOCK}"))?;
    wait_for(|| lock.try_lock()).await?;
    ignore_in_git(folder).context("cannot write .gitignore")?;

    let root = canonical(folder)?;
    let connection = open(&root, Some(lock)).await?;
    for layout in LAYOUTS {
        if let Some(table) = connection.table(layout.name).await? {
            relocate::if_moved(&table, warehouse_uri(&root), &database_url(&root)).await?;
        }
    }
    Ok(connection)
}

pub(super) async fn open_for_reading(folder: &Path) -> Result<Option<Connection>> {
    if !fs::exists(folder.join(DATABASE)).context("cannot open the folder")? {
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
    open(&canonical(folder)?, lock).await.map(Some)
}

async fn open(root: &str, lock: Option<File>) -> Result<Connection> {
    let catalog = SqlCatalogBuilder::default()
        .uri(database_url(root))
        .warehouse_location(warehouse_uri(root))
        .sql_bind_style(SqlBindStyle::QMark)
        .prop("pool.max-connections", "1")
        .with_storage_factory(Arc::new(Files::within(root)))
        .load(NAME, HashMap::new())
        .await
        .context(format!("cannot open {DATABASE}"))?;
    Ok(Connection {
        catalog: Box::new(catalog),
        _lock: lock,
    })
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

/// The URL of the SQLite file, in which `?` and `%` must be escaped.
fn database_url(root: &str) -> String {
    let escaped: String = byte_serialize(root.as_bytes()).collect();
    let escaped = escaped.replace('+', "%20");
    format!("sqlite:{escaped}/{DATABASE}?mode=rwc")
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
