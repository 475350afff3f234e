//! The branches that no hit took, across all spaces, and the allowlist entries that name them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::pattern::{Keyed, Pattern};
use super::{Excuse, Handlers, SpaceFacts, SurfaceKey};
use crate::branches::UntakenBranch;

/// Gives each untaken branch of the spaces the reason of the entry that excuses it. The caller
/// leaves out the entries that have expired.
pub fn excuse_branches<'a>(
    spaces: &mut [SpaceFacts],
    handlers: &Handlers,
    entries: impl IntoIterator<Item = &'a Excuse>,
) {
    let ledger = Ledger::of(spaces, handlers);
    let reasons = ledger.lookup().reasons(entries);
    let mut indices = ledger.occurrences.into_iter();
    let lists = spaces.iter_mut().flat_map(|it| &mut it.report.branches);
    for branch in lists.flat_map(|list| &mut list.untaken) {
        let reason = indices.next().and_then(|index| reasons[index]);
        branch.excuse = reason.map(str::to_owned);
    }
}

/// Each untaken branch once, though several spaces may share a helper.
pub(super) struct Ledger<'a> {
    pub branches: Vec<Entered<'a>>,
    /// The index of each untaken branch of each space, in their order.
    occurrences: Vec<usize>,
    /// The branches that an entry with this key may name.
    by_key: BTreeMap<SurfaceKey, BTreeSet<usize>>,
}

pub(super) struct Entered<'a> {
    pub branch: &'a UntakenBranch,
    /// The index of the outermost untaken branch around it.
    pub outer: Option<usize>,
    /// The first space whose code has it.
    pub space: &'a SpaceFacts,
}

impl<'a> Ledger<'a> {
    pub(super) fn of(spaces: &'a [SpaceFacts], handlers: &Handlers) -> Self {
        let (mut branches, mut occurrences) = (Vec::new(), Vec::new());
        let mut by_key: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        let mut indices = HashMap::new();
        for space in spaces {
            let untaken = (space.report.branches.iter()).flat_map(|list| &list.untaken);
            let start = occurrences.len();
            for branch in untaken.clone() {
                let name = (&branch.function, &branch.place, &branch.code);
                occurrences.push(*indices.entry(name).or_insert_with(|| {
                    let outer = None;
                    branches.push(Entered {
                        branch,
                        outer,
                        space,
                    });
                    branches.len() - 1
                }));
            }
            let ours = &occurrences[start..];
            for (branch, &index) in untaken.zip(ours) {
                branches[index].outer = branch.inside.and_then(|at| ours.get(at).copied());
            }
            if let Some(key) = space.owner.key() {
                by_key.entry(key).or_default().extend(ours);
            }
        }
        for (index, entered) in branches.iter().enumerate() {
            let function = SurfaceKey::function(&entered.branch.function);
            by_key.entry(function).or_default().insert(index);
        }
        // A handler's code is that of its entry points too.
        for (id, entry_points) in handlers {
            if let Some(theirs) = by_key.get(&SurfaceKey::function(id)).cloned() {
                for key in entry_points {
                    by_key.entry(key.clone()).or_default().extend(&theirs);
                }
            }
        }
        Self {
            branches,
            occurrences,
            by_key,
        }
    }

    pub(super) fn lookup(&self) -> Lookup<'_> {
        let code = |entered: &Entered<'_>| Code::new(&entered.branch.code);
        Lookup {
            branches: &self.branches,
            codes: self.branches.iter().map(code).collect(),
            by_key: Keyed::new(&self.by_key),
        }
    }
}

/// Finds the branches of a [`Ledger`] that an entry names.
pub(super) struct Lookup<'a> {
    branches: &'a [Entered<'a>],
    codes: Vec<Code>,
    by_key: Keyed<'a, &'a BTreeSet<usize>>,
}

impl Lookup<'_> {
    /// The indices of the branches that an entry names. An entry without `branch` names none.
    pub(super) fn named_by(&self, entry: &Excuse) -> BTreeSet<usize> {
        let Some(written) = &entry.branch else {
            return BTreeSet::new();
        };
        let code = Code::new(written);
        let mut named = BTreeSet::new();
        for (key, indices) in self.by_key.matching(&entry.key) {
            let fits = Vec::from_iter(indices.iter().filter(|&&it| self.codes[it].is(&code)));
            // Where several read alike, the function's own is meant, and then the one so spelt.
            let rank = |index: usize| {
                let branch = self.branches[index].branch;
                (branch.function == key.id, branch.code == *written)
            };
            let Some(&&best) = fits.iter().min_by_key(|&&&index| Reverse(rank(index))) else {
                continue;
            };
            // Its `cfg` twins share the entry. Another helper's branch needs one of its own.
            let function = |index: usize| &self.branches[index].branch.function;
            let is_twin = |&&it: &&usize| rank(it) == rank(best) && function(it) == function(best);
            named.extend(fits.into_iter().filter(is_twin));
        }
        named
    }

    /// The code of the untaken branches that an entry with this key could name.
    pub(super) fn offered(&self, key: &SurfaceKey) -> impl Iterator<Item = &str> {
        let indices = self.by_key.matching(key).into_iter().flat_map(|it| *it.1);
        indices.map(|&index| &*self.branches[index].branch.code)
    }

    /// For each branch, the reason of the first entry that names it, or else the branch around it.
    pub(super) fn reasons<'e>(
        &self,
        entries: impl IntoIterator<Item = &'e Excuse>,
    ) -> Vec<Option<&'e str>> {
        let mut own = vec![None; self.branches.len()];
        for entry in entries {
            for index in self.named_by(entry) {
                own[index].get_or_insert(&*entry.reason);
            }
        }
        let inherited = self.branches.iter().map(|it| own[it.outer?]);
        own.iter()
            .zip(inherited)
            .map(|(own, outer)| own.or(outer))
            .collect()
    }
}

/// The source text of a branch, as it is compared: without white space or a last `;` or `,`.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Code {
    text: String,
    /// What tells branches of the same text apart, such as the 2 of `x? #2`.
    number: Option<u32>,
}

impl Code {
    pub(super) fn new(code: &str) -> Self {
        let text: String = code.split_whitespace().collect();
        let numbered = text.rsplit_once('#');
        let numbered = numbered.and_then(|(text, number)| Some((text, number.parse().ok()?)));
        let (text, number) = numbered.map_or((&*text, None), |(text, n)| (text, Some(n)));
        let text = text.trim_end_matches([';', ',']).to_owned();
        Self { text, number }
    }

    /// Whether `written` names this code, which may have been cut with `…`.
    pub(super) fn is(&self, written: &Self) -> bool {
        let is_cut_from =
            |text| self.text.contains('…') && Pattern::split(&self.text, '…').matches(text);
        self.number == written.number && (self.text == written.text || is_cut_from(&written.text))
    }
}
