//! The record format: what a test process tells `cargo utfallsrum`, one JSON object per line.
//!
//! Each file starts with a [`Header`] and ends with [`Record::End`]. A *declarations* file lists
//! the spaces of one test binary; the first of its processes writes it. A *process* file has the
//! [`Fact`]s of one process. [`Record`]'s `Display` writes a line, and `serde` reads one. Readers
//! pass over fields and facts that they do not know, so a new one that a reader must not miss takes
//! a new [`FORMAT`], as any other change does.

#[cfg(feature = "serde")]
mod format1;
mod json;

use crate::boundary::Border;
pub use crate::model::{ClassDeclaration, Declaration, Place, SpaceId, Subject};
use crate::number::NumberType;

/// The format that is written. Every earlier one is still read.
pub const FORMAT: u32 = 2;

/// The class of a [`Fact::Failure`] whose hit or sweep had none. No declared class can have this name.
pub const NO_CLASS: &str = "_";

/// The extension of a record file.
pub const EXTENSION: &str = "jsonl";

/// The variable that names the folder for record files. Without it, a process writes none.
pub const RECORDS_VARIABLE: &str = "UTFALLSRUM_RECORDS";

/// The variable that names the test binary that the subcommand started.
pub const TEST_BINARY_VARIABLE: &str = "UTFALLSRUM_TEST_BINARY";

/// The variable that holds that binary's `CARGO_MANIFEST_DIR`. A descendant that has another was
/// started by a nested cargo for another package, and records nothing.
pub const PACKAGE_VARIABLE: &str = "UTFALLSRUM_PACKAGE";

/// The variable that makes a binary write its declarations under `--list` too. nextest never
/// runs a binary that has no tests, and its spaces would be lost.
pub const DECLARE_ON_LIST_VARIABLE: &str = "UTFALLSRUM_DECLARE_ON_LIST";

/// The variable that tells the macros, in the compiler's environment, that the crate
/// `utfallsrum_meter` is there to call. Its number changes with that crate's interface.
pub const METER_VARIABLE: &str = "UTFALLSRUM_METER_1";

/// The variable that turns the roll-up of each test binary off when it is `0`.
pub const ROLLUP_VARIABLE: &str = "UTFALLSRUM_ROLLUP";

/// One line of a record file.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Record {
    /// The first line.
    #[cfg_attr(feature = "serde", serde(rename = "utfallsrum"))]
    Header(Header),
    /// A space. One that was emitted is declared in its process's file.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "format1::upgrade"))]
    Space(Box<Declaration>),
    /// Something that happened to a space.
    Fact(SpaceId, Fact),
    /// The last line. A file without it is from a process that did not exit.
    End {},
}

/// Who wrote a record file.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Header {
    /// The [`FORMAT`] of the writer.
    pub format: u32,
    /// Under nextest, the test that the process belongs to.
    pub attempt: Option<Attempt>,
}

/// One try of one test under nextest. A retry writes a file even if it hits nothing.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Attempt {
    /// nextest's name for the binary, a space, and the name of the test.
    pub test: String,
    /// 1 for the first try.
    pub number: u32,
}

impl Attempt {
    /// The attempt that a process belongs to, if nextest started it. `variable` reads the process's
    /// environment.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let binary = variable("NEXTEST_BINARY_ID")?;
        Some(Self {
            test: format!("{binary} {}", variable("NEXTEST_TEST_NAME")?),
            number: variable("NEXTEST_ATTEMPT")?.parse().ok()?,
        })
    }
}

/// Something that a process found out about a space.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Fact {
    /// The first hit of a class passed. Only an emitted outcome can hit an undeclared class.
    Hit {
        /// The name of the class.
        class: String,
        /// What the hit showed.
        evidence: Evidence,
    },
    /// More hits passed after the first.
    Repeats {
        /// The name of the class.
        class: String,
        /// How many.
        count: u64,
    },
    /// A hit of a class failed, or one with [`NO_CLASS`].
    Failure {
        /// The name of the class.
        class: String,
        /// The file and line of the hit.
        place: String,
    },
    /// A hit of a class passed after it had checked a call of the function itself, which proves that
    /// the function ran. A hit of a described class, or one that uses `with(..)`, shows no such call.
    Ran {
        /// The name of the class.
        class: String,
    },
    /// A checked hit called this function, as `std::any::type_name` writes it.
    Called(String),
    /// A hit showed the type of a border's subject.
    Typed {
        /// The subject as written.
        subject: String,
        /// Its type.
        ty: NumberType,
    },
    /// A hit showed the value of a border's named constant.
    Border(Border),
    /// A boundary value was tried.
    Seen {
        /// The subject as written.
        subject: String,
        /// Its value.
        value: String,
    },
    /// A guard has a comparison whose boundary values cannot be derived.
    Related {
        /// The comparison, such as `count <= u64::MAX / unit`.
        relation: String,
        /// Whether an input just below its border was tried.
        below: bool,
        /// Whether one just above it was.
        above: bool,
    },
    /// A sweep found a border by search, and tried this value beside it.
    Found {
        /// What the sweep varied.
        subject: String,
        /// Its value.
        value: String,
    },
}

impl Fact {
    /// The key of each kind of fact in a record.
    pub const KINDS: [&str; 10] = [
        "hit", "repeats", "failure", "ran", "called", "typed", "border", "seen", "related", "found",
    ];
}

/// What a hit showed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Evidence {
    /// The source text of the hit. Empty for an emitted outcome, whose evidence is all values.
    pub source: String,
    /// The values at run time, such as `x = -0.5, out = 0.0`. They may be secrets.
    pub values: String,
}
