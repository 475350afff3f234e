//! Reads one record file, a line at a time. The fuzz target compiles this file by itself.

use std::io::{BufRead, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use utfallsrum_core::record::{FORMAT, Fact, Header, Record};

/// UTF-8's byte order mark, which some editors put before the first line.
pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The longest line that is read. A space of a thousand classes takes about 100 kB.
const LONGEST_LINE: u64 = 8 << 20;

/// The part of a header that is the same in every format, even one that is not yet released.
#[derive(Deserialize)]
struct AnyHeader {
    utfallsrum: Version,
}

/// The part of any of a run's files that says which format it has.
#[derive(Deserialize)]
pub(crate) struct Version {
    format: u32,
}

impl Version {
    /// Accepts every released format, and refuses one that is newer than this program.
    pub(crate) fn check(&self) -> Result<()> {
        match self.format {
            1..=FORMAT => Ok(()),
            0 => bail!("format 0 does not exist"),
            newer => bail!(
                "it has format {newer}, but this cargo-utfallsrum reads format {FORMAT}; \
                 upgrade with `cargo install cargo-utfallsrum`"
            ),
        }
    }
}

/// A record file whose header has been read.
#[derive(Debug)]
pub(crate) struct RecordReader<R> {
    /// Who wrote the file.
    pub(crate) header: Header,
    lines: Lines<R>,
}

impl<R: BufRead> RecordReader<R> {
    /// Reads the header. It fails for a file that is empty, foreign or of a newer format.
    pub(crate) fn new(input: R) -> Result<Self> {
        let mut lines = Lines {
            input,
            line: Vec::new(),
            number: 0,
        };
        let line = lines.next()?.context("it is empty")?;
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        if let Ok(AnyHeader { utfallsrum }) = serde_json::from_slice(line) {
            utfallsrum.check()?;
        }
        match serde_json::from_slice(line) {
            Ok(Record::Header(header)) => Ok(Self { header, lines }),
            Err(error) if error.is_eof() => bail!("line 1 is torn"),
            _ => bail!("it is not a record file of utfallsrum: line 1 is not a header"),
        }
    }

    /// Visits each space and fact that can be read, and then fails with the first fault, if the
    /// file has one.
    pub(crate) fn read(mut self, mut visit: impl FnMut(Record)) -> Result<()> {
        let mut fault = None;
        let mut ended = false;
        while let Some(line) = self.lines.next()? {
            let record = serde_json::from_slice(line);
            let is_unknown_fact = record.is_err() && is_unknown_fact(line);
            let number = self.lines.number;
            match record {
                Ok(Record::End {}) => ended = true,
                // Two files were concatenated. Reading on could count the same hits twice.
                Ok(Record::Header(_)) => bail!("line {number} is a second header"),
                Ok(record) => visit(record),
                Err(_) if fault.is_some() || is_unknown_fact => {}
                Err(error) if error.is_eof() => fault = Some(anyhow!("line {number} is torn")),
                Err(_) => fault = Some(anyhow!("line {number} is not a record")),
            }
        }
        match fault {
            Some(fault) => Err(fault),
            None if ended => Ok(()),
            None => bail!("it has no last line: its process aborted or was killed"),
        }
    }
}

/// Whether the line is a fact of a kind that a later runtime added without a new format.
fn is_unknown_fact(line: &[u8]) -> bool {
    let line: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    let kind = line["fact"][1]
        .as_object()
        .and_then(|fact| fact.keys().next());
    kind.is_some_and(|kind| !Fact::KINDS.contains(&kind.as_str()))
}

#[derive(Debug)]
struct Lines<R> {
    input: R,
    line: Vec<u8>,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    /// The next line that is not blank.
    fn next(&mut self) -> Result<Option<&[u8]>> {
        loop {
            self.line.clear();
            self.number += 1;
            let mut limited = self.input.by_ref().take(LONGEST_LINE);
            let length = limited.read_until(b'\n', &mut self.line)?;
            ensure!(
                (length as u64) < LONGEST_LINE,
                "line {} is longer than {} MiB",
                self.number,
                LONGEST_LINE >> 20
            );
            if length == 0 {
                return Ok(None);
            } else if !self.line.trim_ascii().is_empty() {
                return Ok(Some(self.line.trim_ascii()));
            }
        }
    }
}
