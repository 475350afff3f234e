//! What a hit has seen, as evidence or as the message of its failure.

use std::fmt::{self, Display, Formatter, Write};

use utfallsrum_core::rollup::Printable;
use utfallsrum_core::spec::ResultKind;

use crate::probe::{Value, catch, text};
use crate::tracked::{Class, Tracked};

/// Marks the name of a value that is read again after the call.
const AFTER: &str = " after";

pub(crate) type Named = Vec<(&'static str, String)>;

pub(crate) enum Cause {
    Assertion,
    OutsideClass,
    NoClass,
    WrongResult,
    NoPanic,
    WrongPanic,
    Panicked,
    GuardPanicked(String),
    Interrupted,
    NoCall,
    Namesake(String),
}

impl Cause {
    /// Why a panic does not satisfy `class`.
    pub(crate) fn of_panic(class: Option<&Class>) -> Self {
        match class.map(|class| class.spec.result) {
            Some(ResultKind::Panics) => Self::WrongPanic,
            _ => Self::Panicked,
        }
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Assertion => "the assertion is false",
            Self::OutsideClass => "the input is not in this class",
            Self::NoClass => "the input fits no class that this hit can prove",
            Self::WrongResult => "the result breaks the contract",
            Self::NoPanic => "the call did not panic",
            Self::WrongPanic => "the call panicked with another message",
            Self::Panicked => "the call panicked",
            Self::GuardPanicked(class) => return write!(f, "the guard of `{class}` panicked"),
            Self::Interrupted => "it was interrupted by a panic",
            Self::NoCall => "the call of the function never ran to its end",
            Self::Namesake(namesake) => namesake,
        })
    }
}

#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) cause: Option<Cause>,
    pub(crate) message: Option<String>,
    pub(crate) values: Named,
    pub(crate) expected: Option<String>,
    pub(crate) panic: Option<String>,
    pub(crate) sides: Named,
    pub(crate) to_paste: Option<String>,
}

/// Pairs values with the names in a [`Site`](crate::site::Site).
pub(crate) fn named(names: &'static str, values: &[Value<'_>]) -> Named {
    let texts = values.iter().map(|value| text(*value));
    names.split(',').zip(texts).collect()
}

impl Notes {
    /// Leaves out a value read after the call if the call did not change it.
    pub(crate) fn set_values(&mut self, values: Named) {
        self.values.clear();
        for (name, value) in values {
            let before = (name.strip_suffix(AFTER), &value);
            if !self.values.iter().any(|(n, v)| (Some(*n), v) == before) {
                self.values.push((name, value));
            }
        }
    }

    fn lines(&self) -> Vec<(&str, &str)> {
        let mut lines: Vec<(&str, &str)> = Vec::new();
        lines.extend(self.values.iter().map(|(name, value)| (*name, &**value)));
        lines.extend(self.panic.as_deref().map(|panic| ("panic", panic)));
        if self.cause.is_some() {
            lines.extend(self.expected.as_deref().map(|value| ("expected", value)));
        }
        lines.extend(self.sides.iter().map(|(name, value)| (*name, &**value)));
        lines
    }

    /// `x = -0.5, out = 0.0`
    pub(crate) fn evidence(&self) -> String {
        let pairs = self.lines().into_iter();
        let pairs: Vec<String> = pairs
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        pairs.join(", ")
    }

    pub(crate) fn report(&self, space: &Tracked, class: Option<&Class>, source: &str) -> String {
        let what = if self.to_paste.is_some() {
            "sweep"
        } else {
            "hit"
        };
        let mut report = format!("{what} of `{}` failed", Printable(space.name()));
        let mut lines = Vec::new();
        if let Some(cause) = &self.cause {
            let _ = write!(report, ": {cause}");
        }
        if let Some(message) = &self.message {
            let _ = write!(report, ": {message}");
        }
        if let Some(class) = class {
            lines.push(("class", class.name()));
            lines.push(("contract", &class.spec.declaration.contract));
        }
        lines.push((what, source));
        lines.extend(self.lines());
        if self.expected.as_deref() == Some("NaN") {
            lines.push(("help", "NaN equals nothing; write `=> |out| out.is_nan()`"));
        }
        lines.extend(self.to_paste.as_deref().map(|line| ("as a test", line)));

        let widths = lines.iter().map(|(label, _)| label.chars().count());
        let width = widths.max().unwrap_or(0);
        for (label, line) in lines {
            let _ = write!(report, "\n  {label:>width$}: {}", Printable(line));
        }
        report
    }
}

/// Goes through the harness's capture, to stand beside the panic. `eprintln!` itself panics when
/// stderr is closed, and a second panic would abort.
pub(crate) fn print_while_panicking(report: &str) {
    let _ = catch(|| eprintln!("{report}"));
}
