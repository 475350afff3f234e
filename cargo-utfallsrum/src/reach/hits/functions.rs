//! The functions on the surface, looked up by id or by a place in their files.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use utfallsrum_core::branches::{self, FunctionCode};
use utfallsrum_scan::{Branch, FunctionSpans, Position, Span, Surface, Witness};

use crate::folder::MeasuredFunction;
use crate::reach::files::SourceFiles;
use crate::reach::map::MappedFunction;
use crate::reach::profile::FunctionKey;

/// An index in [`Functions`].
pub(super) type FunctionId = usize;

pub(super) struct Functions<'a> {
    /// By file and then by position, so that a function comes right before those declared in it.
    all: Vec<Function<'a>>,
    by_id: HashMap<&'a str, Vec<FunctionId>>,
    /// The compiled functions that have been noted. Every test program repeats the library's.
    noted: HashSet<FunctionKey>,
}

struct Function<'a> {
    file: Arc<Path>,
    spans: &'a FunctionSpans,
    /// It has several if two targets compile its file.
    ids: Vec<&'a str>,
    declared_in: Option<FunctionId>,
    has_counter: bool,
    /// Where its coverage regions start, and those of its closures.
    regions: BTreeSet<Position>,
}

/// A compiled function that has coverage counters.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Counted {
    key: FunctionKey,
    file: Arc<Path>,
    span: Span,
    /// Where each of its regions starts.
    regions: Vec<Position>,
}

impl Counted {
    pub(super) fn of(function: &MappedFunction) -> Self {
        Self {
            key: function.key,
            file: Arc::clone(&function.file),
            span: function.span,
            regions: function
                .regions
                .iter()
                .map(|(span, _)| span.start)
                .collect(),
        }
    }
}

impl<'a> Functions<'a> {
    pub(super) fn new(surfaces: &'a [Surface], files: &mut SourceFiles) -> Self {
        let mut by_place = BTreeMap::new();
        for surface in surfaces.iter().filter(|it| it.key.is_function()) {
            if let Witness::Function(spans) = &surface.witness {
                let place = (files.find(spans.file.to_path_buf()), spans.item.start);
                let (_, ids) = by_place.entry(place).or_insert((spans, Vec::new()));
                ids.push(&*surface.key.id);
            }
        }
        let mut functions = Self {
            all: Vec::new(),
            by_id: HashMap::new(),
            noted: HashSet::new(),
        };
        for ((file, start), (spans, ids)) in by_place {
            for id in &ids {
                functions
                    .by_id
                    .entry(id)
                    .or_default()
                    .push(functions.all.len());
            }
            functions.all.push(Function {
                declared_in: functions.at(&file, start),
                file,
                spans,
                ids,
                has_counter: false,
                regions: BTreeSet::new(),
            });
        }
        functions
    }

    /// The innermost function around a position. Test code is in none.
    pub(super) fn at(&self, file: &Arc<Path>, position: Position) -> Option<FunctionId> {
        let starts_before = |it: &Function<'_>| (&it.file, it.spans.item.start) <= (file, position);
        let last = self.all.partition_point(starts_before).checked_sub(1)?;
        (self.outwards(last))
            .find(|&it| self.all[it].file == *file && self.all[it].spans.item.contains(position))
    }

    fn outwards(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(function), |&it| self.all[it].declared_in)
    }

    /// The function whose body a compiled function is. A closure is none's, and nor is the part of an
    /// `async fn` that only makes the future.
    pub(super) fn with_body(&self, file: &Arc<Path>, compiled: Span) -> Option<FunctionId> {
        (self.at(file, compiled.start))
            .filter(|&it| compiled.contains(self.all[it].spans.body.start))
    }

    pub(super) fn note(&mut self, compiled: &Counted) {
        if self.noted.insert(compiled.key)
            && let Some(function) = self.at(&compiled.file, compiled.span.start)
        {
            let is_body = self.with_body(&compiled.file, compiled.span).is_some();
            let function = &mut self.all[function];
            function.has_counter |= is_body;
            function.regions.extend(&compiled.regions);
        }
    }

    /// The functions of this id that have a counter. Its `cfg` twins have none.
    pub(super) fn counted(&self, id: &str) -> impl Iterator<Item = FunctionId> {
        let all = self.by_id.get(id).into_iter().flatten().copied();
        all.filter(|&function| self.all[function].has_counter)
    }

    /// Whether a function has this id, or is the same method of the same trait for another type. A space
    /// of `Shape::area` has the id of the first type that it met, and its other hits may be of others.
    pub(super) fn serves(&self, function: FunctionId, id: &str) -> bool {
        let is_same = |ours: &&str| *ours == id || last_two(ours) == last_two(id);
        self.all[function].ids.iter().any(is_same)
    }

    /// A function, and those declared in it.
    pub(super) fn with_nested(&self, outer: FunctionId) -> impl Iterator<Item = FunctionId> {
        (outer..self.all.len()).take_while(move |&it| self.outwards(it).any(|it| it == outer))
    }

    /// Reads the source and the branches of each function whose branches have counters.
    pub(super) fn read(
        &self,
        wanted: &BTreeSet<FunctionId>,
    ) -> Result<Vec<(FunctionId, MeasuredFunction, Vec<Branch>)>> {
        let wanted = Vec::from_iter(
            wanted
                .iter()
                .copied()
                .filter(|&it| self.all[it].has_counter),
        );
        let by_file =
            Vec::from_iter(wanted.chunk_by(|&a, &b| self.all[a].file == self.all[b].file));
        let read_file = |functions: &&[FunctionId]| -> Result<Vec<_>> {
            let file = &self.all[functions[0]].file;
            let text = fs::read_to_string(file)
                .with_context(|| format!("cannot read {}", file.display()))?;
            let lines = Vec::from_iter(text.trim_start_matches('\u{feff}').split_inclusive('\n'));
            Ok(functions
                .iter()
                .filter_map(|&it| self.measured(it, &lines))
                .collect())
        };
        let read = utfallsrum_scan::in_parallel(&by_file, read_file).into_iter();
        Ok(read
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    fn measured(
        &self,
        id: FunctionId,
        lines: &[&str],
    ) -> Option<(FunctionId, MeasuredFunction, Vec<Branch>)> {
        let Function {
            spans,
            regions,
            ids,
            ..
        } = &self.all[id];
        let (start, body) = (spans.signature.start, spans.body);
        let lines = lines.get(start.line as usize - 1..body.end.line as usize)?;
        let offset = |at: Position| {
            let before = lines[..(at.line - start.line) as usize]
                .iter()
                .map(|line| line.len());
            before.sum::<usize>() + at.column as usize - 1
        };
        let source = lines.concat();
        let branches = utfallsrum_scan::branches(
            source.get(offset(body.start)..offset(body.end))?,
            body.start,
        )?;

        // Under a macro such as `#[async_trait]`, only the braces have regions.
        let is_between_braces =
            |at: &Position| (at.line, at.column + 1) < (body.end.line, body.end.column);
        let mut in_body = regions
            .range(body.start..body.end)
            .filter(|at| **at != body.start);
        if !branches.is_empty() && !in_body.any(is_between_braces) {
            return None;
        }
        let is_uncounted = |&index: &usize| {
            let inside = branches[index].inside;
            regions
                .range(inside.start..inside.end.max(inside.start))
                .next()
                .is_none()
        };
        let marked = |branch: &Branch| branches::Branch {
            line: branch.place.line,
            column: branch.place.column,
            code: branch.code.clone(),
            parent: branch.parent,
            arm_of: branch.arm_of.map(|at| (at.line, at.column)),
        };
        let measured = MeasuredFunction {
            code: FunctionCode {
                function: ids[0].to_owned(),
                file: spans.file.to_string_lossy().replace('\\', "/"),
                line: start.line,
                source,
                branches: branches.iter().map(marked).collect(),
            },
            column: start.column,
            part_of: (self.outwards(id).flat_map(|it| &self.all[it].ids))
                .map(|id| (*id).to_owned())
                .collect(),
            uncounted: (0..branches.len()).filter(is_uncounted).collect(),
            bare_closures: (0..branches.len())
                .filter(|&index| branches[index].is_bare_closure)
                .collect(),
        };
        Some((id, measured, branches))
    }
}

/// The last two names of an id, without generics: `Shape` and `area` for both `demo::Shape::area` and
/// `demo::<Circle as Shape<u8>>::area`.
fn last_two(id: &str) -> Option<(&str, &str)> {
    let (owner, name) = id.rsplit_once("::")?;
    let owner = owner.rsplit(" as ").next()?.split(['<', '>']).next()?;
    Some((owner.rsplit("::").next()?, name))
}
