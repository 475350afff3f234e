//! A shared catalog that speaks Iceberg's REST protocol.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use iceberg::{CatalogBuilder, Result};
use iceberg_catalog_rest::{
    REST_CATALOG_PROP_URI, REST_CATALOG_PROP_WAREHOUSE, RestCatalogBuilder,
};

use super::files::Files;
use super::{Connection, NAME};
use crate::RestUrl;
use crate::environment::{TOKEN_VARIABLE, variable};
use crate::error::{Context, failure};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn open(url: &RestUrl) -> Result<Connection> {
    let mut properties = HashMap::from([(REST_CATALOG_PROP_URI.to_owned(), url.base().to_owned())]);
    if let Some(warehouse) = url.warehouse() {
        properties.insert(REST_CATALOG_PROP_WAREHOUSE.to_owned(), warehouse);
    }
    if let Some(token) = variable(TOKEN_VARIABLE) {
        if url.is_exposed() {
            return Err(failure(format!(
                "{TOKEN_VARIABLE} would cross the network unencrypted; use an https:// URL"
            )));
        }
        properties.insert("token".to_owned(), token);
    }

    let client = reqwest::Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(REQUEST_TIMEOUT)
        .build()
        .context("cannot set up TLS")?;
    let catalog = RestCatalogBuilder::default()
        .with_client(client)
        .with_storage_factory(Arc::new(Files::anywhere()))
        .load(NAME, properties)
        .await?;
    Ok(Connection {
        catalog: Box::new(catalog),
        embedded: None,
    })
}
