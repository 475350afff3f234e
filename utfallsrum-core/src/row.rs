//! An outcome as flat rows, for tables.

use std::fmt;

use crate::Outcome;

const ASPECT: &str = "utfallsrum";

/// One class of an [`Outcome`], or its roll-up.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TestResultRow {
    /// The run that stored the row. Empty until then.
    pub run_id: String,
    /// The workspace of that run. Empty until the row is stored.
    pub repo: String,
    /// The name of the function.
    pub suite: String,
    /// The name of the class, or `<function>/utfallsrum` for the roll-up.
    pub test_name: String,
    /// Whether the class or the whole space is proved.
    pub status: RowStatus,
    /// Always 0.0: a class is not timed.
    pub duration_ms: f64,
    /// When the row was stored, in microseconds since the Unix epoch. 0 until then.
    pub ts_micros: i64,
    /// The contract and the evidence, or the counts of the roll-up.
    pub message: String,
    /// Always `utfallsrum`.
    pub aspect: String,
    /// 1.0 or 0.0 for a class, and the score for the roll-up.
    pub metric: f64,
}

/// The status of a [`TestResultRow`]. It also compares with its name, as in `status == "pass"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum RowStatus {
    /// An exercised class, or a complete space.
    Pass,
    /// A class that nothing has exercised.
    Listed,
    /// A failed class, or an incomplete space.
    Fail,
}

impl RowStatus {
    /// `pass`, `listed` or `fail`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Listed => "listed",
            Self::Fail => "fail",
        }
    }
}

impl fmt::Display for RowStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl PartialEq<&str> for RowStatus {
    fn eq(&self, name: &&str) -> bool {
        self.as_str() == *name
    }
}

impl Outcome {
    /// A row per class, sorted by name, and then the roll-up.
    #[must_use]
    #[inline]
    pub fn to_rows(&self) -> Vec<TestResultRow> {
        let row = |test_name, status, message, metric| TestResultRow {
            run_id: String::new(),
            repo: String::new(),
            suite: self.function().to_owned(),
            test_name,
            status,
            duration_ms: 0.0,
            ts_micros: 0,
            message,
            aspect: ASPECT.to_owned(),
            metric,
        };

        let mut rows = Vec::new();
        for (name, state) in &self.classes {
            let (status, metric) = match (state.is_exercised(), state.failed) {
                (true, _) => (RowStatus::Pass, 1.0),
                (false, true) => (RowStatus::Fail, 0.0),
                (false, false) => (RowStatus::Listed, 0.0),
            };
            let contract = state.contract.as_deref().unwrap_or("undeclared");
            let message = match &state.evidence {
                Some(evidence) => format!("{contract}; evidence: {evidence}"),
                None => contract.to_owned(),
            };
            rows.push(row(name.clone(), status, message, metric));
        }

        let status = match self.is_complete() {
            true => RowStatus::Pass,
            false => RowStatus::Fail,
        };
        let name = format!("{}/{ASPECT}", self.function());
        let counts = format!("{} of {} classes swept", self.exercised(), self.declared());
        rows.push(row(name, status, counts, self.covered()));
        rows
    }
}
