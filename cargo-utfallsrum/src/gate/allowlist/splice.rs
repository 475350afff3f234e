//! Applies a plan to the allowlist's text. It edits the text and not a `toml_edit` document,
//! which would change line ends when printed, and drop the comments above a removed entry. Such a
//! comment may be the heading of a whole group.

use std::ops::Range;

use toml_edit::Value;

use super::plan::{Addition, Fate, Plan};
use super::{EntrySpans, Layout};
use crate::toml_file::TomlFile;

const PREAMBLE: &str = "\
# Surfaces that may ship uncovered. Give each its real reason, and delete it once it is covered.
# `until = 2030-01-31` makes an entry expire after that day.
";

pub(super) fn apply(plan: &Plan, file: &TomlFile, layout: &Layout) -> String {
    let first_line = file.text.split_inclusive('\n').next().unwrap_or_default();
    let is_crlf = first_line.ends_with("\r\n");
    let mut splice = Splice {
        file,
        copied: 0,
        new: String::new(),
        line_end: if is_crlf { "\r\n" } else { "\n" },
    };
    match layout.array_end {
        None => splice.tables(plan, layout),
        Some(end) => splice.array(plan, layout, end),
    }
    splice.copy_to(file.text.len());
    splice.new
}

/// Builds the new text in one pass over the old.
struct Splice<'a> {
    file: &'a TomlFile,
    /// The old text before this offset has been copied or replaced.
    copied: usize,
    new: String,
    line_end: &'static str,
}

impl Splice<'_> {
    fn tables(&mut self, plan: &Plan, layout: &Layout) {
        for (fate, spans) in plan.fates.iter().zip(&layout.entries) {
            self.follow(fate, spans);
            if *fate == Fate::Remove {
                self.replace(&self.file.lines_around(&spans.whole), "");
                self.close_up();
            }
        }
        self.copy_to(self.file.text.len());
        if self.file.text.is_empty() && !plan.additions.is_empty() {
            self.push(PREAMBLE);
        }
        for addition in &plan.additions {
            self.end_line();
            if self.blank_last_line().is_none() {
                self.push("\n");
            }
            self.push(&format!("[[allow]]\n{}\n", fields(addition).join("\n")));
        }
    }

    fn array(&mut self, plan: &Plan, layout: &Layout, end: usize) {
        let nexts = layout.entries.iter().skip(1).map(|next| next.whole.start);
        let entries = layout.entries.iter().zip(nexts.chain([end]));
        for (fate, (spans, next)) in plan.fates.iter().zip(entries) {
            let comma = self.comma_within(spans.whole.end..next);
            self.follow(fate, spans);
            if *fate == Fate::Remove {
                self.remove_element(&spans.whole, comma);
            } else if comma.is_none() && !plan.additions.is_empty() {
                self.replace(&(spans.whole.end..spans.whole.end), ",");
            }
        }
        self.copy_to(end);
        for addition in &plan.additions {
            self.end_line();
            self.push(&format!("    {{ {} }},\n", fields(addition).join(", ")));
        }
    }

    fn follow(&mut self, fate: &Fate, spans: &EntrySpans) {
        let Fate::Follow { key, branch } = fate else {
            return;
        };
        let mut edits = Vec::from_iter(key.as_ref().map(|key| (&spans.key, quoted(key))));
        edits.extend(spans.branch.as_ref().zip(branch.as_ref().map(quoted)));
        edits.sort_by_key(|(span, _)| span.start);
        for (span, value) in edits {
            self.replace(span, &value);
        }
    }

    /// Removes an inline table and its comma. If nothing else is on its lines, they go too.
    fn remove_element(&mut self, element: &Range<usize>, comma: Option<usize>) {
        let text = &self.file.text;
        let lines = self.file.lines_around(element);
        let after = text[element.end..lines.end].trim_start_matches([' ', '\t', ',']);
        let alone = text[lines.start..element.start].trim_start().is_empty()
            && after.starts_with(['#', '\r', '\n']);
        self.replace(if alone { &lines } else { element }, "");
        if let Some(comma) = comma.filter(|comma| *comma >= self.copied) {
            self.replace(&(comma..comma + 1), "");
        }
    }

    /// Finds the comma between two elements. Only white space and comments can be there with it.
    fn comma_within(&self, between: Range<usize>) -> Option<usize> {
        let mut in_comment = false;
        let found = self.file.text[between.clone()].find(|c| {
            in_comment = (in_comment || c == '#') && c != '\n';
            c == ',' && !in_comment
        });
        found.map(|at| between.start + at)
    }

    /// Drops the blank line that set a removed table apart.
    fn close_up(&mut self) {
        let Some(start) = self.blank_last_line() else {
            return;
        };
        match self.file.text[self.copied..].split_inclusive('\n').next() {
            Some(next) if next.trim().is_empty() => self.copied += next.len(),
            Some(_) => {}
            None => self.new.truncate(start),
        }
    }

    /// Where the new text's last line starts, if that line is blank.
    fn blank_last_line(&self) -> Option<usize> {
        let text = self.new.trim_start_matches('\u{feff}');
        let last = text.split_inclusive('\n').next_back().unwrap_or_default();
        (last.trim().is_empty()).then(|| self.new.len() - last.len())
    }

    fn end_line(&mut self) {
        if !self.new.is_empty() && !self.new.ends_with('\n') {
            self.push("\n");
        }
    }

    fn replace(&mut self, old: &Range<usize>, with: &str) {
        self.copy_to(old.start);
        self.push(with);
        self.copied = old.end;
    }

    fn copy_to(&mut self, offset: usize) {
        self.new.push_str(&self.file.text[self.copied..offset]);
        self.copied = offset;
    }

    fn push(&mut self, text: &str) {
        self.new.push_str(&text.replace('\n', self.line_end));
    }
}

fn fields(addition: &Addition) -> Vec<String> {
    let fields = [
        Some(format!("key = {}", quoted(&addition.key))),
        (addition.branch.as_ref()).map(|code| format!("branch = {}", quoted(code))),
        Some(format!("reason = {}", quoted(&addition.reason))),
    ];
    fields.into_iter().flatten().collect()
}

fn quoted(text: &impl ToString) -> String {
    Value::from(text.to_string()).to_string()
}
