//! Turns the meter's logs of one test program into footprints, which outlive the program.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use utfallsrum_scan::Span;

use super::excerpt::{Excerpt, HasArms};
use super::footprint::{self, Footprint, Stopped};
use super::functions::Counted;
use super::log::{Calls, Log, Moment, Stops, Test};
use crate::reach::debug_info::DebugInfo;
use crate::reach::files::SourceFiles;
use crate::reach::map::MappedFunction;
use crate::reach::marks::Run;
use crate::reach::process::Ending;
use crate::reach::profile::{FunctionKey, Profile};

/// The id of a space's declaration, and the position of one of its classes.
pub(super) type Class = (u64, usize);

/// What the passing hits of one program ran in their own processes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(in crate::reach) struct Digest {
    pub(super) footprints: Vec<(Class, HashSet<Footprint>)>,
    pub(super) unchecked: Vec<UncheckedTest>,
    /// The functions with counters, if only this program holds their map.
    pub(super) counted: Vec<Counted>,
}

/// A test with hits that checked no call.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct UncheckedTest {
    pub(super) process: String,
    pub(super) first_turn: u64,
    /// Each compiled function that ran, and how many counters had counted before its first.
    pub(super) ran: Vec<(Arc<Path>, Span, usize)>,
    /// When the hits of each class passed, and the turn of the last one that showed no call.
    pub(super) hits: Vec<(Class, Vec<Moment>, Option<u64>)>,
    /// What it had run of the commands' code, in its own process, by the last hit of each class.
    pub(super) excerpts: Vec<(Class, Excerpt)>,
}

/// A test program, as far as it is needed to read its counters.
struct Program<'a> {
    map: &'a HashMap<FunctionKey, MappedFunction>,
    /// Each function with the indices of its counters, in their order.
    layout: Vec<(FunctionKey, Range<usize>)>,
    /// Read only if a panic needs it.
    debug_info: Option<DebugInfo<'a>>,
    files: &'a mut SourceFiles,
}

/// Digests `logs`, which are all of the program `binary`, whose coverage map is `map`.
pub(super) fn digest(
    binary: &Path,
    map: &HashMap<FunctionKey, MappedFunction>,
    logs: Vec<Log>,
    files: &mut SourceFiles,
    has_arms: HasArms<'_>,
) -> Result<Digest> {
    let Some(first) = logs.first() else {
        return Ok(Digest::default());
    };
    let has_panics = logs.iter().flat_map(|log| &log.tests).any(Test::has_panics);
    let bytes = has_panics.then(|| fs::read(binary)).transpose();
    let bytes = bytes.with_context(|| format!("cannot read {}", binary.display()))?;
    let mut program = Program {
        map,
        layout: Profile::read(&first.profile)?.layout(),
        debug_info: (bytes.as_deref().map(|it| DebugInfo::parse(it, files))).transpose()?,
        files,
    };

    let mut footprints: BTreeMap<Class, HashSet<Footprint>> = BTreeMap::new();
    let mut unchecked = Vec::new();
    for Log { process, tests, .. } in logs {
        for test in tests {
            for calls in &test.calls {
                let known = footprints.entry((calls.space, calls.class)).or_default();
                known.extend(program.of_calls(calls)?);
            }
            let mut excerpts = Vec::new();
            for hits in &test.unchecked {
                let known = footprints.entry((hits.space, hits.class)).or_default();
                if let Some((counts, stops, _)) = &hits.owned {
                    let counts =
                        Vec::from_iter(test.order.iter().copied().zip(counts.iter().copied()));
                    known.extend(program.footprints(&counts, stops)?);
                    let excerpt = program.excerpt(&counts, stops, has_arms)?;
                    excerpts.extend(excerpt.map(|it| ((hits.space, hits.class), it)));
                }
            }
            unchecked.extend(program.unchecked(&process, test, excerpts));
        }
    }
    let footprints = footprints.into_iter().collect();
    Ok(Digest {
        footprints,
        unchecked,
        counted: Vec::new(),
    })
}

impl Test {
    fn has_panics(&self) -> bool {
        let of_calls = self
            .calls
            .iter()
            .flat_map(|calls| &calls.stopped)
            .map(|it| &it.1);
        let of_test = self
            .unchecked
            .iter()
            .flat_map(|hits| &hits.owned)
            .map(|it| &it.1);
        of_calls
            .chain(of_test)
            .any(|stops| !stops.stacks.is_empty())
    }
}

impl Program<'_> {
    fn of_calls(&mut self, calls: &Calls) -> Result<Vec<Footprint>> {
        let mut all = self.footprints(&calls.whole, &Stops::default())?;
        for (counts, stops) in &calls.stopped {
            all.extend(self.footprints(counts, stops)?);
        }
        let afterwards = self.footprints(&calls.afterwards, &Stops::default())?;
        let made = afterwards
            .iter()
            .filter(|it| it.was_made_by(&all, &afterwards));
        all.extend(Vec::from_iter(made.cloned()));
        Ok(all)
    }

    fn footprints(&mut self, counts: &[(usize, u64)], stops: &Stops) -> Result<Vec<Footprint>> {
        let stopped = self.locate(stops)?;
        Ok(footprint::of_sample(
            self.map,
            self.by_function(counts),
            &stopped,
        ))
    }

    fn excerpt(
        &mut self,
        counts: &[(usize, u64)],
        stops: &Stops,
        has_arms: HasArms<'_>,
    ) -> Result<Option<Excerpt>> {
        let mut excerpt = Excerpt::default();
        excerpt.add_counts(self.map, &self.by_function(counts), has_arms);
        if excerpt.traces.is_empty() {
            return Ok(None);
        }
        let Stopped { places, unlocated } = self.locate(stops)?;
        excerpt.runs.push(Run {
            program: None,
            arguments: Vec::new(),
            ending: Ending::Returned(0),
            was_ended_by_clap: false,
            exit_stops: Vec::new(),
            panic_stops: places.clone(),
            unlocated_stops: unlocated,
            visited: places,
        });
        Ok(Some(excerpt))
    }

    fn by_function(&self, counts: &[(usize, u64)]) -> HashMap<FunctionKey, Vec<u64>> {
        let mut by_function: HashMap<FunctionKey, Vec<u64>> = HashMap::new();
        for &(index, count) in counts {
            if let Some((key, counters)) = self.function_of(index) {
                let all = by_function
                    .entry(*key)
                    .or_insert_with(|| vec![0; counters.len()]);
                all[index - counters.start] += count;
            }
        }
        by_function
    }

    fn function_of(&self, counter: usize) -> Option<&(FunctionKey, Range<usize>)> {
        (self.layout).get(self.layout.partition_point(|(_, it)| it.end <= counter))
    }

    fn locate(&mut self, stops: &Stops) -> Result<Stopped> {
        let (mut places, mut has_unknown) = (Vec::new(), stops.has_unknown);
        for stack in &stops.stacks {
            let known = places.len();
            if let Some(program) = &mut self.debug_info {
                for offset in stack {
                    // A return address is that of the instruction after the call.
                    let call = (program.first_address + offset).saturating_sub(1);
                    places.extend(program.places(call, self.files)?);
                }
            }
            // The test itself is on every stack, unless the program has no line tables.
            let found = &places[known..];
            has_unknown |= found.is_empty() || found.iter().any(|it| it.position.line == 0);
        }
        let unlocated = if has_unknown { u64::MAX } else { 0 };
        Ok(Stopped { places, unlocated })
    }

    fn unchecked(
        &self,
        process: &str,
        test: Test,
        excerpts: Vec<(Class, Excerpt)>,
    ) -> Option<UncheckedTest> {
        let mut seen = HashSet::new();
        let ran = test
            .order
            .iter()
            .enumerate()
            .filter_map(|(earlier, &counter)| {
                let (key, _) = self
                    .function_of(counter)
                    .filter(|(key, _)| seen.insert(*key))?;
                let function = self.map.get(key)?;
                Some((Arc::clone(&function.file), function.span, earlier))
            });
        let hits = test.unchecked.into_iter().map(|hits| {
            let owned_turn = hits.owned.map(|(_, _, turn)| turn);
            ((hits.space, hits.class), hits.moments, owned_turn)
        });
        let test = UncheckedTest {
            process: process.to_owned(),
            first_turn: test.first_turn,
            ran: ran.collect(),
            hits: hits.collect(),
            excerpts,
        };
        Some(test).filter(|test| !test.hits.is_empty())
    }
}
