//! Reads a program's coverage map: for each compiled function, its regions in the sources, and the
//! counter or the expression of counters that says how often each region ran.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use llvm_profparser::coverage::coverage_mapping::{SectionReadError, read_object_file};
use llvm_profparser::{Counter, Expression, RegionKind, SourceLocation};
use utfallsrum_scan::{Position, Span};

use super::files::SourceFiles;
use super::profile::{FunctionKey, catch_parser_panic};
use super::symbol;

/// From this version on, a map's list of files starts with the compiler's working directory.
const MAP_VERSION: u64 = 5;

/// One compiled function, closure or `async` body. Each copy of a generic function is one.
#[derive(Debug)]
pub(super) struct MappedFunction {
    /// Finds its counters in a profile.
    pub(super) key: FunctionKey,
    /// The canonical path of its source file.
    pub(super) file: Arc<Path>,
    /// From the start of its first region to the end of its last.
    pub(super) span: Span,
    /// Whether it is a closure or an `async` body.
    pub(super) is_closure: bool,
    /// Its stretches of code without a branch, each with what gives its count.
    pub(super) regions: Vec<(Span, Counter)>,
    /// The sums and differences that the regions' counters refer to, by index.
    pub(super) expressions: Vec<Expression>,
}

/// The functions in a program or shared library. One that is not instrumented has none.
pub(super) fn read(binary: &Path, files: &mut SourceFiles) -> Result<Vec<MappedFunction>> {
    let has_no_map = |error: &anyhow::Error| {
        matches!(
            error.downcast_ref(),
            Some(SectionReadError::MissingSection(_))
        )
    };
    let map = match catch_parser_panic(|| read_object_file(binary, MAP_VERSION)).flatten() {
        Err(error) if has_no_map(&error) => return Ok(Vec::new()),
        map => {
            map.with_context(|| format!("cannot read the coverage map of {}", binary.display()))?
        }
    };
    let functions = map.cov_fun.into_iter().filter_map(|function| {
        let header = &function.header;
        let name = map.prof_names.get(&header.name_hash);
        if name.is_some_and(|name| symbol::is_doctest_code(name)) {
            return None;
        }
        let file_id = function.regions.first()?.file_id;
        let regions: Vec<_> = (function.regions.iter())
            .filter(|region| region.kind == RegionKind::Code && region.file_id == file_id)
            .map(|region| (span(&region.loc), region.count))
            .collect();
        Some(MappedFunction {
            key: (header.name_hash, header.fn_hash),
            file: files.in_list(map.cov_map.get(&header.filenames_ref)?, file_id)?,
            span: Span {
                start: regions.iter().map(|(span, _)| span.start).min()?,
                end: regions.iter().map(|(span, _)| span.end).max()?,
            },
            is_closure: name.is_some_and(|name| symbol::is_closure(name)),
            regions,
            expressions: function.expressions,
        })
    });
    Ok(functions.collect())
}

fn span(place: &SourceLocation) -> Span {
    let position = |line: usize, column: usize| Position {
        line: line.try_into().unwrap_or(u32::MAX),
        column: column.try_into().unwrap_or(u32::MAX),
    };
    Span {
        start: position(place.line_start, place.column_start),
        end: position(place.line_end, place.column_end),
    }
}
