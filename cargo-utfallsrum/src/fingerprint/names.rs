//! The names by which a run refers to files. They are the same in every checkout.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::Workspace;

/// Names a file so that another checkout finds its own counterpart.
pub(super) struct Namer<'a> {
    root: &'a Path,
    /// The text of the manifests and of cargo's configuration.
    manifests: String,
}

impl<'a> Namer<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let root = workspace.root();
        let members = workspace.members().iter();
        let members = members.map(|package| PathBuf::from(&package.manifest_path));
        let files = members.chain(["Cargo.toml", ".cargo/config.toml"].map(|it| root.join(it)));
        let manifests = files.flat_map(fs::read_to_string).collect();
        Self { root, manifests }
    }

    /// The path from the workspace root, or the absolute path of a file that does not move with the
    /// checkout: one in a folder that a manifest names by its absolute path.
    pub fn name(&self, path: &Path) -> String {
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

/// A path as seen from `root`, such as `src/lib.rs` or `../common/a.txt`.
pub(super) fn relative_name(root: &Path, path: &Path) -> String {
    let path = without_dots(path);
    let shared = root.components().zip(path.components());
    let shared = shared.take_while(|(ours, theirs)| ours == theirs).count();
    let up = root.components().skip(shared).map(|_| "..".into());
    let down = path.iter().skip(shared).map(|part| part.to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// Turns `a/b/../c` into `a/c`.
pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
