//! Tells whether libtest runs all of a package's tests.

use std::fs;

use cargo_metadata::Package;
use serde::Deserialize;

/// Whether a target that is tested by default has `harness = false`, which metadata leaves out.
pub(super) fn has_custom_harness(package: &Package) -> bool {
    #[derive(Deserialize)]
    struct Target {
        harness: Option<bool>,
        test: Option<bool>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Manifest {
        lib: Option<Target>,
        bin: Vec<Target>,
        test: Vec<Target>,
        example: Vec<Target>,
        bench: Vec<Target>,
    }
    let text = fs::read_to_string(&package.manifest_path).unwrap_or_default();
    let Ok(it) = toml_edit::de::from_str::<Manifest>(&text) else {
        return true;
    };
    let opted_in = it.example.iter().chain(&it.bench);
    let opted_in = opted_in.filter(|target| target.test == Some(true));
    let mut tested = it.lib.iter().chain(&it.bin).chain(&it.test).chain(opted_in);
    tested.any(|target| target.harness == Some(false))
}
