//! Lists the surfaces of the crates in the tree.
//!
//! Functions are listed here, and each other kind in a module of its own. A new kind gets one too.
//! It either gives some functions another key, as [`servers`] does, or adds surfaces in
//! [`inventory`], as [`enums`] does. What it needs of the syntax goes into `outline` first.

mod clap_reader;
mod commands;
mod definitions;
mod dispatch;
mod enums;
mod matches;
mod notes;
mod programs;
mod servers;
mod subcommand;

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, bail};
use globset::{GlobBuilder, GlobSet};
use utfallsrum_core::gate::SurfaceKey;

use crate::resolve::Resolver;
use crate::tree::{CrateId, CrateKind, File, FunctionId, PackageId, Tree};
use crate::{Inventory, Selection, Surface, Witness};

/// The chosen crates, and the files to leave out of them.
struct Discovery<'a> {
    resolver: Resolver<'a>,
    crates: Vec<CrateId>,
    excluded: GlobSet,
    /// The key of each function that handles an entry point of a server.
    handlers: HashMap<FunctionId, SurfaceKey>,
}

pub(super) fn inventory(
    resolver: Resolver<'_>,
    packages: &[PackageId],
    selection: &Selection,
) -> Result<Inventory> {
    let tree = resolver.tree;
    let mut discovery = Discovery::new(resolver, packages);
    discovery.excluded = globs(&selection.exclude)?;
    let others = selection
        .other_packages
        .iter()
        .filter_map(|name| tree.package_named(name));
    let judged = shipped_crates(
        tree,
        &Vec::from_iter(others.chain(packages.iter().copied())),
    );
    discovery.handlers = discovery.handler_keys(&judged);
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
    let notes = discovery.notes(packages, &commands.notes);
    Ok(Inventory { surfaces, notes })
}

/// Whether any of `packages` has a gRPC service or an MCP tool.
pub(super) fn has_handlers(resolver: Resolver<'_>, packages: &[PackageId]) -> bool {
    let discovery = Discovery::new(resolver, packages);
    !discovery.handler_keys(&discovery.crates).is_empty()
}

fn shipped_crates(tree: &Tree, packages: &[PackageId]) -> Vec<CrateId> {
    let is_chosen = |&id: &CrateId| {
        packages.contains(&tree[id].package)
            && matches!(tree[id].kind, CrateKind::Library | CrateKind::Binary)
    };
    tree.crate_ids().filter(is_chosen).collect()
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

impl<'a> Discovery<'a> {
    fn new(resolver: Resolver<'a>, packages: &[PackageId]) -> Self {
        Self {
            resolver,
            crates: shipped_crates(resolver.tree, packages),
            excluded: GlobSet::empty(),
            handlers: HashMap::new(),
        }
    }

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
                surface.public = public.contains(&id) && !tree[id].outline.is_trivial;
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
        let entry_point = self.handlers.get(&tree[id].original).cloned();
        Some(Surface {
            handler: entry_point.is_some().then(|| path.to_owned()),
            key: entry_point.unwrap_or_else(|| SurfaceKey::function(path)),
            package: self.package_name(krate),
            file: function.outline.spans.file.clone(),
            line: function.name.line,
            column: function.name.column,
            presence,
            public: false,
            parameters: function.outline.parameters.clone(),
            crate_root: (tree.state(function.condition).tested != Some(false))
                .then(|| tree[krate].root_file.clone()),
            witness: Witness::Function(function.outline.spans.clone()),
        })
    }
}
