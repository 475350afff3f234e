//! What the scan finds: surfaces, and where in the sources to look for proof that each ran.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utfallsrum_core::gate::SurfaceKey;

use crate::command_line::CommandLine;

/// The surface of some packages.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// One for each item, in the order of the sources. Items may share a key, as `cfg` twins do.
    pub surfaces: Vec<Surface>,
    /// What the surface leaves out and a reader should know of, one sentence each.
    pub notes: Vec<String>,
}

/// One function or entry point.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// Its key.
    pub key: SurfaceKey,
    /// The name of its package.
    pub package: String,
    /// Its file, relative to the workspace root if it is inside it.
    pub file: Arc<Path>,
    /// The line of its name.
    pub line: u32,
    /// The column of its name.
    pub column: u32,
    /// Whether the build had it.
    pub presence: Presence,
    /// Whether it is a function that users of a library can call, and that can have several outcomes:
    /// it has a branch, or a parameter other than `self`.
    pub public: bool,
    /// For an entry point with a handler, the id of that function. A space on it serves the surface.
    pub handler: Option<String>,
    /// For a function, the names of its parameters, where they can be read.
    pub parameters: Vec<String>,
    /// For a function that its crate's own tests would compile too, the root file of that crate.
    pub crate_root: Option<Arc<Path>>,
    /// What shows that it ran.
    pub witness: Witness,
}

/// Whether a build compiled a piece of code that is not test code. If a function is part of several
/// modules, the first of these states that any copy has is its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// Its `cfg` held.
    Built,
    /// The release profile would build it. The text is the `cfg` that did not hold.
    ReleaseOnly(String),
    /// Other features would build it on this platform. The text is the `cfg` that did not hold.
    LeftOutByFeature(String),
    /// No choice of features builds it here. The text is the `cfg` that did not hold.
    NotBuilt(String),
}

/// What shows that a surface ran.
#[derive(Clone, Debug, PartialEq)]
pub enum Witness {
    /// This function executed.
    Function(FunctionSpans),
    /// The code of a clap command executed.
    Command(CommandCode),
    /// A hit on the surface passed. Nothing can be measured.
    Hit,
}

/// The code that runs a command. A command may have no arm of either kind.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandCode {
    /// The arms that only this command leads to.
    pub own: Vec<Arm>,
    /// The arms that other commands, or other values, may lead to as well.
    pub shared: Vec<Arm>,
    /// For a program that has no subcommands, its `main` and the `cfg` twins of that.
    pub mains: Vec<FunctionSpans>,
    /// The arguments that select it.
    pub line: CommandLine,
}

/// Where a function stands.
#[derive(Clone, Debug, PartialEq)]
pub struct FunctionSpans {
    /// Its file, relative to the workspace root if it is inside it.
    pub file: Arc<Path>,
    /// From its first attribute, or else its first token, to its closing brace.
    pub item: Span,
    /// From its first token after the attributes up to its opening brace.
    pub signature: Span,
    /// Its body, with the braces. It holds the spans of any functions declared in it.
    pub body: Span,
    /// Whether it is written `async fn`, and so ran only if its body was polled.
    pub is_async: bool,
    /// Whether it is the `main` of a binary.
    pub is_main: bool,
    /// How it reaches the compiler.
    pub origin: Origin,
    /// An attribute on it or on its `impl` that may leave it without a coverage counter.
    pub attribute: Option<String>,
}

/// How the text of a function reaches the compiler.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// As it is written, or through attribute macros.
    Plain,
    /// It is in the body of this `macro_rules!`, and each use of the macro makes a copy.
    MacroBody(String),
    /// It is in the input of this macro.
    MacroInput(String),
}

/// An arm of a `match`, or the block of an `if let`.
#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    /// The function that it is in.
    pub function: FunctionSpans,
    /// From the start of its pattern to the end of its body.
    pub whole: Span,
    /// The expression that runs when the arm is taken.
    pub body: Span,
    /// If it has no guard, the parts of its pattern whose code runs only when it is taken, such as
    /// its variables.
    pub bindings: Vec<Span>,
}

impl Arm {
    /// The code that runs only when the arm is taken.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.bindings.iter().copied().chain([self.body])
    }
}

/// A stretch of a file.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    /// Its first byte.
    pub start: Position,
    /// Just after its last byte.
    pub end: Position,
}

impl Span {
    /// Whether a position is in it.
    #[must_use]
    pub fn contains(self, position: Position) -> bool {
        (self.start..self.end).contains(&position)
    }
}

/// A place in a file, as coverage maps count: from 1, with columns in bytes.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}
