//! Lists the files of a workspace that are sources whatever the build reads.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::{DirEntry, WalkBuilder};

use super::own::{is_own_folder, is_own_report};
use crate::{Workspace, folder};

/// Why a file is listed. A file with several reasons has the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Listed {
    /// Git ignores it, but it is a Rust file in or below the folder of a crate's root.
    Ignored,
    /// Git neither tracks nor ignores it.
    Untracked,
    /// It is a manifest, a crate's root or cargo's configuration.
    Essential,
    /// Git tracks it.
    Tracked,
}

/// The sources under the workspace root and in each member's folder.
pub(super) fn sources(workspace: &Workspace) -> BTreeMap<PathBuf, Listed> {
    let root = workspace.root();
    let essential = ["Cargo.toml", ".cargo/config.toml", ".cargo/config"];
    let mut essential = Vec::from(essential.map(|name| root.join(name)));
    let mut package_folders = BTreeSet::from([root]);
    let mut source_folders = BTreeSet::new();
    for package in workspace.members() {
        essential.push(package.manifest_path.clone().into());
        package_folders.extend(package.manifest_path.as_std_path().parent());
        for target in &package.targets {
            essential.push(target.src_path.clone().into());
            source_folders.extend(target.src_path.as_std_path().parent());
        }
    }

    // Later reasons are greater, and replace the earlier.
    let mut files = BTreeMap::new();
    for folder in outermost(&(&source_folders - &package_folders)) {
        let rust = files_of(walk(workspace, folder).hidden(true).follow_links(true));
        let rust = rust.filter(|path| path.extension().is_some_and(|it| it == "rs"));
        files.extend(rust.map(|path| (path, Listed::Ignored)));
    }
    for folder in outermost(&package_folders) {
        files.extend(files_of(&unignored(workspace, folder)).map(|path| (path, Listed::Untracked)));
    }
    files.extend(essential.into_iter().map(|path| (path, Listed::Essential)));
    files.extend(
        tracked(root)
            .into_iter()
            .map(|path| (path, Listed::Tracked)),
    );
    files.retain(|path, listed| *listed != Listed::Untracked || !is_own_report(path));
    files
}

fn outermost<'a>(folders: &BTreeSet<&'a Path>) -> Vec<&'a Path> {
    let is_inner = |path: &Path| path.ancestors().skip(1).any(|it| folders.contains(it));
    folders.iter().copied().filter(|it| !is_inner(it)).collect()
}

/// What git tracks, or nothing where git is missing or refuses the repository.
fn tracked(root: &Path) -> Vec<PathBuf> {
    let listing = git(root, &["ls-files", "-z", "--recurse-submodules"]).unwrap_or_default();
    let paths = listing.split_terminator('\0').map(|name| root.join(name));
    // `git add .` takes in a folder of records too, which each run then rewrites.
    let is_record = |path: &PathBuf| path.with_file_name(folder::MARKER).exists();
    paths.filter(|path| !is_record(path)).collect()
}

/// The files that git's index calls executable, if git has found that the file system does not keep
/// that bit. A checkout on Windows then has the fingerprint of one on Linux.
pub(super) fn executables_in_index(root: &Path) -> Option<HashSet<PathBuf>> {
    git(root, &["config", "--type=bool", "core.fileMode"]).filter(|it| it.trim() == "false")?;
    let listing = git(root, &["ls-files", "-z", "--stage", "--recurse-submodules"])?;
    let entries = listing.split_terminator('\0');
    let names = entries.filter_map(|it| Some(it.strip_prefix("100755 ")?.split_once('\t')?.1));
    Some(names.map(|name| root.join(name)).collect())
}

/// Walks what git does not ignore. Outside a repository, `.gitignore` files still apply.
pub(super) fn unignored(workspace: &Workspace, folder: &Path) -> WalkBuilder {
    let in_repository = folder.ancestors().any(|it| it.join(".git").exists());
    let mut walk = walk(workspace, folder);
    walk.git_ignore(true).require_git(in_repository);
    walk.parents(in_repository).git_exclude(in_repository);
    walk.git_global(in_repository);
    walk
}

/// Walks everything but what version control, cargo and this program write.
pub(super) fn walk(workspace: &Workspace, folder: &Path) -> WalkBuilder {
    let target = workspace.target_directory().to_owned();
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false);
    walk.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|it| it.is_dir());
        let is_history = [".git", ".hg", ".jj", ".svn"]
            .map(Into::into)
            .contains(&entry.file_name().to_owned());
        !(is_history || (is_folder && (entry.path() == target || is_own_folder(entry.path()))))
    });
    walk
}

pub(super) fn files_of(walk: &WalkBuilder) -> impl Iterator<Item = PathBuf> + use<> {
    let is_file = |entry: &DirEntry| entry.file_type().is_some_and(|it| !it.is_dir());
    walk.build()
        .flatten()
        .filter(is_file)
        .map(DirEntry::into_path)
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
