//! Finds the source file behind each path that the compiler wrote into a program.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A cache, so that each path is looked up on disk once.
pub(super) struct SourceFiles<'a> {
    root: &'a Path,
    /// What `--remap-path-prefix` has made of the root, in which cargo starts the compiler.
    aliases: BTreeSet<PathBuf>,
    found: HashMap<PathBuf, Arc<Path>>,
}

impl<'a> SourceFiles<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        Self {
            root,
            aliases: BTreeSet::new(),
            found: HashMap::new(),
        }
    }

    /// The canonical path of a file, or the same path if there is no such file.
    pub(super) fn find(&mut self, path: PathBuf) -> Arc<Path> {
        let find = |path: &PathBuf| {
            let remapped = self
                .aliases
                .iter()
                .filter_map(|a| path.strip_prefix(a).ok());
            let mut candidates = [path.as_path()].into_iter().chain(remapped);
            let found = candidates.find_map(|path| self.root.join(path).canonicalize().ok());
            Arc::from(found.as_ref().unwrap_or(path).as_path())
        };
        Arc::clone(self.found.entry(path).or_insert_with_key(find))
    }

    /// The file at `index` in a coverage map's `list`, whose first entry is the compiler's working
    /// directory.
    pub(super) fn in_list(&mut self, list: &[PathBuf], index: usize) -> Option<Arc<Path>> {
        let (directory, name) = (list.first()?, list.get(index)?);
        let path = directory.join(name);
        if !self.found.contains_key(&path) && !self.root.join(&path).exists() {
            self.aliases.insert(directory.clone());
        }
        Some(self.find(path))
    }
}
