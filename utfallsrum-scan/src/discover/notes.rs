//! Says what the surface leaves out, so that nothing is missing from it in silence.

use std::collections::BTreeSet;
use std::path::Path;

use super::Discovery;
use crate::outline::Sign;
use crate::tree::{CrateId, CrateKind, File, FunctionId, Located, Owner, PackageId, TypeId};

const TOOLS_BY_HAND: &str =
    "an MCP server adds tools without `#[tool]`, and those are not listed as `mcp_tool`";

/// The most files that a note names.
const MOST_FILES: usize = 5;

impl Discovery<'_> {
    pub(super) fn notes(&self, packages: &[PackageId], unlisted: &[TypeId]) -> Vec<String> {
        let tree = self.resolver.tree;
        let crates = tree
            .crates
            .iter()
            .filter(|krate| packages.contains(&krate.package));
        let mut notes: Vec<String> = (crates.filter(|krate| krate.kind == CrateKind::ProcMacro))
            .map(|krate| {
                let name = &tree[krate.package].name;
                format!(
                    "the proc-macro crate `{name}` runs inside the compiler, and is off the surface"
                )
            })
            .collect();

        let placed = self
            .crates
            .iter()
            .flat_map(|&krate| self.placed_notes(krate));
        let unlisted = unlisted
            .iter()
            .map(|&id| &tree[id])
            .filter(|ty| !tree.state(ty.condition).is_test());
        let text =
            "no binary is seen to parse these subcommands, so they are not listed as `cli_command`";
        let placed = placed.chain(unlisted.map(|ty| (ty.file.clone(), ty.name.line, text)));
        let placed: BTreeSet<_> = placed
            .filter(|(file, ..)| !self.is_excluded(file))
            .collect();
        notes.extend(
            placed
                .iter()
                .map(|(file, line, text)| format!("{}:{line}: {text}", file.display())),
        );

        let stray = self.stray_files();
        if !stray.is_empty() {
            let names: Vec<_> = stray
                .iter()
                .take(MOST_FILES)
                .map(|file| file.display().to_string())
                .collect();
            let more = match stray.len().saturating_sub(MOST_FILES) {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            let names = names.join(", ");
            notes.push(format!(
                "off the surface, since no `mod` or `include!` leads there: {names}{more}"
            ));
        }
        notes
    }

    fn placed_notes(&self, krate: CrateId) -> Vec<(File, u32, &'static str)> {
        let tree = self.resolver.tree;
        let is_shipped = |condition| !tree.state(condition).is_test();
        let has_rmcp = self.depends_on(krate, "rmcp");
        let mut notes = Vec::new();
        for sign in tree[krate]
            .signs
            .iter()
            .filter(|sign| is_shipped(sign.condition))
        {
            notes.push(match sign.value {
                Sign::AddsTool(line) if has_rmcp => (sign.file.clone(), line, TOOLS_BY_HAND),
                Sign::BodyFromInput(line) => (
                    sign.file.clone(),
                    line,
                    "this macro makes functions out of blocks, and those are off the surface",
                ),
                _ => continue,
            });
        }
        for Located {
            value,
            file,
            condition,
            ..
        } in &tree[krate].unknown_includes
        {
            let text =
                "the path of this `include!` is computed, so its functions are off the surface";
            notes.extend(is_shipped(*condition).then(|| (file.clone(), *value, text)));
        }
        for &id in tree[krate]
            .functions
            .iter()
            .filter(|&&id| has_rmcp && self.calls_tools(id))
        {
            notes.push((
                tree[id].outline.spans.file.clone(),
                tree[id].name.line,
                TOOLS_BY_HAND,
            ));
        }
        notes
    }

    /// Whether a function is a hand-written `ServerHandler::call_tool`.
    fn calls_tools(&self, id: FunctionId) -> bool {
        let tree = self.resolver.tree;
        let Owner::Impl(block) = tree[id].owner else {
            return false;
        };
        let of_trait = tree[block]
            .header
            .of_trait
            .as_ref()
            .and_then(|ty| ty.path());
        tree[id].name.text == "call_tool"
            && tree.is_shipped(id)
            && of_trait.is_some_and(|path| path.last() == "ServerHandler")
    }

    /// The Rust files in each `src` that are part of no crate. A procedural macro may declare them.
    fn stray_files(&self) -> BTreeSet<File> {
        let tree = self.resolver.tree;
        let source_folder = |&krate: &CrateId| {
            Some(
                tree[tree[krate].package]
                    .manifest_path
                    .parent()?
                    .join("src"),
            )
        };
        let folders: BTreeSet<_> = self.crates.iter().filter_map(source_folder).collect();
        let targets = tree.packages.iter().flat_map(|package| &package.targets);
        let roots: BTreeSet<&Path> = targets
            .map(|target| target.src_path.as_std_path())
            .collect();
        let walk = |folder| {
            let mut builder = ignore::WalkBuilder::new(folder);
            builder
                .parents(false)
                .filter_entry(|entry| !entry.path().join("Cargo.toml").exists());
            builder.build().flatten()
        };
        (folders.iter().flat_map(walk))
            .filter(|entry| {
                entry
                    .path()
                    .extension()
                    .is_some_and(|extension| extension == "rs")
            })
            .filter(|entry| !roots.contains(entry.path()))
            .map(|entry| tree.file(entry.path()))
            .filter(|file| !tree.files.contains(file) && !self.is_excluded(file))
            .collect()
    }
}
