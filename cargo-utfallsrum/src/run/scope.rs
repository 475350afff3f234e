//! Which packages a run tests, and in which configuration.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use anyhow::{Result, ensure};
use globset::Glob;
use serde::{Deserialize, Serialize};

use super::RunArgs;
use crate::Workspace;

/// What a run covers. Two ways to write one choice give equal scopes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scope {
    /// The names of the packages.
    pub packages: BTreeSet<String>,
    /// Whether those are all the members.
    pub whole_workspace: bool,
    /// The features asked for.
    pub features: Features,
    /// The triple after `--target`.
    pub target: Option<String>,
}

/// The features that a run asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Features {
    /// `--all-features`.
    pub all: bool,
    /// `--no-default-features`.
    pub no_default: bool,
    /// Those after `--features`.
    pub named: BTreeSet<String>,
}

impl Scope {
    /// The scope that these arguments choose.
    pub fn of(workspace: &Workspace, args: &RunArgs) -> Result<Self> {
        let members = workspace.members().iter();
        let mut packages: BTreeSet<String> = members.map(|p| p.name.to_string()).collect();
        let chosen = matching(workspace, &args.package)?;
        if !args.workspace && !chosen.is_empty() {
            packages = chosen;
        }
        packages = &packages - &matching(workspace, &args.exclude)?;
        ensure!(!packages.is_empty(), "no package is left to test");

        let named = args.features.iter().flat_map(|list| list.split([' ', ',']));
        let named = named.filter(|name| !name.is_empty()).map(str::to_owned);
        Ok(Self {
            whole_workspace: packages.len() == workspace.members().len(),
            packages,
            features: Features {
                all: args.all_features,
                no_default: args.no_default_features,
                named: named.collect(),
            },
            target: args.target.clone(),
        })
    }

    /// The arguments that make cargo choose the features and the target.
    pub(super) fn configuration_words(&self) -> Vec<String> {
        let features = &self.features;
        let mut words = Vec::new();
        words.extend(features.all.then(|| "--all-features".to_owned()));
        words.extend((features.no_default).then(|| "--no-default-features".to_owned()));
        words.extend(features.named.iter().map(|f| format!("--features={f}")));
        words.extend(self.target.iter().map(|t| format!("--target={t}")));
        words
    }
}

/// The scope as cargo's arguments, such as `--workspace --all-features`.
impl Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = match self.whole_workspace {
            true => vec!["--workspace".to_owned()],
            false => (self.packages.iter().map(|p| format!("--package={p}"))).collect(),
        };
        words.extend(self.configuration_words());
        f.write_str(&words.join(" "))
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
