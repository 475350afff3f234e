//! The units of a build that come from local packages, and the files that each of them read.
//!
//! Packages from a registry or from git are left out: the lock file pins their contents.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use cargo_metadata::{Artifact, BuildScript};

use super::checkout::Checkout;
use super::listing::{files_of, unignored, walk};
use super::names::without_dots;
use super::own::is_own_report;
use crate::cargo::Build;
use crate::dep_info::DepInfo;

/// One compilation of a crate, or one run of a build script.
pub(super) struct Unit {
    /// The file that is written each time: rustc's dep-info, or what the script printed.
    pub log: PathBuf,
    /// Whether cargo reused a compilation. It does not say so of a script's run.
    pub is_reused: Option<bool>,
    /// The folder of its package.
    pub package: PathBuf,
    /// What it read, other than what the build itself wrote in the target directory.
    pub files: BTreeSet<PathBuf>,
    /// The files in the folders that cargo watches for a script. It may have read any of them.
    pub watched: BTreeSet<PathBuf>,
    /// Those folders, except whole packages.
    pub folders: Vec<PathBuf>,
}

impl Unit {
    /// `state` is our own folder, from which an instrumented build reads generated code.
    pub fn all_of(build: &Build, checkout: &Checkout<'_>, state: &Path) -> Result<Vec<Self>> {
        let is_local = |artifact: &&Artifact| artifact.package_id.repr.starts_with("path+");
        let dep_info = DepInfo::new(&build.artifacts);
        let (mut units, mut packages) = (Vec::new(), HashMap::new());
        for artifact in build.artifacts.iter().filter(is_local) {
            let package = without_dots(&artifact.manifest_path.as_std_path().join(".."));
            packages.insert(&artifact.package_id, package.clone());
            let log = match dep_info.path(artifact) {
                // A failed build may have reported too little to find it by.
                Err(_) if build.has_failed => continue,
                log => log?,
            };
            let files = dep_info.files(artifact, checkout.workspace.root())?;
            units.push(Self {
                log,
                is_reused: Some(artifact.fresh),
                package,
                files: files.into_iter().collect(),
                watched: BTreeSet::new(),
                folders: Vec::new(),
            });
        }
        for script in &build.scripts {
            let package = packages.get(&script.package_id);
            units.extend(package.map(|package| Self::of_script(script, package, checkout)));
        }

        // Each `OUT_DIR` is `PROFILE/build/PACKAGE/out`, which may be outside the target directory.
        let out_dirs = build.scripts.iter().map(|it| it.out_dir.as_std_path());
        let mut built: BTreeSet<_> = out_dirs.filter_map(|it| it.ancestors().nth(3)).collect();
        built.insert(state);
        // Scripts watch git's files to learn the commit, and those differ between any two clones.
        let is_source = |path: &PathBuf| {
            !path
                .ancestors()
                .any(|it| built.contains(it) || it.ends_with(".git"))
        };
        for unit in &mut units {
            unit.files.retain(is_source);
            unit.watched.retain(is_source);
            unit.folders.retain(is_source);
        }
        Ok(units)
    }

    fn of_script(script: &BuildScript, package: &Path, checkout: &Checkout<'_>) -> Self {
        let log = script.out_dir.with_file_name("output").into_std_path_buf();
        let printed = fs::read(&log).unwrap_or_default();
        let printed = String::from_utf8_lossy(&printed);
        let instructions = printed.lines().filter_map(|it| it.strip_prefix("cargo:"));
        let instructions = Vec::from_iter(instructions.map(|it| it.trim_start_matches(':')));
        let named = instructions
            .iter()
            .filter_map(|it| it.strip_prefix("rerun-if-changed="));
        let mut named = Vec::from_iter(named.map(|path| package.join(path.trim_end())));
        // For a script that names nothing, cargo watches the whole package.
        if !instructions.iter().any(|it| it.starts_with("rerun-if-")) {
            named.push(package.to_owned());
        }

        let (folders, files): (Vec<_>, Vec<_>) = named.into_iter().partition(|it| it.is_dir());
        let mut folders = Vec::from_iter(folders.iter().map(|it| without_dots(it)));
        let mut watched = BTreeSet::new();
        for folder in &folders {
            let is_package = folder.join("Cargo.toml").exists();
            let walk = if is_package { unignored } else { walk };
            let is_in_inner_package = |file: &Path| {
                let mut inner = file.ancestors().skip(1).take_while(|it| it != folder);
                is_package && inner.any(|it| it.join("Cargo.toml").exists())
            };
            watched.extend(files_of(&walk(checkout.workspace, folder)).filter(|file| {
                !is_in_inner_package(file) && !checkout.is_unlisted(file) && !is_own_report(file)
            }));
        }
        folders.retain(|folder| !folder.join("Cargo.toml").exists());
        Self {
            log,
            is_reused: None,
            package: package.to_owned(),
            files: files.into_iter().collect(),
            watched,
            folders,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.watched)
    }

    /// When it was last compiled or run.
    pub fn time(&self) -> Option<SystemTime> {
        fs::metadata(&self.log).and_then(|it| it.modified()).ok()
    }

    /// Deletes what it produced, so that cargo compiles or runs it again, and all that depends on it.
    pub fn discard(&self) -> std::io::Result<()> {
        if self.is_reused.is_some() {
            // A dep-info file starts with a rule `OUTPUT: INPUTS` for each file that lies beside it.
            let text = fs::read(&self.log)?;
            let text = String::from_utf8_lossy(&text);
            let outputs = text
                .lines()
                .filter_map(|rule| Some(rule.split_once(": ")?.0));
            let outputs = outputs.filter_map(|output| Path::new(output).file_name());
            for output in outputs.map(|name| self.log.with_file_name(name)) {
                if output != self.log && output.is_file() {
                    fs::remove_file(output)?;
                }
            }
        }
        fs::remove_file(&self.log)
    }
}
