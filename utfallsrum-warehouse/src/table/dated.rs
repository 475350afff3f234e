//! An append whose snapshot is dated by the table and not by this machine's clock.
//!
//! Iceberg's `Transaction` always takes the clock, and refuses the result if the table's last commit
//! is more than a minute later. It offers no other way to build a commit, so this does it by hand.

use iceberg::spec::{
    DataFile, MAIN_BRANCH, ManifestListWriter, ManifestWriterBuilder, Operation, Snapshot,
    SnapshotReference, SnapshotRetention, Summary,
};
use iceberg::table::Table;
use iceberg::{Result, TableRequirement, TableUpdate};
use iceberg_catalog_rest::CommitTableRequest;
use uuid::Uuid;

use super::read::manifests;

/// Writes the manifests that add `files` to `table`, and gives the request that commits them.
pub(crate) async fn dated_append(table: &Table, files: &[DataFile]) -> Result<CommitTableRequest> {
    let (metadata, io, name) = (table.metadata(), table.file_io(), Uuid::now_v7());
    let id = (name.as_u64_pair().1 >> 1) as i64;
    let (parent, sequence) = (
        metadata.current_snapshot_id(),
        metadata.next_sequence_number(),
    );
    let folder = metadata.metadata_location()?;

    let output = io.new_output(format!("{folder}/{name}-m0.avro"))?;
    let (schema, spec) = (metadata.current_schema(), metadata.default_partition_spec());
    let manifest = ManifestWriterBuilder::new(output, Some(id), schema.clone(), (**spec).clone());
    let mut manifest = manifest.build_v2_data();
    for file in files {
        manifest.add_file(file.clone(), sequence)?;
    }
    let mut all = manifests(table).await?;
    all.push(manifest.write_manifest_file().await?);

    let uri = format!("{folder}/snap-{id}-0-{name}.avro");
    let output = io.new_output(&uri)?.writer().await?;
    let mut list = ManifestListWriter::v2(output, id, parent, sequence);
    list.add_manifests(all.into_iter())?;
    list.close().await?;

    let snapshot = Snapshot::builder()
        .with_manifest_list(uri)
        .with_snapshot_id(id)
        .with_parent_snapshot_id(parent)
        .with_sequence_number(sequence)
        .with_schema_id(metadata.current_schema_id())
        .with_timestamp_ms(metadata.last_updated_ms() + 1)
        .with_summary(Summary {
            operation: Operation::Append,
            additional_properties: Default::default(),
        })
        .build();
    Ok(CommitTableRequest {
        identifier: Some(table.identifier().clone()),
        requirements: vec![TableRequirement::RefSnapshotIdMatch {
            r#ref: MAIN_BRANCH.to_owned(),
            snapshot_id: parent,
        }],
        updates: vec![
            TableUpdate::AddSnapshot { snapshot },
            TableUpdate::SetSnapshotRef {
                ref_name: MAIN_BRANCH.to_owned(),
                reference: SnapshotReference::new(id, SnapshotRetention::branch(None, None, None)),
            },
        ],
    })
}
