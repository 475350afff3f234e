//! Reads the output of `git diff --unified=0 --no-prefix`.

use utfallsrum_core::gate::ChangedLines;

/// How the Rust files differ from a commit.
#[derive(Debug, Default)]
pub(crate) struct Diff {
    pub(super) hunks: Vec<Hunk>,
    /// The old and the new path of each file that has moved.
    pub(super) moved: Vec<(String, String)>,
}

/// Adjacent lines that replace others.
#[derive(Debug)]
pub(super) struct Hunk {
    pub file: String,
    /// The number of the first added line, or if there is none, of the line after the removed ones.
    pub line: u32,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl Diff {
    pub(super) fn parse(text: &str) -> Self {
        let mut diff = Self::default();
        let (mut file, mut in_header) = (String::new(), true);
        for line in text.lines() {
            if line.starts_with("diff ") {
                in_header = true;
            } else if let Some(ranges) = line.strip_prefix("@@ ") {
                in_header = false;
                let (file, removed, added) = (file.clone(), Vec::new(), Vec::new());
                let line = first_line(ranges).unwrap_or(1);
                diff.hunks.push(Hunk {
                    file,
                    line,
                    removed,
                    added,
                });
            } else if in_header {
                if let Some(name) = line
                    .strip_prefix("+++ ")
                    .or(line.strip_prefix("rename from "))
                {
                    file = unquoted(name);
                } else if let Some(name) = line.strip_prefix("rename to ") {
                    diff.moved.push((file.clone(), unquoted(name)));
                }
            } else if let Some(hunk) = diff.hunks.last_mut() {
                hunk.removed
                    .extend(line.strip_prefix('-').map(str::to_owned));
                hunk.added.extend(line.strip_prefix('+').map(str::to_owned));
            }
        }
        diff
    }

    pub(crate) fn changed_lines(&self) -> ChangedLines {
        let mut changed = ChangedLines::new();
        for hunk in &self.hunks {
            let last = (hunk.line + hunk.added.len() as u32).saturating_sub(1);
            changed
                .entry(hunk.file.clone())
                .or_default()
                .push(hunk.line..=last);
        }
        changed
    }
}

/// Reads `-3,2 +4,0 @@`. Where no line was added, git gives the line before the removed ones.
fn first_line(ranges: &str) -> Option<u32> {
    let added = ranges.split(' ').nth(1)?;
    let (line, count) = added.split_once(',').unwrap_or((added, "1"));
    Some(line.parse::<u32>().ok()? + u32::from(count == "0"))
}

/// Git ends a name that has a space with a tab, and quotes one that has a `"` or a `\`.
fn unquoted(name: &str) -> String {
    let name = name.trim_end_matches('\t');
    serde_json::from_str(name).unwrap_or_else(|_| name.to_owned())
}
