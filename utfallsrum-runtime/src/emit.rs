//! Hand-built outcomes, and the rows of the process. Few tests use these, so they are inline, which
//! leaves compiling them to those that do.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::Location;

use utfallsrum_core::record::{
    ClassDeclaration, Declaration, Evidence, Fact, Place, SpaceId, Subject,
};
use utfallsrum_core::report::Values;
use utfallsrum_core::{Outcome, TestResultRow};

use crate::recording;
use crate::tracked::failure;

/// Adds a hand-built [`Outcome`] to the results of the tests.
pub trait Emit {
    /// Adds the outcome to this process's roll-up and records, as `component::function`. Emits of
    /// one function merge. Without the `testmatrix` feature it does nothing.
    #[track_caller]
    fn emit(&self, component: &str);
}

impl Emit for Outcome {
    #[inline]
    fn emit(&self, component: &str) {
        let caller = Location::caller();
        let path = format!("{component}::{}", self.function());
        let mut id = DefaultHasher::new();
        (&path, caller).hash(&mut id);

        let (mut classes, mut facts) = (Vec::new(), Vec::new());
        for class in self.iter() {
            if self.declares(&class.name) {
                (&class.name, &class.contract).hash(&mut id);
                classes.push(ClassDeclaration::described(&class.name, &class.contract));
            }
            if let Some(values) = class.evidence {
                let (class, source) = (class.name, String::new());
                let evidence = Evidence { source, values };
                facts.push(Fact::Hit { class, evidence });
            }
        }
        facts.extend(self.failed().iter().map(|class| failure(class, caller)));

        let declaration = Declaration {
            id: SpaceId(id.finish()),
            subject: Subject::Emitted(path),
            place: Place {
                file: caller.file().to_owned(),
                line: caller.line(),
                ..Place::default()
            },
            parameters: Vec::new(),
            classes,
            borders: Vec::new(),
        };
        recording::emit(declaration, facts);
    }
}

/// The rows of every space in this process, declared or emitted, as they stand now.
#[must_use]
#[inline]
pub fn rows() -> Vec<TestResultRow> {
    let reports = recording::reports().into_iter();
    let rows = reports.flat_map(|report| report.outcome(Values::Shown).to_rows());
    rows.collect()
}
