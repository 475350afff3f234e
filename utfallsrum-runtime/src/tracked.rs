//! A space while the tests run: its declaration, and what its hits have shown so far.

use std::borrow::Cow;
use std::env;
use std::panic::Location;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use utfallsrum_core::model::{ClassDeclaration, ClassResult, Declaration, Guard, Place};
use utfallsrum_core::number::Number;
use utfallsrum_core::record::{Evidence, Fact, NO_CLASS};
use utfallsrum_core::spec::Spec;

use crate::namesake::Callee;
use crate::probe::Detail;
use crate::watch::{Numbers, Recorder, Watch};

pub(crate) struct Tracked {
    pub(crate) declaration: &'static Declaration,
    pub(crate) classes: Box<[Class]>,
    /// The positions of the classes for which [`Class::fits_by_result`] holds.
    pub(crate) fit_by_result: Box<[usize]>,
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
        let class = |(position, declared)| Class {
            declared,
            position,
            hits: AtomicU64::new(0),
            evidence: OnceLock::new(),
            ran: AtomicBool::new(false),
            failed_at: OnceLock::new(),
        };
        let classes: Box<[Class]> = declaration.classes.iter().enumerate().map(class).collect();
        let by_result = classes.iter().filter(|class| class.fits_by_result());
        Self {
            declaration,
            fit_by_result: by_result.map(|class| class.position).collect(),
            otherwise: classes.iter().position(|c| c.declared.guard == Guard::Else),
            classes,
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
            let of_class = [class.first_hit(), class.repeats(), class.failure()];
            facts.extend(of_class.into_iter().flatten());
        }
        facts
    }
}

impl Class {
    #[inline(always)]
    pub(crate) fn is_described(&self) -> bool {
        matches!(self.declared.guard, Guard::Words)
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
            ClassResult::Panics(_) => false,
            ClassResult::Unchecked | ClassResult::Rust => true,
        }
    }

    pub(crate) fn is_unhit(&self) -> bool {
        self.hits.load(Relaxed) == 0
    }

    fn first_hit(&self) -> Option<Fact> {
        let (source, values) = self.evidence.get().filter(|_| !self.is_unhit())?.clone();
        let (class, source) = (self.declared.name.clone(), source.into_owned());
        let evidence = Evidence { source, values };
        Some(Fact::Hit { class, evidence })
    }

    pub(crate) fn repeats(&self) -> Option<Fact> {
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
