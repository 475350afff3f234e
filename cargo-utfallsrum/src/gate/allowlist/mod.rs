//! The allowlist's file: reading it, and seeding it.

mod read;
mod seed;
mod splice;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;
use utfallsrum_core::gate::{Allowlist, GateReport};

use crate::toml_file::{TomlFile, name_below};
pub use seed::Seeded;

/// The largest allowlist that is read: about 250,000 entries of ordinary length.
const MOST_MIB: u64 = 32;

/// An allowlist, and where each entry stands in its file.
#[derive(Debug)]
pub struct AllowlistFile {
    path: PathBuf,
    file: TomlFile,
    allowlist: Allowlist,
    layout: Layout,
}

/// How the entries are written.
#[derive(Debug, Default)]
struct Layout {
    /// One for each entry, in the same order.
    entries: Vec<EntrySpans>,
    /// The offset of the closing bracket, if they stand in `allow = [..]` and not in `[[allow]]`.
    array_end: Option<usize>,
}

#[derive(Debug)]
struct EntrySpans {
    /// From its header or opening brace to its last value or closing brace.
    whole: Range<usize>,
    /// The value of `key`, with its quotes.
    key: Range<usize>,
}

impl AllowlistFile {
    /// Reads the file at `path`, and names it relative to `root`. A missing one excuses nothing.
    pub fn load(root: &Path, path: PathBuf) -> Result<Self> {
        let name = name_below(root, &path);
        let text = text_of(&path).with_context(|| format!("cannot read the allowlist {name}"))?;
        Self::parse(path, TomlFile::new(name, text))
    }

    /// The entries.
    #[must_use]
    pub fn allowlist(&self) -> &Allowlist {
        &self.allowlist
    }

    /// Adds an entry for each gap of a verdict on this allowlist, follows those that have
    /// moved, and removes those that are covered or gone. Every other byte stays. The file is replaced at once, or not at all.
    /// A failed or partial run is refused, since its gaps may be false.
    pub fn seed(&mut self, report: &GateReport) -> Result<Seeded> {
        if let Some(reason) = report.unsound() {
            bail!("the allowlist was not seeded, since {reason}");
        }
        let plan = seed::Plan::new(&self.allowlist, report);
        let text = splice::apply(&plan, &self.file, &self.layout);
        if text != self.file.text {
            let name = &self.file.name;
            let seeded = Self::parse(self.path.clone(), TomlFile::new(name.clone(), text))?;
            replace(&self.path, &seeded.file.text)
                .with_context(|| format!("cannot write the allowlist {name}"))?;
            *self = seeded;
        }
        Ok(plan.into_summary())
    }

    fn parse(path: PathBuf, file: TomlFile) -> Result<Self> {
        let (entries, layout) = read::entries(&file)?;
        let allowlist = Allowlist {
            path: file.name.clone(),
            entries,
        };
        Ok(Self {
            path,
            file,
            allowlist,
            layout,
        })
    }
}

fn text_of(path: &Path) -> Result<String> {
    let most = MOST_MIB << 20;
    let mut bytes = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => 0,
        file => file?.take(most + 1).read_to_end(&mut bytes)?,
    };
    ensure!(bytes.len() as u64 <= most, "it is over {MOST_MIB} MiB");
    String::from_utf8(bytes).context("TOML must be saved as UTF-8")
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    // Opening it gives a new file the user's usual permissions, and refuses a read-only one.
    let existing = File::options().append(true).create(true).open(path)?;
    let permissions = existing.metadata()?.permissions();
    drop(existing);
    // Replace the target of a symbolic link, and not the link.
    let path = fs::canonicalize(path)?;
    let mut new = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    new.write_all(text.as_bytes())?;
    new.as_file().set_permissions(permissions)?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
