//! The storage under every table. It picks the disk or S3 by a file's URI, keeps an embedded
//! warehouse within its own folder, and syncs each local file before a commit can name it.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::BoxStream;
use iceberg::Result;
use iceberg::io::{
    FileMetadata, FileRead, FileWrite, InputFile, LocalFsStorage, OutputFile, Storage,
    StorageConfig, StorageFactory,
};
use serde::{Deserialize, Serialize};

use super::NAME;
use crate::error::failure;
use crate::table::LAYOUTS;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Files {
    /// The folder of an embedded warehouse.
    root: Option<String>,
    /// What the catalog says about storage, credentials included.
    properties: HashMap<String, String>,
}

impl Files {
    /// Finds the tables' files under `root`, wherever the folder was when they were written.
    pub fn within(root: &str) -> Self {
        let (root, properties) = (Some(root.to_owned()), HashMap::new());
        Self { root, properties }
    }

    /// Uses each URI as it is written.
    pub fn anywhere() -> Self {
        Self::default()
    }

    /// The storage that holds `uri`, and the file's name there.
    fn route(&self, uri: &str) -> Result<(Arc<dyn Storage>, String)> {
        if let (Some(root), Some(rest)) = (&self.root, below_warehouse(uri)) {
            return Ok((Arc::new(LocalFsStorage), format!("{root}{rest}")));
        }
        match uri.split_once("://") {
            None => Ok((Arc::new(LocalFsStorage), uri.to_owned())),
            Some(("file", path)) => Ok((Arc::new(LocalFsStorage), path.to_owned())),
            #[cfg(feature = "s3")]
            Some(("s3" | "s3a", _)) => Ok((super::s3::storage(&self.properties)?, uri.to_owned())),
            #[cfg(not(feature = "s3"))]
            Some(("s3" | "s3a", _)) => Err(failure(
                "the tables are in S3, which needs `cargo install cargo-utfallsrum --features s3`",
            )),
            Some((scheme, _)) => Err(failure(format!(
                "the tables are in `{scheme}://` storage; only S3 and files are supported"
            ))),
        }
    }
}

/// The end of a URI in an embedded warehouse, from `/utfallsrum/<table>` on.
pub(super) fn below_warehouse(uri: &str) -> Option<&str> {
    let padded = format!("{uri}/");
    let starts = LAYOUTS.map(|table| padded.rfind(&format!("/{NAME}/{}/", table.name)));
    Some(&uri[starts.into_iter().max()??..])
}

/// Makes a new file's name survive a power cut. Not every system can sync a folder.
fn sync_folder_of(path: &str) {
    if let Some(Ok(folder)) = Path::new(path).parent().map(std::fs::File::open) {
        let _ = folder.sync_all();
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut files = f.debug_struct("Files");
        files.field("root", &self.root).finish_non_exhaustive()
    }
}

#[typetag::serde(name = "UtfallsrumFiles")]
impl StorageFactory for Files {
    fn build(&self, config: &StorageConfig) -> Result<Arc<dyn Storage>> {
        Ok(Arc::new(Self {
            root: self.root.clone(),
            properties: config.props().clone(),
        }))
    }
}

#[async_trait]
#[typetag::serde(name = "UtfallsrumFiles")]
impl Storage for Files {
    async fn exists(&self, uri: &str) -> Result<bool> {
        let (storage, path) = self.route(uri)?;
        storage.exists(&path).await
    }

    async fn metadata(&self, uri: &str) -> Result<FileMetadata> {
        let (storage, path) = self.route(uri)?;
        storage.metadata(&path).await
    }

    async fn read(&self, uri: &str) -> Result<Bytes> {
        let (storage, path) = self.route(uri)?;
        storage.read(&path).await
    }

    async fn reader(&self, uri: &str) -> Result<Box<dyn FileRead>> {
        let (storage, path) = self.route(uri)?;
        storage.reader(&path).await
    }

    /// Goes through a writer, since the local storage syncs a file only when its writer is closed.
    async fn write(&self, uri: &str, bytes: Bytes) -> Result<()> {
        let mut writer = self.writer(uri).await?;
        writer.write(bytes).await?;
        writer.close().await.map(drop)
    }

    async fn writer(&self, uri: &str) -> Result<Box<dyn FileWrite>> {
        let (storage, path) = self.route(uri)?;
        let writer = storage.writer(&path).await?;
        if !path.contains("://") {
            sync_folder_of(&path);
        }
        Ok(writer)
    }

    async fn delete(&self, uri: &str) -> Result<()> {
        let (storage, path) = self.route(uri)?;
        storage.delete(&path).await
    }

    async fn delete_prefix(&self, uri: &str) -> Result<()> {
        let (storage, path) = self.route(uri)?;
        storage.delete_prefix(&path).await
    }

    async fn delete_stream(&self, mut uris: BoxStream<'static, String>) -> Result<()> {
        while let Some(uri) = uris.next().await {
            self.delete(&uri).await?;
        }
        Ok(())
    }

    fn new_input(&self, uri: &str) -> Result<InputFile> {
        Ok(InputFile::new(Arc::new(self.clone()), uri.to_owned()))
    }

    fn new_output(&self, uri: &str) -> Result<OutputFile> {
        Ok(OutputFile::new(Arc::new(self.clone()), uri.to_owned()))
    }
}
