//! Lists the variants of a configured enum, times its modes.

use anyhow::{Result, bail};
use utfallsrum_core::gate::SurfaceKey;

use super::Discovery;
use crate::outline::{Path, Shape};
use crate::tree::{CrateId, CrateKind, Requirements, TypeId};
use crate::{EnumSurface, Surface, Witness, crate_name};

impl Discovery<'_> {
    /// The enum at `written`, or its `cfg` twins. With none, it is in a package that is not chosen.
    fn enums(&self, written: &str) -> Option<Vec<TypeId>> {
        let tree = self.resolver.tree;
        let (first, path) = (
            crate_name(written).replace('-', "_"),
            Path::in_crate(written),
        );
        // A binary goes by its own name, that of its package, or its label in a function's key.
        let (package, target) = match first
            .strip_suffix(']')
            .and_then(|label| label.split_once("[bin:"))
        {
            Some((package, target)) => (package, Some(target)),
            None => (first.as_str(), None),
        };
        let is_package = |name: &str| name.replace('-', "_") == package;
        let is_home = |&krate: &CrateId| match target {
            Some(target) => {
                is_package(&self.package_name(krate))
                    && tree[krate].name() == target
                    && tree[krate].kind == CrateKind::Binary
            }
            None => is_package(&self.package_name(krate)) || tree[krate].name() == first,
        };
        let homes: Vec<CrateId> = self.crates.iter().copied().filter(is_home).collect();
        let is_member = tree.packages.iter().any(|member| is_package(&member.name))
            || !tree.packages_with_crate(&first).is_empty();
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
        let no_mode = [SurfaceKey::NO_MODE.to_owned()];
        let modes = if configured.modes.is_empty() {
            &no_mode[..]
        } else {
            &configured.modes
        };
        let mut surfaces = Vec::new();
        for ty in enums.into_iter().map(|id| &tree[id]) {
            let krate = tree[ty.scope].krate;
            for variant in ty.shape.variants() {
                let requirements = Requirements::default().within(tree, ty.condition);
                let Some(presence) = requirements.and(krate, &variant.cfg).presence(tree) else {
                    continue;
                };
                surfaces.extend(modes.iter().map(|mode| Surface {
                    key: SurfaceKey::new(&configured.kind, &variant.name.text).in_mode(mode),
                    package: self.package_name(krate),
                    file: ty.file.clone(),
                    line: variant.name.line,
                    column: variant.name.column,
                    presence: presence.clone(),
                    public: false,
                    handler: None,
                    witness: Witness::Hit,
                }));
            }
        }
        Ok(surfaces)
    }
}
