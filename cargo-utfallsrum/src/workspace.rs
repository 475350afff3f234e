//! The workspace that a command works on.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use serde_json::Value;

const DEFAULT_ALLOWLIST: &str = "utfallsrum-allow.toml";

/// A cargo workspace, or a lone package.
#[derive(Clone, Debug)]
pub struct Workspace {
    /// What `cargo metadata --no-deps` says.
    pub metadata: Metadata,
}

impl Workspace {
    /// Loads the workspace of a manifest, by default that of the current directory.
    pub fn load(manifest_path: Option<&Path>) -> Result<Self> {
        let mut command = MetadataCommand::new();
        if let Some(path) = manifest_path {
            command.manifest_path(path);
        }
        command.no_deps().other_options(["--color=never".into()]);
        match command.exec() {
            Err(cargo_metadata::Error::CargoMetadata { stderr }) => {
                bail!("{}", stderr.trim().trim_start_matches("error: "))
            }
            result => Ok(Self { metadata: result? }),
        }
    }

    /// The folder of the root manifest.
    #[must_use]
    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// Where cargo builds, unless `--target-dir` is given.
    #[must_use]
    pub fn target_directory(&self) -> &Path {
        self.metadata.target_directory.as_std_path()
    }

    /// The packages.
    #[must_use]
    pub fn members(&self) -> &[Package] {
        &self.metadata.packages
    }

    /// The table `workspace.metadata.utfallsrum`, or else the root package's own.
    #[must_use]
    pub fn settings(&self) -> Option<&Value> {
        let of_package = || self.metadata.root_package()?.metadata.get("utfallsrum");
        (self.metadata.workspace_metadata.get("utfallsrum")).or_else(of_package)
    }

    /// The gate's allowlist, which need not exist.
    #[must_use]
    pub fn allowlist_path(&self) -> PathBuf {
        let configured = self.settings().and_then(|table| table.get("allowlist"));
        let path = configured.and_then(Value::as_str);
        self.root().join(path.unwrap_or(DEFAULT_ALLOWLIST))
    }
}
