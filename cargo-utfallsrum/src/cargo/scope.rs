//! Turns the arguments of a run into its scope.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use globset::Glob;

use super::args::RunArgs;
use super::flags::Role;
use crate::Workspace;
use crate::folder::{Features, Scope};

impl RunArgs {
    /// The scope that these arguments choose.
    pub fn scope(&self, workspace: &Workspace) -> Result<Scope> {
        let members = workspace.members().iter();
        let mut packages: BTreeSet<String> = members.map(|p| p.name.to_string()).collect();
        let chosen = matching(workspace, &self.package)?;
        if !self.workspace && !chosen.is_empty() {
            packages = chosen;
        }
        packages = &packages - &matching(workspace, &self.exclude)?;
        ensure!(!packages.is_empty(), "no package is left to test");

        let named = self.features.iter().flat_map(|list| list.split([' ', ',']));
        let named = named.filter(|name| !name.is_empty()).map(str::to_owned);
        Ok(Scope {
            whole_workspace: packages.len() == workspace.members().len(),
            packages,
            features: Features {
                all: self.all_features,
                no_default: self.no_default_features,
                named: named.collect(),
            },
            target: self.target.clone(),
            profile: self.cargo_profile().filter(|profile| profile != "test"),
            flags: self.compiler_flags(workspace)?,
        })
    }

    /// With `--nextest`, `--profile` is nextest's own, and cargo's has another flag.
    fn cargo_profile(&self) -> Option<String> {
        let mut words =
            (self.passed.words(Role::Build)).chain(self.passed.words(Role::NextestBuild));
        let passed = words.find_map(|word| match &*word {
            "--release" => Some("release".to_owned()),
            _ => word.strip_prefix("--cargo-profile=").map(str::to_owned),
        });
        passed.or(self.profile.clone().filter(|_| !self.nextest))
    }
}

/// The members that package specifications name: by name, `name@version`, id or glob.
fn matching(workspace: &Workspace, specs: &[String]) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for spec in specs {
        let glob = Glob::new(spec)?.compile_matcher();
        let found = workspace.members().iter().filter(|package| {
            let versioned = |(name, version): (&str, &str)| {
                package.name == name
                    && format!("{}.", package.version).starts_with(&format!("{version}."))
            };
            glob.is_match(package.name.as_str())
                || package.id.repr == *spec
                || spec.split_once('@').is_some_and(versioned)
        });
        let found: Vec<String> = found.map(|package| package.name.to_string()).collect();
        ensure!(
            !found.is_empty(),
            "`{spec}` matches no package of the workspace at {}",
            workspace.root().display()
        );
        names.extend(found);
    }
    Ok(names)
}
