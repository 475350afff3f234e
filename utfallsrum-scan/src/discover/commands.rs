//! Lists the commands of programs that use clap.

use std::collections::HashSet;

use utfallsrum_core::gate::SurfaceKey;

use super::Discovery;

use crate::outline::{Command, Nested, Role, Shape};

use crate::tree::{CrateId, CrateKind, FunctionId, Requirements, TypeId};
use crate::{Surface, Witness};

/// An enum, and the position of one of its variants.
pub(super) type Variant = (TypeId, usize);

/// A command line, as far as it has been followed.
#[derive(Clone)]
pub(super) struct Runnable {
    pub(super) binary: CrateId,
    words: String,
    /// The variants that hold it, outermost first.
    pub(super) variants: Vec<Variant>,
    /// The enums of its own subcommands, if it also runs without one.
    pub(super) optional: Vec<TypeId>,
    requirements: Requirements,
    /// The types that hold it. A type that holds itself makes no new commands.
    types: Vec<TypeId>,
}

pub(super) struct Commands {
    pub(super) surfaces: Vec<Surface>,
    /// The enums of subcommands in the chosen crates that no binary is seen to use.
    pub(super) unlisted: Vec<TypeId>,
}

impl Discovery<'_> {
    pub(super) fn commands(&self) -> Commands {
        let tree = self.resolver.tree;
        let (mut surfaces, mut runnables) = (Vec::new(), Vec::new());
        for &binary in self
            .crates
            .iter()
            .filter(|&&id| tree[id].kind == CrateKind::Binary)
        {
            let mains: Vec<FunctionId> = tree[binary]
                .functions
                .iter()
                .copied()
                .filter(|&id| self.is_main(id))
                .collect();
            let start = Runnable {
                binary,
                words: tree[binary].target.clone(),
                variants: Vec::new(),
                optional: Vec::new(),
                requirements: (mains
                    .iter()
                    .map(|&id| tree[id].condition)
                    .min_by_key(|&condition| tree.presence(condition)))
                .map_or_else(Requirements::default, |best| {
                    Requirements::default().within(tree, best)
                }),
                types: Vec::new(),
            };
            let (parsers, before) = (self.parsers(binary), runnables.len());
            for &parser in &parsers {
                self.list(parser, &start, &mut runnables);
            }
            if runnables.len() == before && (!parsers.is_empty() || self.uses_clap(binary)) {
                let mains = mains
                    .into_iter()
                    .filter_map(|main| self.function(binary, main));
                let key = SurfaceKey::new(SurfaceKey::CLI_COMMAND, &start.words);
                surfaces.extend(mains.map(|main| Surface {
                    key: key.clone(),
                    ..main
                }));
            }
        }
        let witnesses = self.witnesses(&runnables);
        surfaces.extend(
            runnables
                .iter()
                .zip(witnesses)
                .filter_map(|(runnable, witness)| self.subcommand(runnable, witness)),
        );
        let listed: HashSet<TypeId> = runnables
            .iter()
            .flat_map(|runnable| runnable.types.clone())
            .collect();
        let is_unlisted = |ty: &TypeId| {
            tree[*ty]
                .shape
                .variants()
                .iter()
                .any(|variant| variant.command.is_some())
                && !listed.contains(ty)
                && self.crates.contains(&tree[tree[*ty].scope].krate)
        };
        let unlisted = (0..tree.types.len())
            .map(TypeId)
            .filter(is_unlisted)
            .collect();
        Commands { surfaces, unlisted }
    }

    fn subcommand(&self, runnable: &Runnable, witness: Witness) -> Option<Surface> {
        let &(ty, position) = runnable.variants.last()?;
        let ty = &self.resolver.tree[ty];
        let name = &ty.shape.variants()[position].name;
        Some(Surface {
            key: SurfaceKey::new(SurfaceKey::CLI_COMMAND, &runnable.words),
            package: self.package_name(runnable.binary),
            file: ty.file.clone(),
            line: name.line,
            column: name.column,
            presence: runnable.requirements.presence(self.resolver.tree)?,
            public: false,
            handler: None,
            witness,
        })
    }

    pub(super) fn is_main(&self, id: FunctionId) -> bool {
        let tree = self.resolver.tree;
        tree[id].outline.spans.is_main && tree.is_shipped(id)
    }

    /// Adds the commands below `ty`, and returns the enums that they come from.
    fn list(&self, ty: TypeId, outer: &Runnable, found: &mut Vec<Runnable>) -> Vec<TypeId> {
        let tree = self.resolver.tree;
        let Some(command) = tree[ty]
            .shape
            .command()
            .filter(|_| !outer.types.contains(&ty))
        else {
            return Vec::new();
        };
        let mut outer = outer.clone();
        outer.types.push(ty);
        outer.requirements = outer.requirements.within(tree, tree[ty].condition);
        if !matches!(tree[ty].shape, Shape::Enum(..)) {
            return self.list_nested(ty, command, &outer, found);
        }
        for (position, variant) in tree[ty].shape.variants().iter().enumerate() {
            let mut runnable = outer.clone();
            runnable.variants.push((ty, position));
            runnable.requirements = runnable
                .requirements
                .and(tree[tree[ty].scope].krate, &variant.cfg);
            let Some(command) = variant
                .command
                .as_ref()
                .filter(|_| runnable.requirements.presence(tree).is_some())
            else {
                continue;
            };
            match command.role {
                Role::Flattened => {}
                Role::External => runnable.words += &format!(" <{}>", command.name),
                _ => runnable.words += &format!(" {}", command.name),
            }
            let before = found.len();
            let inner = self.list_nested(ty, command, &runnable, found);
            let has_none = found.len() == before;
            if command.role == Role::Flattened {
                // Its subcommands come from outside the workspace, and count as one.
                runnable.words += &format!(" <{}>", command.name);
            }
            if has_none || (command.role != Role::Flattened && self.runs_alone(ty, command, 0)) {
                runnable.optional = inner;
                found.insert(before, runnable);
            }
        }
        vec![ty]
    }

    fn list_nested(
        &self,
        owner: TypeId,
        command: &Command,
        outer: &Runnable,
        found: &mut Vec<Runnable>,
    ) -> Vec<TypeId> {
        let (tree, scope) = (self.resolver.tree, self.resolver.tree[owner].scope);
        let mut enums = Vec::new();
        for field in &command.nested {
            let mut runnable = outer.clone();
            runnable.requirements = runnable.requirements.and(tree[scope].krate, &field.cfg);
            for ty in self.resolver.types_at(scope, &field.path) {
                enums.extend(self.list(ty, &runnable, found));
            }
        }
        enums
    }

    /// Whether a command that has subcommands also runs without one.
    fn runs_alone(&self, owner: TypeId, command: &Command, depth: usize) -> bool {
        const MOST_LEVELS: usize = 16;
        let tree = self.resolver.tree;
        let allows = |field: &Nested| {
            let types = self.resolver.types_at(tree[owner].scope, &field.path);
            field.is_optional
                || types.into_iter().all(|ty| match &tree[ty].shape {
                    Shape::Struct(Some(inner)) => self.runs_alone(ty, inner, depth + 1),
                    other => other.command().is_none(),
                })
        };
        !command.needs_subcommand && depth < MOST_LEVELS && command.nested.iter().all(allows)
    }
}
