//! Lists a surface for each variant of a configured enum, in each mode.

use anyhow::{Result, bail};
use utfallsrum_core::gate::SurfaceKey;

use super::Discovery;
use crate::outline::{Path, Shape, crate_name};
use crate::tree::{CrateId, Requirements, TypeId};
use crate::{EnumSurface, Surface, Witness};

impl Discovery<'_> {
    /// The enum that a setting's path names, or several if `cfg` chooses between them. The list is
    /// empty if its package is not chosen, and `None` means that there is no such enum.
    fn enums(&self, written: &str) -> Option<Vec<TypeId>> {
        let tree = self.resolver.tree;
        let (first, path) = (crate_name(written), Path::in_crate(written));
        let is_first = |name: &str| name.replace('-', "_") == first.replace('-', "_");
        // A binary goes by its own name, that of its package, or its label in a function's key.
        let is_home = |&id: &CrateId| {
            is_first(&tree[id].target)
                || is_first(&tree[id].label)
                || is_first(&self.package_name(id))
        };
        let homes: Vec<CrateId> = self.crates.iter().copied().filter(is_home).collect();
        let package = first.split('[').next().unwrap_or(first).replace('-', "_");
        let is_member = (tree.packages.iter()).any(|it| it.name.replace('-', "_") == package)
            || !tree.packages_with_crate(first).is_empty();
        if homes.is_empty() && is_member {
            return Some(Vec::new());
        }
        homes.into_iter().find_map(|krate| {
            let mut types = self.resolver.types_at(tree[krate].root, &path);
            types.retain(|&id| matches!(tree[id].shape, Shape::Enum(..)));
            (!types.is_empty()).then_some(types)
        })
    }

    pub(super) fn variants(&self, configured: &EnumSurface) -> Result<Vec<Surface>> {
        let tree = self.resolver.tree;
        let Some(enums) = self.enums(&configured.path) else {
            bail!(
                "the surface `{}` is set to the enum `{}`, which the sources do not have; \
                 its path starts with the name of its crate",
                configured.kind,
                configured.path
            );
        };
        let mut modes: Vec<&str> = configured.modes.iter().map(String::as_str).collect();
        modes.extend(modes.is_empty().then_some(SurfaceKey::NO_MODE));
        let mut surfaces = Vec::new();
        for ty in enums.into_iter().map(|id| &tree[id]) {
            let krate = tree[ty.scope].krate;
            for variant in ty.shape.variants() {
                let requirements = Requirements::default().within(tree, ty.condition);
                let Some(presence) = requirements.and(krate, &variant.cfg).presence(tree) else {
                    continue;
                };
                surfaces.extend(modes.iter().map(|&mode| Surface {
                    key: SurfaceKey::new(&configured.kind, &variant.name.text).in_mode(mode),
                    package: self.package_name(krate),
                    file: ty.file.clone(),
                    line: variant.name.line,
                    column: variant.name.column,
                    presence: presence.clone(),
                    public: false,
                    parameters: Vec::new(),
                    handler: None,
                    crate_root: None,
                    witness: Witness::Hit,
                }));
            }
        }
        Ok(surfaces)
    }
}
