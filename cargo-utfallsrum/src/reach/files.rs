//! Finds the source file behind each path that the compiler wrote into a program.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A cache, so that each path is looked up on disk once.
pub(super) struct SourceFiles {
    root: PathBuf,
    found: HashMap<PathBuf, Arc<Path>>,
    /// The canonical paths of the files whose marks are needed. `None` where those are not known.
    wanted: Option<HashSet<Arc<Path>>>,
    /// The last parts of the paths that lead to those.
    wanted_names: HashSet<OsString>,
}

impl SourceFiles {
    pub(super) fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            found: HashMap::new(),
            wanted: None,
            wanted_names: HashSet::new(),
        }
    }

    /// The canonical path of a file, or the same path if there is no such file. A relative path
    /// starts at the workspace's root, where cargo starts the compiler.
    pub(super) fn find(&mut self, path: PathBuf) -> Arc<Path> {
        let find = |path: &PathBuf| {
            let found = self.root.join(path).canonicalize();
            Arc::from(found.as_deref().unwrap_or(path))
        };
        Arc::clone(self.found.entry(path).or_insert_with_key(find))
    }

    /// Narrows [`Self::wanted`] to these canonical paths.
    pub(super) fn want_only(&mut self, files: impl Iterator<Item = Arc<Path>>) {
        let wanted: HashSet<_> = files.collect();
        let paths = self.found.iter().filter(|(_, file)| wanted.contains(*file));
        self.wanted_names =
            (paths.filter_map(|(path, _)| Some(path.file_name()?.into()))).collect();
        self.wanted = Some(wanted);
    }

    /// A quick test of a file's name alone, which spares a look at the disk.
    pub(super) fn may_want(&self, path: &Path) -> bool {
        self.wanted.is_none()
            || path
                .file_name()
                .is_some_and(|it| self.wanted_names.contains(it))
    }

    /// The canonical path of a file, if its marks may be needed.
    pub(super) fn wanted(&mut self, path: PathBuf) -> Option<Arc<Path>> {
        let file = self.find(path);
        let is_wanted =
            (self.wanted.as_ref()).map_or_else(|| file.exists(), |wanted| wanted.contains(&file));
        is_wanted.then_some(file)
    }

    /// The file at `index` in a coverage map's `list`, whose first entry is the compiler's working
    /// directory.
    pub(super) fn in_list(&mut self, list: &[PathBuf], index: usize) -> Option<Arc<Path>> {
        Some(self.find(list.first()?.join(list.get(index)?)))
    }
}
