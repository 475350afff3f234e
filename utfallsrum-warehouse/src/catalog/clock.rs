//! Undoes the work of a clock that was ahead.
//!
//! Iceberg refuses a commit that is dated more than a minute before the last one. One run from a
//! machine whose clock is a day ahead would thus block every other machine for a day. In a folder we
//! correct the dates. A REST catalog does not allow that, so there the next commit is dated ahead too.

use std::time::{SystemTime, UNIX_EPOCH};

use iceberg::Result;
use iceberg::table::Table;
use serde_json::Value;

use super::database;
use crate::table::delete_all;

/// Half of what Iceberg tolerates.
const TOLERANCE_MS: i64 = 30_000;

fn now_ms() -> i64 {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    now.unwrap_or_default().as_millis() as i64
}

/// Whether Iceberg might refuse a commit that is dated now.
pub(super) fn is_far_ahead(table: &Table) -> bool {
    table.metadata().last_updated_ms() > now_ms() + TOLERANCE_MS
}

/// Dates what `table`'s metadata has in the future at the present. The rows keep their times.
pub(super) async fn rewind_if_ahead(table: &Table, root: &str) -> Result<()> {
    let now = now_ms();
    if table.metadata().last_updated_ms() <= now {
        return Ok(());
    }
    let rewind = |time: &mut Value| *time = time.as_i64().map(|time| time.min(now)).into();
    let mut metadata = serde_json::to_value(table.metadata())?;
    rewind(&mut metadata["last-updated-ms"]);
    for list in ["snapshots", "snapshot-log", "metadata-log"] {
        let entries = metadata.get_mut(list).and_then(Value::as_array_mut);
        for entry in entries.into_iter().flatten() {
            rewind(&mut entry["timestamp-ms"]);
        }
    }
    database::replace_metadata(root, table, &serde_json::from_value(metadata)?).await?;
    delete_all(table, table.metadata_location().into_iter()).await;
    Ok(())
}
