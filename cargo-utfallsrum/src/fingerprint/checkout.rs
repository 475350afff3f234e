//! The sources of a workspace as they are now, and how they differ from those of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::contents::{Content, Contents};
use super::listing::{self, Listed, commit};
use super::names::{relative_name, without_dots};
use crate::cargo::{LOCK_FILE, RunArgs};
use crate::folder::{Digests, Fingerprint, RunFile};
use crate::state::{self, StateDir};
use crate::{Workspace, digest};

/// How much of a file's digest a run keeps. It only serves to name a file that differs.
const KEPT_DIGITS: usize = 16;

/// The listed files at one moment, by their names.
pub(super) type Snapshot = BTreeMap<String, (Listed, Content)>;

/// A workspace's files.
pub(crate) struct Checkout<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) contents: Contents,
    /// The untracked files that earlier runs wrote, as those runs left them.
    pub(super) outputs: Digests,
    lock_files: Vec<PathBuf>,
    /// The names of the allowlist, the lock files and nextest's archive.
    unlisted: BTreeSet<String>,
}

/// The files of a fingerprint.
pub(crate) struct Sources {
    pub(super) files: Digests,
    /// The lock file is apart, since the build may write it and a checkout may lack it.
    pub(super) lock: Digests,
}

impl<'a> Checkout<'a> {
    pub(crate) fn new(workspace: &'a Workspace, args: &RunArgs) -> Result<Self> {
        let state = StateDir::unlocked(workspace, args.target_dir.as_deref())?;
        let lock_files = args.lock_files(workspace)?;
        let mut unlisted = lock_files.clone();
        unlisted.extend(workspace.settings().map(|it| it.allowlist.clone()));
        unlisted.extend(args.archive_file.iter().flat_map(std::path::absolute));
        let name = |path: &PathBuf| relative_name(workspace.root(), path);
        Ok(Self {
            workspace,
            contents: Contents::new(listing::executables_in_index(workspace.root())),
            outputs: state::load(&state.outputs).unwrap_or_default(),
            unlisted: unlisted.iter().map(name).collect(),
            lock_files,
        })
    }

    /// The sources as they are now.
    pub(crate) fn sources(&mut self) -> Result<Sources> {
        let snapshot = self.snapshot()?;
        Ok(Sources {
            files: self.without_outputs(&snapshot),
            lock: self.lock()?,
        })
    }

    pub(super) fn snapshot(&mut self) -> Result<Snapshot> {
        let mut snapshot = Snapshot::new();
        for (path, listed) in listing::sources(self.workspace) {
            let name = relative_name(self.workspace.root(), &path);
            // A file has two paths if a manifest spells one with `..`.
            let is_known = snapshot.get(&name).is_some_and(|(it, _)| *it > listed);
            if !is_known && !self.unlisted.contains(&name) {
                snapshot.extend((self.contents.read(&path)?).map(|it| (name, (listed, it))));
            }
        }
        Ok(snapshot)
    }

    pub(super) fn is_unlisted(&self, path: &Path) -> bool {
        (self.unlisted).contains(&relative_name(self.workspace.root(), path))
    }

    /// An output becomes a source once someone else changes it, or git tracks it.
    pub(super) fn without_outputs(&self, snapshot: &Snapshot) -> Digests {
        let sources = snapshot.iter().filter(|(name, (listed, content))| {
            *listed > Listed::Untracked || self.outputs.get(*name) != Some(&content.digest)
        });
        let entry =
            |(name, (_, content)): (&String, &(_, Content))| (name.clone(), content.digest.clone());
        sources.map(entry).collect()
    }

    /// The lock file has the same name in every fingerprint, wherever a machine keeps it.
    pub(super) fn lock(&mut self) -> Result<Digests> {
        let mut digests = Vec::new();
        for path in &self.lock_files {
            digests.extend(self.contents.read(path)?.map(|it| it.digest_of_bytes));
        }
        digests.dedup();
        let digest = match digests.len() {
            0 | 1 => digests.pop(),
            _ => Some(digest::of_all(digests)),
        };
        Ok(Digests::from_iter(
            digest.map(|it| (LOCK_FILE.to_owned(), it)),
        ))
    }

    /// The digest for an entry of a run's `also_read`. A name that ends in `/` stands for the list
    /// of files in that folder.
    pub(super) fn digest_of(&mut self, name: &str) -> Result<String> {
        let path = self.workspace.root().join(name);
        if !name.ends_with('/') {
            return self.contents.digest(&path);
        }
        let path = without_dots(&path);
        let files = listing::files_of(&listing::walk(self.workspace, &path));
        let names: BTreeSet<_> = files.map(|it| relative_name(&path, &it) + "\0").collect();
        Ok(digest::of_all(names))
    }

    /// How a file that a build read has changed since, such as `../dep/src/lib.rs changed`.
    pub(crate) fn change_in(&mut self, also_read: &Digests) -> Option<String> {
        also_read
            .iter()
            .find_map(|(name, then)| match self.digest_of(name) {
                Ok(now) => (now != *then).then(|| change(name, !then.is_empty(), !now.is_empty())),
                Err(error) => Some(format!("{error:#}")),
            })
    }

    /// Fails unless `runs`, which share a fingerprint, tested the sources as they are now. The
    /// lock file may be missing, since a checkout gets an untracked one only from a build.
    pub(crate) fn check(&mut self, runs: &[(PathBuf, RunFile)]) -> Result<()> {
        let Some((_, run)) = runs.last() else {
            return Ok(());
        };
        let mut now = self.sources()?;
        let lockless = run.fingerprint_without_lock.as_ref();
        let fits = |now: &Sources| {
            let now = now.fingerprint();
            now == run.fingerprint || Some(&now) == lockless
        };
        if run.sources.is_empty() && !fits(&now) {
            now = self.without_modes(&now)?;
        }
        if run.sources.is_empty() && !fits(&now) {
            self.narrow_to_format_1(&mut now)?;
        }
        if fits(&now) {
            match runs
                .iter()
                .find_map(|(_, run)| self.change_in(&run.also_read))
            {
                Some(change) => {
                    bail!("{change} since the folders were tested; run the tests again")
                }
                None => return Ok(()),
            }
        }
        if Some(&now.fingerprint_without_lock()) == lockless {
            bail!(
                "the folders were tested with another {LOCK_FILE} than the working tree's; \
                 commit the lock file, or run the tests again"
            );
        }
        let change = now.changes_since(&run.sources).into_iter().next();
        let change = change.map(|it| format!(" ({it})")).unwrap_or_default();
        match (&run.commit, commit(self.workspace)) {
            (Some(theirs), Some(ours)) if *theirs != ours => bail!(
                "the folders were tested at commit {theirs:.12}, and the working tree has other \
                 sources, at {ours:.12}{change}; check that commit out, or run the tests again"
            ),
            (Some(theirs), None) => bail!(
                "the folders were tested at commit {theirs:.12}, and the working tree has other \
                 sources or is not a git checkout{change}; check that commit out, or run the \
                 tests again"
            ),
            _ => bail!(
                "the folders were tested with other sources than the working tree's{change}; \
                 run the tests again"
            ),
        }
    }

    /// A fingerprint of format 1 does not say which files are executable.
    pub(crate) fn without_modes(&mut self, sources: &Sources) -> Result<Sources> {
        let mut files = Digests::new();
        for name in sources.files.keys() {
            let content = self.contents.read(&self.workspace.root().join(name))?;
            files.extend(content.map(|it| (name.clone(), it.digest_of_bytes)));
        }
        let lock = sources.lock.clone();
        Ok(Sources { files, lock })
    }

    /// Of the files that git does not track, a fingerprint of format 1 has only Rust and manifests.
    fn narrow_to_format_1(&mut self, sources: &mut Sources) -> Result<()> {
        for (name, (listed, _)) in self.snapshot()? {
            let is_kept = match listed {
                Listed::Tracked | Listed::Ignored => true,
                Listed::Essential => !name.starts_with(".cargo/"),
                Listed::Untracked => name.ends_with(".rs"),
            };
            if !is_kept {
                sources.files.remove(&name);
            }
        }
        Ok(())
    }
}

impl Sources {
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        fingerprint_of(self.files.iter().chain(&self.lock))
    }

    pub(crate) fn fingerprint_without_lock(&self) -> Fingerprint {
        fingerprint_of(self.files.iter())
    }

    /// The list that a run keeps of its sources.
    pub(crate) fn listing(&self) -> Digests {
        let all = self.files.iter().chain(&self.lock);
        all.map(|(name, digest)| (name.clone(), digest[..KEPT_DIGITS].to_owned()))
            .collect()
    }

    /// How each file differs from the [`listing`](Self::listing) of a run. A run of format 1 has
    /// an empty one, and then nothing is known to differ.
    pub(crate) fn changes_since(&self, then: &Digests) -> Vec<String> {
        let now = self.listing();
        let names: BTreeSet<&String> = then.keys().chain(now.keys()).collect();
        let names = names.into_iter();
        let changed = names.filter(|name| !then.is_empty() && then.get(*name) != now.get(*name));
        changed
            .map(|it| change(it, then.contains_key(it), now.contains_key(it)))
            .collect()
    }
}

fn fingerprint_of<'a>(files: impl Iterator<Item = (&'a String, &'a String)>) -> Fingerprint {
    Fingerprint(digest::of_all(
        files.flat_map(|(name, digest)| [name, "\0", digest]),
    ))
}

fn change(name: &str, existed: bool, exists: bool) -> String {
    match (existed, exists) {
        (true, true) => format!("{name} changed"),
        (false, _) => format!("{name} was added"),
        (true, false) => format!("{name} was removed"),
    }
}
