//! What a report has to say at each place in the sources, for the formats that annotate them.

pub(super) mod github;
pub(super) mod sarif;

use utfallsrum_core::report::{ClassStatus, SpaceReport};
use utfallsrum_core::rollup::{EmptyHits, Printable};

use super::syntax::{file_and_line, in_repository};

/// A whole report, as annotations.
pub(super) struct Annotations {
    /// The line that ends the text report.
    pub(super) verdict: String,
    /// The most urgent first, since GitHub shows only the first few.
    pub(super) list: Vec<Annotation>,
}

pub(super) struct Annotation {
    pub(super) rule: Rule,
    pub(super) level: Level,
    /// `file:line`, or nothing for what concerns the whole run.
    pub(super) place: String,
    /// Tells it from the rule's other annotations, and stays the same when lines move.
    pub(super) subject: String,
    /// The lines of its message.
    pub(super) lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// It makes the verdict red.
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rule {
    id: &'static str,
    title: &'static str,
    help: &'static str,
}

impl Rule {
    pub(super) const RUN: Self = Self {
        id: "run",
        title: "The run proves nothing",
        help: "Fix what failed, and run all the tests again.",
    };
    pub(super) const GAP: Self = Self {
        id: "gap",
        title: "Neither covered nor excused",
        help: "Test this surface, or excuse it in the allowlist.",
    };
    pub(super) const STALE_ENTRY: Self = Self {
        id: "stale-entry",
        title: "Stale allowlist entry",
        help: "Run `cargo utfallsrum gate --fix`, or correct the entry.",
    };
    pub(super) const NEW_EXCUSE: Self = Self {
        id: "new-excuse",
        title: "New or wider excuse",
        help: "Check its reason, or test what it excuses.",
    };
    pub(super) const NOTE: Self = Self {
        id: "note",
        title: "Note",
        help: "The verdict does not depend on it.",
    };
    pub(super) const STRAY_SPACE: Self = Self {
        id: "stray-space",
        title: "Space of nothing",
        help: "Correct what the declaration names.",
    };
    const FAILED_CLASS: Self = Self {
        id: "failed-class",
        title: "Failed class",
        help: "Fix the code, the hit or the contract.",
    };
    const UNSWEPT_CLASS: Self = Self {
        id: "unswept-class",
        title: "Unswept class",
        help: "Add a `hit!` with an input of this class.",
    };
    const UNTAKEN_BRANCH: Self = Self {
        id: "untaken-branch",
        title: "Branch that no hit took",
        help: "Add a `hit!` with an input that takes this branch, and a class if none holds it.",
    };
}

impl Level {
    pub(super) fn error_if(is_red: bool) -> Self {
        if is_red { Self::Error } else { Self::Warning }
    }

    /// The formats have the same words for the others, and each its own for a `note`.
    fn word(self, note: &'static str) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => note,
        }
    }
}

impl Annotation {
    /// Its message is the subject, and then what there is to say of it.
    pub(super) fn new(
        rule: Rule,
        level: Level,
        place: &str,
        subject: String,
        what: impl ToString,
    ) -> Self {
        Self {
            rule,
            level,
            place: place.to_owned(),
            lines: vec![format!("{subject}: {}", what.to_string())],
            subject,
        }
    }

    /// It concerns the whole run.
    pub(super) fn placeless(rule: Rule, level: Level, message: String) -> Self {
        Self {
            rule,
            level,
            place: String::new(),
            lines: vec![message.clone()],
            subject: message,
        }
    }

    /// An error for each failed test, and for each other flaw of the run.
    pub(super) fn of_run(
        failed_tests: &[String],
        flaws: impl Iterator<Item = String>,
    ) -> Vec<Self> {
        let tests = failed_tests
            .iter()
            .map(|name| format!("test failed: {name}"));
        let annotation = |message| Self::placeless(Rule::RUN, Level::Error, message);
        tests.chain(flaws).map(annotation).collect()
    }

    /// One for each class of a space that is not swept. Only an unswept one has `level`.
    pub(super) fn of_classes(space: &SpaceReport, level: Level) -> impl Iterator<Item = Self> {
        let open = (space.classes.iter()).filter(|it| it.status != ClassStatus::Swept);
        open.map(move |class| {
            let (contract, declared_at) = (&class.contract, space.places.first());
            let mut disagreements = space.disagreements.iter();
            let (rule, level, what) = match disagreements.find(|it| it.class == class.name) {
                _ if class.status == ClassStatus::Failed => (
                    Rule::FAILED_CLASS,
                    Level::Error,
                    format!("a hit failed: {contract}"),
                ),
                Some(it) => {
                    let what = format!("{} disagree on its contract", it.places.join(" and "));
                    (Rule::FAILED_CLASS, Level::Error, what)
                }
                None if class.empty_hits > 0 => {
                    let what = format!("unswept: {contract} ({})", EmptyHits(class.empty_hits));
                    (Rule::UNSWEPT_CLASS, level, what)
                }
                None => {
                    let (hits, needed) = (class.hits, class.at_least);
                    let what = format!("unswept, with {hits} of {needed} hits: {contract}");
                    (Rule::UNSWEPT_CLASS, level, what)
                }
            };
            let place = class
                .failed_at
                .as_ref()
                .or(declared_at)
                .map_or("", String::as_str);
            let subject = format!("class {} of {}", class.name, space.summary.function);
            Self::new(rule, level, place, subject, what)
        })
    }

    pub(super) fn of_branch(function: &str, place: &str, code: &str, level: Level) -> Self {
        let what = format!("no hit took: {code}");
        let annotation = Self::new(
            Rule::UNTAKEN_BRANCH,
            level,
            place,
            function.to_owned(),
            what,
        );
        let subject = format!("{function} {code}");
        Self {
            subject,
            ..annotation
        }
    }

    fn message(&self) -> String {
        let lines = self.lines.iter().map(|line| Printable(line).to_string());
        Vec::from_iter(lines).join("\n")
    }

    fn location(&self, folder: &str) -> Option<(String, u32)> {
        file_and_line(&self.place).map(|(file, line)| (in_repository(folder, file), line))
    }
}
