//! What the history of the sources says was renamed.

use std::collections::HashMap;

use crate::gate::SurfaceKey;

/// The renames that the history of the sources shows. Keys alone cannot tell a renamed function
/// from a new one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Renames {
    /// By the file and line of a function's name, the name that it had.
    pub functions: HashMap<String, String>,
    /// By the name of a type or trait, the name that it had.
    pub types: HashMap<String, String>,
    /// The old and the new path of each module, without its crate.
    pub modules: Vec<(String, String)>,
    /// By the name that a function, type, trait or module had, the name that it has.
    pub names: HashMap<String, String>,
}

impl Renames {
    /// The id that the surface at `place` had.
    pub(super) fn former(&self, id: &str, place: &str) -> String {
        let id = replace_names(id, |name| self.types.get(name).map(String::as_str));
        match (id.rsplit_once("::"), self.functions.get(place)) {
            (Some((parent, _)), Some(name)) => format!("{parent}::{name}"),
            _ => id,
        }
    }

    /// The source text of a branch, with what it names as that is called now.
    pub(super) fn current_code(&self, code: &str) -> String {
        replace_names(code, |name| self.names.get(name).map(String::as_str))
    }

    /// A pattern with the modules and types that it names as they are called now.
    pub(super) fn current(&self, pattern: &SurfaceKey) -> SurfaceKey {
        let renamed = |name: &str| self.types.iter().find(|(_, old)| *old == name);
        let mut id = replace_names(&pattern.id, |name| renamed(name).map(|(new, _)| &**new));
        let named = (self.modules.iter()).filter(|(old, _)| id.contains(&format!("::{old}::")));
        if let Some((old, new)) = named.max_by_key(|(old, _)| old.len()) {
            id = id.replacen(&format!("::{old}::"), &format!("::{new}::"), 1);
        }
        SurfaceKey {
            id,
            ..pattern.clone()
        }
    }
}

fn replace_names<'a>(text: &'a str, new: impl Fn(&str) -> Option<&'a str>) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = text.split_inclusive(|c| !is_in_name(c)).flat_map(|piece| {
        let (name, rest) = piece.split_at(piece.trim_end_matches(|c| !is_in_name(c)).len());
        [new(name).unwrap_or(name), rest]
    });
    pieces.collect()
}
