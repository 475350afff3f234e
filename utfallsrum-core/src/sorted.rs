//! Keeps a `Vec` in order. Each instance of std's sorts or of a `BTreeMap` adds a noticeable part to
//! users' build time, and these lists are short.

use std::cmp::Ordering;

/// Puts `item` in its place in `list`, which is in that `order`, unless an equal one is there.
pub fn insert<T>(list: &mut Vec<T>, item: T, order: fn(&T, &T) -> Ordering) {
    if let Err(at) = list.binary_search_by(|known| order(known, &item)) {
        list.insert(at, item);
    }
}
