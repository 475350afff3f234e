//! Tables in S3, with the credentials of the catalog or the environment. No profile file or
//! metadata service is asked.

use std::collections::HashMap;
use std::sync::Arc;

use iceberg::Result;
use iceberg::io::{
    CLIENT_REGION, S3_ACCESS_KEY_ID, S3_DISABLE_CONFIG_LOAD, S3_DISABLE_EC2_METADATA, S3_ENDPOINT,
    S3_PATH_STYLE_ACCESS, S3_REGION, S3_SECRET_ACCESS_KEY, S3_SESSION_TOKEN, Storage,
    StorageConfig, StorageFactory,
};
use iceberg_storage_opendal::OpenDalStorageFactory;

use crate::environment::variable;
use crate::error::failure;

/// The storage that the catalog's `properties` describe, completed from the environment.
pub(super) fn storage(properties: &HashMap<String, String>) -> Result<Arc<dyn Storage>> {
    let mut properties = properties.clone();
    let has_keys = |properties: &HashMap<String, String>| {
        properties.contains_key(S3_ACCESS_KEY_ID) && properties.contains_key(S3_SECRET_ACCESS_KEY)
    };
    if !has_keys(&properties) {
        for (property, name) in [
            (S3_ACCESS_KEY_ID, "AWS_ACCESS_KEY_ID"),
            (S3_SECRET_ACCESS_KEY, "AWS_SECRET_ACCESS_KEY"),
            (S3_SESSION_TOKEN, "AWS_SESSION_TOKEN"),
        ] {
            properties.remove(property);
            properties.extend(variable(name).map(|value| (property.to_owned(), value)));
        }
    }
    if !has_keys(&properties) {
        return Err(failure(
            "the tables are in S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        ));
    }

    if let Some(endpoint) = variable("AWS_ENDPOINT_URL") {
        properties.insert(S3_ENDPOINT.to_owned(), endpoint);
        properties.insert(S3_PATH_STYLE_ACCESS.to_owned(), "true".to_owned());
    }
    if !properties.contains_key(S3_REGION) && !properties.contains_key(CLIENT_REGION) {
        let region = variable("AWS_REGION").unwrap_or_else(|| "us-east-1".to_owned());
        properties.insert(S3_REGION.to_owned(), region);
    }
    for search in [S3_DISABLE_CONFIG_LOAD, S3_DISABLE_EC2_METADATA] {
        properties.insert(search.to_owned(), "true".to_owned());
    }

    let factory = OpenDalStorageFactory::S3 {
        customized_credential_load: None,
    };
    factory.build(&StorageConfig::from_props(properties))
}
