//! Says at which places in the sources the processes of a program were seen.
//!
//! Coverage counters cannot tell everything. The compiler derives the count of one arm of each
//! `match` from the others, and it counts nothing in code that some macros generate. So where that
//! matters, each basic block of the machine code also sets a *mark* as it starts. A mark that is set
//! proves that the code at its place ran, and so does a return address on a recorded stack.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::debug_info::{DebugInfo, Place};
use super::files::SourceFiles;
use super::process::{Ending, Process};

/// What the processes of one program show.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Marks {
    pub(super) places: Vec<(Place, Visit)>,
    pub(super) runs: Vec<Run>,
}

/// How near to a place any process came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Visit {
    /// The compiled function that holds it was never called.
    #[default]
    Never,
    /// That function was called, but the mark at the place is not set.
    PassedBy,
    /// A process was seen there.
    Seen,
}

/// What one process shows.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Run {
    /// The name of the binary target. A test, an example or a library has none.
    pub(super) program: Option<String>,
    pub(super) arguments: Vec<String>,
    pub(super) ending: Ending,
    /// Whether clap ended it, after printing help, a version or an error.
    pub(super) was_ended_by_clap: bool,
    /// The calls that its `exit` cut short.
    pub(super) exit_stops: Vec<Place>,
    /// The calls that its panics may have cut short.
    pub(super) panic_stops: Vec<Place>,
    /// How many more calls of any one function it may have left unfinished.
    pub(super) unlocated_stops: u64,
    /// The places that it was seen at, of those that the caller asked to know for each process.
    pub(super) visited: Vec<Place>,
}

/// Reads the files of the `processes` that ran `binary`.
pub(super) fn read(
    binary: &Path,
    processes: &[PathBuf],
    files: &mut SourceFiles,
    is_wanted_per_run: impl Fn(&Place) -> bool,
) -> Result<Marks> {
    if processes.is_empty() {
        return Ok(Marks::default());
    }
    let mut read = || -> Result<Marks> {
        let bytes = fs::read(binary)?;
        let mut reader = Reader::new(DebugInfo::parse(&bytes, files)?, files, &is_wanted_per_run);
        for path in processes {
            reader.add(Process::read(path)?)?;
        }
        reader.finish()
    };
    read().with_context(|| format!("cannot read the marks of {}", binary.display()))
}

struct Reader<'a> {
    program: DebugInfo<'a>,
    files: &'a mut SourceFiles,
    is_wanted_per_run: &'a dyn Fn(&Place) -> bool,
    /// The blocks that may be in a wanted file, by their positions among the marks. One that some
    /// process has run has its places that are wanted for each process.
    blocks: Vec<(usize, Option<Vec<Place>>)>,
    /// Whether every process had its marks mapped. If not, a mark that is unset proves nothing.
    is_complete: bool,
    marks: Marks,
}

impl<'a> Reader<'a> {
    fn new(
        program: DebugInfo<'a>,
        files: &'a mut SourceFiles,
        is_wanted_per_run: &'a dyn Fn(&Place) -> bool,
    ) -> Self {
        let wanted =
            (0..program.blocks.len()).filter(|&it| program.may_be_wanted(program.blocks[it]));
        Self {
            blocks: wanted.map(|index| (index, None)).collect(),
            program,
            files,
            is_wanted_per_run,
            is_complete: true,
            marks: Marks::default(),
        }
    }

    fn add(&mut self, process: Process) -> Result<()> {
        self.is_complete &= process.marks.len() >= self.program.blocks.len();
        let mut visited = self.marked_places(&process.marks)?;

        // A return address is that of the instruction after the call.
        let shift = (process.marks_address).wrapping_sub(self.program.marks_address);
        let calls = |stack: &[u64]| -> Vec<u64> {
            let call = |address: &u64| address.wrapping_sub(shift).wrapping_sub(1);
            stack.iter().map(call).collect()
        };
        let exit_stack = calls(&process.exit_stack);
        let exit_stops = self.stack_places(&exit_stack, &mut visited)?;
        let panic_stops = self.stack_places(&calls(&process.panic_stacks), &mut visited)?;

        let exit_has =
            |name| (exit_stack.iter()).any(|&at| self.program.function(at).contains(name));
        let is_main_thread_known = match process.ending {
            Ending::Returned(_) => true,
            Ending::CalledExit(_) => exit_has("__wrap_main"),
            Ending::Killed | Ending::Exited => false,
        };
        let run = Run {
            program: process.program,
            arguments: process.arguments,
            ending: process.ending,
            // Symbols hold a crate's name after its length. Clap 4 lives in `clap_builder`.
            was_ended_by_clap: exit_has("4clap") || exit_has("12clap_builder5error"),
            exit_stops,
            panic_stops,
            unlocated_stops: (process.unlocated_stops)
                .saturating_add((!is_main_thread_known).into()),
            visited,
        };
        self.marks.runs.push(run);
        Ok(())
    }

    /// Notes the places of the marks that are set, and returns those wanted for each process.
    fn marked_places(&mut self, marks: &[u8]) -> Result<Vec<Place>> {
        let mut wanted = Vec::new();
        for at in 0..self.blocks.len() {
            let index = self.blocks[at].0;
            if marks.get(index).is_none_or(|&mark| mark == 0) {
                continue;
            }
            if self.blocks[at].1.is_none() {
                let address = self.program.first_line_of(index)?;
                let places = self.program.places(address, self.files)?;
                self.blocks[at].1 = Some(self.visit(&places));
            }
            wanted.extend(self.blocks[at].1.iter().flatten().cloned());
        }
        Ok(wanted)
    }

    fn stack_places(&mut self, calls: &[u64], visited: &mut Vec<Place>) -> Result<Vec<Place>> {
        let mut places = Vec::new();
        for &call in calls {
            if self.program.may_be_wanted(call) {
                places.extend(self.program.places(call, self.files)?);
            }
        }
        visited.extend(self.visit(&places));
        Ok(places)
    }

    /// Notes that a process was at `places`, and returns those wanted for each process.
    fn visit(&mut self, places: &[Place]) -> Vec<Place> {
        let seen = places.iter().map(|place| (place.clone(), Visit::Seen));
        self.marks.places.extend(seen);
        let wanted = places.iter().filter(|at| (self.is_wanted_per_run)(at));
        wanted.cloned().collect()
    }

    fn finish(mut self) -> Result<Marks> {
        let (set, unset): (Vec<_>, Vec<_>) = self.blocks.iter().partition(|(_, it)| it.is_some());
        let started: HashSet<u64> = set.iter().map(|(it, _)| self.program.blocks[*it]).collect();
        for &(index, _) in unset.into_iter().filter(|_| self.is_complete) {
            let address = self.program.first_line_of(index)?;
            if let Some(place) = self.program.place(address, self.files)? {
                let visit = match self.program.function_start(address) {
                    Some(start) if !started.contains(&start) => Visit::Never,
                    _ => Visit::PassedBy,
                };
                self.marks.places.push((place, visit));
            }
        }
        Ok(self.marks)
    }
}
