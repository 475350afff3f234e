//! A shared catalog that speaks Iceberg's REST protocol.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use iceberg::spec::DataFile;
use iceberg::table::Table;
use iceberg::{Catalog, CatalogBuilder, Result};
use iceberg_catalog_rest::{
    REST_CATALOG_PROP_URI, REST_CATALOG_PROP_WAREHOUSE, RestCatalogBuilder,
};

use reqwest::{RequestBuilder, Response, StatusCode};
use serde_json::Value;

use super::files::Files;
use super::{Connection, NAME};
use crate::RestUrl;
use crate::environment::{TOKEN_VARIABLE, variable};
use crate::error::{Context, failure};
use crate::table::dated_append;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// How often a commit is tried while other machines get in first.
const ATTEMPTS: usize = 20;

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
        .with_client(client.clone())
        .with_storage_factory(Arc::new(Files::anywhere()))
        .load(NAME, properties)
        .await?;
    Ok(Connection {
        catalog: Box::new(catalog),
        embedded: None,
        rest: Some(Endpoint {
            client,
            url: url.clone(),
        }),
    })
}

/// The catalog's address, for the one request that Iceberg's client cannot make: see [`dated_append`].
pub(super) struct Endpoint {
    client: reqwest::Client,
    url: RestUrl,
}

impl Endpoint {
    pub async fn append(
        &self,
        catalog: &dyn Catalog,
        mut table: Table,
        files: &[DataFile],
    ) -> Result<()> {
        let url = format!("{}/{}", self.tables_url().await?, table.identifier().name());
        for _ in 0..ATTEMPTS {
            let commit = dated_append(&table, files).await?;
            match send(self.client.post(&url).json(&commit)).await?.status() {
                StatusCode::CONFLICT => table = catalog.load_table(table.identifier()).await?,
                status if status.is_success() => return Ok(()),
                status => return Err(failure(format!("the catalog answered {status}"))),
            }
        }
        Err(failure("other machines keep committing first"))
    }

    /// The catalog's configuration may move its tables to another address, and under a prefix.
    async fn tables_url(&self) -> Result<String> {
        let request = self.client.get(format!("{}/v1/config", self.url.base()));
        let query = Vec::from_iter(self.url.warehouse().map(|name| ("warehouse", name)));
        let config = send(request.query(&query)).await?.json().await;
        let config: Value = config.context("cannot read the catalog's configuration")?;
        let base = config["overrides"]["uri"]
            .as_str()
            .unwrap_or(self.url.base());
        let prefix = ["overrides", "defaults"]
            .iter()
            .find_map(|it| config[it]["prefix"].as_str());
        let prefix = prefix.map(|it| format!("/{it}")).unwrap_or_default();
        Ok(format!("{base}/v1{prefix}/namespaces/{NAME}/tables"))
    }
}

async fn send(request: RequestBuilder) -> Result<Response> {
    let request = variable(TOKEN_VARIABLE)
        .into_iter()
        .fold(request, RequestBuilder::bearer_auth);
    request.send().await.context("cannot reach the catalog")
}
