//! Lists the surfaces of the crates in the tree.
//!
//! Functions are listed here, and each other kind in a module of its own. A new kind gets one too.
//! It either gives some functions another key, as [`servers`] does, or adds surfaces in
//! [`inventory`], as [`enums`] does. What it needs of the syntax goes into `outline` first.

mod commands;
mod dispatch;
mod enums;
mod notes;
mod programs;
mod servers;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail};
use globset::{GlobBuilder, GlobSet};
use utfallsrum_core::gate::SurfaceKey;

use crate::resolve::Resolver;
use crate::tree::{CrateId, CrateKind, File, FunctionId, PackageId};
use crate::{Inventory, Selection, Surface, Witness};

/// The chosen crates, and the files to leave out of them.
struct Discovery<'a> {
    resolver: Resolver<'a>,
    crates: Vec<CrateId>,
    excluded: GlobSet,
}

pub(super) fn inventory(
    resolver: Resolver<'_>,
    packages: &[PackageId],
    selection: &Selection,
) -> Result<Inventory> {
    let tree = resolver.tree;
    let is_chosen = |&id: &CrateId| {
        packages.contains(&tree[id].package)
            && matches!(tree[id].kind, CrateKind::Library | CrateKind::Binary)
    };
    let discovery = Discovery {
        resolver,
        crates: tree.crate_ids().filter(is_chosen).collect(),
        excluded: globs(&selection.exclude)?,
    };
    let mut errors = discovery.crates.iter().flat_map(|&id| &tree[id].errors);
    if let Some((_, error)) = errors.find(|(file, _)| !discovery.is_excluded(file)) {
        bail!("{error}");
    }

    let mut surfaces = discovery.functions();
    let commands = discovery.commands();
    surfaces.extend(commands.surfaces);
    for configured in &selection.enums {
        surfaces.extend(discovery.variants(configured)?);
    }
    surfaces.retain(|surface| !discovery.is_excluded(&surface.file));
    surfaces.sort_by(|a, b| {
        (&a.package, a.file.as_os_str(), a.line).cmp(&(&b.package, b.file.as_os_str(), b.line))
    });
    let notes = discovery.notes(packages, &commands.unlisted);
    Ok(Inventory { surfaces, notes })
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let relative = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(relative).literal_separator(true).build();
        set.add(glob.with_context(|| format!("`{pattern}` in `exclude` is not a glob"))?);
    }
    Ok(set.build()?)
}

impl Discovery<'_> {
    /// Whether a glob of `exclude` matches the file, or a folder that it is in.
    fn is_excluded(&self, file: &File) -> bool {
        !self.excluded.is_empty() && file.ancestors().any(|path| self.excluded.is_match(path))
    }

    fn package_name(&self, krate: CrateId) -> String {
        let tree = self.resolver.tree;
        tree[tree[krate].package].name.to_string()
    }

    fn depends_on(&self, krate: CrateId, name: &str) -> bool {
        let tree = self.resolver.tree;
        let mut dependencies = tree[tree[krate].package].dependencies.iter();
        dependencies.any(|dependency| dependency.name == name)
    }

    /// One surface for each function as it is written, however many modules its file is part of.
    fn functions(&self) -> Vec<Surface> {
        let tree = self.resolver.tree;
        let mut surfaces: BTreeMap<FunctionId, Surface> = BTreeMap::new();
        for &krate in &self.crates {
            let public = match tree[krate].kind {
                CrateKind::Library => self.resolver.public_functions(krate),
                _ => HashSet::new(),
            };
            for &id in &tree[krate].functions {
                let Some(mut surface) = self.function(krate, id) else {
                    continue;
                };
                surface.public = public.contains(&id);
                if let Some(copy) = surfaces.remove(&tree[id].original) {
                    surface.presence = surface.presence.min(copy.presence);
                    surface.public |= copy.public;
                }
                surfaces.insert(tree[id].original, surface);
            }
        }
        surfaces.into_values().collect()
    }

    /// The surface of one function, or `None` if it is test code.
    fn function(&self, krate: CrateId, id: FunctionId) -> Option<Surface> {
        let tree = self.resolver.tree;
        let (function, path) = (&tree[id], tree.function_id(id));
        let presence = tree.presence(function.condition)?;
        let entry_point = self.served_by(id);
        Some(Surface {
            handler: entry_point.is_some().then(|| path.to_owned()),
            key: entry_point.unwrap_or_else(|| SurfaceKey::function(path)),
            package: self.package_name(krate),
            file: function.outline.spans.file.clone(),
            line: function.name.line,
            column: function.name.column,
            presence,
            public: false,
            witness: Witness::Function(function.outline.spans.clone()),
        })
    }
}
