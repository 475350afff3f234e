//! Says what the surface leaves out, so that nothing is missing from it in silence.

use std::collections::BTreeSet;

use cargo_metadata::camino::Utf8PathBuf;

use super::Discovery;
use super::clap_reader::Note;
use crate::outline::{Sign, Ty};
use crate::tree::{Container, CrateId, CrateKind, File, FunctionId, PackageId};

const TOOLS_BY_HAND: &str =
    "an MCP server adds tools without `#[tool]`, and those are not listed as `mcp_tool`";
const BODY_FROM_INPUT: &str =
    "this macro makes functions out of blocks, and those are off the surface";
const COMPUTED_INCLUDE: &str =
    "the path of this `include!` is computed, so its functions are off the surface";

/// The most files that a note names.
const MOST_FILES: usize = 5;

impl Discovery<'_> {
    /// `of_commands` are the notes on subcommands that could not be listed.
    pub(super) fn notes(
        &self,
        packages: &[PackageId],
        of_commands: &BTreeSet<Note>,
    ) -> Vec<String> {
        let tree = self.resolver.tree;
        let mut notes = Vec::new();
        for krate in &tree.crates {
            if krate.kind == CrateKind::ProcMacro && packages.contains(&krate.package) {
                let name = &tree[krate.package].name;
                notes.push(format!(
                    "the proc-macro crate `{name}` runs inside the compiler, and is off the surface"
                ));
            }
        }
        let placed = (self.crates.iter().flat_map(|&id| self.placed_notes(id))).chain(
            of_commands
                .iter()
                .map(|(file, line, text)| (file, *line, *text)),
        );
        for (file, line, text) in BTreeSet::from_iter(placed) {
            if !self.is_excluded(file) {
                notes.push(format!("{}:{line}: {text}", file.display()));
            }
        }
        let stray = self.stray_files();
        if !stray.is_empty() {
            let names = stray.iter().take(MOST_FILES).map(|it| it.to_string_lossy());
            let mut names = Vec::from_iter(names).join(", ");
            if stray.len() > MOST_FILES {
                names += &format!(" and {} more", stray.len() - MOST_FILES);
            }
            notes.push(format!(
                "not judged, since no `mod` or `include!` leads there: {names}"
            ));
        }
        notes
    }

    /// The notes on one crate that are about a file and a line.
    fn placed_notes(&self, krate: CrateId) -> impl Iterator<Item = (&File, u32, &'static str)> {
        let tree = self.resolver.tree;
        let has_rmcp = self.depends_on(krate, "rmcp");
        // The compiler names the file of each `include!` that it expanded.
        let is_followed =
            move |condition| tree.knows_files_of(krate) && tree.state(condition).is_built();
        let of_signs = tree[krate]
            .signs
            .iter()
            .filter_map(move |sign| match sign.value {
                _ if tree.is_test(sign.condition) => None,
                Sign::AddsTool(line) if has_rmcp => Some((&sign.file, line, TOOLS_BY_HAND)),
                Sign::BodyFromInput(line) => Some((&sign.file, line, BODY_FROM_INPUT)),
                Sign::ComputedInclude(line) if !is_followed(sign.condition) => {
                    Some((&sign.file, line, COMPUTED_INCLUDE))
                }
                _ => None,
            });
        let functions = tree[krate].functions.iter();
        let callers = functions.filter(move |&&id| has_rmcp && self.calls_tools(id));
        let callers = callers.map(|&id| &tree[id]);
        of_signs.chain(callers.map(|it| (&it.outline.spans.file, it.name.line, TOOLS_BY_HAND)))
    }

    /// Whether a function is a hand-written `ServerHandler::call_tool`.
    fn calls_tools(&self, id: FunctionId) -> bool {
        let tree = self.resolver.tree;
        let Container::Impl(block) = tree[id].container else {
            return false;
        };
        let of_trait = tree[block].header.of_trait.as_ref().and_then(Ty::path);
        tree[id].name.text == "call_tool"
            && tree.is_shipped(id)
            && of_trait.is_some_and(|path| path.last() == "ServerHandler")
    }

    /// The Rust files in each `src` that are part of no crate. A procedural macro may declare them.
    fn stray_files(&self) -> BTreeSet<File> {
        let tree = self.resolver.tree;
        let manifest = |&krate: &CrateId| &tree[tree[krate].package].manifest_path;
        let manifests: BTreeSet<_> = self.crates.iter().map(manifest).collect();
        let walk = |manifest: &Utf8PathBuf| {
            let mut builder = ignore::WalkBuilder::new(manifest.with_file_name("src"));
            builder.filter_entry(|entry| !entry.path().join("Cargo.toml").exists());
            builder.parents(false).build().flatten()
        };
        (manifests.into_iter().flat_map(walk))
            .filter(|entry| entry.path().extension() == Some("rs".as_ref()))
            .map(|entry| tree.file(entry.path()))
            .filter(|file| !tree.files.contains(file) && !self.is_excluded(file))
            .filter(|file| !tree.is_root_of_target(file))
            .collect()
    }
}
