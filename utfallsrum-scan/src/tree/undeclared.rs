//! Mounts the files that are part of a crate although no `mod` or `include!` in sight names them.
//!
//! A macro such as `automod::dir!` declared them. The compiler tells which files it read. It does
//! not tell their modules, nor whether `include_str!` read one as data, so both are inferred here.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::context::{Context, Directory, Host, HostKind};
use super::mount::Mounter;
use super::{CrateId, CrateKind, File, Meaning, Tree};
use crate::cfg::Cfg;
use crate::outline::{Name, Visibility, path_literals};

/// Why a file is taken to belong to a host. A later reason is a better one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    /// The file is in the module's folder, or below it.
    Folder,
    /// Nothing but a computed `include!` is known that could have read it.
    Include,
    /// The call has the file's name, and the file is where that module's would be.
    Word,
    /// The call has the path of the file, or of a folder above it.
    Path,
}

impl Mounter<'_> {
    /// Requests some of the undeclared files of the crates from `first` on. The caller mounts them
    /// before it asks again, since they may declare the others.
    pub(super) fn undeclared_files(&mut self, first: usize) {
        for krate in self.tree.crate_ids().skip(first) {
            // The root file of a doctest is that of its documentation, and tells nothing of it.
            if self.tree[krate].kind == CrateKind::Doctest {
                continue;
            }
            let hosts = self.hosts.remove(&krate).unwrap_or_default();
            let (built, unbuilt): (Vec<_>, Vec<_>) =
                (hosts.iter()).partition(|host| self.tree.state(host.context.condition).is_built());
            self.compiled_files(krate, &built);
            if self.pending.is_empty() {
                self.uncompiled_files(&unbuilt);
            }
            self.hosts.entry(krate).or_default().extend(hosts);
        }
    }

    /// Requests the first file that the compiler read and the tree lacks, and those beside it.
    fn compiled_files(&mut self, krate: CrateId, hosts: &[&Host]) {
        let tree = &*self.tree;
        let has_include = hosts.iter().any(|it| matches!(it.kind, HostKind::Include));
        let files = tree
            .configuration
            .files(&tree.root.join(&tree[krate].root_file));
        let mut files: Vec<_> = files.map(|(it, ships)| (tree.file(it), ships)).collect();
        files.retain(|(file, _)| {
            !tree[krate].files.contains(file) && (has_include || is_rust(file))
        });
        let data = OnceCell::new();
        for neighbours in files.chunk_by(|a, b| a.0.parent() == b.0.parent()) {
            let hosts = self.tree.hosts_near(hosts, &neighbours[0].0);
            for (file, ships) in neighbours {
                let Some((reason, host, base)) = self.tree.best_host(&hosts, file) else {
                    continue;
                };
                let is_data = || {
                    let data = data.get_or_init(|| self.tree.data_paths(krate));
                    file.ancestors().any(|path| data.contains(path))
                };
                if self.tree[krate].files.contains(file) {
                    // The crate and its tests both read it.
                } else if reason < Reason::Word && (self.tree.is_foreign(krate, file) || is_data())
                {
                    self.tree[krate].files.insert(file.clone());
                } else {
                    let seems_shipped =
                        self.tree.state(host.context.condition).shipped == Some(true);
                    let cfg = if seems_shipped && !ships {
                        Cfg::Test
                    } else {
                        Cfg::Always
                    };
                    let context = self.under(&host.context, cfg);
                    self.adopt(context, &host.kind, &base, file);
                }
            }
            if !self.pending.is_empty() {
                return;
            }
        }
    }

    /// Requests the files that calls name which were not compiled, as under a feature that is off.
    fn uncompiled_files(&mut self, hosts: &[&Host]) {
        for host in hosts {
            let HostKind::Call(call) = &host.kind else {
                continue;
            };
            let (tree, context) = (&*self.tree, &host.context);
            let named = call
                .strings
                .iter()
                .flat_map(|text| tree.paths_named(context.krate, &context.file, text));
            let mut files = Vec::new();
            for path in named.map(|path| tree.root.join(path)) {
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                files.extend(entries.map(|entry| entry.path()).chain([path]));
            }
            files.extend(
                call.words
                    .iter()
                    .map(|word| context.directory.child(&tree.root, word).0),
            );
            files.sort();
            for file in files {
                let file = self.tree.file(&file);
                let is_module = is_rust(&file) && self.tree.root.join(&file).is_file();
                if is_module
                    && !self.tree.files.contains(&file)
                    && !self.tree.is_root_of_target(&file)
                    && let Some((_, _, base)) = self.tree.best_host(&[host], &file)
                {
                    self.adopt(context.clone(), &host.kind, &base, &file);
                }
            }
        }
    }

    /// Requests `file` in a module for each step of its path from the folder `base`.
    fn adopt(&mut self, mut context: Context, kind: &HostKind, base: &Path, file: &File) {
        let mut steps = file.strip_prefix(base).unwrap_or(file).with_extension("");
        if steps.ends_with("mod") || matches!(kind, HostKind::Include) {
            steps.pop();
        }
        let visibility = match kind {
            HostKind::Call(call) if !call.words.iter().any(|it| it == "pub") => Visibility::Private,
            _ => Visibility::Public,
        };
        for step in &steps {
            let name = Name {
                text: step.to_string_lossy().replace('-', "_"),
                line: 0,
                column: 0,
                visibility,
            };
            let mut known = self.tree[context.scope]
                .names
                .get(&name.text)
                .into_iter()
                .flatten();
            let known = known.find_map(|binding| match binding.meaning {
                Meaning::Module(scope) => Some(scope),
                _ => None,
            });
            context = match known {
                Some(scope) => Context {
                    scope,
                    ..context.within(&name.text)
                },
                None => self.add_module(&context, &name),
            };
        }
        let has_folder = self.tree.root.join(file).with_extension("").is_dir();
        let directory = match has_folder {
            true => Directory::of_flat_file(file),
            false => Directory::beside(file),
        };
        self.request(
            context,
            file,
            directory,
            0,
            matches!(kind, HostKind::Include),
        );
    }
}

impl Tree {
    /// The crate's root, and the other hosts that may have `file` or one beside it.
    fn hosts_near<'a>(&self, hosts: &[&'a Host], file: &File) -> Vec<&'a Host> {
        let is_near = |host: &&&Host| match &host.kind {
            HostKind::Include => true,
            HostKind::Call(call) if !call.strings.is_empty() => true,
            _ => file.starts_with(self.file(&host.context.directory.of_children())),
        };
        let others = hosts.iter().skip(1).filter(is_near);
        hosts.first().into_iter().chain(others).copied().collect()
    }

    /// Whether `file` is outside both the workspace and the crate's package, as is one that a
    /// dependency's macro includes from its own sources.
    fn is_foreign(&self, krate: CrateId, file: &File) -> bool {
        let manifest = &self[self[krate].package].manifest_path;
        file.is_absolute() && !file.starts_with(manifest.with_file_name(""))
    }

    /// The likeliest host of `file`, and the folder from which its path gives its module's.
    fn best_host<'a>(&self, hosts: &[&'a Host], file: &File) -> Option<(Reason, &'a Host, File)> {
        let parent: File = file.parent()?.into();
        let claim = |host: &&'a Host| {
            let Host { context, kind } = host;
            let folder = || self.file(&context.directory.of_children());
            let (reason, base) = match kind {
                HostKind::Include => (Reason::Include, parent.clone()),
                _ if !is_rust(file) => return None,
                HostKind::Module => (
                    Reason::Folder,
                    Some(folder()).filter(|it| file.starts_with(it))?,
                ),
                HostKind::Call(call) => {
                    let texts = call.strings.iter();
                    let mut named =
                        texts.flat_map(|it| self.paths_named(context.krate, &context.file, it));
                    match named.find(|path| file.starts_with(path)) {
                        Some(path) if path == *file => (Reason::Path, parent.clone()),
                        Some(path) => (Reason::Path, path),
                        None => {
                            let first = file.strip_prefix(folder()).ok()?.iter().next()?;
                            let name = Path::new(first).file_stem()?;
                            call.words.iter().find(|word| name == word.as_str())?;
                            (Reason::Word, folder())
                        }
                    }
                }
            };
            Some((reason, *host, base))
        };
        // Among equals the first counts, since a module comes before those inside it.
        let claims = hosts.iter().rev().filter_map(claim);
        let best = claims.max_by_key(|(reason, _, base)| (*reason, base.as_os_str().len()));
        best.or_else(|| {
            Some((
                Reason::Folder,
                *hosts.first().filter(|_| is_rust(file))?,
                parent,
            ))
        })
    }

    /// What `text` in the file `from` may name: a path from that file, or from the package's folder.
    fn paths_named(&self, krate: CrateId, from: &Path, text: &str) -> [File; 2] {
        let text = text
            .trim_start_matches("$CARGO_MANIFEST_DIR")
            .trim_start_matches('/');
        let manifest = self[self[krate].package].manifest_path.as_std_path();
        [from, manifest].map(|file| self.file(&file.with_file_name("").join(text)))
    }

    /// The files and folders that a crate seems to embed as data: those that `include_str!` or its
    /// like names, and those outside its source folder that any string names.
    fn data_paths(&self, krate: CrateId) -> HashSet<File> {
        let root_file = &self[krate].root_file;
        let sources = root_file.with_file_name("");
        let mut paths = HashSet::new();
        for file in self[krate].files.iter().filter(|file| is_rust(file)) {
            let text = fs::read_to_string(self.root.join(file)).unwrap_or_default();
            for (literal, is_included) in path_literals(&text) {
                let is_data = |path: &File| {
                    let holds_the_crate =
                        self.root.join(root_file).starts_with(self.root.join(path));
                    !holds_the_crate && (is_included || !path.starts_with(&sources))
                };
                paths.extend(
                    self.paths_named(krate, file, &literal)
                        .into_iter()
                        .filter(is_data),
                );
            }
        }
        paths
    }

    /// Whether `file` is the root of any target in the workspace.
    pub(crate) fn is_root_of_target(&self, file: &Path) -> bool {
        let file = self.root.join(file);
        let mut targets = self.packages.iter().flat_map(|package| &package.targets);
        targets.any(|target| target.src_path == file)
    }
}

fn is_rust(file: &Path) -> bool {
    file.extension() == Some("rs".as_ref())
}
