//! Reads the entries of an allowlist, and reports anything unknown as an error.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use toml_edit::{Datetime, Item, TableLike, Value};
use utfallsrum_core::gate::{Date, Excuse, SurfaceKey};

use super::{EntrySpans, Layout};
use crate::toml_file::TomlFile;

const ALLOW: &str = "allow";
const FIELDS: [&str; 5] = ["key", "reason", "until", "branch", "may-run"];
const SHAPE: &str = "each entry is an `[[allow]]` table with a `key` and a `reason`";

pub(super) fn entries(file: &TomlFile) -> Result<(Vec<Excuse>, Layout)> {
    let document = file.parse()?;
    let key_span = |name| document.key(name).and_then(|key| key.span());
    if let Some((name, _)) = document.iter().find(|(name, _)| *name != ALLOW) {
        return Err(file.error(key_span(name), format!("unexpected `{name}`; {SHAPE}")));
    }

    let mut layout = Layout::default();
    let mut tables: Vec<(&dyn TableLike, _)> = Vec::new();
    match document.get(ALLOW) {
        None => {}
        Some(Item::ArrayOfTables(array)) => {
            tables.extend(array.iter().map(|table| (table as _, table.span())));
        }
        Some(Item::Value(Value::Array(array))) => {
            layout.array_end = array.span().map(|span| span.end - 1);
            for value in array {
                let table = value.as_inline_table();
                let table = table.ok_or_else(|| file.error(value.span(), SHAPE))?;
                tables.push((table, value.span()));
            }
        }
        Some(_) => return Err(file.error(key_span(ALLOW), SHAPE)),
    }

    let mut excuses = Vec::new();
    let mut lines = HashMap::new();
    for (table, span) in tables {
        let (excuse, spans) = Entry { file, table, span }.read()?;
        if let Some(first) = lines.insert((excuse.key.clone(), excuse.branch.clone()), excuse.line)
        {
            let branch = excuse
                .branch
                .map(|_| " with the same `branch`")
                .unwrap_or_default();
            let message = format!(
                "duplicate key `{}`{branch}, first on line {first}",
                excuse.key
            );
            return Err(file.error(Some(spans.key), message));
        }
        excuses.push(excuse);
        layout.entries.push(spans);
    }
    Ok((excuses, layout))
}

struct Entry<'a> {
    file: &'a TomlFile,
    table: &'a dyn TableLike,
    span: Option<Range<usize>>,
}

impl Entry<'_> {
    fn read(&self) -> Result<(Excuse, EntrySpans)> {
        let mut whole = self.span.clone().unwrap_or_default();
        for (name, item) in self.table.iter() {
            if !FIELDS.contains(&name) {
                let span = self.table.key(name).and_then(|key| key.span());
                let message = format!(
                    "unknown field `{name}`, expected `key`, `reason` or one of \
                     `until`, `branch` and `may-run`"
                );
                return Err(self.file.error(span, message));
            }
            whole.end = whole.end.max(item.span().unwrap_or_default().end);
        }
        let (written, key) = self.text("key")?;
        let parsed = SurfaceKey::parse_or_function(written);
        let branch = self.table.contains_key("branch");
        let (code, branch) = branch.then(|| self.text("branch")).transpose()?.unzip();
        let excuse = Excuse {
            key: parsed.map_err(|error| self.file.error(Some(key.clone()), error))?,
            reason: self.text("reason")?.0.to_owned(),
            branch: code.map(str::to_owned),
            until: self.until()?,
            may_run: self.may_run()?,
            line: self.file.line(key.start),
        };
        Ok((excuse, EntrySpans { whole, key, branch }))
    }

    fn text(&self, field: &str) -> Result<(&str, Range<usize>)> {
        let Some(item) = self.table.get(field) else {
            let message = format!("this entry has no `{field}`");
            return Err(self.file.error(self.span.clone(), message));
        };
        let fault = match item.as_str().map(str::trim) {
            Some("") => "is blank",
            Some(text) => return Ok((text, item.span().unwrap_or_default())),
            None => "must be a string",
        };
        Err(self.file.error(item.span(), format!("`{field}` {fault}")))
    }

    fn may_run(&self) -> Result<bool> {
        let Some(item) = self.table.get("may-run") else {
            return Ok(false);
        };
        let message = "`may-run` must be true or false, without quotes";
        (item.as_bool()).ok_or_else(|| self.file.error(item.span(), message))
    }

    fn until(&self) -> Result<Option<Date>> {
        let Some(item) = self.table.get("until") else {
            return Ok(None);
        };
        let quoted = || item.as_str()?.trim().parse::<Datetime>().ok();
        match item.as_datetime().copied().or_else(quoted) {
            Some(Datetime {
                date: Some(date),
                time: None,
                ..
            }) => Ok(Some(Date {
                year: date.year.try_into()?,
                month: date.month.try_into()?,
                day: date.day.try_into()?,
            })),
            _ => {
                let message = "`until` must be a day, written like 2027-06-01";
                Err(self.file.error(item.span(), message))
            }
        }
    }
}
