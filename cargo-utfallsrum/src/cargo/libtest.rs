//! Reads what libtest prints, for what an exit status leaves out.

use std::mem;

use serde::Deserialize;

/// How much of a line's end is kept. All that we look for is shorter.
const LONGEST_LINE: usize = 4096;

/// Follows output in any of libtest's formats.
///
/// A binary first announces `running 3 tests`, and ends with a summary such as `test result: ok.
/// 2 passed; 0 failed; 1 ignored; ...`. A test may start another test binary that prints the same
/// in between, so only a summary of as many tests as were first announced counts as the end.
#[derive(Debug, Default)]
pub(super) struct Transcript {
    line: Vec<u8>,
    /// The number of tests in the first announcement.
    pub(super) announced: Option<u64>,
    /// The summary that ends the first announcement.
    pub(super) end: Option<Summary>,
    /// The sum of the ignored tests in all summaries.
    pub(super) ignored: u64,
    /// The failed tests that all summaries list.
    pub(super) failed: Vec<String>,
    /// The failed tests that the last summary lists.
    pub(super) last_failed: Vec<String>,
    /// The failed tests of the summary that is still to come.
    listed: Vec<String>,
    is_listing: bool,
}

/// The counts of a summary.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(super) struct Summary {
    passed: u32,
    pub(super) failed: u32,
    ignored: u32,
    measured: u32,
    pub(super) filtered_out: u32,
}

impl Transcript {
    pub(super) fn read(&mut self, bytes: &[u8]) {
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(line);
            self.line
                .drain(..self.line.len().saturating_sub(LONGEST_LINE));
            if line.ends_with(b"\n") {
                let line = anstream::adapter::strip_bytes(&self.line).into_vec();
                self.read_line(String::from_utf8_lossy(&line).trim_end());
                self.line.clear();
            }
        }
    }

    fn read_line(&mut self, line: &str) {
        self.announced = self.announced.or_else(|| announcement(line));
        self.note_failed_test(line);
        if let Some(summary) = Summary::in_json(line).or_else(|| Summary::in_text(line)) {
            self.ignored = self.ignored.saturating_add(summary.ignored.into());
            let mut listed = mem::take(&mut self.listed);
            // Any more than it counts are from what a test printed.
            listed.drain(..listed.len().saturating_sub(summary.failed as usize));
            self.failed.extend(listed.iter().cloned());
            self.last_failed = listed;
            let counts = [
                summary.passed,
                summary.failed,
                summary.ignored,
                summary.measured,
            ];
            if self.announced == Some(counts.map(u64::from).iter().sum()) {
                self.end = Some(summary);
            }
        } else if line.ends_with("</testsuites>") {
            // The JUnit format announces nothing, and is printed at the end.
            self.end = Some(Summary::default());
        }
    }

    /// In text, the names stand indented under the last `failures:` before the summary.
    fn note_failed_test(&mut self, line: &str) {
        match line.strip_prefix("    ") {
            Some(name) if self.is_listing => self.listed.push(name.to_owned()),
            _ => self.is_listing = line == "failures:",
        }
        self.listed.extend(failed_in_json(line));
    }
}

fn failed_in_json(line: &str) -> Option<String> {
    // Only the event's start is parsed, since the test's output follows.
    let (_, event) = line.split_once(r#"{ "type": "test", "name": "#)?;
    let (name, _) = event.split_once(r#", "event": "failed""#)?;
    serde_json::from_str(name).ok()
}

fn announcement(line: &str) -> Option<u64> {
    if let Some(rest) = line.strip_prefix("running ") {
        return rest.split_once(" test")?.0.parse().ok();
    }
    let event: serde_json::Value = serde_json::from_str(suite_event(line)?).ok()?;
    event["test_count"].as_u64()
}

/// In the JSON format, an event about the whole binary. A test's own output may precede it.
fn suite_event(line: &str) -> Option<&str> {
    Some(&line[line.rfind(r#"{ "type": "suite""#)?..])
}

impl Summary {
    fn in_json(line: &str) -> Option<Self> {
        serde_json::from_str(suite_event(line)?).ok()
    }

    /// Libtest prints the counts in one write, but `test result: ` in another. A thread that a test
    /// left running may print in between, so only the counts are looked for.
    fn in_text(line: &str) -> Option<Self> {
        let count = |word| line.rsplit_once(word)?.0.rsplit(' ').next()?.parse().ok();
        Some(Self {
            passed: count(" passed; ")?,
            failed: count(" failed; ")?,
            ignored: count(" ignored; ")?,
            measured: count(" measured; ").unwrap_or(0),
            filtered_out: count(" filtered out")?,
        })
    }
}
