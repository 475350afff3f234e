//! Reads the digests of files, and reads a file again only if it has been written since.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use crate::digest;

/// A file as it was at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Content {
    /// Of its bytes and, if it is executable, of that.
    pub digest: String,
    pub digest_of_bytes: String,
    stamp: Stamp,
}

/// What changes whenever a file is written, even with the same bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    written: Option<SystemTime>,
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        Self {
            length: file.len(),
            modified: file.modified().ok(),
            written: written(file),
        }
    }
}

/// When a file was last written or replaced. Unlike its time of modification, no program can set it.
#[cfg(unix)]
fn written(file: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanoseconds) = (
        file.ctime().try_into().ok()?,
        file.ctime_nsec().try_into().ok()?,
    );
    SystemTime::UNIX_EPOCH.checked_add(std::time::Duration::new(seconds, nanoseconds))
}

#[cfg(not(unix))]
fn written(file: &Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

/// The one bit of a file's mode that git tracks.
#[cfg(unix)]
fn has_executable_bit(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.is_file() && file.mode() & 0o100 != 0
}

#[cfg(not(unix))]
fn has_executable_bit(_: &Metadata) -> bool {
    false
}

#[derive(Debug)]
pub(super) struct Contents {
    known: HashMap<PathBuf, Content>,
    /// The executable files, where the file system cannot tell.
    executables: Option<HashSet<PathBuf>>,
}

impl Contents {
    pub fn new(executables: Option<HashSet<PathBuf>>) -> Self {
        Self {
            known: HashMap::new(),
            executables,
        }
    }

    /// What is at `path` now, or `None` if that is neither a file nor a link.
    pub fn read(&mut self, path: &Path) -> Result<Option<Content>> {
        let Ok(file) = fs::metadata(path).or_else(|_| fs::symlink_metadata(path)) else {
            return Ok(None);
        };
        let stamp = Stamp::of(&file);
        if let Some(known) = self.known.get(path).filter(|known| known.stamp == stamp) {
            return Ok(Some(known.clone()));
        }
        let digest = match file.is_file() {
            true => digest::of_file(path),
            false => fs::read_link(path).map(|it| digest::of(it.as_os_str().as_encoded_bytes())),
        };
        let digest_of_bytes = match digest {
            Ok(digest) => digest,
            Err(error) if !file.is_file() || error.kind() == ErrorKind::NotFound => {
                return Ok(None);
            }
            // Neither can the tests read it. It may be a container's data in the checkout.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => digest::of("unreadable"),
            Err(error) => return Err(error).context(format!("cannot read {}", path.display())),
        };
        let is_executable = match &self.executables {
            Some(executables) => executables.contains(path),
            None => has_executable_bit(&file),
        };
        let content = Content {
            digest: match is_executable {
                true => digest::of_all([&digest_of_bytes, "\0executable"]),
                false => digest_of_bytes.clone(),
            },
            digest_of_bytes,
            stamp,
        };
        self.known.insert(path.to_owned(), content.clone());
        Ok(Some(content))
    }

    /// When the file at `path` had last been written, as of the last time that it was read here.
    pub fn written(&self, path: &Path) -> Option<SystemTime> {
        self.known.get(path)?.stamp.written
    }

    /// The digest of what is at `path` now. It is empty if nothing is.
    pub fn digest(&mut self, path: &Path) -> Result<String> {
        Ok(self.read(path)?.map(|it| it.digest).unwrap_or_default())
    }
}
