//! Reads the counters that instrumented programs wrote.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{fs, panic};

use anyhow::{Context, Result, anyhow, bail, ensure};
use llvm_profparser::instrumentation_profile::InstrProfReader;
use llvm_profparser::instrumentation_profile::raw_profile::{
    Header, RawInstrProf32, RawInstrProf64,
};
use llvm_profparser::instrumentation_profile::types::InstrumentationProfile;

use super::flags::{self, LINUX};
use super::process;

/// The versions of the raw format that the parser knows, from LLVM 18 to 23.
const VERSIONS: std::ops::RangeInclusive<u64> = 9..=11;

const TRUNCATED: &str = "it is truncated or damaged";

/// The hashes of a compiled function's name and of its source.
pub(super) type FunctionKey = (u64, u64);

/// The counters of each function that ran.
#[derive(Debug, Default)]
pub(super) struct Profiles {
    samples: HashMap<FunctionKey, Vec<Sample>>,
    /// The profiles, by the binary that wrote each. A doctest's is the empty path.
    files: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// A profile and its binary, by the profile's name. LLVM puts a hash of the binary into that.
    by_name: HashMap<OsString, (PathBuf, PathBuf)>,
    hit_logs: Vec<PathBuf>,
    /// The [process files](process), by the binary that each process ran.
    processes: BTreeMap<PathBuf, Vec<PathBuf>>,
}

/// The counters of one function in all processes of one program.
#[derive(Debug)]
pub(super) struct Sample {
    pub(super) counts: Vec<u64>,
}

impl Profiles {
    /// Adds the profiles and process files in a folder, but not those in its subfolders.
    pub(super) fn read_folder(&mut self, folder: &Path) -> Result<()> {
        let entries = fs::read_dir(folder);
        for entry in entries.with_context(|| format!("cannot read {}", folder.display()))? {
            let path = entry?.path();
            if path.extension().is_some_and(|end| end == "profraw") {
                self.read(&path)?;
            } else if path.extension().is_some_and(|end| end == "hits") {
                self.hit_logs.push(path);
            } else if path.extension() == Some(process::EXTENSION.as_ref())
                && let Some(binary) = process::binary(&path)?
            {
                self.processes.entry(binary).or_default().push(path);
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let profile = Profile::read(path)?;
        match &profile.binary {
            Some(binary) => {
                self.files
                    .entry(binary.clone())
                    .or_default()
                    .push(path.into());
                let name = path.file_name().unwrap_or_default();
                self.by_name
                    .insert(name.into(), (path.into(), binary.clone()));
            }
            // A profile with no signature is not from a measured program. A test may have started
            // cargo, which ran a build script, or it may have run another workspace's program.
            None if LINUX => return Ok(()),
            None => {}
        }
        for (key, counts) in profile.ran() {
            self.samples.entry(key).or_default().push(Sample { counts });
        }
        Ok(())
    }

    /// One sample for each program in which the function ran.
    pub(super) fn samples(&self, function: FunctionKey) -> &[Sample] {
        self.samples.get(&function).map_or(&[], Vec::as_slice)
    }

    /// The programs and shared libraries that wrote the profiles, where those say so.
    pub(super) fn binaries(&self) -> impl Iterator<Item = &PathBuf> {
        self.files
            .keys()
            .filter(|path| !path.as_os_str().is_empty())
    }

    /// The files of the processes that ran a binary, by the path that the compiler linked it to.
    pub(super) fn processes(&self, binary: &Path) -> &[PathBuf] {
        self.processes.get(binary).map_or(&[], Vec::as_slice)
    }

    /// The profiles that a binary wrote.
    pub(super) fn of_binary(&self, binary: &Path) -> &[PathBuf] {
        self.files.get(binary).map_or(&[], Vec::as_slice)
    }

    /// A profile of this name, and the binary that wrote it.
    pub(super) fn named(&self, name: &Path) -> Option<&(PathBuf, PathBuf)> {
        self.by_name.get(name.as_os_str())
    }

    /// The files that the meter wrote.
    pub(super) fn hit_logs(&self) -> &[PathBuf] {
        &self.hit_logs
    }
}

/// One file of counters.
#[derive(Default)]
pub(super) struct Profile {
    binary: Option<PathBuf>,
    /// In the order in which the program holds their counters.
    functions: Vec<(FunctionKey, Vec<u64>)>,
}

impl Profile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let bytes = fs::read(path)?;
            // The process was killed as it started, before it ran anything.
            if bytes.is_empty() {
                return Ok(Self::default());
            }
            let profile = parse(&bytes)?;
            let functions = profile.records().iter().map(|function| {
                let key = function.name_hash.zip(function.hash).unwrap_or_default();
                (key, function.record.counts.clone())
            });
            Ok(Self {
                binary: profile
                    .symtab
                    .names
                    .values()
                    .find_map(|name| flags::signed_binary(name)),
                functions: functions.collect(),
            })
        };
        read().with_context(|| format!("cannot read the profile {}", path.display()))
    }

    /// The counts of each function that ran.
    pub(super) fn ran(self) -> impl Iterator<Item = (FunctionKey, Vec<u64>)> {
        (self.functions.into_iter()).filter(|(_, counts)| counts.iter().any(|&count| count > 0))
    }

    /// Each function with the indices of its counters among all of the program's.
    pub(super) fn layout(&self) -> Vec<(FunctionKey, Range<usize>)> {
        let mut end = 0;
        let place = |(key, counts): &(FunctionKey, Vec<u64>)| {
            end += counts.len();
            (*key, end - counts.len()..end)
        };
        self.functions.iter().map(place).collect()
    }
}

fn parse(bytes: &[u8]) -> Result<InstrumentationProfile> {
    let header = if RawInstrProf64::has_format(bytes) {
        RawInstrProf64::parse_header(bytes)
    } else if RawInstrProf32::has_format(bytes) {
        RawInstrProf32::parse_header(bytes)
    } else {
        bail!("it is not a raw profile of LLVM");
    };
    let (_, header) = header.map_err(|_| anyhow!(TRUNCATED))?;
    check_header(&header, bytes.len())?;
    let profile = catch_parser_panic(|| llvm_profparser::parse_bytes(bytes))?;
    let profile = profile.map_err(|_| anyhow!(TRUNCATED))?;

    // The parser assigns counters to functions in order. If the file held a counter of no function,
    // every later function would get its neighbour's counts.
    let counts = profile.records().iter().map(|f| f.record.counts.len());
    let is_accounted_for = counts.sum::<usize>() as u64 == header.counters_len;
    ensure!(is_accounted_for, "its counters do not match its functions");
    Ok(profile)
}

/// Rejects a header that announces more than the file holds: the parser would allocate all of it.
fn check_header(header: &Header, length: usize) -> Result<()> {
    const SMALLEST_RECORD: u128 = 48;
    let version = header.version & u64::from(u32::MAX);
    ensure!(
        VERSIONS.contains(&version),
        "its format has the unknown version {version}; this cargo-utfallsrum reads {} to {}",
        VERSIONS.start(),
        VERSIONS.end()
    );
    let announced = u128::from(header.data_len) * SMALLEST_RECORD
        + u128::from(header.counters_len) * size_of::<u64>() as u128
        + u128::from(header.names_len);
    ensure!(announced <= length as u128, TRUNCATED);
    Ok(())
}

/// Calls one of the parsers, which panic on damaged input, and makes such a panic a quiet error.
pub(super) fn catch_parser_panic<T>(parse: impl FnOnce() -> T + panic::UnwindSafe) -> Result<T> {
    thread_local!(static IS_PARSING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_PARSING.get() {
                report(panic);
            }
        }));
    });
    IS_PARSING.set(true);
    let result = panic::catch_unwind(parse);
    IS_PARSING.set(false);
    result.map_err(|_| anyhow!(TRUNCATED))
}
