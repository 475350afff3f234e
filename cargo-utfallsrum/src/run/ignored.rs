//! Counts the ignored tests, from what libtest prints.

/// No summary of libtest is longer, so the rest of a line need not be kept.
const LONGEST_SUMMARY: usize = 256;

/// Adds up the lines `test result: ok. 3 passed; 0 failed; 2 ignored; …` in a stream.
#[derive(Debug, Default)]
pub(super) struct IgnoredCounter {
    line: Vec<u8>,
    total: u64,
}

impl IgnoredCounter {
    pub(super) fn read(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if byte == b'\n' {
                let count = in_summary(&self.line).unwrap_or(0);
                self.total = self.total.saturating_add(count);
                self.line.clear();
            } else if self.line.len() < LONGEST_SUMMARY {
                self.line.push(byte);
            }
        }
    }

    pub(super) fn total(&self) -> u64 {
        self.total
    }
}

fn in_summary(line: &[u8]) -> Option<u64> {
    let counts = str::from_utf8(line.strip_prefix(b"test result: ")?).ok()?;
    let count = counts
        .split("; ")
        .find_map(|c| c.strip_suffix(" ignored"))?;
    count.parse().ok()
}
