//! Why a surface is not covered.

use std::fmt;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::SurfaceKey;

/// A branch that no hit took, as the gate lists it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListedBranch {
    /// The surface that it is in.
    pub key: SurfaceKey,
    /// The id of the function that it is in.
    pub function: String,
    /// The name of a space whose code has it, and whose hits can take it.
    pub space: String,
    /// Its file and line.
    pub place: String,
    /// Its source on one line, which an allowlist entry takes as `branch`.
    pub code: String,
    /// Whether it stands inside another untaken branch.
    pub inside: bool,
    /// The reason of the allowlist entry that excuses it.
    pub excuse: Option<String>,
    /// Whether its function has changed since `--base`.
    pub changed: bool,
}

/// Why a surface is not covered. It displays as a short phrase.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", tag = "cause")]
pub enum Cause {
    /// No test made it execute.
    NotRun,
    /// Only a passed hit on its surface can show that it ran, and there was none.
    NoHit,
    /// It ran, but its kind requires a space.
    NoSpace,
    /// It ran, but swept too few classes.
    TooFewClasses {
        /// The declared classes that were swept.
        swept: usize,
        /// How many would cover it.
        needed: usize,
        /// The further swept classes, which `require-checked` keeps from counting.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        described: Option<NonZeroUsize>,
    },
    /// It swept enough classes, but `require-complete` asks for all.
    Incomplete {
        /// The classes still to sweep.
        unswept: usize,
    },
    /// `require-branches` is on, and no hit took these branches of its function.
    UntakenBranches {
        /// Those that nothing excuses, in the order of the source.
        branches: Vec<ListedBranch>,
    },
    /// An unresolved space has the same last name. It may belong to this function, and has swept
    /// too few classes.
    UnresolvedSpace {
        /// Where that space is declared.
        space: String,
    },
    /// The chosen features left it out.
    FeatureOff {
        /// The `cfg` predicate that it needs.
        needs: String,
    },
    /// Only a release build has it.
    ReleaseOnly {
        /// The `cfg` predicate that it needs.
        needs: String,
    },
    /// Whether it ran cannot be measured.
    Unmeasurable {
        /// The reason.
        because: String,
    },
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRun => f.write_str("never ran"),
            Self::NoHit => f.write_str("no hit on it passed"),
            Self::NoSpace => f.write_str("ran, but has no outcome space"),
            Self::TooFewClasses {
                swept,
                needed,
                described,
            } => {
                let classes = if *needed == 1 { "class" } else { "classes" };
                match described {
                    None => write!(f, "swept {swept} of the {needed} {classes} it needs"),
                    Some(described) => write!(
                        f,
                        "swept {swept} of the {needed} checked {classes} it needs, \
                         and {described} only described"
                    ),
                }
            }
            Self::UntakenBranches { branches } => match branches.as_slice() {
                [] => f.write_str("no hit took a branch"),
                [only] => write!(f, "no hit took `{}`", only.code),
                [first, rest @ ..] => {
                    write!(f, "no hit took `{}`, and {} more", first.code, rest.len())
                }
            },
            Self::Incomplete { unswept } => {
                write!(f, "{unswept} unswept, and `require-complete` is on")
            }
            Self::UnresolvedSpace { space } => {
                write!(
                    f,
                    "the unresolved space at {space} is partial, and may be meant for this function"
                )
            }
            Self::FeatureOff { needs } => write!(f, "left out by a feature: needs {needs}"),
            Self::ReleaseOnly { needs } => {
                write!(f, "only a `--release` build has it: needs {needs}")
            }
            Self::Unmeasurable { because } => write!(f, "cannot be measured: {because}"),
        }
    }
}
