//! `cfg` predicates, and what they say about the code under them.

use std::fmt;

/// When a piece of code is compiled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cfg {
    /// No `cfg` at all.
    Always,
    /// `true`, `false`, or what depends on the input of a macro and is taken to hold.
    Literal(bool),
    Test,
    Feature(String),
    /// `name` or `name="value"`.
    Option(String),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
    Not(Box<Cfg>),
    /// The `required-features` of a target, and whether the build had them.
    RequiredFeatures(Vec<String>, Truth),
    /// The crate's `macro_rules!` of this name is used.
    MacroUsed(String),
    /// The crate's `macro_rules!` of this name keeps the items that it is given.
    MacroKeepsInput(String),
}

/// `None` is "either".
pub(crate) type Truth = Option<bool>;

/// Whether code is compiled, under four assumptions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct State {
    /// As the build was configured, without `cfg(test)`.
    pub(crate) shipped: Truth,
    /// As the build was configured, with `cfg(test)`.
    pub(crate) tested: Truth,
    /// On this platform, with any features.
    pub(crate) here: Truth,
    /// Anywhere, without `cfg(test)`.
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

    /// `atom` gives the state of each part that depends on the crate or the build.
    pub(crate) fn evaluate(&self, atom: &impl Fn(&Self) -> State) -> State {
        let states = |parts: &'_ [Self]| -> Vec<State> {
            parts.iter().map(|part| part.evaluate(atom)).collect()
        };
        match self {
            Self::Always => State::ALWAYS,
            // Code that is switched off is not test code.
            Self::Literal(value) => State::configured(Some(*value), Some(*value)),
            Self::RequiredFeatures(_, now) => State::configured(*now, None),
            Self::Test => State {
                tested: Some(true),
                ..State::NEVER
            },
            Self::All(parts) => (states(parts).into_iter().reduce(State::and))
                .unwrap_or_else(|| Self::Literal(true).evaluate(atom)),
            Self::Any(parts) => (states(parts).into_iter().reduce(State::or))
                .unwrap_or_else(|| Self::Literal(false).evaluate(atom)),

            Self::Not(part) => part.evaluate(atom).negated(),
            _ => atom(self),
        }
    }
}

/// As it would stand in `cfg(..)`.
impl fmt::Display for Cfg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |parts: &[Self]| {
            parts
                .iter()
                .map(Self::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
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
            Self::RequiredFeatures(names, _) => {
                Self::All(names.iter().cloned().map(Self::Feature).collect()).fmt(f)
            }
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

    /// The state of an option that is `now` in this build, and `here` in others on this platform.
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
