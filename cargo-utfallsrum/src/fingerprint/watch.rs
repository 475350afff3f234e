//! Follows the sources through a run, so that what is tested is what is fingerprinted.
//!
//! The files are read before the build, after it, and after the tests. A file that was written in
//! between is either a source, and then there is no run, or an *output* of the build or the tests,
//! which is left out of this and later fingerprints.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Error, Result, anyhow};

use super::checkout::{Checkout, Snapshot, Sources};
use super::listing::Listed;
use super::names::Namer;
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
    /// The names of the files that the build is known to have read.
    read: HashSet<String>,
    /// What the build read or watched, and `sources` lacks.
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
        let mut outputs = BTreeSet::new();
        for (name, digest) in checkout.outputs.clone() {
            if !files.contains_key(&name) && checkout.digest_of(&name)? == digest {
                outputs.insert(name);
            }
        }
        Ok(Self {
            outputs,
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
        let namer = Namer::new(self.checkout.workspace);
        loop {
            let build = cargo.build()?;
            let units = Unit::all_of(&build, &self.checkout, &self.state.directory)?;
            let files = units.iter().flat_map(|unit| &unit.files);
            self.read = files.map(|path| namer.name(path)).collect();
            let has_scripts = units.iter().any(|unit| unit.is_reused.is_none());
            self.sort_out_changes(has_scripts)?;
            self.note_also_read(&units, &namer, has_scripts.then_some(ledger.began))?;
            self.remember_outputs()?;

            let mut stale = None;
            for unit in &units {
                let (inputs, written) = self.inputs(unit, &namer)?;
                if !ledger.confirm(unit, inputs, written)? {
                    stale = stale.or(Some(unit.package.display()));
                }
            }
            ledger.save()?;
            let Some(package) = stale else {
                self.has_built = !build.artifacts.is_empty();
                if self.has_built {
                    self.sources.lock = self.checkout.lock()?;
                }
                return Ok((!build.has_failed).then_some(build));
            };
            let message = format!("{package}: its cached build may come from other sources");
            cargo.console.status("Rebuilding", message);
        }
    }

    /// The sources that were tested, and the other files that the build read.
    pub(crate) fn finish(mut self, args: &RunArgs) -> Result<(Sources, Digests)> {
        self.sort_out_changes(false)?;
        for (name, digest) in std::mem::take(&mut self.also_read) {
            if self.checkout.digest_of(&name)? == digest {
                self.also_read.insert(name, digest);
            } else if self.read.contains(&name) || !is_in_workspace(&name) {
                return Err(no_run(&name));
            } else {
                // The tests wrote into a folder that a build script watches.
                self.outputs.insert(name);
            }
        }
        self.remember_outputs()?;
        let lock = self.checkout.lock()?;
        if self.has_built && lock != self.sources.lock {
            return Err(no_run(LOCK_FILE));
        }
        // Of an archive's shards, only the one with the doctests writes a missing lock file.
        if args.archive_file.is_none() {
            self.sources.lock = lock;
        }
        Ok((self.sources, self.also_read))
    }

    /// Takes what was written since the last snapshot for outputs, and fails if a source changed.
    fn sort_out_changes(&mut self, scripts_ran: bool) -> Result<()> {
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
                listed if scripts_ran => listed == Some(Listed::Untracked) && before.is_some(),
                _ => true,
            };
            if !is_source {
                self.sources.files.remove(name);
                self.outputs.insert(name.clone());
            } else if old.map(|it| &it.digest) != new.map(|it| &it.digest) {
                return Err(no_run(name));
            }
        }
        self.snapshot = now;
        Ok(())
    }

    fn remember_outputs(&mut self) -> Result<()> {
        let mut outputs = Digests::new();
        for name in &self.outputs {
            outputs.insert(name.clone(), self.checkout.digest_of(name)?);
        }
        outputs.retain(|_, digest| !digest.is_empty());
        match outputs.is_empty() && !self.state.outputs.exists() {
            true => Ok(()),
            false => state::save(&self.state.outputs, &outputs),
        }
    }

    /// The digest of all that `unit` read, and when the last of that was written. The digest has
    /// absolute paths, since the compiler may embed them.
    fn inputs(&mut self, unit: &Unit, namer: &Namer<'_>) -> Result<(String, Option<SystemTime>)> {
        let (mut parts, mut written) = (vec![unit.package.display().to_string()], None);
        let watched = unit.watched.iter();
        let watched = watched.filter(|path| !self.outputs.contains(&namer.name(path)));
        for path in unit.files.iter().chain(watched) {
            let digest = self.checkout.contents.digest(path)?;
            parts.push(format!("\0{}\0{digest}", path.display()));
            written = written.max(self.checkout.contents.written(path));
        }
        Ok((digest::of_all(parts), written))
    }

    /// A file in the workspace that was written after `generated_since` is a build script's output.
    fn note_also_read(
        &mut self,
        units: &[Unit],
        namer: &Namer<'_>,
        generated_since: Option<SystemTime>,
    ) -> Result<()> {
        let inputs = units.iter().flat_map(Unit::inputs);
        let mut names: BTreeSet<String> = inputs.map(|path| namer.name(path)).collect();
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
        names.retain(|name| !self.sources.files.contains_key(name) && !self.outputs.contains(name));
        self.also_read.clear();
        for name in names {
            let digest = self.checkout.digest_of(&name)?;
            let written = self.checkout.contents.written(&root.join(&name));
            let is_new = generated_since.is_some_and(|since| written > Some(since));
            if is_new && is_in_workspace(&name) {
                self.outputs.insert(name);
            } else {
                self.also_read.insert(name, digest);
            }
        }
        Ok(())
    }
}

fn is_in_workspace(name: &str) -> bool {
    !name.starts_with("../") && Path::new(name).is_relative()
}

fn no_run(name: &str) -> Error {
    anyhow!(
        "{name} changed during the run, so its results are void; run it again\n\
         if the build or a test writes that file each time, let git ignore it and not track it"
    )
}
