//! What a hit has seen, as evidence or as the message of its failure.

use std::fmt::{self, Display, Formatter, Write};

use utfallsrum_core::collect::vec_of;
use utfallsrum_core::model::written_name;
use utfallsrum_core::rollup::Printable;

use super::Input;
use crate::probe::{Detail, Payload, Value, message, text};
use crate::site::{Choice, Site};
use crate::tracked::Tracked;

/// Marks the name of a value that is read again after the call.
const AFTER: &str = " after";

type Named = Vec<(&'static str, String)>;

/// Why a hit fails.
pub(super) enum Fault {
    Assertion,
    OutsideClass,
    NoClass,
    WrongResult,
    Always(&'static str),
    Never(&'static str),
    NoPanic,
    Unwritten,
    WrongPanic,
    Panicked,
    GuardPanicked(&'static str),
    Interrupted,
    NoCall,
    NotRun,
    Namesake(String),
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Assertion => "the assertion is false",
            Self::OutsideClass => "the input is not in this class",
            Self::NoClass => "the input fits no class that this hit can prove",
            Self::WrongResult => "the result breaks the contract",
            Self::Always(result) => {
                return write!(f, "the result breaks `always({})`", Printable(result));
            }
            Self::Never(text) => text,
            Self::Unwritten => {
                "the call met `todo!` or `unimplemented!`, which a bare `panics` does not accept"
            }
            Self::NoPanic => "the call did not panic",
            Self::WrongPanic => "the call panicked with another message",
            Self::Panicked => "the call panicked",
            Self::GuardPanicked(class) => return write!(f, "the guard of `{class}` panicked"),
            Self::Interrupted => "it was interrupted by a panic",
            Self::NoCall => "the call of the function never ran to its end",
            Self::NotRun => "the call never ran, or it gave a future that was never polled",
            Self::Namesake(namesake) => namesake,
        })
    }
}

/// The texts that a hit has made. A hit that passes where one has passed before makes none.
#[derive(Default)]
pub(super) struct Notes {
    /// The first fault, and the position of the class that it is blamed on.
    pub(super) fault: Option<(Fault, Option<usize>)>,
    /// The positions of all the classes that have a fault.
    pub(super) blamed: Vec<usize>,
    /// A class that the input fits too, and that has none.
    pub(super) spared: Option<usize>,
    /// The user's own message.
    pub(super) message: Option<String>,
    /// The value that the output should have been equal to.
    pub(super) expected: Option<String>,
    /// The sides of the hit's own comparison.
    pub(super) sides: Named,
    values: Named,
    panic: Option<String>,
}

impl Notes {
    pub(super) fn set_panic(&mut self, payload: &Payload) {
        self.panic = Some(text(
            &message(payload).unwrap_or("<not text>"),
            Detail::AllValues,
        ));
    }

    /// Pairs `values` with the names in a [`Site`]. Leaves out a value that was read after the call
    /// if the call did not change it.
    pub(super) fn set_values(&mut self, names: &'static str, values: &[Value<'_>], detail: Detail) {
        self.values.clear();
        let texts = values.iter().map(|value| text(*value, detail));
        for (name, value) in names.split(',').zip(texts) {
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
        lines.extend(self.expected.as_deref().map(|value| ("expected", value)));
        lines.extend(self.sides.iter().map(|(name, value)| (*name, &**value)));
        lines
    }

    /// `x = -0.5, out = 0.0`
    pub(super) fn evidence(&self) -> String {
        let pairs = self.lines().into_iter();
        vec_of(pairs.map(|(name, value)| format!("{name} = {value}"))).join(", ")
    }

    /// What to do where the input fits two classes, and the result of only one of them holds.
    fn overlap(&self, space: &Tracked) -> Option<String> {
        let (fault, blamed) = self.fault.as_ref()?;
        let [blamed, spared] = [(*blamed)?, self.spared?].map(|at| space.classes[at].written);
        let name = |class: usize| &space.classes[class].declared.name;
        let is_of_result = matches!(fault, Fault::WrongResult | Fault::NoPanic | Fault::Panicked);
        (is_of_result && !space.classes[spared].fits_by_result()).then(|| {
            let (holding, failing) = (name(spared), name(blamed));
            format!(
                "the input also fits `{holding}`, whose result disagrees; if `{holding}` is meant to \
                 win, guard `{failing}` with `else if`{}",
                if blamed < spared { ", and put it later" } else { "" }
            )
        })
    }

    /// The message of a failure. `input` is that of a sweep.
    pub(super) fn report(&self, space: &Tracked, site: &Site, input: Option<&Input>) -> String {
        let is_sweep = matches!(site.choice, Choice::All(_));
        let what = if is_sweep { "sweep" } else { "hit" };
        let mut report = format!("{what} of `{}` failed", Printable(space.name()));
        let (mut lines, mut class) = (Vec::new(), None);
        if let Some((fault, blamed)) = &self.fault {
            let _ = write!(report, ": {fault}");
            class = blamed.map(|blamed| space.classes[blamed].declared);
        }
        if let Some(message) = &self.message {
            let _ = write!(report, ": {message}");
        }
        if let Some(class) = class {
            lines.push(("class", class.name.as_str()));
            lines.push(("contract", &class.contract));
        }
        lines.push((what, site.source()));
        lines.extend(self.lines());
        if self.expected.as_deref() == Some("NaN") {
            lines.push(("help", "NaN equals nothing; write `=> |out| out.is_nan()`"));
        }
        let overlap = self.overlap(space);
        lines.extend(overlap.as_deref().map(|help| ("help", help)));
        let name = class.map_or("_", |class| written_name(&class.name, &class.parts));
        let to_paste = input.map(|call| format!("hit!({name}, {call});"));
        lines.extend(to_paste.as_deref().map(|line| ("as a test", line)));

        let widths = lines.iter().map(|(label, _)| label.chars().count());
        let width = widths.max().unwrap_or(0);
        for (label, line) in lines {
            let _ = write!(report, "\n  {label:>width$}: {}", Printable(line));
        }
        report
    }
}
