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

/// Whether code is compiled, in several kinds of build.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct State {
    /// In this build, without `cfg(test)`.
    pub(crate) shipped: Truth,
    /// In this build, with `cfg(test)`.
    pub(crate) tested: Truth,
    /// With this build's features, in the release profile.
    pub(crate) released: Truth,
    /// On this platform and in this profile, with any features.
    pub(crate) here: Truth,
    /// On this platform and in the release profile, with any features.
    pub(crate) released_here: Truth,
    /// On any platform and with any options, but without `cfg(test)`.
    pub(crate) anywhere: Truth,
}

/// What is known of a condition that may also depend on things that no `cfg` can say.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bounds {
    /// It holds only if this does.
    pub(crate) at_most: Cfg,
    /// It holds whenever this does.
    pub(crate) at_least: Cfg,
}

impl Bounds {
    pub(crate) const ALWAYS: Self = Self {
        at_most: Cfg::Always,
        at_least: Cfg::Always,
    };
    pub(crate) const NEVER: Self = Self {
        at_most: Cfg::Literal(false),
        at_least: Cfg::Literal(false),
    };
    pub(crate) const UNKNOWN: Self = Self {
        at_most: Cfg::Always,
        at_least: Cfg::Literal(false),
    };

    pub(crate) fn depends_on_cargo(&self) -> bool {
        self.at_most.depends_on_cargo() || self.at_least.depends_on_cargo()
    }

    pub(crate) fn exactly(cfg: Cfg) -> Self {
        Self {
            at_most: cfg.clone(),
            at_least: cfg,
        }
    }

    pub(crate) fn and(self, other: Self) -> Self {
        let both = |ours: Cfg, theirs: Cfg| match ours {
            _ if ours == theirs || ours == Cfg::Literal(false) => ours,
            _ if theirs == Cfg::Literal(false) => theirs,
            _ => ours.and(theirs),
        };
        Self {
            at_most: both(self.at_most, other.at_most),
            at_least: both(self.at_least, other.at_least),
        }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        self.negated().and(other.negated()).negated()
    }

    pub(crate) fn negated(self) -> Self {
        // It keeps `any(a, b)` from being shown as `not(all(not(a), not(b)))`.
        fn not(cfg: Cfg) -> Cfg {
            match cfg {
                Cfg::Always => Cfg::Literal(false),
                Cfg::Literal(false) => Cfg::Always,
                Cfg::Not(inner) => *inner,
                Cfg::All(parts) if parts.len() > 1 => {
                    Cfg::Any(parts.into_iter().map(not).collect())
                }
                Cfg::Any(parts) => Cfg::All(parts.into_iter().map(not).collect()),
                other => other.negated(),
            }
        }
        Self {
            at_most: not(self.at_least),
            at_least: not(self.at_most),
        }
    }
}

impl Cfg {
    /// The option that the release profile turns off.
    pub(crate) const DEBUG: &str = "debug_assertions";

    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Always, only) | (only, Self::Always) => only,
            (first, second) => Self::All(vec![first, second]),
        }
    }

    pub(crate) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// The same predicate, with each option replaced by what `meaning` gives for it, if anything.
    pub(crate) fn with_options(&self, meaning: &impl Fn(&str) -> Option<Self>) -> Self {
        let each = |parts: &[Self]| parts.iter().map(|it| it.with_options(meaning)).collect();
        match self {
            Self::Option(option) => meaning(option).unwrap_or_else(|| self.clone()),
            Self::All(parts) => Self::All(each(parts)),
            Self::Any(parts) => Self::Any(each(parts)),
            Self::Not(part) => part.with_options(meaning).negated(),
            _ => self.clone(),
        }
    }

    /// Whether it names a feature, or the option that the profile sets.
    fn depends_on_cargo(&self) -> bool {
        match self {
            Self::Feature(_) => true,
            Self::Option(option) => option == Self::DEBUG,
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::depends_on_cargo),
            Self::Not(part) => part.depends_on_cargo(),
            _ => false,
        }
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
            released: Some(value),
            here: Some(value),
            released_here: Some(value),
            anywhere: Some(value),
        }
    }

    /// The state of an option whose value is `now` in this build, and `here` across all builds for
    /// this platform.
    pub(crate) fn configured(now: Truth, here: Truth) -> Self {
        Self {
            shipped: now,
            tested: now,
            released: now,
            here,
            released_here: here,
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

    pub(crate) fn negated(self) -> Self {
        self.zip(self, |truth, _| truth.map(|value| !value))
    }

    fn zip(self, other: Self, join: impl Fn(Truth, Truth) -> Truth) -> Self {
        Self {
            shipped: join(self.shipped, other.shipped),
            tested: join(self.tested, other.tested),
            released: join(self.released, other.released),
            here: join(self.here, other.here),
            released_here: join(self.released_here, other.released_here),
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
