//! Cuts the JSON of a report into pages that fit an agent's context.
//!
//! A page has the shape of the whole report: all its counts, and the next entries of each list.

use std::collections::BTreeMap;
use std::mem;
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::handler::server::common::schema_for_output;
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::entry::{parts, places, shortened, size};
use crate::digest;

/// The most bytes of a page's entries. With [`MOST_OTHER`] for its other fields and as much for a
/// message, a reply stays below 32,000.
const MOST_ENTRIES: usize = 25_000;
pub(super) const MOST_OTHER: usize = 2_000;
const LARGEST_ENTRY: usize = 10_000;

const DEFAULT_LIMIT: usize = 50;

/// Each list that has a twin with only the keys of its entries, and that twin.
const KEY_LISTS: [(&str, &str); 3] = [
    ("gaps", "missing"),
    ("stale_entries", "stale"),
    ("unbuilt", "not_built"),
];

/// Which part of a report to return.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Paging {
    /// Only what is in this file or folder, such as `src/order.rs`, from the workspace root. The
    /// verdict and the counts stay those of the whole run.
    file: Option<String>,
    /// The most entries of each list. The default is 50; a reply also ends before 32 kB.
    limit: Option<NonZeroUsize>,
    /// The `next_cursor` of the reply before. Keep the other arguments the same.
    pub(super) cursor: Option<String>,
}

/// The shape of a page.
#[derive(Serialize, JsonSchema)]
struct Page<R> {
    #[serde(flatten)]
    report: R,
    omitted: BTreeMap<String, usize>,
    next_cursor: Option<String>,
}

/// One list of a report.
struct List {
    name: String,
    /// Its twin in [`KEY_LISTS`].
    keys: Option<&'static str>,
    entries: Vec<Value>,
    /// The entries of this page are `start..end`.
    start: usize,
    end: usize,
    size: usize,
}

impl List {
    fn size_of_next(&self, limit: usize) -> Option<usize> {
        let next = (self.entries.get(self.end)).filter(|_| self.end - self.start < limit)?;
        Some(size(next) + self.keys.map_or(0, |_| size(&next["key"])))
    }
}

impl Paging {
    /// The page of a report's JSON that was asked for.
    pub(super) fn cut(&self, mut report: JsonObject) -> Result<Value> {
        let mut lists = self.take_lists(&mut report);
        let stamp = stamp(&lists);
        if let Some(cursor) = &self.cursor {
            resume(&mut lists, &stamp, cursor).context(
                "this cursor belongs to another report: the sources or the arguments have changed; \
                 call again without `cursor`",
            )?;
        }
        fill(
            &mut lists,
            self.limit.map_or(DEFAULT_LIMIT, NonZeroUsize::get),
        );

        let left = lists.iter().filter(|list| list.end < list.entries.len());
        let omitted =
            BTreeMap::from_iter(left.map(|it| (it.name.clone(), it.entries.len() - it.end)));
        let next_cursor = (!omitted.is_empty())
            .then(|| (lists.iter()).fold(stamp, |cursor, list| format!("{cursor}.{}", list.end)));
        let mut report = shortened(report.into(), MOST_OTHER);
        for list in lists {
            let entries = &list.entries[list.start..list.end];
            if let Some(keys) = list.keys {
                report[keys] = entries.iter().map(|entry| entry["key"].clone()).collect();
            }
            report[list.name] = json!(entries);
        }
        Ok(serde_json::to_value(Page {
            report,
            omitted,
            next_cursor,
        })?)
    }

    fn take_lists(&self, report: &mut JsonObject) -> Vec<List> {
        report.retain(|name, _| KEY_LISTS.iter().all(|(_, keys)| keys != name));
        let mut lists = Vec::new();
        // `packages` says what the verdict is of, so every page has it.
        for (name, field) in report.iter_mut().filter(|(name, _)| *name != "packages") {
            let Value::Array(entries) = field else {
                continue;
            };
            let wanted = mem::take(entries).into_iter().filter(|it| self.wants(it));
            let entries = wanted.flat_map(|entry| match entry.get("classes") {
                Some(_) => parts(entry, LARGEST_ENTRY),
                None => vec![shortened(entry, LARGEST_ENTRY)],
            });
            lists.push(List {
                name: name.clone(),
                keys: KEY_LISTS.iter().find(|it| it.0 == name).map(|it| it.1),
                entries: entries.collect(),
                start: 0,
                end: 0,
                size: 0,
            });
        }
        lists
    }

    /// An entry with no place, such as a hint, is wanted for every file.
    fn wants(&self, entry: &Value) -> bool {
        let Some(file) = &self.file else { return true };
        let file = file.trim_start_matches("./").trim_end_matches('/');
        let is_within = |place: &&str| {
            place
                .strip_prefix(file)
                .is_some_and(|it| it.starts_with([':', '/']))
        };
        let places = places(entry);
        matches!(file, "" | ".") || places.is_empty() || places.iter().any(is_within)
    }
}

/// Tells whether a cursor is of these lists. It leaves out what two runs of the same tests differ in.
fn stamp(lists: &[List]) -> String {
    let entries = lists.iter().flat_map(|list| &list.entries);
    let names =
        entries.flat_map(|it| ["key", "function", "place", "code"].map(|name| it[name].as_str()));
    digest::of_all(names.flatten())[..8].to_owned()
}

/// A cursor is the stamp, and then how many entries of each list have been returned.
fn resume(lists: &mut [List], stamp: &str, cursor: &str) -> Option<()> {
    let mut fields = cursor.split('.');
    fields.next().filter(|it| *it == stamp)?;
    for list in lists {
        list.start = list.entries.len().min(fields.next()?.parse().ok()?);
        list.end = list.start;
    }
    fields.next().is_none().then_some(())
}

/// Gives the next turn to the list that has taken the fewest bytes, so that none crowds out another.
fn fill(lists: &mut [List], limit: usize) {
    let mut room = MOST_ENTRIES;
    loop {
        let next = lists
            .iter_mut()
            .filter_map(|list| Some((list.size_of_next(limit)?, list)));
        let fitting = next.filter(|(size, _)| *size <= room);
        let Some((size, list)) = fitting.min_by_key(|(size, list)| (list.size, *size)) else {
            return;
        };
        (list.end, list.size, room) = (list.end + 1, list.size + size, room - size);
    }
}

/// The output schema of a page. It has only names and types, since more would fill `tools/list`.
pub(super) fn schema<R: JsonSchema + 'static>() -> Arc<JsonObject> {
    let mut schema = Arc::unwrap_or_clone(schema_for_output::<Page<R>>());
    schema.values_mut().for_each(strip_details);
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name != "rows");
    }
    Arc::new(schema)
}

fn strip_details(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(strip_details),
        Value::Object(fields) => {
            // A report's own field of such a name has a schema as its value.
            let details = ["description", "format", "minimum", "default"];
            fields.retain(|name, field| field.is_object() || !details.contains(&&**name));
            fields.values_mut().for_each(strip_details);
        }
        _ => {}
    }
}
