//! Writes the record files, if the environment names a folder for them.

use std::ffi::OsStr;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, process};

use utfallsrum_core::record::{
    Attempt, DECLARE_ON_LIST_VARIABLE, EXTENSION, FORMAT, Fact, Header, PACKAGE_VARIABLE,
    RECORDS_VARIABLE, Record, SpaceId, TEST_BINARY_VARIABLE,
};

use super::invocation::{Invocation, nextest_attempt};
use super::registry::{self, SPACES};

pub(super) struct Files(State);

enum State {
    Unopened,
    Open {
        file: File,
        process: u32,
    },
    /// Also after an error: a file that lacks a fact must lack its end, so that no run trusts it.
    Closed,
}

impl Files {
    pub(super) const UNOPENED: Self = Self(State::Unopened);

    pub(super) fn append(&mut self, record: &Record) {
        self.attempt(|files| {
            files.open()?;
            files.write(std::slice::from_ref(record))
        });
    }

    pub(super) fn close(&mut self, invocation: Invocation, repeats: Vec<(SpaceId, Fact)>) {
        self.attempt(|files| {
            if let (State::Unopened, Some(folder)) = (&files.0, folder()) {
                let is_listing = invocation == Invocation::Listing;
                if !is_listing && nextest_attempt().is_some_and(|attempt| attempt.number > 1) {
                    files.open()?;
                } else if !is_listing || env::var_os(DECLARE_ON_LIST_VARIABLE).is_some() {
                    declare(&folder)?;
                }
            }
            // A forked child exits through this hook too, but the file is its parent's.
            if matches!(files.0, State::Open { process, .. } if process == process::id()) {
                let facts = repeats.into_iter().map(|(id, fact)| Record::Fact(id, fact));
                files.write(&facts.chain([Record::End {}]).collect::<Vec<_>>())?;
            }
            Ok(())
        });
        self.0 = State::Closed;
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> io::Result<()>) {
        if let Err(error) = work(self) {
            self.0 = State::Closed;
            let folder = folder().unwrap_or_default();
            let folder = folder.display();
            let _ = writeln!(
                io::stderr(),
                "utfallsrum: cannot record in {folder}: {error}"
            );
        }
    }

    fn open(&mut self) -> io::Result<()> {
        if !matches!(self.0, State::Unopened) {
            return Ok(());
        }
        self.0 = State::Closed;
        let Some(folder) = folder() else {
            return Ok(());
        };
        declare(&folder)?;
        let process = process::id();
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let name = format!("process-{process}-{:x}.{EXTENSION}", now.as_nanos());
        let file = create(&folder, &name)?;
        self.0 = State::Open { file, process };
        self.write(&[header(nextest_attempt())])
    }

    fn write(&mut self, records: &[Record]) -> io::Result<()> {
        match &mut self.0 {
            State::Open { file, .. } => write_lines(file, records),
            State::Unopened | State::Closed => Ok(()),
        }
    }
}

/// A relative path counts from where cargo starts a test, even if the test has moved since.
pub(super) fn folder() -> Option<PathBuf> {
    let folder = env::var_os(RECORDS_VARIABLE).filter(|folder| !folder.is_empty())?;
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    (!is_foreign(&package)).then(|| Path::new(&package).join(folder))
}

/// Whether this process was started for another package, by a cargo that one of the run's tests
/// started. The run's own test binary is never foreign, whatever its tests do to the variable.
fn is_foreign(package: &OsStr) -> bool {
    let file = |path: Option<PathBuf>| path?.canonicalize().ok();
    !package.is_empty()
        && env::var_os(PACKAGE_VARIABLE).is_some_and(|tested| tested != package)
        && file(env::current_exe().ok()) != file(env::var_os(TEST_BINARY_VARIABLE).map(Into::into))
}

/// Writes the declarations of this binary, unless another of its processes has.
fn declare(folder: &Path) -> io::Result<()> {
    if SPACES.is_empty() {
        return Ok(());
    }
    let name = format!("spaces-{:016x}.{EXTENSION}", registry::fingerprint());
    let mut file = match create(folder, &name) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(()),
        created => created?,
    };
    let mut records = vec![header(None)];
    let declarations = SPACES.iter().map(|space| space.declaration());
    records.extend(declarations.map(|space| Record::Space(space.into())));
    records.push(Record::End {});
    write_lines(&mut file, &records)
}

fn create(folder: &Path, name: &str) -> io::Result<File> {
    let path = folder.join(name);
    File::create_new(&path).or_else(|error| match error.kind() {
        ErrorKind::NotFound => fs::create_dir_all(folder).and_then(|()| File::create_new(path)),
        _ => Err(error),
    })
}

fn header(attempt: Option<Attempt>) -> Record {
    Record::Header(Header {
        format: FORMAT,
        attempt,
    })
}

/// One write, so that a kill rarely tears a line.
fn write_lines(file: &mut File, records: &[Record]) -> io::Result<()> {
    let mut lines = String::new();
    for record in records {
        let _ = writeln!(lines, "{record}");
    }
    file.write_all(lines.as_bytes())
}
