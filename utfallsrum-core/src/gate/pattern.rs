//! Text with gaps in it: a key with `*`, or the code of a branch that was cut with `…`.

use super::SurfaceKey;

/// Literal parts, with any text between each two.
pub(super) struct Pattern(Vec<String>);

impl Pattern {
    /// The pattern that a key is, or `None` if it names one surface. The `*` of a raw pointer
    /// type, as in `<*const T as Trait>::f`, is part of a name.
    pub(super) fn of_key(key: &SurfaceKey) -> Option<Self> {
        if ![&key.kind, &key.id, &key.mode]
            .iter()
            .any(|it| it.contains('*'))
        {
            return None;
        }
        let mut parts: Vec<String> = Vec::new();
        for part in key.short().split('*') {
            let is_pointer = part.starts_with("const ") || part.starts_with("mut ");
            match parts.last_mut().filter(|_| is_pointer) {
                Some(last) => last.extend(["*", part]),
                None => parts.push(part.to_owned()),
            }
        }
        (parts.len() > 1).then_some(Self(parts))
    }

    pub(super) fn split(text: &str, gap: char) -> Self {
        Self(text.split(gap).map(str::to_owned).collect())
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = self.0.as_slice() else {
            return self.0 == [text];
        };
        let between = (text.strip_prefix(first)).and_then(|rest| rest.strip_suffix(last));
        let rest = between.and_then(|between| {
            (middle.iter()).try_fold(between, |rest, part| Some(rest.split_once(part)?.1))
        });
        rest.is_some()
    }
}

/// Values by key, to be looked up by a key or a pattern.
pub(super) struct Keyed<'a, T>(Vec<(&'a SurfaceKey, String, T)>);

impl<'a, T> Keyed<'a, T> {
    /// `sorted` is sorted by key, and has each key once.
    pub(super) fn new(sorted: impl IntoIterator<Item = (&'a SurfaceKey, T)>) -> Self {
        let entry = |(key, value): (&'a SurfaceKey, T)| (key, key.short(), value);
        Self(sorted.into_iter().map(entry).collect())
    }

    /// The keys that `written` stands for, with their values.
    pub(super) fn matching(&self, written: &SurfaceKey) -> Vec<(&'a SurfaceKey, &T)> {
        let found: Vec<_> = match Pattern::of_key(written) {
            Some(pattern) => (self.0.iter().filter(|it| pattern.matches(&it.1))).collect(),
            None => {
                let index = self.0.binary_search_by_key(&written, |it| it.0);
                Vec::from_iter(index.ok().map(|index| &self.0[index]))
            }
        };
        found.into_iter().map(|it| (it.0, &it.2)).collect()
    }
}
