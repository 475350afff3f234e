//! The allowlist's file: reading it, and mending it.

mod plan;
mod read;
mod splice;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use utfallsrum_core::gate::{Allowlist, Facts, Policy};

use super::git::Git;
use crate::replace::replace;
use crate::toml_file::{TomlFile, name_below};
pub(super) use plan::Followed;
use plan::Plan;
pub use plan::{Mended, Mending};

/// The largest allowlist that is read: about 250,000 entries of ordinary length.
const MOST_MIB: u64 = 32;

/// An allowlist, and where each entry stands in its file.
#[derive(Debug)]
pub struct AllowlistFile {
    root: PathBuf,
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
    /// The same of `branch`, if it has one.
    branch: Option<Range<usize>>,
}

impl AllowlistFile {
    /// Reads the file at `path`, and names it relative to `root`. A missing one excuses nothing.
    pub fn load(root: &Path, path: PathBuf) -> Result<Self> {
        let name = name_below(root, &path);
        let text = text_of(&path).with_context(|| format!("cannot read the allowlist {name}"))?;
        Self::of_text(root, path, text)
    }

    /// The entries.
    #[must_use]
    pub fn allowlist(&self) -> &Allowlist {
        &self.allowlist
    }

    /// Brings the file up to date with a run. Every byte that need not change stays, and the file is
    /// replaced at once or not at all. A failed or partial run is refused, since its gaps may be false.
    pub fn mend(&mut self, mending: Mending, facts: &Facts, policy: &Policy) -> Result<Mended> {
        let renames = || Git(&self.root).renames_since_commit_of(&self.path);
        let plan = Plan::new(mending, &self.allowlist, facts, policy, renames)?;
        let text = splice::apply(&plan, &self.file, &self.layout);
        if text != self.file.text {
            let mended = Self::of_text(&self.root, self.path.clone(), text)?;
            replace(&self.path, &mended.file.text)
                .with_context(|| format!("cannot write the allowlist {}", self.file.name))?;
            *self = mended;
        }
        Ok(plan.into_summary())
    }

    pub(super) fn of_text(root: &Path, path: PathBuf, text: String) -> Result<Self> {
        let file = TomlFile::new(name_below(root, &path), text);
        let (entries, layout) = read::entries(&file)?;
        let allowlist = Allowlist {
            path: file.name.clone(),
            entries,
        };
        Ok(Self {
            root: root.to_owned(),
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
