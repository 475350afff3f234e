//! A space as every output shows it. With `serde`, these types are the JSON of the reports.

use std::fmt;

use crate::branches::Branches;
use crate::model::Part;
use crate::{Outcome, UtfallsrumSummary};

/// One space, scored.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SpaceReport {
    /// The name and the score.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub summary: UtfallsrumSummary,
    /// The declared classes, in written order, and then any undeclared one that failed.
    pub classes: Vec<ClassReport>,
    /// The boundary values, once a hit has shown their types.
    pub boundaries: Boundaries,
    /// The ranges that no class holds, where every guard is arithmetic on one parameter.
    pub gaps: Vec<String>,
    /// All the ranges of that parameter.
    pub number_line: Option<NumberLine>,
    /// The file and line of each declaration.
    pub places: Vec<String>,
    /// The classes whose declarations give different contracts. They are never swept.
    pub disagreements: Vec<Disagreement>,
    /// Which branches of its code its hits took, or `None` if that was not measured.
    #[cfg_attr(feature = "serde", serde(default))]
    pub branches: Option<Branches>,
}

/// One declared class.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ClassReport {
    /// Its name.
    pub name: String,
    /// Its contract as written.
    pub contract: String,
    /// Whether it is proved.
    pub status: ClassStatus,
    /// Whether hits check its input or its result. If not, the class is only described.
    pub checked: bool,
    /// The hits that passed.
    pub hits: u64,
    /// The further hits that earn nothing, since the function did not run for them.
    #[cfg_attr(feature = "serde", serde(default))]
    pub empty_hits: u64,
    /// The hits needed for it to count as swept.
    pub at_least: u64,
    /// The source text of a first hit.
    pub evidence: Option<String>,
    /// The values of that hit at run time. They may be secrets.
    pub values: Option<String>,
    /// Whether the evidence was written by hand at run time, and so may hold secrets too.
    #[cfg_attr(feature = "serde", serde(default))]
    pub by_hand: bool,
    /// The file and line of a hit that failed.
    pub failed_at: Option<String>,
    /// If `#[each]` made it, its pattern from each list.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Vec::is_empty")
    )]
    pub parts: Vec<Part>,
}

impl ClassReport {
    /// The evidence, if it is source text. That holds no value of the run, so a log may show it.
    #[must_use]
    pub fn source(&self) -> Option<&str> {
        self.evidence.as_deref().filter(|_| !self.by_hand)
    }
}

/// Whether a class is proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum ClassStatus {
    /// Enough hits passed, and none failed.
    Swept,
    /// Too few hits passed.
    Unswept,
    /// A hit failed.
    Failed,
}

impl fmt::Display for ClassStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Swept => "swept",
            Self::Unswept => "unswept",
            Self::Failed => "failed",
        })
    }
}

/// Boundary values, each written like `x = 0`.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Boundaries {
    /// Those that a hit tried, and those that a sweep found by search.
    pub seen: Vec<String>,
    /// Those that none tried.
    pub unseen: Vec<String>,
    /// The comparisons with no boundary values, such as `n <= limit / 2`, whose border no hit or sweep
    /// has tried from both sides.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Vec::is_empty")
    )]
    pub unplaced: Vec<String>,
}

/// The values of a space's one numeric parameter, cut wherever a guard changes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NumberLine {
    /// The name of the parameter.
    pub subject: String,
    /// In ascending order, and then NaN for a float.
    pub ranges: Vec<Range>,
}

/// Adjacent values that the same classes hold.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Range {
    /// The range as a guard, such as `0 ≤ x ≤ 1`.
    pub label: String,
    /// Its lowest value. It parses as an `f64`.
    pub first: String,
    /// Its highest value.
    pub last: String,
    /// The classes that hold it. With none, it is a gap.
    pub classes: Vec<String>,
}

/// Two declarations that give one class different contracts.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Disagreement {
    /// The name of the class.
    pub class: String,
    /// What each declaration says.
    pub contracts: [String; 2],
    /// Where each stands.
    pub places: [String; 2],
}

/// Whether evidence includes the values of the run, which may be secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// The source text and the values.
    Shown,
    /// The source text alone.
    Withheld,
}

impl SpaceReport {
    /// Whether a hit of any class failed.
    #[must_use]
    pub fn has_failure(&self) -> bool {
        let mut classes = self.classes.iter();
        classes.any(|class| class.status == ClassStatus::Failed)
    }

    /// Whether its code has a branch that no hit took and that nothing excuses.
    #[must_use]
    #[inline]
    pub fn has_open_branches(&self) -> bool {
        matches!(&self.branches, Some(all) if all.untaken.iter().any(|it| it.excuse.is_none()))
    }

    /// The score in whole percent. Only a complete space reaches 100.
    #[must_use]
    pub fn percent(&self) -> u32 {
        percent(self.summary.covered)
    }

    /// The space as an [`Outcome`], for its rows.
    #[must_use]
    #[inline]
    pub fn outcome(&self, values: Values) -> Outcome {
        let mut outcome = outcome(&self.summary.function, &self.classes, values);
        for name in &self.summary.undeclared_hits {
            outcome.hit(name, "");
        }
        outcome
    }
}

/// A score from 0.0 to 1.0 in whole percent. Only 1.0 reaches 100.
#[must_use]
pub fn percent(score: f64) -> u32 {
    let most = if score >= 1.0 { 100 } else { 99 };
    most.min((score * 100.0).round() as u32)
}

pub(crate) fn outcome(function: &str, classes: &[ClassReport], values: Values) -> Outcome {
    let declared = classes.iter().map(|class| (&class.name, &class.contract));
    let mut outcome = Outcome::for_fn(function).classes(declared);
    for class in classes {
        let source = match values {
            Values::Shown => class.evidence.as_deref(),
            Values::Withheld => class.source(),
        };
        let source = source.unwrap_or_default();
        match (class.status, &class.values, values) {
            (ClassStatus::Swept, Some(shown), Values::Shown) => {
                outcome.hit(&class.name, format!("{source} with {shown}"));
            }
            (ClassStatus::Swept, ..) => _ = outcome.hit(&class.name, source),
            (ClassStatus::Failed, ..) => outcome.fail(&class.name),
            (ClassStatus::Unswept, ..) => {}
        }
    }
    outcome
}
