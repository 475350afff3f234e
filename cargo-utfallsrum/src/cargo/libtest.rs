//! Reads what libtest prints, for what cargo's exit status leaves out.

/// No line of libtest is longer, so the rest of what a test prints need not be kept.
const LONGEST_LINE: usize = 4096;

/// Follows a stream in which each binary ends with `test result: ok. 3 passed; …; 2 ignored; …`.
#[derive(Debug, Default)]
pub(super) struct Transcript {
    line: Vec<u8>,
    ignored: u64,
    /// Whether a test has failed since the last summary.
    has_open_failure: bool,
    hid_a_failure: bool,
}

impl Transcript {
    pub(super) fn read(&mut self, bytes: &[u8]) {
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(line);
            if line.ends_with(b"\n") {
                let line = anstream::adapter::strip_bytes(&self.line).into_vec();
                self.read_line(String::from_utf8_lossy(&line).trim_end());
                self.line.clear();
            }
            self.line.truncate(LONGEST_LINE);
        }
    }

    fn read_line(&mut self, line: &str) {
        if let Some(counts) = line.strip_prefix("test result: ") {
            let ignored = |count: &str| count.strip_suffix(" ignored")?.parse::<u64>().ok();
            let ignored = counts.split("; ").find_map(ignored).unwrap_or(0);
            self.ignored = self.ignored.saturating_add(ignored);
            self.has_open_failure = false;
        } else if line.starts_with("running ") && line.trim_end_matches('s').ends_with(" test") {
            self.hid_a_failure |= self.has_open_failure;
        } else {
            let is_verbose = line.starts_with("test ") && line.ends_with(" ... FAILED");
            self.has_open_failure |= is_verbose || line.ends_with(" --- FAILED");
        }
    }

    pub(super) fn ignored(&self) -> u64 {
        self.ignored
    }

    /// Whether a test failed in a binary that never got to its summary. Cargo reports success
    /// there if another test called `process::exit(0)`.
    pub(super) fn hid_a_failure(&self) -> bool {
        self.hid_a_failure || self.has_open_failure
    }
}
