//! The part of a run's evidence that belongs to one test.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::reach::count;
use crate::reach::map::MappedFunction;
use crate::reach::marks::Run;
use crate::reach::profile::{FunctionKey, Sample};
use crate::reach::trace::Trace;

/// What a test ran in its own process, or in the programs that it started in one turn.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Excerpt {
    /// The functions that ran, in the files that may have the arms of commands.
    pub(super) traces: Vec<Trace>,
    pub(super) runs: Vec<Run>,
}

/// Whether a file may have the arms of commands that have spaces.
pub(super) type HasArms<'a> = &'a dyn Fn(&Path) -> bool;

impl Excerpt {
    /// Adds the counters of functions that ran.
    pub(super) fn add_counts<'a>(
        &mut self,
        map: &HashMap<FunctionKey, MappedFunction>,
        counts: impl IntoIterator<Item = (&'a FunctionKey, &'a Vec<u64>)>,
        has_arms: HasArms<'_>,
    ) {
        for (key, counts) in counts {
            if let Some(function) = map.get(key).filter(|it| has_arms(&it.file)) {
                let counts = counts.clone();
                self.traces.push(Trace {
                    file: Arc::clone(&function.file),
                    span: function.span,
                    is_closure: function.is_closure,
                    ran: true,
                    regions: count::regions(function, &[Sample { counts }]),
                });
            }
        }
    }
}
