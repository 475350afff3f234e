//! The typed model of a declaration. The macros build it, the runtime checks calls against it, and
//! the records carry it to the reports.

use crate::boundary::Border;
use crate::notation::Condition;

/// The most classes that one declaration may have.
pub const MOST_CLASSES: usize = 1000;

/// The most classes, if each that `#[each]` splits is counted beside its cells. Every hit carries a set
/// with a bit for each, so a higher limit would slow them all.
pub const MOST_WITH_SPLIT_CLASSES: usize = 1024;

/// Identifies a declaration: a hash of all that it says, the same in every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct SpaceId(pub u64);

/// A space as one place in the sources declares it. `Class` varies only while a record of an
/// earlier format is being read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Declaration<Class = ClassDeclaration> {
    /// The id by which facts refer to this declaration.
    pub id: SpaceId,
    /// What it is the space of.
    pub subject: Subject,
    /// Where it stands.
    pub place: Place,
    /// The declared names of the parameters, with `_` for one that has none.
    pub parameters: Vec<String>,
    /// The classes, in written order.
    pub classes: Vec<Class>,
    /// The borders whose constant is a literal. A hit reports each of the others as a fact.
    pub borders: Vec<Border>,
}

/// What a space is the space of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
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
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
    /// The contract as written, for people to read. Checks use `guard` and `result`.
    pub contract: String,
    /// Which inputs are in the class.
    pub guard: Guard,
    /// What those inputs must give.
    pub result: ClassResult,
    /// The hits needed for it to count as swept.
    pub at_least: u64,
    /// If it is a *cell* of a class that `#[each]` splits, its pattern from each list.
    #[cfg_attr(feature = "serde", serde(default))]
    pub parts: Vec<Part>,
}

/// One pattern of an `#[each(EXPR in [..])]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Part {
    /// The expression as written.
    pub of: String,
    /// The pattern as written.
    pub pattern: String,
}

/// The name that a class was written with: `fits` for the cell `fits[Unit::Kilo, 1]`.
#[must_use]
pub fn written_name<'a>(name: &'a str, parts: &[Part]) -> &'a str {
    match name.split_once('[') {
        Some((written, _)) if !parts.is_empty() => written,
        _ => name,
    }
}

/// A contract with the patterns of its cell. Cells of one name differ if they split by other expressions.
pub(crate) fn whole_contract(contract: &str, parts: &[Part]) -> String {
    let list = |Part { of, pattern }: &Part| format!("#[each({of} in [{pattern}, ..])] ");
    String::from_iter(parts.iter().map(list)) + contract
}

/// The left side of a contract.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[repr(u8)] // A plain tag is quicker for each hit to read than one packed into the data.
pub enum Guard {
    /// Quoted words, which nothing checks.
    Words,
    /// Quoted arithmetic, which the runtime evaluates.
    Arithmetic(Condition),
    /// A `bool` expression, which the expansion of each hit evaluates. If it only compares
    /// parameters with literals, the same guard is also given as a condition, for the number line.
    Rust(Option<Condition>),
    /// `else if`: like `Rust`, but it holds only where no earlier `bool` guard does.
    ElseIf(Option<Condition>),
    /// `_`: any input.
    Any,
    /// `else`: an input for which no `bool` guard holds.
    Else,
}

/// The right side of a contract.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[repr(u8)]
pub enum ClassResult {
    /// Left out, or in words. Only the hit's own assertion judges the output.
    Unchecked,
    /// Quoted arithmetic, which the runtime evaluates.
    Arithmetic(Condition),
    /// A value, a pattern or a predicate, which the expansion of each hit evaluates.
    Rust,
    /// `panics`, with the text that the message must contain.
    Panics(String),
}

impl ClassDeclaration {
    /// A class of which nothing is checked, as in a hand-built outcome.
    #[must_use]
    pub fn described(name: &str, contract: &str) -> Self {
        Self {
            name: name.to_owned(),
            contract: contract.to_owned(),
            guard: Guard::Words,
            result: ClassResult::Unchecked,
            at_least: 1,
            parts: Vec::new(),
        }
    }

    /// Whether a hit checks its input or its result. If not, reports call the class *described*.
    #[must_use]
    pub fn is_checked(&self) -> bool {
        !matches!(
            (&self.guard, &self.result, self.parts.as_slice()),
            (Guard::Words, ClassResult::Unchecked, [])
        )
    }
}
