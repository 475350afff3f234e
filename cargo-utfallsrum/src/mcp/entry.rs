//! Measures the entries of a report's lists, and makes each small enough for a reply.

use std::mem;

use serde_json::{Map, Value};

/// How many bytes a value adds to a reply, which holds it twice: as JSON, and as the text of that.
pub(super) fn size(value: &Value) -> usize {
    let json = value.to_string();
    let escapes = json.bytes().filter(|byte| b"\"\\".contains(byte)).count();
    2 * (json.len() + ",".len()) + escapes
}

/// Shortens the longest texts and lists in a value, until it has at most this size.
pub(super) fn shortened(mut value: Value, most: usize) -> Value {
    let mut length = most;
    while size(&value) > most && length > 0 {
        length /= 2;
        shorten(&mut value, length);
    }
    value
}

fn shorten(value: &mut Value, length: usize) {
    /// No name of a variant is as long, so those stay whole.
    const SHORTEST_TEXT: usize = 32;
    match value {
        Value::String(text) if text.len() > length.max(SHORTEST_TEXT) => {
            text.truncate(text.floor_char_boundary(length.max(SHORTEST_TEXT)));
            text.push('…');
        }
        Value::Array(items) => {
            // Some lists are pairs by their schema.
            items.truncate((length / SHORTEST_TEXT).max(2));
            items.iter_mut().for_each(|item| shorten(item, length));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| shorten(field, length)),
        _ => {}
    }
}

/// Splits a space into parts of at most this size. Each has the space's name and counts, and a
/// share of its lists, such as `classes` and `branches.untaken`.
pub(super) fn parts(mut space: Value, most: usize) -> Vec<Value> {
    if size(&space) <= most {
        return vec![space];
    }
    let mut items = Vec::new();
    if let Some(fields) = space.as_object_mut() {
        take_lists(fields, "", &mut items);
    }
    let bare = shortened(space, most / 2);
    let (mut parts, mut part, mut used) = (Vec::new(), bare.clone(), size(&bare));
    for (pointer, item) in items {
        let item = shortened(item, most / 2);
        if used + size(&item) > most {
            parts.push(mem::replace(&mut part, bare.clone()));
            used = size(&bare);
        }
        used += size(&item);
        if let Some(Value::Array(list)) = part.pointer_mut(&pointer) {
            list.push(item);
        }
    }
    parts.push(part);
    parts
}

/// Empties the lists in an object, and gives each item with the JSON pointer of its list.
fn take_lists(fields: &mut Map<String, Value>, path: &str, items: &mut Vec<(String, Value)>) {
    for (name, field) in fields {
        let path = format!("{path}/{name}");
        match field {
            Value::Array(list) => items.extend(list.drain(..).map(|item| (path.clone(), item))),
            Value::Object(fields) => take_lists(fields, &path, items),
            _ => {}
        }
    }
}

/// Every `place` in a value, however deep, and each of every `places`.
pub(super) fn places(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(places).collect(),
        Value::Object(fields) => {
            let listed = value["places"].as_array().into_iter().flatten();
            let own = listed.chain(fields.get("place")).filter_map(Value::as_str);
            own.chain(fields.values().flat_map(places)).collect()
        }
        _ => Vec::new(),
    }
}
