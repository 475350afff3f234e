//! Recognises renames in a diff. Only a change that does nothing else counts as one, so that a new
//! function in the place of a deleted one never inherits its excuse.

use std::collections::HashSet;

use utfallsrum_core::gate::Renames;

use super::diff::{Diff, Hunk};

/// The keywords before the names that keys and branches are made of.
const KEYWORDS: [&str; 7] = ["fn", "struct", "enum", "union", "trait", "type", "mod"];

impl Diff {
    pub(crate) fn add_renames(&self, renames: &mut Renames) {
        let hunks = Vec::from_iter(self.hunks.iter().filter_map(Aligned::of));
        // A signature may name a type that another hunk renames.
        let declared = hunks.iter().flat_map(Aligned::declarations);
        let declared: HashSet<_> = declared.map(|(_, old, new)| (old, new.text)).collect();
        let is_explained = |(old, new): &(Token<'_>, Token<'_>)| {
            old.text == new.text || declared.contains(&(old.text, new.text))
        };
        for aligned in hunks.iter().filter(|it| it.pairs.iter().all(is_explained)) {
            aligned.add_to(renames);
        }
        let modules = (self.moved.iter()).filter_map(|(old, new)| module(old).zip(module(new)));
        renames.modules.extend(modules);
    }
}

/// A hunk that has as many tokens as it had, each beside the one that it replaces.
struct Aligned<'a> {
    hunk: &'a Hunk,
    pairs: Vec<(Token<'a>, Token<'a>)>,
}

impl<'a> Aligned<'a> {
    fn of(hunk: &'a Hunk) -> Option<Self> {
        let (old, new) = (tokens(&hunk.removed), tokens(&hunk.added));
        (old.len() == new.len()).then(|| Self {
            hunk,
            pairs: old.into_iter().zip(new).collect(),
        })
    }

    /// The keyword, the old name and the new name of each declaration whose name has changed.
    fn declarations(&self) -> impl Iterator<Item = (&'a str, &'a str, &Token<'a>)> {
        let pairs = self.pairs.iter().zip(self.pairs.iter().skip(1));
        pairs
            .map(|((keyword, _), (old, new))| (keyword.text, old.text, new))
            .filter(|(keyword, old, new)| KEYWORDS.contains(keyword) && *old != new.text)
    }

    fn add_to(&self, renames: &mut Renames) {
        for (keyword, old, new) in self.declarations() {
            let place = format!("{}:{}", self.hunk.file, self.hunk.line + new.line);
            let (old, new) = (old.to_owned(), new.text.to_owned());
            renames.names.entry(old.clone()).or_insert(new.clone());
            match keyword {
                "fn" => _ = renames.functions.entry(place).or_insert(old),
                "mod" => renames.modules.push((old, new)),
                _ => _ = renames.types.entry(new).or_insert(old),
            }
        }
    }
}

/// A name, or any other character.
struct Token<'a> {
    text: &'a str,
    /// From 0, within its hunk.
    line: u32,
}

/// The tokens of some lines, without line comments. Commas are left out too, since rustfmt adds one
/// where a longer name makes it break a signature.
fn tokens(lines: &[String]) -> Vec<Token<'_>> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for (line, text) in (0..)
        .zip(lines)
        .filter(|(_, it)| !it.trim_start().starts_with("//"))
    {
        let pieces = text.split_inclusive(|c| !is_in_name(c));
        let pieces = pieces.map(|it| it.split_at(it.trim_end_matches(|c| !is_in_name(c)).len()));
        let texts = pieces
            .flat_map(<[&str; 2]>::from)
            .filter(|it| !matches!(it.trim(), "" | ","));
        tokens.extend(texts.map(|text| Token { text, line }));
    }
    tokens
}

/// Turns `app/src/net/frame.rs` and `src/net/frame/mod.rs` into `net::frame`.
fn module(file: &str) -> Option<String> {
    let mut names = Vec::from_iter(file.strip_suffix(".rs")?.split('/'));
    names.pop_if(|last| *last == "mod");
    let start = names.iter().rposition(|name| *name == "src")? + 1;
    Some(names[start..].join("::"))
}
