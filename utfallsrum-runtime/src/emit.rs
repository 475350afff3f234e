//! Hand-built outcomes, and the rows of the process.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::Location;

use utfallsrum_core::record::{
    ClassDeclaration, Declaration, Evidence, Fact, Place, SpaceId, Subject,
};
use utfallsrum_core::report::Values;
use utfallsrum_core::{Outcome, TestResultRow};

use crate::recording;

/// Adds a hand-built [`Outcome`] to the results of the tests.
pub trait Emit {
    /// Adds the outcome to this process's roll-up and records, as `component::function`. Emits of
    /// one function merge. Without the `testmatrix` feature it does nothing.
    #[track_caller]
    fn emit(&self, component: &str);
}

impl Emit for Outcome {
    fn emit(&self, component: &str) {
        let caller = Location::caller();
        let path = format!("{component}::{}", self.function());
        let mut id = DefaultHasher::new();
        (&path, caller).hash(&mut id);

        let (mut classes, mut facts) = (Vec::new(), Vec::new());
        for class in self.iter() {
            if self.declares(&class.name) {
                (&class.name, &class.contract).hash(&mut id);
                classes.push(ClassDeclaration {
                    name: class.name.clone(),
                    contract: class.contract,
                    checked: false,
                    at_least: 1,
                });
            }
            facts.extend(class.evidence.map(|values| Fact::Hit {
                class: class.name,
                evidence: Evidence {
                    source: String::new(),
                    values,
                },
            }));
        }
        let place = format!("{}:{}", caller.file(), caller.line());
        facts.extend(self.failed().into_iter().map(|class| Fact::Failure {
            class,
            place: place.clone(),
        }));

        let declaration = Declaration {
            id: SpaceId(id.finish()),
            subject: Subject::Emitted(path),
            place: Place {
                file: caller.file().to_owned(),
                line: caller.line(),
                package: String::new(),
                module: String::new(),
                doctest: false,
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
pub fn rows() -> Vec<TestResultRow> {
    let reports = recording::reports().into_iter();
    let rows = reports.flat_map(|report| report.outcome(Values::Shown).to_rows());
    rows.collect()
}
