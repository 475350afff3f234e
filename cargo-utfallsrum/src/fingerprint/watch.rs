//! Follows the sources through a run, so that what is tested is what is fingerprinted.
//!
//! The files are read before the build, after it, and after the tests. A file that was written in
//! between is either a source, and then there is no run, or an *output* of the build or the tests,
//! which is left out of this and later fingerprints.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, bail};

use super::checkout::{Checkout, Snapshot, Sources};
use super::listing::{Listed, relative_name, without_dots};
use super::reuse::Ledger;
use super::units::Unit;
use crate::cargo::{Build, Cargo, LOCK_FILE, RunArgs};
use crate::folder::Digests;
use crate::state::{self, StateDir};
use crate::{Workspace, digest};

/// The sources of a run that is under way.
pub(crate) struct Watch<'a> {
    checkout: Checkout<'a>,
    state: &'a StateDir,
    /// The sources from before the build, less those that have turned out to be outputs.
    sources: Sources,
    /// The listed files when they were last read.
    snapshot: Snapshot,
    /// The names of the files that the build read.
    read: HashSet<String>,
    /// Those of them that `sources` lacks.
    also_read: Digests,
    /// The names of the outputs of this run and of earlier ones.
    outputs: BTreeSet<String>,
    /// Whether the run has built anything, and so has settled the lock file.
    has_built: bool,
}

impl<'a> Watch<'a> {
    pub(crate) fn begin(
        workspace: &'a Workspace,
        args: &RunArgs,
        state: &'a StateDir,
    ) -> Result<Self> {
        let mut checkout = Checkout::new(workspace, args)?;
        let snapshot = checkout.snapshot()?;
        let files = checkout.without_outputs(&snapshot);
        let outputs = snapshot.keys().filter(|name| !files.contains_key(*name));
        Ok(Self {
            outputs: outputs.cloned().collect(),
            sources: Sources {
                files,
                lock: checkout.lock()?,
            },
            checkout,
            state,
            snapshot,
            read: HashSet::new(),
            also_read: Digests::new(),
            has_built: false,
        })
    }

    /// Builds the tests, and builds again as long as cargo reuses what may be of other sources.
    /// It gives `None` if the build failed.
    pub(crate) fn build(&mut self, cargo: &Cargo<'_>) -> Result<Option<Build>> {
        let mut ledger = Ledger::open(self.state)?;
        let mut discarded = HashSet::new();
        loop {
            let build = cargo.build()?;
            let units = Unit::all_of(&build, &self.checkout)?;
            let namer = Namer::new(self.checkout.workspace);
            let files = units.iter().flat_map(|unit| &unit.files);
            self.read = files.map(|path| namer.name(path)).collect();
            self.sort_out_changes(true)?;

            let mut stale = Vec::new();
            for unit in &units {
                if !ledger.confirm(unit, self.inputs(unit, &namer)?)? {
                    stale.push(unit);
                }
            }
            ledger.save()?;
            let Some(first) = stale.first() else {
                self.note_also_read(&units, &namer)?;
                self.has_built = !build.artifacts.is_empty();
                if self.has_built {
                    self.sources.lock = self.checkout.lock()?;
                }
                return Ok((!build.has_failed).then_some(build));
            };
            let package = first.package.components().as_path().display();
            if !stale.iter().all(|unit| discarded.insert(unit.log.clone())) {
                bail!(
                    "cargo keeps reusing a build of {package} that may be of other sources; run `cargo clean`"
                );
            }
            let why = "what cargo reused may be of other sources";
            cargo
                .console
                .status("Rebuilding", format!("{package}: {why}"));
        }
    }

    /// The sources that were tested, and the other files that the build read.
    pub(crate) fn finish(mut self, args: &RunArgs) -> Result<(Sources, Digests)> {
        self.sort_out_changes(false)?;
        if let Some(change) = self.checkout.change_in(&self.also_read) {
            return Err(no_run(&change));
        }
        let lock = self.checkout.lock()?;
        if self.has_built && lock != self.sources.lock {
            return Err(no_run(&format!("{LOCK_FILE} changed")));
        }
        // Of an archive's shards, only the one with the doctests writes a missing lock file.
        if args.archive_file.is_none() {
            self.sources.lock = lock;
        }
        Ok((self.sources, self.also_read))
    }

    /// Takes what was written since the last snapshot for outputs, and fails if a source changed.
    fn sort_out_changes(&mut self, was_building: bool) -> Result<()> {
        let now = self.checkout.snapshot()?;
        let names: BTreeSet<&String> = self.snapshot.keys().chain(now.keys()).collect();
        for name in names {
            let (before, after) = (self.snapshot.get(name), now.get(name));
            let [old, new] = [before, after].map(|file| file.map(|(_, content)| content));
            if old == new {
                continue;
            }
            let was_output =
                self.outputs.contains(name) || self.checkout.outputs.contains_key(name);
            let is_source = match before.into_iter().chain(after).map(|(it, _)| *it).max() {
                Some(Listed::Tracked | Listed::Essential) => true,
                _ if was_output || !self.read.contains(name) => false,
                // A build script may generate code: a file that is new, or that git ignores.
                listed if was_building => listed == Some(Listed::Untracked) && before.is_some(),
                _ => true,
            };
            if !is_source {
                self.sources.files.remove(name);
                self.outputs.insert(name.clone());
            } else if old.map(|it| &it.digest) != new.map(|it| &it.digest) {
                return Err(no_run(&format!("{name} changed")));
            }
        }
        self.snapshot = now;

        let left = |name: &String| Some((name.clone(), self.snapshot.get(name)?.1.digest.clone()));
        let outputs: Digests = self.outputs.iter().filter_map(left).collect();
        match outputs.is_empty() && !self.state.outputs.exists() {
            true => Ok(()),
            false => state::save(&self.state.outputs, &outputs),
        }
    }

    /// The digest of all that `unit` read. It has absolute paths, which the compiler may embed.
    fn inputs(&mut self, unit: &Unit, namer: &Namer<'_>) -> Result<String> {
        let mut parts = vec![unit.package.display().to_string()];
        for path in &unit.files {
            // Cargo reruns a script if it sees the need; what the tests write is none of ours.
            if unit.is_reused.is_some() || !self.outputs.contains(&namer.name(path)) {
                let digest = self.checkout.contents.digest(path)?;
                parts.push(format!("\0{}\0{digest}", path.display()));
            }
        }
        Ok(digest::of_all(parts))
    }

    fn note_also_read(&mut self, units: &[Unit], namer: &Namer<'_>) -> Result<()> {
        let mut names: BTreeSet<String> = self.read.iter().cloned().collect();
        let root = self.checkout.workspace.root();
        for package in BTreeSet::from_iter(units.iter().map(|unit| &unit.package)) {
            names.insert(namer.name(&package.join("build.rs")));
            // A path dependency may inherit from the manifest of a workspace around it.
            let folders = package.ancestors().take_while(|it| !root.starts_with(it));
            let manifests = folders.map(|folder| folder.join("Cargo.toml"));
            names.extend(manifests.filter(|it| it.exists()).map(|it| namer.name(&it)));
        }
        for folder in units.iter().flat_map(|unit| &unit.folders) {
            // A file that is added among listed ones changes the fingerprint anyway.
            let name = namer.name(folder) + "/";
            let next = self.snapshot.range(name.clone()..).next();
            if !next.is_some_and(|(listed, _)| listed.starts_with(&name)) {
                names.insert(name);
            }
        }
        for name in names {
            if !self.sources.files.contains_key(&name) && !self.outputs.contains(&name) {
                let digest = self.checkout.digest_of(&name)?;
                self.also_read.insert(name, digest);
            }
        }
        Ok(())
    }
}

fn no_run(change: &str) -> Error {
    anyhow!(
        "{change} during the run, so the run is of no one state of the sources; run it again\n\
         if the build or a test writes that file each time, let git ignore it and not track it"
    )
}

/// Names a file so that another checkout finds its own counterpart.
struct Namer<'a> {
    root: &'a Path,
    /// The text of the manifests and of cargo's configuration.
    manifests: String,
}

impl<'a> Namer<'a> {
    fn new(workspace: &'a Workspace) -> Self {
        let root = workspace.root();
        let members = workspace.members().iter();
        let members = members.map(|package| PathBuf::from(&package.manifest_path));
        let files = members.chain(["Cargo.toml", ".cargo/config.toml"].map(|it| root.join(it)));
        let manifests = files.flat_map(fs::read_to_string).collect();
        Self { root, manifests }
    }

    /// The path from the workspace root, or the absolute path of a file that does not move with the
    /// checkout: one in a folder that a manifest names by its absolute path.
    fn name(&self, path: &Path) -> String {
        let plain = without_dots(path);
        let apart = plain
            .ancestors()
            .take_while(|it| !self.root.starts_with(it))
            .last();
        let is_fixed = |folder: &Path| {
            let quoted = ['"', '\''].map(|quote| format!("{quote}{}", folder.display()));
            quoted.iter().any(|it| self.manifests.contains(it))
        };
        match apart {
            Some(folder) if !path.starts_with(self.root) && is_fixed(folder) => {
                plain.display().to_string()
            }
            _ => relative_name(self.root, path),
        }
    }
}
