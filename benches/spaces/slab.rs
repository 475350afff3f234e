//! Spaces for a data structure: slab's `Slab`.

use slab::Slab;
use utfallsrum::{hit, outcome_spaces};

outcome_spaces! {
    fn = Slab::insert(self, value), classes(
        appends = self.vacant_key() == self.len() => old(self.len()),
        reuses  = else => |key| *key == old(self.vacant_key()) && self.len() == old(self.len()) + 1,
    );
    fn = Slab::try_remove(self, key), classes(
        present = self.contains(key) => matches Some(_) if !self.contains(key) && self.len() == old(self.len()) - 1,
        absent  = else => matches None if self.len() == old(self.len()),
    );
    fn = Slab::reserve(self, additional), classes(
        enough = self.capacity() - self.len() >= additional => |_| self.capacity() == old(self.capacity()),
        grows  = else => |_| self.capacity() >= self.len() + additional,
    );
    fn = Slab::compact(self, rekey), classes(
        dense = (0..self.len()).all(|key| self.contains(key)) => |_| contents(self) == old(contents(self)),
        holes = else => |_| self.len() == old(self.len()),
        // This class came with `further_hits`.
        unwinds = _ => panics "no new key",
    )
}

/// A slab with each letter at its index, and a vacant entry for each `_`.
fn slab(letters: &str) -> Slab<char> {
    let mut slab: Slab<char> = letters.chars().enumerate().collect();
    slab.retain(|_, letter| *letter != '_');
    slab
}

/// The reverse of [`slab`], up to the last letter.
fn contents(slab: &Slab<char>) -> String {
    let end = slab.iter().last().map_or(0, |(key, _)| key + 1);
    (0..end).map(|key| slab.get(key).unwrap_or(&'_')).collect()
}

#[test]
fn first_hits() {
    let mut letters = slab("ab");
    hit!(appends, letters.insert('c'));
    hit!(present, letters.try_remove(0) == Some('a'));
    hit!(absent, letters.try_remove(9));
    hit!(reuses, letters.insert('d') == 0 && contents(&letters) == "dbc");

    let mut letters = Slab::<char>::with_capacity(4);
    hit!(enough, letters.reserve(2));
    hit!(grows, letters.reserve(10));

    let mut letters = slab("ab");
    hit!(dense, letters.compact(|_, _, _| true));
    let mut letters = slab("_bc");
    hit!(holes, {
        letters.compact(|_, _, _| true);
        contents(&letters) == "cb"
    });
}

#[test]
fn further_hits() {
    hit!(absent, slab("a_c").try_remove(1));

    let mut letters = slab("a_c_");
    hit!(holes, {
        letters.compact(|_, _, _| true);
        contents(&letters) == "ac"
    });
    // A refused move leaves the entries where they are, and the holes ready for use.
    for (before, vacant) in [("a__d", 1), ("_b", 0)] {
        let mut letters = slab(before);
        hit!(holes, {
            letters.compact(|_, _, _| false);
            contents(&letters) == before && letters.vacant_key() == vacant
        });
    }
    let mut letters = slab("a_c");
    hit!(unwinds, letters.compact(|_, _, _| panic!("no new key")));
}
