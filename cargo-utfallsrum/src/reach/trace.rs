//! Sets a program's coverage map against the profiles, to say which of its functions ran.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use utfallsrum_scan::Span;

use super::count::{self, Region};
use super::files::SourceFiles;
use super::map::{self, MappedFunction};
use super::profile::Profiles;

/// What the profiles say of one [`MappedFunction`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Trace {
    pub(super) file: Arc<Path>,
    pub(super) span: Span,
    pub(super) is_closure: bool,
    /// Whether any of its counters is above zero.
    pub(super) ran: bool,
    /// Empty unless the function ran and the caller asked for its regions.
    pub(super) regions: Vec<Region>,
}

/// The functions in a program. `wants_regions` picks the files whose regions are evaluated.
pub(super) fn read(
    binary: &Path,
    files: &mut SourceFiles,
    profiles: &Profiles,
    wants_regions: impl Fn(&Path) -> bool,
) -> Result<Vec<Trace>> {
    let trace = |function: MappedFunction| {
        let samples = profiles.samples(function.key);
        Trace {
            span: function.span,
            is_closure: function.is_closure,
            ran: !samples.is_empty(),
            regions: match !samples.is_empty() && wants_regions(&function.file) {
                true => count::regions(&function, samples),
                false => Vec::new(),
            },
            file: function.file,
        }
    };
    Ok(map::read(binary, files)?.into_iter().map(trace).collect())
}
