//! Collects what the compiler was given for each of the workspace's crates.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use utfallsrum_scan::{Configuration, ReleaseProfile};

use super::driver::{Build, Cargo, config};
use crate::dep_info::{CFG_EXTENSION, DepInfo};

impl Cargo<'_> {
    /// The `cfg` options and the source files of `build`.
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
        configuration.release = self.release_profile();
        let out_dirs = build.scripts.iter().map(|it| it.out_dir.as_std_path());
        let mut generated: HashSet<_> = out_dirs
            .chain([self.workspace.target_directory()])
            .collect();
        generated.retain(|folder| !self.workspace.root().starts_with(folder));
        let dep_info = DepInfo::new(&build.artifacts);
        for artifact in &build.artifacts {
            let package = &artifact.package_id;
            let is_member = self.workspace.metadata.workspace_members.contains(package);
            if !is_member {
                continue;
            }
            let record = dep_info.path(artifact)?.with_extension(CFG_EXTENSION);
            let options = fs::read_to_string(record).unwrap_or_else(|_| {
                let scripts = build.scripts.iter().filter(|it| it.package_id == *package);
                let options = scripts.flat_map(|script| &script.cfgs);
                options.fold(assumed.clone(), |all, option| all + option + "\n")
            });
            let mut files = dep_info.files(artifact, self.workspace.root())?;
            files.retain(|file| !file.ancestors().any(|folder| generated.contains(folder)));
            configuration.add(artifact, &options, files);
        }
        Ok(configuration)
    }

    /// Reads `[profile.release]`, which cargo's metadata leaves out.
    fn release_profile(&self) -> ReleaseProfile {
        let text = fs::read_to_string(self.workspace.root().join("Cargo.toml")).unwrap_or_default();
        let manifest: Value = toml_edit::de::from_str(&text).unwrap_or_default();
        let profile = &manifest["profile"]["release"];
        ReleaseProfile {
            has_debug_assertions: profile["debug-assertions"] == true,
            aborts: profile["panic"] == "abort",
        }
    }

    /// What `rustc --version` prints. It is empty for an archive, which another compiler built.
    pub(crate) fn toolchain(&self) -> Result<String> {
        if self.args.archive_file.is_some() {
            return Ok(String::new());
        }
        let version = rustc(&config()?).arg("--version").output();
        let version = version.context("cannot start rustc")?.stdout;
        Ok(String::from_utf8_lossy(&version).trim().to_owned())
    }

    /// What `rustc --print=cfg` prints with the target and flags of cargo's configuration.
    fn assumed_options(&self, build: &Build) -> Result<String> {
        let config = config()?;
        let mut rustc = rustc(&config);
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

fn rustc(config: &cargo_config2::Config) -> Command {
    Command::new(config.build.rustc.as_deref().unwrap_or("rustc".as_ref()))
}
