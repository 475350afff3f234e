//! The record format: what a test process tells `cargo utfallsrum`, one JSON object per line.
//!
//! Each file starts with a [`Header`] and ends with [`Record::End`]. A *declarations* file lists
//! the spaces of one test binary; the first of its processes writes it. A *process* file has the
//! [`Fact`]s of one process. [`Record`]'s `Display` writes a line, and `serde` reads one. Readers
//! ignore unknown fields; any other change takes a new [`FORMAT`].

mod json;

use crate::boundary::Border;
use crate::number::NumberType;

/// The version of the format.
pub const FORMAT: u32 = 1;

/// The extension of a record file.
pub const EXTENSION: &str = "jsonl";

/// The variable that names the folder for record files. Without it, a process writes none.
pub const RECORDS_VARIABLE: &str = "UTFALLSRUM_RECORDS";

/// The variable that makes a binary write its declarations under `--list` too. nextest never
/// runs a binary that has no tests, and its spaces would be lost.
pub const DECLARE_ON_LIST_VARIABLE: &str = "UTFALLSRUM_DECLARE_ON_LIST";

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

/// Identifies a declaration: a hash of all that it says, the same in every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct SpaceId(pub u64);

/// A space as one place in the sources declares it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Declaration {
    /// What facts call it.
    pub id: SpaceId,
    /// What it is the space of.
    pub subject: Subject,
    /// Where it stands.
    pub place: Place,
    /// The declared names of the parameters, with `_` for one that has none.
    pub parameters: Vec<String>,
    /// The classes, in written order.
    pub classes: Vec<ClassDeclaration>,
    /// The borders whose constant is a literal. A [`Fact::Border`] adds each of the others.
    pub borders: Vec<Border>,
}

/// What a space is the space of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Subject {
    /// The path after `fn =`, as written.
    Function(String),
    /// The key after `surface =`, as written.
    Surface(String),
    /// The path `component::function` of a hand-built outcome.
    Emitted(String),
}

impl Subject {
    /// The path or key.
    #[must_use]
    pub fn as_str(&self) -> &str {
        let (Self::Function(text) | Self::Surface(text) | Self::Emitted(text)) = self;
        text
    }
}

/// Where a declaration stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Place {
    /// `file!()`: for a workspace member, relative to the workspace root.
    pub file: String,
    /// The line of its `fn =` or `surface =`.
    pub line: u32,
    /// The name of the package. Empty for an emitted outcome.
    pub package: String,
    /// `module_path!()`, which starts with the name of the crate. Empty for an emitted outcome.
    pub module: String,
    /// Whether it is in a doctest, where rustdoc makes up the module and may make up the file.
    pub doctest: bool,
}

/// A class as declared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct ClassDeclaration {
    /// Its name, without `r#`.
    pub name: String,
    /// The contract as written.
    pub contract: String,
    /// Whether hits check the contract. If not, the class is only described.
    pub checked: bool,
    /// The hits needed for it to count as swept.
    pub at_least: u64,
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
    /// A hit of a class failed.
    Failure {
        /// The name of the class.
        class: String,
        /// The file and line of the hit.
        place: String,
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
