//! Recognises renames in a diff. Only a change that does nothing else counts as one, so that a new
//! function in the place of a deleted one never inherits its excuse.

use std::collections::HashMap;

use utfallsrum_core::gate::Renames;

use super::diff::{Diff, Hunk};

impl Diff {
    pub(crate) fn add_renames(&self, renames: &mut Renames) {
        self.hunks
            .iter()
            .for_each(|hunk| _ = add_renamed_items(hunk, renames));
        let modules = (self.moved.iter()).filter_map(|(old, new)| module(old).zip(module(new)));
        renames.modules.extend(modules);
    }
}

/// Notes the items whose declarations a hunk renames. It gives `None` if the hunk does more than
/// replace the names that it declares.
fn add_renamed_items(hunk: &Hunk, renames: &mut Renames) -> Option<()> {
    let (old, new) = (tokens(&hunk.removed), tokens(&hunk.added));
    (old.len() == new.len()).then_some(())?;
    let pairs = || old.iter().zip(&new);
    let declared = pairs()
        .zip(pairs().skip(1))
        .filter(|((keyword, _), (old, new))| {
            ["fn", "struct", "enum", "union", "trait", "type", "mod"].contains(&keyword.text)
                && old.text != new.text
        });
    let declared =
        Vec::from_iter(declared.map(|((keyword, _), (old, new))| (keyword.text, old.text, new)));
    let names: HashMap<_, _> = declared
        .iter()
        .map(|(_, old, new)| (*old, new.text))
        .collect();
    let is_explained = |(old, new): (&Token<'_>, &Token<'_>)| {
        old.text == new.text || names.get(old.text) == Some(&new.text)
    };
    pairs().all(is_explained).then_some(())?;
    for (keyword, old, new) in declared {
        let place = format!("{}:{}", hunk.file, hunk.line + new.line);
        match keyword {
            "fn" => {
                _ = renames
                    .functions
                    .entry(place)
                    .or_insert_with(|| old.to_owned())
            }
            "mod" => {}
            _ => {
                _ = renames
                    .types
                    .entry(new.text.to_owned())
                    .or_insert_with(|| old.to_owned())
            }
        }
    }
    Some(())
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
