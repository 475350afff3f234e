//! Reads what the meter wrote for one test process. Its first line names the process's profile, and
//! each further line is a test in which a hit passed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

/// Pairs of a counter's index in the program and its count.
pub(super) type Counts = Vec<(usize, u64)>;

pub(super) struct Log {
    /// The process's profile. The file has only its name, since nextest's retries move both.
    pub(super) profile: PathBuf,
    /// Names the process in the profiles of the programs that it started.
    pub(super) process: String,
    pub(super) tests: Vec<Test>,
}

#[derive(Deserialize)]
pub(super) struct Test {
    /// The first turn of the test. The meter's `Children` says what a turn is.
    pub(super) first_turn: u64,
    /// The counters that counted in the test, in the order in which each first did.
    pub(super) order: Vec<usize>,
    pub(super) calls: Vec<Calls>,
    pub(super) unchecked: Vec<Unchecked>,
}

/// The calls that the passing hits of one class made.
#[derive(Deserialize)]
pub(super) struct Calls {
    pub(super) space: u64,
    pub(super) class: usize,
    /// The sum of those that ran to their end.
    pub(super) whole: Counts,
    pub(super) stopped: Vec<(Counts, Stops)>,
    /// What ran in the hits after the calls.
    pub(super) afterwards: Counts,
}

/// The passing hits of one class that checked no call.
#[derive(Deserialize)]
pub(super) struct Unchecked {
    pub(super) space: u64,
    pub(super) class: usize,
    pub(super) moments: Vec<Moment>,
    /// The counts in the test's order, its stops and its turn at the last hit that showed no call.
    pub(super) owned: Option<(Vec<u64>, Stops, u64)>,
}

/// How far a test had come when some of its hits passed.
#[derive(Clone, Copy, Debug, serde::Serialize, Deserialize)]
pub(super) struct Moment {
    /// How many counters of the test's order had counted.
    pub(super) counted: usize,
    pub(super) turn: u64,
    pub(super) hits: u64,
}

/// Where calls were cut short.
#[derive(Default, Deserialize)]
pub(super) struct Stops {
    /// For each panic, the return addresses as offsets in the program.
    pub(super) stacks: Vec<Vec<u64>>,
    pub(super) has_unknown: bool,
}

impl Log {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let text = fs::read_to_string(path)?;
            // A process that was killed may have left half a line.
            let mut lines = text
                .split_inclusive('\n')
                .filter_map(|it| it.strip_suffix('\n'));
            Ok(Self {
                profile: lines.next().unwrap_or_default().into(),
                process: path
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                tests: lines.map(serde_json::from_str).collect::<Result<_, _>>()?,
            })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}
