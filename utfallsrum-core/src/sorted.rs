//! Keeps a `Vec` in order. Each instance of std's sorts or of a `BTreeMap` adds a noticeable part to
//! users' build time, and these lists are short.

use std::cmp::Ordering;

/// Where `item` is in `list`, which is in that `order`, or else where it belongs.
pub(crate) fn find<T>(list: &[T], item: &T, order: fn(&T, &T) -> Ordering) -> Result<usize, usize> {
    list.binary_search_by(|known| order(known, item))
}

/// Puts `item` in its place in `list`, which is in that `order`, unless an equal one is there.
/// Returns whether it was new.
pub fn insert<T>(list: &mut Vec<T>, item: T, order: fn(&T, &T) -> Ordering) -> bool {
    let place = find(list, &item, order);
    if let Err(at) = place {
        list.insert(at, item);
    }
    place.is_err()
}
