//! Finds the surface that an allowlist entry meant, when no surface has its key any more.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Allowlist, GateReport, Staleness, SurfaceKey};

/// What became of the surface of an entry that is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Move<'a> {
    /// It is this surface now, which is not covered and has no entry.
    To(&'a SurfaceKey),
    /// It may be any of these, or another entry may mean them. Only a person can tell.
    Unclear(Vec<&'a SurfaceKey>),
}

/// The moves of the entries that `report` found gone, by their old keys.
///
/// A function is followed to another module or crate, but only under the same name and, for a
/// method, the same type and trait: a function that was renamed cannot be told from a new one. A
/// short key, such as a bare name, is followed to the one surface that it fits.
#[must_use]
pub fn moves<'a>(
    allowlist: &Allowlist,
    report: &'a GateReport,
) -> BTreeMap<&'a SurfaceKey, Move<'a>> {
    let mut namesakes: HashMap<_, Namesakes<'_>> = HashMap::new();
    for entry in &report.stale_entries {
        if matches!(entry.staleness, Staleness::Gone { .. }) {
            let group = namesakes.entry(last_name(&entry.key.id)).or_default();
            group.gone.push(Path::of(&entry.key));
        }
    }
    let excused: HashSet<_> = allowlist.entries.iter().map(|entry| &entry.key).collect();
    let gaps = report.gaps.iter().map(|gap| &gap.key);
    for key in gaps.chain(report.unbuilt.iter().map(|item| &item.key)) {
        if let Some(group) = namesakes.get_mut(last_name(&key.id)) {
            group
                .open
                .extend((!excused.contains(key)).then(|| Path::of(key)));
        }
    }
    for row in &report.rows {
        if let Some(group) = namesakes.get_mut(last_name(&row.id)) {
            group
                .all
                .push(SurfaceKey::new(&row.kind, &row.id).in_mode(&row.mode));
        }
    }
    namesakes.values().flat_map(Namesakes::moves).collect()
}

/// The keys that end in one name.
#[derive(Default)]
struct Namesakes<'a> {
    /// Those of the entries that are gone.
    gone: Vec<Path<'a>>,
    /// Those of the surfaces that are not covered and have no entry.
    open: Vec<Path<'a>>,
    /// Those of all surfaces that were built.
    all: Vec<SurfaceKey>,
}

impl<'a> Namesakes<'a> {
    fn moves(&self) -> Vec<(&'a SurfaceKey, Move<'a>)> {
        let all = Vec::from_iter(self.all.iter().map(Path::of));
        let mut followed = HashMap::new();
        for old in &self.gone {
            let targets = Vec::from_iter(self.open.iter().filter(|new| old.may_be(new)));
            let Some(first) = targets.first() else {
                continue;
            };
            let rivals = Vec::from_iter(self.gone.iter().filter(|other| other.may_be(first)));
            // Where a whole group has moved, the start of a path helps to pair its members.
            let likeness = |old: &Path<'_>, new: &Path<'_>| {
                let start = common(old.names.iter(), new.names.iter());
                let end = common(old.names.iter().rev(), new.names.iter().rev());
                (
                    end,
                    if rivals.len() == targets.len() {
                        start
                    } else {
                        0
                    },
                )
            };
            let Some(new) = only_best(&targets, |new| likeness(old, new)) else {
                continue;
            };
            let claimants = Vec::from_iter(self.gone.iter().filter(|other| other.may_be(new)));
            let is_mutual =
                only_best(&claimants, |it| likeness(it, new)).is_some_and(|it| it.key == old.key);
            // A key that says too little may as well have meant a surface that is covered.
            let is_clear = old.is_same_item(new) && !old.abbreviates(new)
                || all.iter().filter(|other| old.may_be(other)).count() == 1;
            if is_mutual && is_clear {
                followed.insert(old.key, new.key);
            }
        }

        let taken: HashSet<_> = followed.values().collect();
        let fate = |old: &Path<'a>| match followed.get(old.key) {
            Some(new) => Some((old.key, Move::To(new))),
            None => {
                let left =
                    (self.open.iter()).filter(|new| old.may_be(new) && !taken.contains(&new.key));
                let left = Vec::from_iter(left.map(|new| new.key));
                (!left.is_empty()).then_some((old.key, Move::Unclear(left)))
            }
        };
        self.gone.iter().filter_map(fate).collect()
    }
}

/// A key, with its id split into names: `demo`, `<Size as From<u8>>` and `from`.
struct Path<'a> {
    key: &'a SurfaceKey,
    names: Vec<&'a str>,
}

impl<'a> Path<'a> {
    fn of(key: &'a SurfaceKey) -> Self {
        let mut depth = 0;
        let names = key.id.split(|c| {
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

    fn may_be(&self, new: &Path<'_>) -> bool {
        let (ours, theirs) = (self.key, new.key);
        (&ours.kind, &ours.mode) == (&theirs.kind, &theirs.mode)
            && (self.is_same_item(new) || self.abbreviates(new) || self.is_respelt_as(new))
    }

    fn is_same_item(&self, new: &Path<'_>) -> bool {
        self.key.is_function() && self.item() == new.item()
    }

    fn abbreviates(&self, new: &Path<'_>) -> bool {
        new.names.ends_with(&self.names)
    }

    /// An id gains or loses generic arguments when a second impl comes or goes.
    fn is_respelt_as(&self, new: &Path<'_>) -> bool {
        match (self.item(), new.item()) {
            ([old, _], [new, _]) => {
                without_arguments(old) == *new || without_arguments(new) == *old
            }
            _ => false,
        }
    }
}

/// What stands between the names of a path, a command or a gRPC method.
const SEPARATORS: [char; 4] = [':', ' ', '.', '/'];

fn last_name(id: &str) -> &str {
    id.rsplit(SEPARATORS).next().unwrap_or(id)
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

/// How many names two sequences share before they first differ.
fn common<T: PartialEq>(ours: impl Iterator<Item = T>, theirs: impl Iterator<Item = T>) -> usize {
    ours.zip(theirs).take_while(|(a, b)| a == b).count()
}

/// The item with the highest score, unless another has it too.
fn only_best<T: Copy, S: Ord>(items: &[T], score: impl Fn(T) -> S) -> Option<T> {
    let best = items.iter().map(|item| score(*item)).max()?;
    let mut winners = items.iter().copied().filter(|item| score(*item) == best);
    winners.next().filter(|_| winners.next().is_none())
}
