//! Tells whether libtest runs all of a package's tests.

use std::fs;

use cargo_metadata::Package;
use serde_json::Value;

/// Whether a target that is tested by default has `harness = false`, which metadata leaves out.
pub(super) fn has_custom_harness(package: &Package) -> bool {
    let text = fs::read_to_string(&package.manifest_path).unwrap_or_default();
    let Ok(manifest) = toml_edit::de::from_str::<Value>(&text) else {
        return true;
    };
    let targets = |kind| manifest[kind].as_array().into_iter().flatten();
    let opted_in = targets("example").chain(targets("bench"));
    let opted_in = opted_in.filter(|target| target["test"] == true);
    let mut tested =
        (targets("bin").chain(targets("test")).chain(opted_in)).chain([&manifest["lib"]]);
    tested.any(|target| target["harness"] == false)
}
