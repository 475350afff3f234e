//! Compares the ids of two keys.

use crate::gate::SurfaceKey;

/// A key, with its id split into names: `demo`, `<Size as From<u8>>` and `from`.
pub(super) struct Path<'a> {
    pub(super) key: &'a SurfaceKey,
    pub(super) names: Vec<&'a str>,
}

impl<'a> Path<'a> {
    pub(super) fn of(key: &'a SurfaceKey, id: &'a str) -> Self {
        let mut depth = 0;
        let names = id.split(|c| {
            depth += i32::from(c == '<') - i32::from(c == '>' && depth > 0);
            depth == 0 && SEPARATORS.contains(&c)
        });
        let names = names.filter(|name| !name.is_empty()).collect();
        Self { key, names }
    }

    /// The function's own name, after its type if it is a method. Modules are in lower case.
    fn item(&self) -> &[&str] {
        let is_type = |name: &str| !name.starts_with(|c: char| c.is_lowercase() || c == '_');
        let is_method = matches!(self.names[..], [.., parent, _] if is_type(parent));
        &self.names[self.names.len().saturating_sub(1 + usize::from(is_method))..]
    }

    /// Its last name and, for a method, the bare name of its type and trait. A key can only mean a
    /// surface of its own family.
    pub(super) fn family(&self) -> (&'a str, Option<String>) {
        let name = self.names.last().copied().unwrap_or_default();
        match self.item() {
            [parent, _] => {
                let parent = without_arguments(parent);
                (
                    name,
                    Some(pieces(&parent).into_iter().map(last_name).collect()),
                )
            }
            _ => (name, None),
        }
    }

    pub(super) fn may_be(&self, new: &Path<'_>) -> bool {
        let (ours, theirs) = (self.key, new.key);
        (&ours.kind, &ours.mode) == (&theirs.kind, &theirs.mode)
            && (self.is_same_item(new) || self.abbreviates(new) || self.is_respelt_as(new))
    }

    pub(super) fn is_same_item(&self, new: &Path<'_>) -> bool {
        self.key.is_function() && self.item() == new.item()
    }

    pub(super) fn abbreviates(&self, new: &Path<'_>) -> bool {
        new.names.ends_with(&self.names)
    }

    /// An id gains or loses generic arguments when a second impl comes or goes. Those may be
    /// written in several ways too.
    fn is_respelt_as(&self, new: &Path<'_>) -> bool {
        match (self.item(), new.item()) {
            ([old, _], [new, _]) => {
                are_alike(old, new)
                    || are_alike(&without_arguments(old), new)
                    || are_alike(old, &without_arguments(new))
            }
            _ => false,
        }
    }
}

/// What stands between the names of a path, a command or a gRPC method.
const SEPARATORS: [char; 4] = [':', ' ', '.', '/'];

pub(super) fn last_name(id: &str) -> &str {
    id.rsplit(SEPARATORS).next().unwrap_or(id)
}

/// Splits the name of an impl into paths and punctuation, without its lifetimes.
fn pieces(name: &str) -> Vec<&str> {
    let is_in_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | '\'' | ':');
    let split = name.split_inclusive(|c| !is_in_path(c));
    let split = split.map(|it| it.split_at(it.trim_end_matches(|c| !is_in_path(c)).len()));
    let mut pieces = Vec::new();
    for piece in split.flat_map(<[&str; 2]>::from) {
        match piece {
            "" | " " | "," => {}
            ">" if pieces.last() == Some(&"<") => _ = pieces.pop(),
            _ if piece.starts_with('\'') => {}
            _ => pieces.push(piece),
        }
    }
    pieces
}

/// Whether two names differ only in lifetimes, and in how much of each path they spell out:
/// `From<&'a io::Error>` is like `From<&Error>`, but not like `From<&fmt::Error>`.
fn are_alike(ours: &str, theirs: &str) -> bool {
    let (ours, theirs) = (pieces(ours), pieces(theirs));
    let is_alike = |(a, b): (&&str, &&str)| a.rsplit("::").zip(b.rsplit("::")).all(|(a, b)| a == b);
    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_alike)
}

/// Turns `<Stack<T> as From<u8>>` into `<Stack as From>`.
fn without_arguments(name: &str) -> String {
    let outermost = i32::from(name.starts_with('<'));
    let mut depth = 0;
    let is_kept = |c: &char| {
        depth += i32::from(*c == '<');
        let is_kept = depth <= outermost;
        depth -= i32::from(*c == '>');
        is_kept
    };
    name.chars().filter(is_kept).collect()
}
