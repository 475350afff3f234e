//! A space while the tests run: its declaration, and what its hits have shown so far.

use std::borrow::Cow;
use std::env;
use std::panic::Location;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use utfallsrum_core::collect::vec_of;
use utfallsrum_core::model::{ClassDeclaration, ClassResult, Declaration, Guard, Place};
use utfallsrum_core::number::Number;
use utfallsrum_core::record::{Evidence, Fact, NO_CLASS};
use utfallsrum_core::spec::Spec;

use crate::namesake::Callee;
use crate::probe::Detail;
use crate::watch::{Numbers, Recorder, Watch};

pub(crate) struct Tracked {
    pub(crate) declaration: &'static Declaration,
    /// The classes as they are written, and after them the cells of those that `#[each]` splits.
    pub(crate) classes: Box<[Class]>,
    /// How many classes are written.
    pub(crate) written: usize,
    /// The text of each `always(..)`.
    pub(crate) always: Vec<String>,
    /// The positions of the classes for which [`Class::fits_by_result`] holds.
    pub(crate) fit_by_result: Vec<usize>,
    /// The position of the class that is guarded by `else`.
    pub(crate) otherwise: Option<usize>,
    pub(crate) watch: Watch,
    pub(crate) callee: Callee,
    pub(crate) recorder: Recorder,
    /// How much the first hit of a class shows.
    pub(crate) detail: Detail,
    /// Where a hit failed before it had a class.
    failed_at: OnceLock<&'static Location<'static>>,
}

pub(crate) struct Class {
    pub(crate) declared: &'static ClassDeclaration,
    pub(crate) position: usize,
    /// The position of the class that this is a cell of, or else its own.
    pub(crate) written: usize,
    /// Its position in the declaration. A class that is split has none: only its cells earn hits.
    pub(crate) recorded: Option<usize>,
    /// The position of its first cell, if it is split.
    pub(crate) first_cell: usize,
    /// Whether a hit checks nothing of it, and so needs no call.
    pub(crate) is_described: bool,
    pub(crate) hits: AtomicU64,
    /// The source of the first hit, and the text of its values.
    pub(crate) evidence: OnceLock<(Cow<'static, str>, String)>,
    /// Whether a passing hit called the function itself.
    ran: AtomicBool,
    failed_at: OnceLock<&'static Location<'static>>,
}

impl Tracked {
    /// `scope` becomes [`Callee::declared_in`]. The space lives as long as the process does.
    pub(crate) fn new(spec: Spec, place: Place, scope: &'static str, recorder: Recorder) -> Self {
        let declaration: &Declaration = Box::leak(spec.declaration(recorder.0, place).into());
        let classes = Class::all(&spec, declaration);
        let written = &classes[..spec.classes.len()];
        let by_result = written.iter().filter(|class| class.fits_by_result());
        Self {
            declaration,
            fit_by_result: vec_of(by_result.map(|class| class.position)),
            otherwise: written.iter().position(|c| c.declared.guard == Guard::Else),
            classes,
            written: spec.classes.len(),
            always: spec.always,
            watch: Watch::new(recorder, spec.slots, spec.borders),
            callee: Callee {
                written: declaration.subject.as_str(),
                declared_in: scope,
                is_attribute: spec.is_attribute,
                first: OnceLock::new(),
            },
            recorder,
            detail: match recorder.1 {
                None => Detail::Source,
                Some(_) if env::var_os("LLVM_PROFILE_FILE").is_some() => Detail::StdValues,
                Some(_) => Detail::AllValues,
            },
            failed_at: OnceLock::new(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.declaration.subject.as_str()
    }

    /// Counts a passing hit. `ran` is whether it called the function itself.
    pub(crate) fn credit(&self, class: &Class, ran: bool) {
        if class.hits.fetch_add(1, Relaxed) == 0 {
            self.recorder.write(&|| class.first_hit());
        }
        if ran && !class.ran.swap(true, Relaxed) {
            let name = || class.declared.name.clone();
            self.recorder.write(&|| Some(Fact::Ran { class: name() }));
        }
    }

    /// Fails a class, or with `None` the space itself.
    pub(crate) fn mark_failed(&self, class: Option<usize>, at: &'static Location<'static>) {
        let (name, failed_at) = match class.map(|class| &self.classes[class]) {
            Some(class) => (class.declared.name.as_str(), &class.failed_at),
            None => (NO_CLASS, &self.failed_at),
        };
        if failed_at.set(at).is_ok() {
            self.recorder.write(&|| Some(failure(name, at)));
        }
    }

    /// What a report needs to know of the hits so far.
    pub(crate) fn facts(&self) -> Vec<Fact> {
        let mut facts = self.watch.facts();
        facts.extend(self.failed_at.get().map(|at| failure(NO_CLASS, at)));
        for class in &self.classes {
            facts.extend(class.first_hit());
            facts.extend(class.repeats());
            facts.extend(class.failure());
        }
        facts
    }
}

impl Class {
    /// The classes of [`Tracked::classes`].
    fn all(spec: &Spec, declaration: &'static Declaration) -> Box<[Self]> {
        let new = |declared: &'static ClassDeclaration, position, written, recorded| Self {
            declared,
            position,
            written,
            recorded,
            first_cell: 0,
            is_described: recorded.is_some() && !declared.is_checked() && spec.always.is_empty(),
            hits: AtomicU64::new(0),
            evidence: OnceLock::new(),
            ran: AtomicBool::new(false),
            failed_at: OnceLock::new(),
        };
        let (mut classes, mut cells) = (Vec::with_capacity(spec.classes.len()), Vec::new());
        let mut recorded = declaration.classes.iter().enumerate();
        for (written, class) in spec.classes.iter().enumerate() {
            let first_cell = spec.classes.len() + cells.len();
            let count = spec.axes_of(written).map(|it| it.parts.len()).product();
            for (index, (at, declared)) in recorded.by_ref().take(count).enumerate() {
                if declared.parts.is_empty() {
                    classes.push(new(declared, written, written, Some(at)));
                } else {
                    cells.push(new(declared, first_cell + index, written, Some(at)));
                }
            }
            if classes.len() == written {
                let whole = new(Box::leak(class.clone().into()), written, written, None);
                classes.push(Self {
                    first_cell,
                    ..whole
                });
            }
        }
        classes.append(&mut cells);
        classes.into()
    }

    #[inline(always)]
    pub(crate) fn has_result(&self) -> bool {
        !matches!(self.declared.result, ClassResult::Unchecked)
    }

    /// Whether it is guarded by `_` and has a checked result, so that only the result can tell if an
    /// input belongs here.
    #[inline(always)]
    pub(crate) fn fits_by_result(&self) -> bool {
        matches!(self.declared.guard, Guard::Any) && self.has_result()
    }

    /// Whether the call may return `out`, as far as the runtime can tell. A result in Rust is left to
    /// the expansion.
    #[inline(always)]
    pub(crate) fn allows_return(&self, numbers: &Numbers, out: &Option<Number>) -> bool {
        match &self.declared.result {
            ClassResult::Arithmetic(result) => result.holds(numbers, out),
            other => !matches!(other, ClassResult::Panics(_)),
        }
    }

    pub(crate) fn is_unhit(&self) -> bool {
        self.hits.load(Relaxed) == 0
    }

    fn first_hit(&self) -> Option<Fact> {
        self.recorded?;
        let (source, values) = self.evidence.get().filter(|_| !self.is_unhit())?.clone();
        let (class, source) = (self.declared.name.clone(), source.into_owned());
        let evidence = Evidence { source, values };
        Some(Fact::Hit { class, evidence })
    }

    pub(crate) fn repeats(&self) -> Option<Fact> {
        self.recorded?;
        repeats(&self.declared.name, self.hits.load(Relaxed))
    }

    fn failure(&self) -> Option<Fact> {
        Some(failure(&self.declared.name, self.failed_at.get()?))
    }
}

/// The hits after the first, if a class has had more than one.
pub(crate) fn repeats(class: &str, hits: u64) -> Option<Fact> {
    let (class, count) = (class.to_owned(), hits.saturating_sub(1));
    (count > 0).then_some(Fact::Repeats { class, count })
}

pub(crate) fn failure(class: &str, at: &Location<'_>) -> Fact {
    let (class, place) = (class.to_owned(), format!("{}:{}", at.file(), at.line()));
    Fact::Failure { class, place }
}
