//! Opens the catalog that a [`Location`] names.

mod clock;
mod damage;
mod database;
mod files;
mod folder;
mod relocate;
mod rest;
#[cfg(feature = "s3")]
mod s3;

use std::fs::File;

use iceberg::table::Table;
use iceberg::{Catalog, Result};
use serde::Serialize;

use self::damage::Survey;
use crate::Location;
use crate::table::{self, Layout, NAME, namespace};

/// Tells the user of damage that was worked around.
pub(crate) type Warn = dyn Fn(&str) + Send + Sync;

/// An open catalog. An embedded one stays locked until this is dropped.
pub(crate) struct Connection {
    catalog: Box<dyn Catalog>,
    /// For a folder: what was found in it, and its lock.
    embedded: Option<(Survey, Option<File>)>,
    /// For a REST catalog: the way to commit past a clock that was ahead.
    rest: Option<rest::Endpoint>,
}

impl Connection {
    /// Opens the catalog, and creates it and the namespace if need be.
    pub async fn for_writing(location: &Location, warn: &Warn) -> Result<Self> {
        let connection = match location {
            Location::Folder(folder) => folder::open_for_writing(folder, warn).await?,
            Location::Rest(url) => rest::open(url).await?,
        };
        let catalog = &connection.catalog;
        if !catalog.namespace_exists(&namespace()).await? {
            let created = catalog
                .create_namespace(&namespace(), Default::default())
                .await;
            // Another machine may have been first.
            if created.is_err() && !catalog.namespace_exists(&namespace()).await? {
                created?;
            }
        }
        Ok(connection)
    }

    /// Opens the catalog if there is one, and changes nothing.
    pub async fn for_reading(location: &Location, warn: &Warn) -> Result<Option<Self>> {
        match location {
            Location::Folder(folder) => folder::open_for_reading(folder, warn).await,
            Location::Rest(url) => rest::open(url).await.map(Some),
        }
    }

    /// Adds `rows` to a table in one commit.
    pub async fn append(&self, layout: &Layout, rows: &[impl Serialize]) -> Result<()> {
        let catalog = &*self.catalog;
        let (table, files) = table::write_rows(catalog, layout, rows).await?;
        match &self.rest {
            _ if files.is_empty() => Ok(()),
            Some(rest) if clock::is_far_ahead(&table) => rest.append(catalog, table, &files).await,
            _ => table::commit(catalog, &table, files).await,
        }
    }

    /// Names the file and the remedy, if `result` is an error that a damaged file caused.
    pub async fn explain<T>(&self, result: Result<T>) -> Result<T> {
        match &self.embedded {
            Some((survey, _)) => survey.explain(result).await,
            None => result,
        }
    }

    /// The table called `name`, if it exists.
    pub async fn table(&self, name: &str) -> Result<Option<Table>> {
        table::load(&*self.catalog, name).await
    }
}
