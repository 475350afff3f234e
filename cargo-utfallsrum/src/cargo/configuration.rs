//! Collects what the compiler was given for each of the workspace's crates.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use utfallsrum_scan::Configuration;

use super::driver::{Build, Cargo, config};
use crate::dep_info::{CFG_EXTENSION, DepInfo};

impl Cargo<'_> {
    /// The `cfg` options of `build`.
    ///
    /// An instrumented build recorded those of each crate. Any other build reuses what plain cargo
    /// compiled, so its options are put together from cargo's configuration and messages.
    pub(crate) fn configuration(&self, build: &Build) -> Result<Configuration> {
        if self.args.archive_file.is_some() {
            // A machine that runs an archive may have no compiler.
            return Ok(Configuration::default());
        }
        let assumed = self.assumed_options(build)?;
        let mut configuration = Configuration::new(&assumed);
        let dep_info = DepInfo::new(&build.artifacts);
        for artifact in &build.artifacts {
            let package = &artifact.package_id;
            let is_member = self.workspace.metadata.workspace_members.contains(package);
            if !is_member || artifact.target.is_custom_build() {
                continue;
            }
            let record = dep_info.path(artifact)?.with_extension(CFG_EXTENSION);
            let options = fs::read_to_string(record).unwrap_or_else(|_| {
                let scripts = build.scripts.iter().filter(|it| it.package_id == *package);
                let options = scripts.flat_map(|script| &script.cfgs);
                options.fold(assumed.clone(), |all, option| all + option + "\n")
            });
            configuration.add(artifact, &options);
        }
        Ok(configuration)
    }

    /// What `rustc --print=cfg` prints with the target and flags of cargo's configuration.
    fn assumed_options(&self, build: &Build) -> Result<String> {
        let config = config()?;
        let mut rustc = Command::new(config.build.rustc.as_deref().unwrap_or("rustc".as_ref()));
        rustc.arg("--print=cfg");
        if let Some(test) = build.artifacts.iter().find(|built| built.profile.test) {
            rustc.arg(format!(
                "-Cdebug-assertions={}",
                test.profile.debug_assertions
            ));
        }
        if let Some(target) = config.build_target_for_config(&self.scope.target)?.first() {
            rustc.arg(format!("--target={}", target.triple()));
            rustc.args(config.rustflags(target)?.unwrap_or_default().flags);
        }
        let (success, printed) = self.capture(rustc)?;
        ensure!(success, "`rustc --print=cfg` failed");
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}
