//! Reads the file that the shim writes for each process of a program that has marks.
//!
//! The file starts with the `Header` of `shim_marks.rs.in`, padded to 64 KiB. The marks follow, one
//! byte for each basic block of the program.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub(super) const EXTENSION: &str = "process";

const HEADER_BYTES: usize = 1 << 16;
const NAME_BYTES: usize = 8192;
const STACK_WORDS: usize = 256;
const PANIC_WORDS: usize = 2048;

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Ending {
    /// By a signal, an abort or an `exec`.
    Killed,
    /// It exited where the shim could not see it, as from a shared library.
    Exited,
    /// `main` returned this status.
    Returned(u8),
    /// It called `exit` with this status.
    CalledExit(u8),
}

/// One process. Its addresses are those of its own memory.
#[derive(Debug)]
pub(super) struct Process {
    /// The name of the binary target. A test, an example or a library has none.
    pub(super) program: Option<String>,
    /// Without the program's own name.
    pub(super) arguments: Vec<String>,
    pub(super) ending: Ending,
    /// The return addresses on the stack when it called `exit`.
    pub(super) exit_stack: Vec<u64>,
    /// The return addresses on the stack at each panic, all in one list.
    pub(super) panic_stacks: Vec<u64>,
    /// The panics that there was no room for, and the threads that were never joined.
    pub(super) unlocated_stops: u64,
    pub(super) marks_address: u64,
    /// Empty if the shim could not map them.
    pub(super) marks: Vec<u8>,
}

/// The linked file that a process ran. A doctest's is the empty path. `None` if the process was
/// killed before it had written that.
pub(super) fn binary(path: &Path) -> Result<Option<PathBuf>> {
    let mut start = Vec::new();
    let length = NAME_BYTES + size_of::<u64>();
    (File::open(path)?.take(length as u64)).read_to_end(&mut start)?;
    let is_written = start.len() == length && start[NAME_BYTES..].iter().any(|&byte| byte != 0);
    Ok(texts(&start).next().filter(|_| is_written).map(Into::into))
}

impl Process {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&fs::read(path)?).context("it is truncated or damaged");
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (header, marks) = bytes.split_at_checked(HEADER_BYTES)?;
        let (names, rest) = header.split_at(NAME_BYTES);
        let (fields, rest) = split_words(rest, 9);
        let (mut exit_stack, rest) = split_words(rest, STACK_WORDS);
        let (mut panic_stacks, arguments) = split_words(rest, PANIC_WORDS);
        let [
            marks_address,
            marks_length,
            ending,
            status,
            threads_started,
            threads_joined,
            panics_lost,
            _panic_words,
            argument_bytes,
        ] = fields.try_into().ok()?;
        exit_stack.retain(|&address| address != 0);
        panic_stacks.retain(|&address| address != 0);
        let status = status.try_into().ok()?;
        Some(Self {
            program: texts(names).nth(1).filter(|name| !name.is_empty()),
            arguments: texts(arguments.get(..argument_bytes.try_into().ok()?)?).collect(),
            ending: match ending {
                0 => Ending::Killed,
                1 => Ending::Exited,
                2 => Ending::Returned(status),
                _ => Ending::CalledExit(status),
            },
            exit_stack,
            panic_stacks,
            unlocated_stops: panics_lost
                .saturating_add(threads_started.saturating_sub(threads_joined)),
            marks_address,
            marks: marks.get(..marks_length.try_into().ok()?)?.to_vec(),
        })
    }
}

fn split_words(bytes: &[u8], count: usize) -> (Vec<u64>, &[u8]) {
    let (words, rest) = bytes.split_at(count * size_of::<u64>());
    let words = words.as_chunks().0.iter().copied().map(u64::from_ne_bytes);
    (words.collect(), rest)
}

/// The strings in `bytes`, each of which ends with a zero.
fn texts(bytes: &[u8]) -> impl Iterator<Item = String> {
    let texts = bytes.split_inclusive(|&byte| byte == 0);
    texts.map(|text| String::from_utf8_lossy(&text[..text.len() - 1]).into_owned())
}
