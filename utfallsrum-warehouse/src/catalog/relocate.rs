//! Rewrites the absolute paths in a table whose folder was moved or copied.
//!
//! We find the files of such a table anyway, but other engines would look in the old place. New
//! metadata is written beside the old and the catalog is switched to it in one step, so a kill
//! leaves the table as it was. Data files stay as they are.

use iceberg::Result;
use iceberg::spec::{
    DataFile, DataFileBuilder, FormatVersion, MAIN_BRANCH, ManifestContentType, ManifestFile,
    ManifestListWriter, ManifestWriterBuilder, SnapshotRef, TableMetadata,
};
use iceberg::table::Table;
use serde_json::json;
use uuid::Uuid;

use super::database;
use super::files::below_warehouse;
use crate::error::{Context, failure};
use crate::table::{delete_all, manifests};

/// Makes `table` name its files under the URI `warehouse`, unless it does already.
pub(super) async fn if_moved(table: &Table, warehouse: String, root: &str) -> Result<()> {
    let relocation = Relocation { table, warehouse };
    let location = table.metadata().location();
    if relocation.uri(location) == location {
        return Ok(());
    }

    let old_manifests = manifests(table).await?;
    let metadata = relocation.metadata(&old_manifests).await?;
    database::replace_metadata(root, table, &metadata).await?;

    let old = table.metadata();
    let obsolete = (old_manifests.iter().map(|file| &*file.manifest_path))
        .chain(old.snapshots().map(|snapshot| snapshot.manifest_list()))
        .chain(old.metadata_log().iter().map(|log| &*log.metadata_file))
        .chain(table.metadata_location());
    delete_all(table, obsolete).await;
    Ok(())
}

struct Relocation<'a> {
    table: &'a Table,
    /// The URI of the folder's new place.
    warehouse: String,
}

impl Relocation<'_> {
    fn uri(&self, old: &str) -> String {
        match below_warehouse(old) {
            Some(rest) => format!("{}{rest}", self.warehouse),
            None => old.to_owned(),
        }
    }

    fn new_file(&self, name: &str) -> Result<String> {
        let folder = self.uri(&self.table.metadata().metadata_location()?);
        Ok(format!("{folder}/{name}-{}.avro", Uuid::now_v7()))
    }

    /// The table's metadata in the new place. Only the current snapshot, which holds every run,
    /// comes along.
    async fn metadata(&self, manifests: &[ManifestFile]) -> Result<TableMetadata> {
        let old = self.table.metadata();
        let mut new = serde_json::to_value(old)?;
        new["location"] = self.uri(old.location()).into();
        for list in [
            "metadata-log",
            "snapshot-log",
            "statistics",
            "partition-statistics",
        ] {
            new[list] = json!([]);
        }
        if let Some(current) = old.current_snapshot() {
            let id = current.snapshot_id();
            let list = self.manifest_list(current, manifests).await?;
            if let Some(snapshots) = new["snapshots"].as_array_mut() {
                snapshots.retain(|snapshot| snapshot["snapshot-id"] == id);
            }
            new["snapshots"][0]["manifest-list"] = list.into();
            new["refs"] = json!({ MAIN_BRANCH: new["refs"][MAIN_BRANCH] });
        }
        Ok(serde_json::from_value(new)?)
    }

    async fn manifest_list(&self, current: &SnapshotRef, old: &[ManifestFile]) -> Result<String> {
        // Only what we write ourselves can be moved. Delete files, which other engines may add, hold
        // absolute paths in their rows, and other format versions lay manifests out differently.
        let is_data = |manifest: &ManifestFile| manifest.content == ManifestContentType::Data;
        if self.table.metadata().format_version() != FormatVersion::V2 || !old.iter().all(is_data) {
            return Err(failure(format!(
                "another engine has changed `{}` so that it cannot be moved; move it back to {}",
                self.table.identifier(),
                self.table.metadata().location()
            )));
        }

        let uri = self.new_file(&format!("snap-{}", current.snapshot_id()))?;
        let mut list = ManifestListWriter::v2(
            self.table.file_io().new_output(&uri)?.writer().await?,
            current.snapshot_id(),
            current.parent_snapshot_id(),
            current.sequence_number(),
        );
        for manifest in old {
            let moved = self.manifest(manifest, current).await?;
            list.add_manifests([moved].into_iter())?;
        }
        list.close().await?;
        Ok(uri)
    }

    async fn manifest(&self, old: &ManifestFile, current: &SnapshotRef) -> Result<ManifestFile> {
        let manifest = self.table.manifest_reader().read(old).await?;
        let (schema, spec) = (
            manifest.metadata().schema(),
            manifest.metadata().partition_spec(),
        );
        let output = self.table.file_io().new_output(self.new_file("moved")?)?;
        let snapshot = Some(current.snapshot_id());
        let mut writer = ManifestWriterBuilder::new(output, snapshot, schema.clone(), spec.clone())
            .build_v2_data();
        for entry in manifest.entries().iter().filter(|entry| entry.is_alive()) {
            writer.add_existing_file(
                self.data_file(entry.data_file(), spec.spec_id())?,
                entry.snapshot_id.unwrap_or(old.added_snapshot_id),
                entry.sequence_number.unwrap_or(old.sequence_number),
                entry.file_sequence_number.or(Some(old.sequence_number)),
            )?;
        }
        writer.write_manifest_file().await
    }

    fn data_file(&self, old: &DataFile, spec_id: i32) -> Result<DataFile> {
        DataFileBuilder::default()
            .file_path(self.uri(old.file_path()))
            .content(old.content_type())
            .file_format(old.file_format())
            .partition_spec_id(spec_id)
            .partition(old.partition().clone())
            .record_count(old.record_count())
            .file_size_in_bytes(old.file_size_in_bytes())
            .value_counts(old.value_counts().clone())
            .null_value_counts(old.null_value_counts().clone())
            .nan_value_counts(old.nan_value_counts().clone())
            .lower_bounds(old.lower_bounds().clone())
            .upper_bounds(old.upper_bounds().clone())
            .build()
            .context("cannot describe a data file")
    }
}
