//! `cfg` predicates, and what they say about the code under them.

use std::fmt;

/// When a piece of code is compiled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cfg {
    /// No `cfg` at all.
    Always,
    /// `true` or `false`. A predicate with a macro's `$variable` in it counts as `true`.
    Literal(bool),
    Test,
    Feature(String),
    /// `name` or `name="value"`.
    Option(String),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
    Not(Box<Cfg>),
    /// Holds where any call of the crate's `macro_rules!` of this name is compiled. The code in
    /// that macro's body is under it.
    MacroUsed(String),
    /// Holds where the crate's `macro_rules!` of this name emits the items that it is given, as one
    /// that expands to `#[cfg(unix)] $item` does on Unix. The code in a call's input is under it.
    MacroKeepsInput(String),
}

/// True, false, or `None` where it could be either.
pub(crate) type Truth = Option<bool>;

/// Whether code is compiled, in four kinds of build.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct State {
    /// In this build, without `cfg(test)`.
    pub(crate) shipped: Truth,
    /// In this build, with `cfg(test)`.
    pub(crate) tested: Truth,
    /// On this platform, with any features.
    pub(crate) here: Truth,
    /// On any platform and with any options, but without `cfg(test)`.
    pub(crate) anywhere: Truth,
}

impl Cfg {
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Always, only) | (only, Self::Always) => only,
            (first, second) => Self::All(vec![first, second]),
        }
    }

    pub(crate) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// `atom` gives the state of each feature, option and macro that the predicate names.
    pub(crate) fn evaluate(&self, atom: &impl Fn(&Self) -> State) -> State {
        let of_part = |part: &Self| part.evaluate(atom);
        match self {
            Self::Always => State::ALWAYS,
            // `anywhere` stays open, so that code under `cfg(false)` is not taken for test code.
            Self::Literal(value) => State::configured(Some(*value), Some(*value)),
            Self::Test => State {
                tested: Some(true),
                ..State::NEVER
            },
            Self::All(parts) => (parts.iter().map(of_part).reduce(State::and))
                .unwrap_or_else(|| of_part(&Self::Literal(true))),
            Self::Any(parts) => (parts.iter().map(of_part).reduce(State::or))
                .unwrap_or_else(|| of_part(&Self::Literal(false))),
            Self::Not(part) => part.evaluate(atom).negated(),
            _ => atom(self),
        }
    }
}

/// As it would stand in `cfg(..)`.
impl fmt::Display for Cfg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |parts: &[Self]| Vec::from_iter(parts.iter().map(Self::to_string)).join(", ");
        match self {
            Self::Always => f.write_str("true"),
            Self::Literal(value) => write!(f, "{value}"),
            Self::Test => f.write_str("test"),
            Self::Feature(name) => write!(f, "feature = \"{name}\""),
            Self::Option(option) => f.write_str(&option.replacen('=', " = ", 1)),
            Self::All(parts) if parts.len() == 1 => parts[0].fmt(f),
            Self::All(parts) => write!(f, "all({})", list(parts)),
            Self::Any(parts) => write!(f, "any({})", list(parts)),
            Self::Not(part) => write!(f, "not({part})"),
            Self::MacroUsed(name) | Self::MacroKeepsInput(name) => write!(f, "{name}!"),
        }
    }
}

impl State {
    pub(crate) const ALWAYS: Self = Self::uniform(true);
    pub(crate) const NEVER: Self = Self::uniform(false);

    const fn uniform(value: bool) -> Self {
        Self {
            shipped: Some(value),
            tested: Some(value),
            here: Some(value),
            anywhere: Some(value),
        }
    }

    /// The state of an option whose value is `now` in this build, and `here` across all builds for
    /// this platform.
    pub(crate) fn configured(now: Truth, here: Truth) -> Self {
        Self {
            shipped: now,
            tested: now,
            here,
            anywhere: None,
        }
    }

    pub(crate) fn and(self, other: Self) -> Self {
        self.zip(other, |ours, theirs| match (ours, theirs) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            _ => ours.and(theirs),
        })
    }

    pub(crate) fn or(self, other: Self) -> Self {
        self.negated().and(other.negated()).negated()
    }

    fn negated(self) -> Self {
        self.zip(self, |truth, _| truth.map(|value| !value))
    }

    fn zip(self, other: Self, join: impl Fn(Truth, Truth) -> Truth) -> Self {
        Self {
            shipped: join(self.shipped, other.shipped),
            tested: join(self.tested, other.tested),
            here: join(self.here, other.here),
            anywhere: join(self.anywhere, other.anywhere),
        }
    }

    /// Whether the code exists for tests alone.
    pub(crate) fn is_test(self) -> bool {
        self.anywhere == Some(false)
    }

    pub(crate) fn is_built(self) -> bool {
        self.shipped == Some(true) || self.tested == Some(true)
    }
}
