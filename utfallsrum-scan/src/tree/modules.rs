//! Follows `mod` and `include!` to their files, by rustc's rules.

use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::{Failure, Outline, Request};
use super::mount::{Context, Mounter};
use super::{File, PackageId, Target, Tree};
use crate::Position;
use crate::cfg::Cfg;
use crate::outline::{Included, Item, Kind, Module, Name};

/// Where the files of nested modules are.
pub(super) struct Directory {
    /// What a `#[path]` is relative to.
    path: PathBuf,
    /// In `a.rs`, as opposed to `a/mod.rs`: `a`.
    stem: Option<String>,
}

/// A file to mount.
pub(super) struct Pending {
    /// That of its items.
    context: Context,
    request: Request,
    /// The file and line that name it.
    named_at: (File, u32),
}

impl Directory {
    pub(super) fn beside(file: &Path) -> Rc<Self> {
        Self::at(file.parent().map(Path::to_owned).unwrap_or_default())
    }

    fn at(path: PathBuf) -> Rc<Self> {
        Rc::new(Self { path, stem: None })
    }

    pub(super) fn in_block(self: &Rc<Self>) -> Rc<Self> {
        match self.stem {
            Some(_) => Self::at(self.path.clone()),
            None => self.clone(),
        }
    }

    fn of_children(&self) -> PathBuf {
        self.path.join(self.stem.as_deref().unwrap_or_default())
    }

    /// The file of `mod name;`, and its directory.
    fn child(&self, root: &Path, name: &str) -> (PathBuf, Rc<Self>) {
        let path = self.of_children();
        let (flat, nested) = (
            path.join(format!("{name}.rs")),
            path.join(name).join("mod.rs"),
        );
        if !root.join(&flat).is_file() && root.join(&nested).is_file() {
            let directory = Self::beside(&nested);
            return (nested, directory);
        }
        let stem = Some(name.to_owned());
        (flat, Rc::new(Self { path, stem }))
    }
}

impl Mounter<'_> {
    pub(super) fn root_file(&mut self, context: Context) {
        let (file, directory) = (context.file.clone(), context.directory.clone());
        self.request(context, &file, directory, 0, false);
    }

    pub(super) fn module(&mut self, context: &Context, name: &Name, module: Module) {
        if let (Some(in_macro), None) = (&context.in_macro, &module.items) {
            let (cfg, kind) = (
                self.cfg_within_macro(context),
                Kind::Module(name.clone(), module),
            );
            return self
                .macro_named(context, in_macro)
                .modules
                .push(Item { cfg, kind });
        }
        let has_paths = !module.paths.is_empty();
        // The first `#[path]` that applies counts.
        let mut no_earlier = Cfg::Always;
        for (when, path) in module.paths {
            let is_last = when == Cfg::Always;
            let inner = self.under(context, no_earlier.clone().and(when.clone()));
            self.module_at(&inner, name, Some(&path), module.items.clone());
            if is_last {
                return;
            }
            no_earlier = no_earlier.and(when.negated());
        }
        // Without a usual file, one of the paths applied, by a `cfg` that the scan may not know.
        let usual = context.directory.child(&self.tree.root, &name.text).0;
        if !has_paths || module.items.is_some() || self.tree.root.join(usual).is_file() {
            let inner = self.under(context, no_earlier);
            self.module_at(&inner, name, None, module.items);
        }
    }

    /// The `cfg` of `context` in the body of a macro, wherever that is used.
    fn cfg_within_macro(&self, context: &Context) -> Cfg {
        let conditions = std::iter::successors(Some(context.condition), |&id| self.tree[id].outer);
        let cfgs = conditions.map(|id| self.tree[id].cfg.clone());
        cfgs.filter(|cfg| !matches!(cfg, Cfg::MacroUsed(_)))
            .fold(Cfg::Always, Cfg::and)
    }

    fn module_at(
        &mut self,
        context: &Context,
        name: &Name,
        path: Option<&str>,
        items: Option<Vec<Item>>,
    ) {
        let mut inner = context.within(&name.text);
        inner.scope = self.scope(context.krate, Some(context.scope), true);
        self.bind(context, name, Target::Module(inner.scope));
        let directory = &context.directory;
        let given = path.map(|path| directory.path.join(path));
        match (items, given) {
            (Some(items), given) => {
                let usual = || directory.of_children().join(&name.text);
                inner.directory = Directory::at(given.unwrap_or_else(usual));
                self.items(&inner, items);
            }
            (None, Some(file)) => {
                self.request(inner, &file, Directory::beside(&file), name.line, false)
            }
            (None, None) => {
                let (file, directory) = directory.child(&self.tree.root, &name.text);
                self.request(inner, &file, directory, name.line, false);
            }
        }
    }

    pub(super) fn include(&mut self, context: &Context, included: &Included, line: u32) {
        let package = self.tree[context.krate].package;
        match self.tree.included_file(package, &context.file, included) {
            Some(file) if context.in_macro.is_none() || self.tree.root.join(&file).is_file() => {
                self.request(context.clone(), &file, Directory::beside(&file), line, true);
            }
            _ if matches!(included, Included::Generated) => {}
            _ => self.tree[context.krate]
                .unknown_includes
                .push(context.locate(line)),
        }
    }

    fn request(
        &mut self,
        mut context: Context,
        file: &Path,
        directory: Rc<Directory>,
        line: u32,
        is_fragment: bool,
    ) {
        let file = self.tree.file(file);
        let named_at = (mem::replace(&mut context.file, file.clone()), line);
        // Such a cycle compiles only if a `cfg` breaks it.
        if context.outer_files.contains(&file) {
            return;
        }
        context.outer_files = context
            .outer_files
            .iter()
            .cloned()
            .chain([file.clone()])
            .collect();
        context.directory = directory;
        let edition = self.tree[context.krate].edition;
        let request = Request {
            file,
            edition,
            is_fragment,
        };
        self.pending.push(Pending {
            context,
            request,
            named_at,
        });
    }

    /// Mounts the pending files, and those that they lead to.
    pub(super) fn finish(mut self) {
        let first_condition = self
            .pending
            .iter()
            .map(|pending| pending.context.condition.0)
            .min();
        let mut failures = Vec::new();
        while !self.pending.is_empty() {
            let wave = mem::take(&mut self.pending);
            for (outline, pending) in self.outlines(&wave).into_iter().zip(wave) {
                self.tree.files.insert(pending.request.file.clone());
                match outline {
                    Ok(items) => self.items(&pending.context, items),
                    Err(failure) => failures.push((pending, failure)),
                }
            }
            if self.pending.is_empty() {
                self.modules_from_macros();
            }
        }
        if let (Some(first), false) = (first_condition, failures.is_empty()) {
            self.tree.settle(first);
        }
        for (pending, failure) in failures {
            self.report(&pending, failure);
        }
    }

    /// Reads a file once, however many modules it is part of.
    fn outlines(&self, wave: &[Pending]) -> Vec<Outline> {
        let mut last_use = HashMap::new();
        for (index, pending) in wave.iter().enumerate() {
            last_use.insert(&pending.request, index);
        }
        let indices = || (0..wave.len()).filter(|&index| last_use[&wave[index].request] == index);
        let requests: Vec<&Request> = indices().map(|index| &wave[index].request).collect();
        let mut outlines = vec![Err(Failure::Missing); wave.len()];
        for (index, outline) in indices().zip(self.tree.read_all(&requests)) {
            outlines[index] = outline;
        }
        for (index, pending) in wave.iter().enumerate() {
            let last = last_use[&pending.request];
            if last != index {
                outlines[index] = outlines[last].clone();
            }
        }
        outlines
    }

    /// A macro's `mod name;` is found where it is used. For `mod $name;`, each word of the input is tried.
    fn modules_from_macros(&mut self) {
        for (context, name, mut words) in mem::take(&mut self.invocations) {
            words.sort();
            words.dedup();
            for Item { cfg, kind } in self.macro_named(&context, &name).modules.clone() {
                let Kind::Module(declared, module) = kind else {
                    continue;
                };
                let names = match declared.text.starts_with('$') {
                    true => &words[..],
                    false => std::slice::from_ref(&declared.text),
                };
                let context = self.under(&context, cfg);
                for text in names.iter().cloned() {
                    let (file, _) = context.directory.child(&self.tree.root, &text);
                    let exists = self.tree.root.join(&file).is_file()
                        || (text == declared.text && !module.paths.is_empty());
                    if exists && !self.tree.files.contains(&self.tree.file(&file)) {
                        self.module(
                            &context,
                            &Name {
                                text,
                                ..declared.clone()
                            },
                            module.clone(),
                        );
                    }
                }
            }
        }
    }

    fn report(&mut self, pending: &Pending, failure: Failure) {
        let (
            Pending {
                context, named_at, ..
            },
            file,
        ) = (pending, &pending.request.file);
        let state = self.tree[context.condition].state;
        let shown = file.display();
        let message = match failure {
            // rustc does not look for it, and published crates often leave such files out.
            Failure::Missing if state.is_test() || !state.is_built() => return,
            Failure::Missing if named_at.0 == *file => format!("{shown}: the file does not exist"),
            Failure::Missing => {
                format!(
                    "{}:{}: the file `{shown}` does not exist",
                    named_at.0.display(),
                    named_at.1
                )
            }
            Failure::Unreadable(cause) => format!("{shown}: the file cannot be read: {cause}"),
            Failure::Syntax(error) => {
                let Position { line, column } = error.position;
                format!(
                    "{shown}:{line}:{column}: the file does not parse: {}",
                    error.message
                )
            }
        };
        self.tree[context.krate]
            .errors
            .push((file.clone(), message));
    }
}

impl Tree {
    pub(super) fn included_file(
        &self,
        package: PackageId,
        from: &Path,
        included: &Included,
    ) -> Option<File> {
        let path = match included {
            Included::Beside(path) => from.parent()?.join(path),
            Included::InPackage(rest) => {
                format!("{}{rest}", self[package].manifest_path.parent()?).into()
            }
            Included::Generated | Included::Unknown => return None,
        };
        Some(self.file(&path))
    }
}
