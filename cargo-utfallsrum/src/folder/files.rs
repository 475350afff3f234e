//! A run's folder, and the versioned JSON files that the subcommand keeps in it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utfallsrum_core::gate::{Problem, Surface};
use utfallsrum_core::record::{EXTENSION, FORMAT};

use super::reader::{BYTE_ORDER_MARK, RecordReader, Version};

/// The name of the run file.
pub const RUN: &str = "run.json";

/// The name of the file that says which function each declaration names.
pub const NAMES: &str = "names.json";

/// The name of the file that says which surfaces exist, and which ran.
pub const SURFACES: &str = "surfaces.json";

/// The name of the file that says which branches the hits of each space took.
pub const BRANCHES: &str = "branches.json";

/// The empty file that marks a folder as a run's. The run that writes there holds a lock on it.
pub(crate) const MARKER: &str = "utfallsrum.lock";

/// The largest JSON file that is read. For scale, 50,000 surfaces take about 10 MB.
const LARGEST: u64 = 512 << 20;

/// The content of a run folder's [`SURFACES`] file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measured {
    /// Each item on the surface, and whether it ran.
    pub surfaces: Vec<Surface>,
    /// What discovery left out or could not list.
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    content: T,
}

/// Writes one of the folder's JSON files.
pub fn write(folder: &Path, name: &str, content: &impl Serialize) -> Result<()> {
    let path = folder.join(name);
    let write = || -> io::Result<()> {
        let mut file = BufWriter::new(File::create(&path)?);
        let format = FORMAT;
        serde_json::to_writer(&mut file, &Versioned { format, content })?;
        writeln!(file)?;
        file.flush()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Reads one of the folder's JSON files.
pub fn read<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T> {
    parse(folder, name).map_err(|problem| anyhow!("{problem}"))
}

/// Like [`read`], for a caller that goes on without the file.
pub(crate) fn parse<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T, Problem> {
    let path = folder.join(name);
    content(&path).map_err(|error| Problem::new(&path, error))
}

fn content<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let mut file = open(path)?;
    let size = file.metadata()?.len();
    ensure!(size <= LARGEST, "it is larger than {} MiB", LARGEST >> 20);
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
    let damaged = "it is torn, or not a file of utfallsrum";
    let version: Version = serde_json::from_slice(bytes).context(damaged)?;
    version.check()?;
    let file: Versioned<T> = serde_json::from_slice(bytes).context(damaged)?;
    Ok(file.content)
}

/// Opens a regular file. Reading a pipe or a device could block for ever.
fn open(path: &Path) -> Result<File> {
    ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
    Ok(File::open(path)?)
}

/// Opens a record file, and reads its header.
pub(crate) fn open_records(path: &Path) -> Result<RecordReader<BufReader<File>>> {
    RecordReader::new(BufReader::new(open(path)?))
}

/// Whether a file's name is that of a record file.
pub(crate) fn is_record(name: &str) -> bool {
    let stem = name.strip_suffix(EXTENSION);
    stem.is_some_and(|stem| stem.ends_with('.'))
}

/// Whether a record file is the declarations of a test binary.
pub(crate) fn is_declarations(name: &str) -> bool {
    name.starts_with("spaces-")
}

/// The names of everything in a folder.
pub(crate) fn entries(folder: &Path) -> Result<BTreeSet<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    let names: io::Result<_> = fs::read_dir(folder).and_then(|all| all.map(name).collect());
    names.with_context(|| format!("cannot read the folder {}", folder.display()))
}
