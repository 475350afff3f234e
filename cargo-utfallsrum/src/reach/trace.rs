//! Reads a program's coverage map, which says where in the sources each counter counts.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use llvm_profparser::coverage::coverage_mapping::{SectionReadError, read_object_file};
use llvm_profparser::{CounterMappingRegion, RegionKind};
use serde::{Deserialize, Serialize};
use utfallsrum_scan::{Position, Span};

use super::count::{self, Region};
use super::profile::{Profiles, contained};

/// From this version on, a map's list of files starts with the compiler's working directory.
const MAP_VERSION: u64 = 5;

/// One compiled function, closure or `async` body.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Trace {
    /// As [`Files::find`] gives it.
    pub(super) file: Arc<Path>,
    /// From its first region to its last.
    pub(super) span: Span,
    /// Whether it is a closure or an `async` body.
    pub(super) is_closure: bool,
    /// Whether any of its counters counted. No sum or difference is needed for that.
    pub(super) ran: bool,
    /// Empty unless it ran and they were asked for.
    pub(super) regions: Vec<Region>,
}

/// The functions in a program. `wants_regions` picks the files whose regions are evaluated.
pub(super) fn read(
    binary: &Path,
    files: &mut Files,
    profiles: &Profiles,
    wants_regions: impl Fn(&Path) -> bool,
) -> Result<Vec<Trace>> {
    let map = match contained(|| read_object_file(binary, MAP_VERSION)).flatten() {
        Err(error)
            if matches!(
                error.downcast_ref(),
                Some(SectionReadError::MissingSection(_))
            ) =>
        {
            return Ok(Vec::new());
        }
        map => {
            map.with_context(|| format!("cannot read the coverage map of {}", binary.display()))?
        }
    };
    let traces = map.cov_fun.iter().filter_map(|function| {
        let file_id = function.regions.first()?.file_id;
        let file = files.in_list(map.cov_map.get(&function.header.filenames_ref)?, file_id)?;
        let code = (function.regions.iter())
            .filter(|region| region.kind == RegionKind::Code && region.file_id == file_id);
        let samples = profiles.samples(&function.header);
        let name = map.prof_names.get(&function.header.name_hash);
        if name.is_some_and(|name| is_doctest_code(name)) {
            return None;
        }
        Some(Trace {
            span: Span {
                start: code.clone().map(|region| span(region).start).min()?,
                end: code.clone().map(|region| span(region).end).max()?,
            },
            is_closure: name.is_some_and(|name| is_closure(name)),
            ran: !samples.is_empty(),
            regions: match !samples.is_empty() && wants_regions(&file) {
                true => {
                    let regions = code.map(|region| (span(region).start, region.count));
                    count::regions(&Vec::from_iter(regions), &function.expressions, samples)
                }
                false => Vec::new(),
            },
            file,
        })
    });
    Ok(traces.collect())
}

fn span(region: &CounterMappingRegion) -> Span {
    let position = |line: usize, column: usize| Position {
        line: line.try_into().unwrap_or(u32::MAX),
        column: column.try_into().unwrap_or(u32::MAX),
    };
    let place = &region.loc;
    Span {
        start: position(place.line_start, place.column_start),
        end: position(place.line_end, place.column_end),
    }
}

/// Instrumented code has symbols in the `v0` scheme, unless the user asks for the legacy one.
fn is_closure(symbol: &str) -> bool {
    symbol.starts_with("_RNC") || symbol.contains("closure$u7d$$u7d$17h")
}

/// Whether a symbol is of a function written in a doctest. Those claim the lines after the start of
/// their comment, where a function of the library may stand.
///
/// The first crate in a symbol defines it, unless it is a trait's default method (`Y`).
fn is_doctest_code(symbol: &str) -> bool {
    symbol.split_once("Cs").is_some_and(|(kind, path)| {
        let first_crate = path.split_once('_').map_or("", |(_hash, name)| name);
        first_crate.starts_with("8rust_out") && !kind.contains('Y')
    })
}

/// Finds the source files that maps name, each once.
pub(super) struct Files<'a> {
    root: &'a Path,
    /// What `--remap-path-prefix` has made of the root, in which cargo starts the compiler.
    aliases: BTreeSet<PathBuf>,
    found: HashMap<PathBuf, Arc<Path>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        Self {
            root,
            aliases: BTreeSet::new(),
            found: HashMap::new(),
        }
    }

    /// The canonical path of a file, or the same path if there is no such file.
    pub(super) fn find(&mut self, path: PathBuf) -> Arc<Path> {
        let find = |path: &PathBuf| {
            let remapped = self
                .aliases
                .iter()
                .filter_map(|a| path.strip_prefix(a).ok());
            let mut candidates = [path.as_path()].into_iter().chain(remapped);
            let found = candidates.find_map(|path| self.root.join(path).canonicalize().ok());
            Arc::from(found.as_ref().unwrap_or(path).as_path())
        };
        Arc::clone(self.found.entry(path).or_insert_with_key(find))
    }

    /// The compiler's working directory comes first in a map's `list`.
    fn in_list(&mut self, list: &[PathBuf], index: usize) -> Option<Arc<Path>> {
        let (directory, name) = (list.first()?, list.get(index)?);
        let path = directory.join(name);
        if !self.found.contains_key(&path) && !self.root.join(&path).exists() {
            self.aliases.insert(directory.clone());
        }
        Some(self.find(path))
    }
}
