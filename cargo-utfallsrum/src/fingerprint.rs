//! Tells whether two runs tested the same sources.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use ignore::{DirEntry, WalkBuilder};
use sha2::{Digest, Sha256};

use crate::Workspace;
use crate::folder::{self, Fingerprint, RunFile};

/// The file that marks a target directory, or another cache.
pub(crate) const CACHE_TAG: &str = "CACHEDIR.TAG";

pub(crate) const LOCK_FILE: &str = "Cargo.lock";

/// The fingerprint of the workspace as it is now.
pub fn fingerprint(workspace: &Workspace) -> Result<Fingerprint> {
    Contents::read(workspace)?.with_lock_file(workspace)
}

/// Fails unless a run tested the sources that the workspace has now. The lock file may be missing,
/// since a checkout gets an untracked one only from a build.
pub fn check_sources(workspace: &Workspace, run: &RunFile) -> Result<()> {
    let contents = Contents::read(workspace)?;
    let now = contents.with_lock_file(workspace)?;
    let lockless = run.fingerprint_without_lock.as_ref();
    if now == run.fingerprint || Some(&now) == lockless {
        return Ok(());
    }
    if Some(&contents.without_lock_file()) == lockless {
        bail!(
            "the folders were tested with another {LOCK_FILE} than the working tree's; \
             commit the lock file, or run the tests again"
        );
    }
    match (&run.commit, commit(workspace)) {
        (Some(theirs), Some(ours)) if *theirs != ours => bail!(
            "the folders are of commit {theirs:.12}, and the working tree has other sources, \
             at {ours:.12}; check that commit out, or run the tests again"
        ),
        (Some(theirs), None) => bail!(
            "the folders are of commit {theirs:.12}, and the working tree has other sources or \
             is no git checkout; check that commit out, or run the tests again"
        ),
        _ => bail!("the folders are of other sources than the working tree's; run the tests again"),
    }
}

/// All of a fingerprint but the lock file, which the build may yet write.
#[derive(Clone)]
pub(crate) struct Contents(Sha256);

impl Contents {
    pub(crate) fn read(workspace: &Workspace) -> Result<Self> {
        let root = workspace.root();
        let mut paths = rust_files(workspace);
        paths.extend(tracked_files(workspace));

        let relative = |path: &PathBuf| (relative_name(root, path), path.clone());
        let allowlist = workspace.settings().map(|it| it.allowlist.clone());
        let left_out = allowlist.into_iter().chain([root.join(LOCK_FILE)]);
        let left_out: Vec<String> = left_out.map(|path| relative(&path).0).collect();
        let mut contents = Self(Sha256::new());
        for (name, path) in paths.iter().map(relative).collect::<BTreeSet<_>>() {
            if !left_out.contains(&name) {
                contents.add(&name, &path)?;
            }
        }
        Ok(contents)
    }

    pub(crate) fn with_lock_file(&self, workspace: &Workspace) -> Result<Fingerprint> {
        let mut all = self.clone();
        all.add(LOCK_FILE, &workspace.root().join(LOCK_FILE))?;
        Ok(Fingerprint(hex(all.0)))
    }

    pub(crate) fn without_lock_file(self) -> Fingerprint {
        Fingerprint(hex(self.0))
    }

    fn add(&mut self, name: &str, path: &Path) -> Result<()> {
        // Git also lists deleted files, and links to folders.
        let content = match fs::read_link(path) {
            _ if path.is_file() => file_digest(path),
            Ok(target) => Ok(digest(target.as_os_str().as_encoded_bytes())),
            Err(_) => return Ok(()),
        };
        let content = content.with_context(|| format!("cannot read {}", path.display()))?;
        self.0.update(format!("{name}\0{content}"));
        Ok(())
    }
}

/// The manifests and Rust files that git need not know of.
fn rust_files(workspace: &Workspace) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::from([workspace.root().join("Cargo.toml")]);
    let mut package_folders = BTreeSet::from([workspace.root()]);
    let mut source_folders = BTreeSet::new();
    for package in workspace.members() {
        files.insert(package.manifest_path.clone().into());
        package_folders.extend(package.manifest_path.as_std_path().parent());
        for target in &package.targets {
            files.insert(target.src_path.clone().into());
            source_folders.extend(target.src_path.as_std_path().parent());
        }
    }
    source_folders = &source_folders - &package_folders;

    // Beside a crate's root, ignored and linked files are sources too. Elsewhere they are litter.
    for (folders, is_source) in [(package_folders, false), (source_folders, true)] {
        let is_outermost = |path: &&&Path| !path.ancestors().skip(1).any(|a| folders.contains(a));
        for folder in folders.iter().filter(is_outermost) {
            let mut walk = walk(workspace, folder);
            walk.hidden(true)
                .git_ignore(!is_source)
                .follow_links(is_source);
            let paths = walk.build().flatten().map(DirEntry::into_path);
            files.extend(paths.filter(|path| path.extension().is_some_and(|e| e == "rs")));
        }
    }
    files
}

/// What git tracks. Where git is missing or refuses the repository, all that it might track.
fn tracked_files(workspace: &Workspace) -> Vec<PathBuf> {
    let root = workspace.root();
    if let Some(listing) = git(root, &["ls-files", "-z", "--recurse-submodules"]) {
        let paths = listing.split_terminator('\0').map(|name| root.join(name));
        // `git add .` takes in a folder of records too, which each run then rewrites.
        let is_record = |path: &PathBuf| path.with_file_name(folder::MARKER).exists();
        paths.filter(|path| !is_record(path)).collect()
    } else if root.ancestors().any(|folder| folder.join(".git").exists()) {
        let entries = walk(workspace, root).git_ignore(true).build().flatten();
        entries.map(DirEntry::into_path).collect()
    } else {
        Vec::new()
    }
}

/// Passes over git's own folder, and what cargo and runs write.
fn walk(workspace: &Workspace, folder: &Path) -> WalkBuilder {
    let target = workspace.target_directory().to_owned();
    let is_output = move |path: &Path| {
        let is_marked = || {
            [CACHE_TAG, folder::MARKER]
                .iter()
                .any(|name| path.join(name).exists())
        };
        path == target || path.ends_with(".git") || (path.is_dir() && is_marked())
    };
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).require_git(false);
    walk.filter_entry(move |entry| !is_output(entry.path()));
    walk
}

/// A path as seen from `root`, the same on every machine.
fn relative_name(root: &Path, path: &Path) -> String {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let shared = (root.components().zip(&parts)).take_while(|(ours, theirs)| ours == *theirs);
    let shared = shared.count();
    let up = root.components().skip(shared).map(|_| "..".into());
    let down = (parts[shared..].iter()).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// Git's `HEAD`, if the workspace is in a repository that has one.
pub(crate) fn commit(workspace: &Workspace) -> Option<String> {
    let head = git(workspace.root(), &["rev-parse", "--verify", "HEAD"])?;
    Some(head.trim().to_owned())
}

fn git(folder: &Path, args: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.args(args).current_dir(folder).stdin(Stdio::null());
    let output = git.output().ok()?;
    (output.status.success()).then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

fn file_digest(path: &Path) -> io::Result<String> {
    let mut file = BufReader::new(File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let chunk = file.fill_buf()?;
        if chunk.is_empty() {
            return Ok(hex(hasher));
        }
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    hex(Sha256::new_with_prefix(bytes))
}

fn hex(hasher: Sha256) -> String {
    let bytes = hasher.finalize();
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
