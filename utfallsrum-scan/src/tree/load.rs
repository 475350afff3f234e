//! Adds the crates of packages to the tree.

use std::collections::{HashMap, HashSet};

use cargo_metadata::{Edition, Metadata, Target, TargetKind};

use super::context::Context;
use super::mount::Mounter;
use super::{Crate, CrateId, CrateKind, File, PackageId, ScopeId, Targets, Tree};
use crate::Configuration;
use crate::cfg::Cfg;

impl Tree {
    pub(crate) fn new(metadata: &Metadata, configuration: Configuration) -> Self {
        Self {
            root: metadata.workspace_root.clone().into(),
            packages: metadata.workspace_packages().into_iter().cloned().collect(),
            configuration,
            ..Self::default()
        }
    }

    /// Reads `targets` of the packages, and the shipped crates of all members that they depend on.
    pub(crate) fn load(&mut self, packages: &[PackageId], targets: Targets) {
        let mut crates = Vec::new();
        let mut queue: Vec<_> = packages.iter().map(|&package| (package, targets)).collect();
        while let Some((package, targets)) = queue.pop() {
            if self.loaded.insert((package, targets)) {
                if targets == Targets::Shipped {
                    self.read_build_script(package);
                }
                let of_package = self.targets(package, targets);
                crates
                    .extend(of_package.map(|(target, kind)| self.crate_for(package, target, kind)));
                let needed = self.linked_members(package);
                queue.extend(needed.map(|(member, _)| (member, Targets::Shipped)));
            }
        }
        if crates.is_empty() {
            return;
        }
        // A file that a library shares with a binary gets its ids from the first of them.
        crates.sort_by_key(|(new, _)| (new.package, new.kind != CrateKind::Library));
        self.extend(|mounter| {
            for (new, cfg) in crates {
                let context = mounter.add_crate(new, cfg);
                mounter.root_file(context);
            }
        });
    }

    /// The packages that ship a crate of this name.
    pub(crate) fn packages_with_crate(&self, name: &str) -> Vec<PackageId> {
        let ships = |&package: &PackageId| self.has_crate(package, name, Targets::Shipped);
        self.package_ids().filter(ships).collect()
    }

    pub(crate) fn has_crate(&self, package: PackageId, name: &str, among: Targets) -> bool {
        let mut targets = self.targets(package, among);
        targets.any(|(target, _)| target.name.replace('-', "_") == name.replace('-', "_"))
    }

    /// Runs `add`, mounts every file that its items lead to, and finishes the new crates.
    pub(super) fn extend(&mut self, add: impl FnOnce(&mut Mounter<'_>)) {
        let (crates, conditions) = (self.crates.len(), self.conditions.len());
        let mut mounter = Mounter::new(self);
        add(&mut mounter);
        mounter.finish(crates, conditions);
        for krate in self.crate_ids().skip(crates) {
            self[krate].externs = self.externs(self[krate].package);
        }
        self.finish_ids(crates);
    }

    fn targets(&self, of: PackageId, among: Targets) -> impl Iterator<Item = (&Target, CrateKind)> {
        let all = self[of].targets.iter();
        let is_development = among == Targets::Development;
        all.filter_map(|target| Some((target, kind(target)?)))
            .filter(move |(_, kind)| (*kind == CrateKind::Development) == is_development)
    }

    /// The crate of a target, with no items yet, and the `cfg` under which it is built.
    fn crate_for(&self, package: PackageId, target: &Target, kind: CrateKind) -> (Crate, Cfg) {
        let (name, file) = (&target.name, self.file(target.src_path.as_std_path()));
        let is_namesake = |other: &&Target| other.name == *name && self::kind(other) == Some(kind);
        let all = self.packages.iter().flat_map(|package| &package.targets);
        let label = match kind {
            CrateKind::Binary | CrateKind::Development => {
                self.label(package, &target.kind[0].to_string(), name)
            }
            _ if all.filter(is_namesake).count() > 1 => self.label(package, "lib", name),
            _ => name.replace('-', "_"),
        };
        let required = target.required_features.iter().cloned().map(Cfg::Feature);
        let is_left_out = required.len() > 0 && !self.configuration.has_compiled(target);
        let cfg = match kind == CrateKind::Binary && is_left_out {
            true => Cfg::All(required.collect()),
            false => Cfg::Always,
        };
        let new = Crate::new(package, kind, name.clone(), target.edition, file);
        (Crate { label, ..new }, cfg)
    }

    /// The label of a crate whose name alone may not be unique in the workspace: `demo[bin:todo]`.
    pub(super) fn label(&self, package: PackageId, kind: &str, target: &str) -> String {
        format!("{}[{kind}:{target}]", self[package].name.replace('-', "_"))
    }

    /// `package` and the members that it depends on, each with the name that it is renamed to.
    fn linked_members(
        &self,
        package: PackageId,
    ) -> impl Iterator<Item = (PackageId, Option<&str>)> {
        let members = self[package].dependencies.iter().filter_map(|dependency| {
            let member = self.package_named(&dependency.name)?;
            let is_member = dependency.path.as_deref()? == self[member].manifest_path.parent()?;
            is_member.then_some((member, dependency.rename.as_deref()))
        });
        std::iter::once((package, None)).chain(members)
    }

    fn externs(&self, package: PackageId) -> HashMap<String, CrateId> {
        let named = |(member, rename): (PackageId, Option<&str>)| {
            let is_library =
                |&id: &CrateId| self[id].package == member && self[id].kind == CrateKind::Library;
            let library = self.crate_ids().find(is_library)?;
            let name = rename.map_or_else(|| self[library].name(), |name| name.replace('-', "_"));
            Some((name, library))
        };
        self.linked_members(package).filter_map(named).collect()
    }
}

impl Crate {
    pub(super) fn new(
        package: PackageId,
        kind: CrateKind,
        target: String,
        edition: Edition,
        root_file: File,
    ) -> Self {
        Self {
            package,
            kind,
            target,
            label: String::new(),
            edition,
            root: ScopeId::default(),
            root_file,
            first_line: 0,
            externs: HashMap::new(),
            files: HashSet::new(),
            macros: HashMap::new(),
            functions: Vec::new(),
            signs: Vec::new(),
            matches: Vec::new(),
            docs: Vec::new(),
            errors: Vec::new(),
        }
    }
}

impl Mounter<'_> {
    /// Adds a crate that is built under `cfg`, and returns the context of its root's items.
    pub(super) fn add_crate(&mut self, new: Crate, cfg: Cfg) -> Context {
        let id = CrateId(self.tree.crates.len());
        let root = self.scope(id, None, Some(""));
        let condition = self.tree.add_condition(id, None, cfg);
        self.tree.crates.push(Crate { root, ..new });
        Context::root(id, &self.tree[id], condition)
    }
}

/// `None` for a build script.
fn kind(target: &Target) -> Option<CrateKind> {
    Some(match target.kind.first()? {
        TargetKind::CustomBuild => return None,
        TargetKind::Bin => CrateKind::Binary,
        TargetKind::ProcMacro => CrateKind::ProcMacro,
        TargetKind::Test | TargetKind::Example | TargetKind::Bench => CrateKind::Development,
        _ => CrateKind::Library,
    })
}
