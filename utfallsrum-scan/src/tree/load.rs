//! Adds the crates of packages to the tree.

use std::collections::HashMap;

use cargo_metadata::{Edition, Metadata, Target, TargetKind};

use super::mount::{Context, Mounter};
use super::{Crate, CrateId, CrateKind, File, PackageId, ScopeId, Targets, Tree};
use crate::Configuration;
use crate::cfg::Cfg;

/// A crate to add.
pub(super) struct NewCrate {
    pub(super) package: PackageId,
    pub(super) kind: CrateKind,
    pub(super) target: String,
    pub(super) edition: Edition,
    pub(super) root_file: File,
    pub(super) cfg: Cfg,
}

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
        let mut wanted = Vec::new();
        let mut queue: Vec<_> = packages.iter().map(|&package| (package, targets)).collect();
        while let Some((package, targets)) = queue.pop() {
            if self.loaded.insert((package, targets)) {
                wanted.push((package, targets));
                let needed = self.dependencies(package).map(|(member, _)| member);
                queue.extend(
                    needed
                        .chain([package])
                        .map(|member| (member, Targets::Shipped)),
                );
            }
        }
        let mut crates: Vec<_> = wanted
            .iter()
            .flat_map(|&unit| self.crates_of(unit))
            .collect();
        if crates.is_empty() {
            return;
        }
        crates.sort_by_key(|new| (new.package, new.kind != CrateKind::Library));
        self.extend(|mounter| {
            crates
                .into_iter()
                .for_each(|new| mounter.crate_in_file(new))
        });
    }

    /// The packages that ship a crate of this name.
    pub(crate) fn packages_with_crate(&self, name: &str) -> Vec<PackageId> {
        let all = (0..self.packages.len()).map(PackageId);
        all.filter(|&package| self.has_crate(package, name, Targets::Shipped))
            .collect()
    }

    pub(crate) fn has_crate(&self, package: PackageId, name: &str, among: Targets) -> bool {
        self[package].targets.iter().any(|target| {
            kind(target).map(CrateKind::among) == Some(among)
                && target.name.replace('-', "_") == name.replace('-', "_")
        })
    }

    /// Mounts what `add` gives, with all files that it leads to.
    pub(super) fn extend(&mut self, add: impl FnOnce(&mut Mounter<'_>)) {
        let (crates, conditions) = (self.crates.len(), self.conditions.len());
        let mut mounter = Mounter::new(self);
        add(&mut mounter);
        mounter.finish();
        for krate in self.crate_ids().skip(crates) {
            self[krate].externs = self.externs(self[krate].package);
        }
        self.settle(conditions);
        self.identify(crates);
    }

    fn crates_of(&self, (package, targets): (PackageId, Targets)) -> Vec<NewCrate> {
        let new = |target: &Target| {
            let kind = kind(target)?;
            (kind.among() == targets).then(|| NewCrate {
                package,
                kind,
                target: target.name.clone(),
                edition: target.edition,
                root_file: self.file(target.src_path.as_std_path()),
                cfg: match kind {
                    CrateKind::Binary if !target.required_features.is_empty() => {
                        Cfg::RequiredFeatures(
                            target.required_features.clone(),
                            self.configuration.allows(&self[package].id, target),
                        )
                    }
                    _ => Cfg::Always,
                },
            })
        };
        self[package].targets.iter().filter_map(new).collect()
    }

    /// The members that `package` depends on, and what it renames them to.
    fn dependencies(&self, package: PackageId) -> impl Iterator<Item = (PackageId, Option<&str>)> {
        self[package].dependencies.iter().filter_map(|dependency| {
            let member = self.package_named(&dependency.name)?;
            let is_member = dependency.path.as_deref()? == self[member].manifest_path.parent()?;
            is_member.then_some((member, dependency.rename.as_deref()))
        })
    }

    fn externs(&self, package: PackageId) -> HashMap<String, CrateId> {
        let named = |(member, rename): (PackageId, Option<&str>)| {
            let is_library =
                |&id: &CrateId| self[id].package == member && self[id].kind == CrateKind::Library;
            let library = self.crate_ids().find(is_library)?;
            let name = rename.map_or_else(|| self[library].name(), |name| name.replace('-', "_"));
            Some((name, library))
        };
        let members = std::iter::once((package, None)).chain(self.dependencies(package));
        members.filter_map(named).collect()
    }

    /// What the ids of a crate's functions start with.
    fn crate_label(&self, new: &NewCrate) -> String {
        let package = self[new.package].name.replace('-', "_");
        let targets = || self[new.package].targets.iter();
        let is_same_library =
            |target: &&Target| target.name == new.target && kind(target) == Some(new.kind);
        let tag = match new.kind {
            CrateKind::Library | CrateKind::ProcMacro => {
                let all = self.packages.iter().flat_map(|package| &package.targets);
                if all.filter(is_same_library).count() == 1 {
                    return new.target.replace('-', "_");
                }
                "lib".to_owned()
            }
            CrateKind::Binary => "bin".to_owned(),
            CrateKind::Doctest => "doc".to_owned(),
            CrateKind::Development => (targets().filter(is_same_library))
                .find(|target| self.file(target.src_path.as_std_path()) == new.root_file)
                .map_or_else(String::new, |target| target.kind[0].to_string()),
        };
        format!("{package}[{tag}:{}]", new.target)
    }
}

impl Mounter<'_> {
    /// Adds a crate with no items yet.
    pub(super) fn add_crate(&mut self, new: NewCrate) -> Context {
        let (id, prefix) = (CrateId(self.tree.crates.len()), self.tree.crate_label(&new));
        self.tree.crates.push(Crate {
            package: new.package,
            kind: new.kind,
            target: new.target,
            edition: new.edition,
            root: ScopeId(self.tree.scopes.len()),
            root_file: new.root_file.clone(),
            first_line: 0,
            externs: HashMap::new(),
            macros: HashMap::new(),
            functions: Vec::new(),
            signs: Vec::new(),
            matches: Vec::new(),
            docs: Vec::new(),
            errors: Vec::new(),
            unknown_includes: Vec::new(),
        });
        let scope = self.scope(id, None, true);
        let condition = self.tree.condition(id, None, new.cfg);
        Context::root(id, scope, condition, prefix, new.root_file)
    }

    fn crate_in_file(&mut self, new: NewCrate) {
        let context = self.add_crate(new);
        self.root_file(context);
    }
}

impl CrateKind {
    fn among(self) -> Targets {
        match self {
            Self::Development => Targets::Development,
            _ => Targets::Shipped,
        }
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
