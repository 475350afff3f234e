//! The exit codes.

use std::process::ExitCode;

use utfallsrum_core::gate::RunVerdict;

/// How a command ended. Of two, the greater outranks the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// Nothing is red.
    Green = 0,
    /// A partial space or report, a failed class, declarations that disagree, or a red gate.
    Red = 1,
    /// Wrong use, or input that is unreadable, mismatched or missing. Every `Err` gives this code.
    Unusable = 2,
    /// The build or a test failed.
    TestsFailed = 3,
}

impl From<RunVerdict> for Exit {
    fn from(verdict: RunVerdict) -> Self {
        match verdict {
            RunVerdict::TestsFailed => Self::TestsFailed,
            RunVerdict::Damaged => Self::Unusable,
            RunVerdict::Refuted | RunVerdict::Incomplete => Self::Red,
            RunVerdict::PartialRun | RunVerdict::NoSpaces | RunVerdict::Green => Self::Green,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
