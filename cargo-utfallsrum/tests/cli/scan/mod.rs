//! The scan of the sources. Most of these tests build nothing.

mod build_scripts;
mod builds;
mod commands;
mod functions;
mod macros;
mod modules;
mod names;
mod servers;

use cargo_metadata::{Artifact, Metadata};
use cargo_utfallsrum::Workspace;
use serde_json::json;
use utfallsrum_scan::{Configuration, Inventory, Presence, Selection, Sources, Span};

use crate::support::Project;

/// A project as a build on Linux with the feature `on` would have it.
struct Scanned {
    project: Project,
    metadata: Metadata,
    sources: Sources,
}

impl Scanned {
    fn new(files: &[(&str, &str)]) -> Self {
        Self::of(Project::new(files))
    }

    fn of(project: Project) -> Self {
        Self::with_options(project, "")
    }

    /// `more` are further options, one on each line.
    fn with_options(project: Project, more: &str) -> Self {
        let workspace = Workspace::load(Some(&project.path("Cargo.toml"))).unwrap();
        let artifacts = workspace.members().iter().map(|package| {
            let artifact = json!({
                "package_id": package.id, "manifest_path": package.manifest_path,
                "target": package.targets[0], "features": ["on"], "filenames": [], "fresh": true,
                "profile": {
                    "opt_level": "0", "debug_assertions": true, "overflow_checks": true, "test": true,
                },
            });
            serde_json::from_value(artifact).unwrap()
        });
        let options = &format!("unix\ndebug_assertions\ntarget_os=\"linux\"\n{more}");
        let mut configuration = Configuration::default();
        artifacts.for_each(|artifact: Artifact| configuration.add(&artifact, options, Vec::new()));
        Self {
            sources: Sources::new(&workspace.metadata, configuration),
            metadata: workspace.metadata,
            project,
        }
    }

    fn everything(&self) -> Selection {
        Selection {
            packages: (self.metadata.packages.iter().map(|p| p.name.to_string())).collect(),
            ..Selection::default()
        }
    }

    fn inventory(&mut self) -> Inventory {
        self.sources.surfaces(&self.everything()).unwrap()
    }

    fn error(&mut self) -> String {
        let error = self.sources.surfaces(&self.everything()).unwrap_err();
        format!("{error:#}")
    }

    /// The text of a file that `span` covers.
    fn text(&self, file: &std::path::Path, span: Span) -> String {
        let text = self.project.read(file);
        let text = text.trim_start_matches('\u{feff}');
        let offset = |position: utfallsrum_scan::Position| {
            let before = text.split_inclusive('\n').take(position.line as usize - 1);
            before.map(str::len).sum::<usize>() + position.column as usize - 1
        };
        text[offset(span.start)..offset(span.end)].to_owned()
    }
}

/// Each key without `function:` and `@na`, and how it was not built. They are sorted.
fn listed(inventory: &Inventory) -> Vec<String> {
    let line = |surface: &utfallsrum_scan::Surface| {
        let suffix = match surface.presence {
            Presence::Built => "",
            Presence::LeftOutByFeature(_) => " (feature)",
            Presence::ReleaseOnly(_) => " (release)",
            Presence::NotBuilt(_) => " (not built)",
        };
        let key = surface.key.short();
        format!("{}{suffix}", key.trim_start_matches("function:"))
    };
    let mut lines: Vec<String> = inventory.surfaces.iter().map(line).collect();
    lines.sort();
    lines
}

#[track_caller]
fn assert_surfaces(files: &[(&str, &str)], expected: &[&str]) {
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    assert_eq!(listed(&Scanned::new(files).inventory()), expected);
}

/// The manifest of `demo`, with the features `on` and `off`.
fn manifest(edition: &str, rest: &str) -> String {
    format!(
        "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '{edition}'\n\
         [features]\non = []\noff = []\n{rest}"
    )
}
