//! The workspace that a command works on.

mod settings;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use cargo_metadata::{Dependency, DependencyKind, Metadata, MetadataCommand, Package};

pub use settings::Settings;

/// A cargo workspace, or a lone package.
#[derive(Clone, Debug)]
pub struct Workspace {
    /// What `cargo metadata --no-deps` says.
    pub metadata: Metadata,
    settings: Result<Settings, String>,
}

impl Workspace {
    /// Loads the workspace of a manifest, by default that of the current directory.
    pub fn load(manifest_path: Option<&Path>) -> Result<Self> {
        let mut command = MetadataCommand::new();
        if let Some(path) = manifest_path {
            command.manifest_path(path);
        }
        command.no_deps().other_options(["--color=never".into()]);
        let metadata = match command.exec() {
            Err(cargo_metadata::Error::CargoMetadata { stderr }) => {
                bail!("{}", stderr.trim().trim_start_matches("error: "))
            }
            result => result?,
        };
        let settings = Settings::read(&metadata).map_err(|slip| format!("{slip:#}"));
        Ok(Self { metadata, settings })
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

    /// The other members that depend on any of these, directly or not, and so may test them.
    #[must_use]
    pub fn dependents(&self, packages: &BTreeSet<String>) -> BTreeSet<String> {
        let (mut found, mut next) = (
            BTreeSet::new(),
            Vec::from_iter(packages.iter().map(|it| &**it)),
        );
        let mut passing_on = BTreeSet::new();
        while let Some(name) = next.pop() {
            for member in self.members() {
                let mut dependencies = member.dependencies.iter();
                let is_it = |it: &&Dependency| it.name == name && it.path.is_some();
                found.extend(
                    dependencies
                        .clone()
                        .find(is_it)
                        .map(|_| member.name.to_string()),
                );
                // The dependents of a member do not get its dev-dependencies.
                if dependencies.any(|it| is_it(&it) && it.kind != DependencyKind::Development)
                    && passing_on.insert(&member.name)
                {
                    next.push(&member.name);
                }
            }
        }
        &found - packages
    }

    /// The gate's settings, or the slip in them. Only commands that depend on the settings ask, so
    /// a slip does not keep `test` from running.
    pub fn settings(&self) -> Result<&Settings> {
        self.settings.as_ref().map_err(|slip| anyhow!("{slip}"))
    }
}
