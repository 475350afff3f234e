//! A function's classes, and the one place where they become a score.

use std::collections::BTreeMap;

use crate::UtfallsrumSummary;
use crate::collect::vec_of;

/// One class of a function's inputs, with the result that it must give.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OutcomeClass {
    /// The name that hits use.
    pub name: String,
    /// What the class promises. Empty for a class that was hit but never declared.
    pub contract: String,
    /// Whether it was hit and never failed.
    pub exercised: bool,
    /// What the first hit showed.
    pub evidence: Option<String>,
}

/// The outcome space of one function: its classes, and which of them were exercised.
///
/// ```
/// use utfallsrum_core::Outcome;
///
/// let mut outcome = Outcome::for_fn("clamp01").class("neg", "x<0 ⇒ 0.0").class("big", "x>1 ⇒ 1.0");
/// outcome.hit("neg", "clamp01(-0.5) == 0.0");
/// assert_eq!(outcome.covered(), 0.5);
/// assert_eq!(outcome.unexercised(), ["big"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Outcome {
    function: String,
    pub(crate) classes: BTreeMap<String, ClassState>,
}

/// Declaring, hitting and failing each set a field of their own, so their order cannot matter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ClassState {
    pub(crate) contract: Option<String>,
    pub(crate) evidence: Option<String>,
    pub(crate) failed: bool,
}

impl ClassState {
    pub(crate) fn is_exercised(&self) -> bool {
        self.evidence.is_some() && !self.failed
    }
}

impl Outcome {
    /// Starts the space of `function`, with no classes.
    #[must_use]
    pub fn for_fn(function: impl Into<String>) -> Self {
        Self {
            function: function.into(),
            classes: BTreeMap::new(),
        }
    }

    /// Declares a class. Repeating a name keeps the first contract.
    #[must_use]
    pub fn class(mut self, name: impl Into<String>, contract: impl Into<String>) -> Self {
        self.state(name).contract.get_or_insert(contract.into());
        self
    }

    /// Declares a class for each pair of a name and a contract.
    #[must_use]
    pub fn classes<N: Into<String>, C: Into<String>>(
        self,
        pairs: impl IntoIterator<Item = (N, C)>,
    ) -> Self {
        pairs.into_iter().fold(self, |outcome, (name, contract)| {
            outcome.class(name, contract)
        })
    }

    /// Marks a class as exercised, and keeps the first evidence. An undeclared class joins both
    /// counts and is listed by [`undeclared_hits`](Self::undeclared_hits).
    pub fn hit(&mut self, class: impl Into<String>, evidence: impl Into<String>) -> &mut Self {
        self.state(class).evidence.get_or_insert(evidence.into());
        self
    }

    /// Marks a class as failed. It is then not exercised, whatever else hits it.
    pub fn fail(&mut self, class: impl Into<String>) {
        self.state(class).failed = true;
    }

    /// Adds the classes, hits and failures of `other`. Of two texts for one class the smaller is
    /// kept, so that merging is commutative and idempotent.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        for (name, theirs) in &other.classes {
            let ours = self.state(name);
            keep_least(&mut ours.contract, theirs.contract.clone());
            keep_least(&mut ours.evidence, theirs.evidence.clone());
            ours.failed |= theirs.failed;
        }
    }

    /// The name of the function.
    #[must_use]
    pub fn function(&self) -> &str {
        &self.function
    }

    /// The classes, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = OutcomeClass> + '_ {
        self.classes.iter().map(|(name, state)| OutcomeClass {
            name: name.clone(),
            contract: state.contract.clone().unwrap_or_default(),
            exercised: state.is_exercised(),
            evidence: state.evidence.clone(),
        })
    }

    /// Whether `class` was declared, and not just hit.
    #[must_use]
    pub fn declares(&self, class: &str) -> bool {
        let state = self.classes.get(class);
        state.is_some_and(|state| state.contract.is_some())
    }

    /// The sorted names of the classes that were marked as failed.
    #[must_use]
    pub fn failed(&self) -> Vec<String> {
        self.names(|state| state.failed)
    }

    /// The number of classes, undeclared hits included.
    #[must_use]
    pub fn declared(&self) -> usize {
        self.classes.len()
    }

    /// The number of exercised classes, undeclared hits included.
    #[must_use]
    pub fn exercised(&self) -> usize {
        let states = self.classes.values();
        states.filter(|state| state.is_exercised()).count()
    }

    /// Exercised ÷ declared. It is 0.0 when nothing was declared, whatever was hit.
    #[must_use]
    pub fn covered(&self) -> f64 {
        if self.classes.values().any(|state| state.contract.is_some()) {
            self.exercised() as f64 / self.declared() as f64
        } else {
            0.0
        }
    }

    /// Whether [`covered`](Self::covered) is 1.0.
    #[must_use]
    pub fn is_complete(&self) -> bool {
        self.covered() == 1.0
    }

    /// The sorted names of the classes still to hit.
    #[must_use]
    pub fn unexercised(&self) -> Vec<String> {
        self.names(|state| !state.is_exercised())
    }

    /// The sorted names of the classes that were hit but never declared.
    #[must_use]
    pub fn undeclared_hits(&self) -> Vec<String> {
        self.names(|state| state.contract.is_none() && state.is_exercised())
    }

    /// The score and the names behind it.
    #[must_use]
    pub fn summary(&self) -> UtfallsrumSummary {
        UtfallsrumSummary {
            function: self.function.clone(),
            declared: self.declared(),
            exercised: self.exercised(),
            covered: self.covered(),
            complete: self.is_complete(),
            unexercised: self.unexercised(),
            undeclared_hits: self.undeclared_hits(),
        }
    }

    fn state(&mut self, name: impl Into<String>) -> &mut ClassState {
        self.classes.entry(name.into()).or_default()
    }

    fn names(&self, wanted: fn(&ClassState) -> bool) -> Vec<String> {
        let chosen = self.classes.iter().filter(|(_, state)| wanted(state));
        vec_of(chosen.map(|(name, _)| name.clone()))
    }
}

/// Chooses between two optional values in a way that does not depend on which came first.
pub(crate) fn keep_least<T: Ord>(ours: &mut Option<T>, theirs: Option<T>) {
    if ours.is_none() || (theirs.is_some() && theirs < *ours) {
        *ours = theirs;
    }
}
