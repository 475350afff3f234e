//! Which packages a run tests, and in which configuration.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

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
    /// Cargo's profile, unless it is the default for tests.
    #[serde(default)]
    pub profile: Option<String>,
    /// The compiler's flags and the changes to profiles that the sources do not hold.
    #[serde(default)]
    pub flags: Vec<String>,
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
    /// The arguments that make cargo choose the features and the target.
    pub(crate) fn configuration_words(&self) -> Vec<String> {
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
        words.extend(self.profile.iter().map(|it| format!("--profile={it}")));
        words.extend(self.flags.iter().cloned());
        f.write_str(&words.join(" "))
    }
}
