//! A space while the tests run: its parsed contracts and its counters.

use std::panic::Location;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use utfallsrum_core::notation::{self, Condition, Expected};
use utfallsrum_core::number::Number;
use utfallsrum_core::record::{Declaration, Evidence, Fact, Place, SpaceId};
use utfallsrum_core::spec::{ClassSpec, GuardKind, ResultKind, Spec};

use crate::recording;
use crate::watch::Watch;

/// The numbers of one call, by slot.
pub(crate) type Numbers = [Option<Number>];

pub(crate) struct Tracked {
    pub(crate) declaration: Declaration,
    pub(crate) classes: Box<[Class]>,
    /// The positions of the classes for which [`Class::fits_by_result`] holds.
    pub(crate) fit_by_result: Vec<usize>,
    pub(crate) watch: Watch,
    is_attribute: bool,
    /// The path of a type beside the declaration, which shows the function that encloses it.
    scope: Option<&'static str>,
    called: OnceLock<String>,
}

pub(crate) struct Class {
    pub(crate) spec: ClassSpec,
    parameters: Vec<String>,
    /// Parsed when first needed, as under nextest each process hits few classes.
    arithmetic: OnceLock<Sides>,
    pub(crate) hits: AtomicU64,
    has_failed: AtomicBool,
}

/// The sides of a contract that are arithmetic. Another never holds.
#[derive(Default)]
pub(crate) struct Sides {
    pub(crate) guard: Condition,
    pub(crate) result: Condition,
}

impl Tracked {
    pub(crate) fn new(id: SpaceId, spec: &str, place: Place, scope: Option<&'static str>) -> Self {
        let spec = Spec::decode(spec).expect("the macros are of the runtime's version");
        let watch = Watch::new(id, spec.slots, spec.borders);
        let class = |class| Class::new(class, &spec.parameters);
        let classes: Box<[Class]> = spec.classes.into_iter().map(class).collect();
        Self {
            declaration: Declaration {
                id,
                subject: spec.subject,
                place,
                parameters: spec.parameters,
                classes: classes.iter().map(|c| c.spec.declaration.clone()).collect(),
                borders: watch.literal_borders(),
            },
            fit_by_result: (0..classes.len())
                .filter(|&c| classes[c].fits_by_result())
                .collect(),
            classes,
            watch,
            is_attribute: spec.is_attribute,
            scope,
            called: OnceLock::new(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.declaration.subject.as_str()
    }

    /// Counts a hit. Only the first of a class asks for its evidence.
    #[inline(always)]
    pub(crate) fn credit(&self, class: usize, evidence: &mut dyn FnMut() -> Evidence) {
        if self.classes[class].hits.fetch_add(1, Relaxed) == 0 {
            self.record_first_hit(class, evidence());
        }
    }

    #[cold]
    fn record_first_hit(&self, class: usize, evidence: Evidence) {
        let class = self.classes[class].name().to_owned();
        recording::record(self.declaration.id, Fact::Hit { class, evidence });
    }

    pub(crate) fn mark_failed(&self, class: usize, at: &Location<'_>) {
        if !self.classes[class].has_failed.swap(true, Relaxed) {
            let failure = Fact::Failure {
                class: self.classes[class].name().to_owned(),
                place: format!("{}:{}", at.file(), at.line()),
            };
            recording::record(self.declaration.id, failure);
        }
    }

    /// The declared path is resolved where the hit stands, so a namesake there can capture it.
    /// `function` is what it resolved to, and `scope` is the path of a type beside the hit.
    pub(crate) fn identify(&self, function: &str, scope: &str, module: &str) -> Result<(), String> {
        let path = without_generics(function);
        let home = path.strip_suffix(self.name()).filter(|h| h.ends_with("::"));
        if let (Some(home), Some(declared_in)) = (home, self.scope)
            && scope.starts_with(home)
            && !declared_in.starts_with(home)
            // The item form often stands above the module that defines the function.
            && (self.is_attribute || !format!("{module}::").starts_with(home))
        {
            return Err(format!("`{path}` hides the declared function here"));
        }

        let first = self.called.get_or_init(|| {
            recording::record(self.declaration.id, Fact::Called(function.to_owned()));
            path.clone()
        });
        // The path of a trait's method, or of an `impl` in another module, varies with its type.
        let varies = |path: &str| path.starts_with("::") || path.contains("::::");
        if *first == path || varies(first) || varies(&path) {
            return Ok(());
        }
        Err(format!(
            "it calls `{path}`, and another hit calls `{first}`"
        ))
    }
}

fn without_generics(path: &str) -> String {
    if !path.contains('<') {
        return path.to_owned();
    }
    let mut depth = 0_u32;
    let outside = |c: &char| {
        let was_outside = depth == 0;
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside && depth == 0
    };
    path.replace("->", "").chars().filter(outside).collect()
}

impl Class {
    fn new(spec: ClassSpec, parameters: &[String]) -> Self {
        Self {
            spec,
            parameters: parameters.to_vec(),
            arithmetic: OnceLock::new(),
            hits: AtomicU64::new(0),
            has_failed: AtomicBool::new(false),
        }
    }

    pub(crate) fn sides(&self) -> &Sides {
        self.arithmetic.get_or_init(|| {
            let spec = &self.spec;
            let is_quoted =
                spec.guard == GuardKind::Arithmetic || spec.result == ResultKind::Arithmetic;
            let parse = || notation::parse(&spec.declaration.contract, &self.parameters).ok()?;
            is_quoted
                .then(parse)
                .flatten()
                .map_or_else(Sides::default, |parsed| Sides {
                    guard: parsed.guard.unwrap_or_default(),
                    result: match parsed.result {
                        Some(Expected::Number(result)) => result,
                        Some(Expected::Bool(_)) | None => Condition::default(),
                    },
                })
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.spec.declaration.name
    }

    #[inline(always)]
    pub(crate) fn has_result(&self) -> bool {
        !matches!(self.spec.result, ResultKind::Unchecked)
    }

    /// Whether only the result can tell if an input belongs here.
    #[inline(always)]
    pub(crate) fn fits_by_result(&self) -> bool {
        matches!(self.spec.guard, GuardKind::Any) && self.has_result()
    }

    /// `message` is `None` for a panic with a payload that is not text.
    pub(crate) fn expects_panic(&self, message: Option<&str>) -> bool {
        let wanted = &self.spec.panic_text;
        self.spec.result == ResultKind::Panics && message.unwrap_or_default().contains(wanted)
    }
}
