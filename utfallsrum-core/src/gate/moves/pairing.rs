//! Pairs the keys that are gone with the surfaces that they may mean.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::path::Path;
use crate::gate::SurfaceKey;

/// What became of the surface, or the branch, of an entry that is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Move<T = SurfaceKey> {
    /// The entry's key, or its `branch`, is this now.
    To(T),
    /// It may be any of these surfaces or a branch of them, or another entry may mean them. Only a person can tell.
    Unclear(Vec<SurfaceKey>),
}

/// A surface under a name that an entry may have for it: its id, or the one that it had.
pub(super) struct Target {
    pub key: SurfaceKey,
    pub id: String,
    pub is_covered: bool,
    /// Whether it has an entry that excuses it as a whole.
    pub has_entry: bool,
    /// Whether an entry with its key can name an untaken branch.
    pub has_branches: bool,
}

/// Pairs gone keys with the targets that they may mean.
pub(super) struct Pairing<'a> {
    gone: Vec<Path<'a>>,
    targets: Vec<Path<'a>>,
    /// For each gone key, the targets that it may mean and that could use its entry.
    candidates: Vec<Vec<usize>>,
    /// For each gone key, how many targets it may mean at all.
    fits: Vec<usize>,
    /// For each target, the gone keys that have it among their candidates.
    claimants: Vec<Vec<usize>>,
}

impl<'a> Pairing<'a> {
    /// `gone` says for each key whether its entry has `may-run`, and so is of use when covered.
    pub(super) fn new(
        gone: BTreeMap<&'a SurfaceKey, bool>,
        all: &'a [Target],
        is_branch: bool,
    ) -> Self {
        let all = if gone.is_empty() { &[] } else { all };
        let targets = Vec::from_iter(all.iter().map(|it| Path::of(&it.key, &it.id)));
        // A thousand methods may be called `new`, so a method is looked for among its type's.
        let mut namesakes: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, path) in targets.iter().enumerate() {
            let (name, parent) = path.family();
            for parent in BTreeSet::from([None, parent]) {
                namesakes.entry((name, parent)).or_default().push(index);
            }
        }
        let (mut candidates, mut fits) = (Vec::new(), Vec::new());
        let mut claimants = vec![Vec::new(); targets.len()];
        let paths = Vec::from_iter(gone.keys().map(|key| Path::of(key, &key.id)));
        for (index, (old, &may_run)) in paths.iter().zip(gone.values()).enumerate() {
            let mut ours = namesakes.get(&old.family()).cloned().unwrap_or_default();
            ours.retain(|&new| old.may_be(&targets[new]));
            fits.push(ours.len());
            let is_free = |&new: &usize| is_branch || !all[new].has_entry;
            let is_needed = |new: &&usize| match is_branch {
                true => all[**new].has_branches,
                false => !all[**new].is_covered,
            };
            ours.retain(is_free);
            if !may_run || ours.iter().any(|new| is_needed(&new)) {
                ours = ours.iter().filter(is_needed).copied().collect();
            }
            ours.iter().for_each(|&new| claimants[new].push(index));
            candidates.push(ours);
        }
        Self {
            gone: paths,
            targets,
            candidates,
            fits,
            claimants,
        }
    }

    pub(super) fn moves(&self) -> HashMap<&'a SurfaceKey, Move> {
        let followed = Vec::from_iter((0..self.gone.len()).map(|old| self.partner(old)));
        let taken: HashSet<_> = followed.iter().flatten().collect();
        let key = |new: &usize| self.targets[*new].key.clone();
        let fate = |(old, followed): (usize, &Option<usize>)| {
            let left = self.candidates[old]
                .iter()
                .filter(|new| !taken.contains(new));
            let found = match followed {
                Some(new) => Move::To(key(new)),
                None => {
                    Move::Unclear(Some(Vec::from_iter(left.map(key))).filter(|it| !it.is_empty())?)
                }
            };
            Some((self.gone[old].key, found))
        };
        followed.iter().enumerate().filter_map(fate).collect()
    }

    /// The one target that is most like a gone key, if that key is also the one most like it.
    fn partner(&self, old: usize) -> Option<usize> {
        let candidates = &self.candidates[old];
        // Where a whole group has moved, the start of a path helps to pair its members.
        let is_group = self.claimants[*candidates.first()?].len() == candidates.len();
        let likeness = |old: usize, new: usize| {
            let (old, new) = (&self.gone[old].names, &self.targets[new].names);
            let start = is_group.then(|| common(old.iter(), new.iter()));
            (common(old.iter().rev(), new.iter().rev()), start)
        };
        let new = only_best(candidates, |new| likeness(old, new))?;
        let is_mutual = only_best(&self.claimants[new], |it| likeness(it, new)) == Some(old);
        // A key that says too little may as well have meant a surface that is covered.
        let (ours, theirs) = (&self.gone[old], &self.targets[new]);
        let is_clear = ours.is_same_item(theirs) && !ours.abbreviates(theirs)
            || ours.names == theirs.names
            || self.fits[old] == 1;
        (is_mutual && is_clear).then_some(new)
    }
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
