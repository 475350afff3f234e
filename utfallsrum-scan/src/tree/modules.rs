//! Follows `mod` and `include!` to their files, by rustc's rules.

use std::mem;
use std::path::Path;
use std::rc::Rc;

use super::context::{Context, Directory, HostKind};
use super::files::{Failure, Request};
use super::mount::{Mounter, Pending};
use super::{File, Meaning, PackageId, Tree};
use crate::cfg::Cfg;
use crate::outline::{Included, Item, Kind, Module, Name, Sign};

impl Mounter<'_> {
    pub(super) fn root_file(&mut self, context: Context) {
        let (file, directory) = (context.file.clone(), context.directory.clone());
        self.request(context, &file, directory, 0, false);
    }

    pub(super) fn module(&mut self, context: &Context, name: &Name, module: Module) {
        if let (Some(in_macro), None) = (&context.in_macro, &module.items) {
            let cfg = self.cfg_within_macro(context);
            let kind = Kind::Module(name.clone(), module);
            let modules = &mut self.macro_named(context, in_macro).modules;
            return modules.push(Item { cfg, kind });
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
        // If there is no `name.rs`, one of the conditional paths is always meant to apply.
        let usual = context.directory.child(&self.tree.root, &name.text).0;
        if !has_paths || module.items.is_some() || self.tree.root.join(usual).is_file() {
            let inner = self.under(context, no_earlier);
            self.module_at(&inner, name, None, module.items);
        }
    }

    /// Adds an empty module, and returns the context of its items.
    pub(super) fn add_module(&mut self, context: &Context, name: &Name) -> Context {
        let scope = self.scope(context.krate, Some(context.scope), Some(&name.text));
        self.bind(context, name, Meaning::Module(scope));
        Context {
            scope,
            ..context.within(&name.text)
        }
    }

    fn module_at(
        &mut self,
        context: &Context,
        name: &Name,
        path: Option<&str>,
        items: Option<Vec<Item>>,
    ) {
        let mut inner = self.add_module(context, name);
        let directory = &context.directory;
        let given = path.map(|path| directory.path.join(path));
        match (items, given) {
            (Some(items), given) => {
                let usual = || directory.of_children().join(&name.text);
                inner.directory = Directory::at(given.unwrap_or_else(usual));
                self.add_host(&inner, HostKind::Module);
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
            _ => {
                self.add_host(context, HostKind::Include);
                let sign = context.locate(Sign::ComputedInclude(line));
                self.tree[context.krate].signs.push(sign);
            }
        }
    }

    pub(super) fn request(
        &mut self,
        mut context: Context,
        file: &Path,
        directory: Rc<Directory>,
        line: u32,
        is_fragment: bool,
    ) {
        let file = self.tree.file(file);
        let named_at = (mem::replace(&mut context.file, file.clone()), line);
        // A file that leads back to itself compiles only if a `cfg` breaks the cycle.
        if context.outer_files.contains(&file) {
            return;
        }
        context.outer_files = [&context.outer_files, &[file.clone()][..]].concat().into();
        context.directory = directory;
        self.tree.files.insert(file.clone());
        self.tree[context.krate].files.insert(file.clone());
        if !is_fragment {
            self.add_host(&context, HostKind::Module);
        }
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

    /// Mounts the pending files, and those that they lead to. Then it computes the states of the
    /// conditions from `first_condition` on, and notes the files that could not be read.
    pub(super) fn finish(mut self, first_crate: usize, first_condition: usize) {
        let mut failures = Vec::new();
        loop {
            let wave = mem::take(&mut self.pending);
            let requests: Vec<_> = wave.iter().map(|pending| &pending.request).collect();
            for (outline, pending) in self.tree.read_all(&requests).zip(wave) {
                match outline {
                    Ok(items) => self.items(&pending.context, items),
                    Err(failure) => failures.push((pending, failure)),
                }
            }
            if self.pending.is_empty() {
                self.follow_calls();
            }
            if self.pending.is_empty() {
                self.tree.settle(first_condition);
                self.undeclared_files(first_crate);
            }
            if self.pending.is_empty() {
                break;
            }
        }
        for (pending, failure) in failures {
            self.report(pending, failure);
        }
    }

    fn report(&mut self, pending: Pending, failure: Failure) {
        let (file, (from, line)) = (pending.request.file, pending.named_at);
        let (state, name) = (self.tree.state(pending.context.condition), file.display());
        let message = match failure {
            // rustc does not look for it, and published crates often leave such files out.
            Failure::Missing if state.is_test() || !state.is_built() => return,
            // The compiler found every file, so a macro moved this one or dropped the `mod`.
            Failure::Missing if self.tree.knows_files_of(pending.context.krate) => return,
            // A file that a computed `include!` may have read turns out to be data.
            Failure::Broken(_) if line == 0 && pending.request.is_fragment => return,
            Failure::Missing if from == file => format!("{name}: the file does not exist"),
            Failure::Missing => format!(
                "{}:{line}: the file `{name}` does not exist",
                from.display()
            ),
            Failure::Broken(message) => message,
        };
        let errors = &mut self.tree[pending.context.krate].errors;
        errors.push((file, message));
    }
}

impl Tree {
    /// The file that an `include!` or `include_str!` in the file `from` names, if that can be told.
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
