//! The outline of one file: all that the scan needs of it, as plain data that knows no other file.

mod arms;
mod attributes;
mod build_script;
mod commands;
mod doctests;
mod file;
mod functions;
mod items;
mod legacy;
mod loose;
mod macros;
mod patterns;
mod recipe;
mod signs;
mod source;
mod tokens;
mod types;

pub(super) use arms::MatchArm;
pub(super) use build_script::script_options;
pub(super) use commands::{Command, Role};
pub(super) use doctests::doctests;
pub(super) use patterns::{Extent, SUBCOMMAND, Selector};
pub(super) use recipe::{BUILDER_TYPES, Change, Recipe, Recipes, Step};
pub(super) use source::Source;
pub(super) use tokens::path_literals;
pub(super) use types::{Callee, Head, Path, Start, Ty, crate_name};

use std::sync::Arc;

use crate::cfg::Cfg;
use crate::{FunctionSpans, Span};

/// Something in a file, and when it is compiled.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub(super) cfg: Cfg,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// Items that share a `cfg`.
    Group(Vec<Item>),
    /// A block that declares names. In a constant's value, it adds that name to its functions' ids.
    Block(Option<String>, Vec<Item>),
    Module(Name, Module),
    /// A function with a body, and the items in that.
    Function(Name, Box<Function>, Vec<Item>),
    /// A constant, a static, or a function with no body.
    Value(Name),
    /// A type or trait, and the trait's items.
    Type(Name, Box<Shape>, Vec<Item>),
    Impl(Box<Impl>, Vec<Item>),
    Use(Name, Path),
    Glob(Visibility, Path),
    ExternCrate(Name, String),
    /// `include!`, and its line.
    Include(Included, u32),
    MacroRules(Box<MacroRules>),
    Call(Box<Call>),
    /// `fn name() $block` in the body of a macro, where `$block` is the only block that it takes.
    Template(Name, Box<Function>),
    /// A declaration of spaces, for the hits in the enclosing module, function or block.
    Site(Site),
    /// `hit!` or `sweep!`, and the class if it names one.
    Hit(Option<String>),
    /// The arms of a `match` or `if let` that names variants.
    Match(Vec<MatchArm>),
    /// Documentation that may declare a space in a doctest, and its first line.
    Docs(Vec<Doc>, u32),
    Sign(Sign),
}

#[derive(Clone, Debug)]
pub(super) struct Name {
    /// Without `r#`.
    pub(super) text: String,
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) visibility: Visibility,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Visibility {
    Public,
    Crate,
    Super,
    Private,
}

#[derive(Clone, Debug)]
pub(super) struct Module {
    /// Each `#[path]`, and when it applies.
    pub(super) paths: Vec<(Cfg, String)>,
    /// `None` for `mod name;`, whose items are in another file.
    pub(super) items: Option<Vec<Item>>,
}

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub(super) spans: FunctionSpans,
    /// The name that `#[tool]` gives it.
    pub(super) tool: Option<String>,
    /// Whether it has `self` and one more parameter, as a gRPC handler does.
    pub(super) takes_one_argument: bool,
    /// The names of its parameters, `self` included. One that is a pattern is named by its place.
    pub(super) parameters: Vec<String>,
    /// Whether it is known to have no branch, and no parameter but `self`.
    pub(super) is_trivial: bool,
    pub(super) recipes: Recipes,
}

/// What kind of type or trait an item declares.
#[derive(Clone, Debug)]
pub(super) enum Shape {
    Trait,
    Alias(Ty),
    /// A struct or union, and what clap's derives make of it.
    Struct(Option<Command>),
    Enum(Option<Command>, Vec<Variant>),
}

#[derive(Clone, Debug)]
pub(super) struct Variant {
    pub(super) name: Name,
    pub(super) cfg: Cfg,
    pub(super) command: Option<Command>,
}

#[derive(Clone, Debug)]
pub(super) struct Impl {
    pub(super) ty: Ty,
    pub(super) of_trait: Option<Ty>,
    /// Whether it has `#[tonic::async_trait]`, written so.
    pub(super) names_tonic: bool,
}

#[derive(Clone, Debug)]
pub(super) struct MacroRules {
    pub(super) name: String,
    pub(super) is_exported: bool,
    /// The `cfg` that it puts on the items that it is given.
    pub(super) keeps_input: Cfg,
    /// What its rules expand to.
    pub(super) items: Vec<Item>,
}

/// The call of a macro.
#[derive(Clone, Debug)]
pub(super) struct Call {
    pub(super) name: String,
    /// The identifiers in its input but outside braces, if it stands where a `mod` could.
    pub(super) words: Vec<String>,
    /// The string literals among the same tokens.
    pub(super) strings: Vec<String>,
    /// The braces directly in its input.
    pub(super) blocks: Vec<Span>,
}

/// The argument of `include!` or `include_str!`.
#[derive(Clone, Debug)]
pub(super) enum Included {
    /// A path from the file that includes.
    Beside(String),
    /// What follows `CARGO_MANIFEST_DIR`.
    InPackage(String),
    /// Something under `OUT_DIR`.
    Generated,
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) enum Doc {
    Text(String),
    File(Included),
}

/// Where a declaration of spaces is written.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) lines: std::ops::RangeInclusive<u32>,
    /// Its tokens, with no white space.
    pub(super) text: String,
}

/// A hint at entry points, or at code that the scan cannot list.
#[derive(Clone, Debug)]
pub(super) enum Sign {
    UsesClap,
    /// A call such as `Cli::parse()`, on this type.
    ParsesArguments(Path),
    /// A call such as `try_parse`, which returns clap's errors and does not exit.
    TriesToParse,
    /// A constant of text: its name, that of the type whose `impl` it is in, and its value.
    Constant(String, Option<String>, Arc<Recipe>),
    /// A call on this line adds a tool to an rmcp router.
    AddsTool(u32),
    /// A macro makes a function on this line, around one of several blocks from its input.
    BodyFromInput(u32),
    /// The path of the `include!` on this line is not known before macros are expanded.
    ComputedInclude(u32),
}

impl Shape {
    /// `None` unless the type has one of clap's derives.
    pub(super) fn command(&self) -> Option<&Command> {
        match self {
            Self::Struct(command) | Self::Enum(command, _) => command.as_ref(),
            Self::Trait | Self::Alias(_) => None,
        }
    }

    pub(super) fn variants(&self) -> &[Variant] {
        match self {
            Self::Enum(_, variants) => variants,
            _ => &[],
        }
    }
}
