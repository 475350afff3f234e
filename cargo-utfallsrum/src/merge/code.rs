//! Merges what the hits of several runs ran, and holds each space against its code.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use utfallsrum_core::branches::{Branches, FunctionCode, Listing, Takers};
use utfallsrum_core::gate::{Owner, Problem};

use super::names::Name;
use crate::folder::{self, MeasuredFunction, MeasuredSpace, RunBranches, Taken};

/// The file, line and column of a function. Merged runs are of the same sources.
type FunctionPlace = Arc<(String, u32, u32)>;

#[derive(Default)]
pub(super) struct Code {
    functions: BTreeMap<FunctionPlace, MeasuredFunction>,
    spaces: BTreeMap<Name, SpaceCode>,
}

#[derive(Default)]
struct SpaceCode {
    own: BTreeSet<FunctionPlace>,
    ran: BTreeMap<FunctionPlace, Taken>,
    has_unmeasured_hits: bool,
}

/// The functions of one run, by their indices there.
pub(super) struct RunFunctions(Vec<FunctionPlace>);

/// Refuses a file that refers to what it does not hold, so that no later step needs to ask.
pub(super) fn read(folder: &Path) -> Result<RunBranches, Problem> {
    let run: RunBranches = folder::parse(folder, folder::BRANCHES)?;
    let has_outer_parents = |function: &MeasuredFunction| {
        let mut branches = function.code.branches.iter().enumerate();
        branches.all(|(index, branch)| branch.parent.is_none_or(|parent| parent < index))
    };
    let mut functions = (run.spaces.values()).flat_map(|it| it.own.iter().chain(it.ran.keys()));
    if run.functions.iter().all(has_outer_parents) && functions.all(|&it| it < run.functions.len())
    {
        return Ok(run);
    }
    let cause = "it refers to a function or a branch that it does not list";
    Err(Problem::new(&folder.join(folder::BRANCHES), cause))
}

impl Code {
    pub(super) fn add_functions(&mut self, functions: Vec<MeasuredFunction>) -> RunFunctions {
        let add = |function: MeasuredFunction| {
            let code = &function.code;
            let place = Arc::new((code.file.clone(), code.line, function.column));
            match self.functions.get_mut(&place) {
                // A branch exists if any feature set built it.
                Some(known) => known.uncounted.retain(|it| function.uncounted.contains(it)),
                None => drop(self.functions.insert(Arc::clone(&place), function)),
            }
            place
        };
        RunFunctions(functions.into_iter().map(add).collect())
    }

    /// `space` is `None` if the run did not measure branches. Its hits may have taken any.
    pub(super) fn add_space(
        &mut self,
        name: &Name,
        space: Option<MeasuredSpace>,
        run: &RunFunctions,
    ) {
        let space = space.unwrap_or(MeasuredSpace {
            has_unmeasured_hits: true,
            ..MeasuredSpace::default()
        });
        let is_own = |place: &&FunctionPlace| match &name.owner {
            Owner::Function(id) => self.functions[*place].part_of.contains(id),
            Owner::Surface(_) => true,
            Owner::Unresolved => false,
        };
        let own = space.own.iter().map(|&index| &run.0[index]);
        let own = Vec::from_iter(own.filter(is_own).cloned());
        let merged = self.spaces.entry(name.clone()).or_default();
        merged.own.extend(own);
        merged.has_unmeasured_hits |= space.has_unmeasured_hits;
        for (function, taken) in space.ran {
            let known = merged.ran.entry(Arc::clone(&run.0[function])).or_default();
            for (branch, classes) in taken {
                known.entry(branch).or_default().extend(classes);
            }
        }
    }

    /// The branches of each space whose code was measured.
    pub(super) fn finish(self) -> BTreeMap<Name, Branches> {
        let spaced: BTreeSet<_> = self.spaces.values().flat_map(|space| &space.own).collect();
        let mut taken_by_any: HashMap<(&FunctionPlace, usize), Arc<str>> = HashMap::new();
        for (name, space) in &self.spaces {
            let name = Arc::from(&*name.text);
            for (function, taken) in space.ran.iter().filter(|(it, _)| !spaced.contains(it)) {
                for &branch in taken.keys() {
                    (taken_by_any.entry((function, branch))).or_insert_with(|| Arc::clone(&name));
                }
            }
        }
        let built: HashMap<_, _> = (self.functions.iter())
            .map(|(place, function)| (place, built(function)))
            .collect();

        let branches = |space: &SpaceCode| {
            let helpers = space.ran.keys().filter(|place| !spaced.contains(place));
            let listing = |place: &FunctionPlace| {
                let ((code, indices), taken) = (&built[place], space.ran.get(place));
                let takers = |&index: &usize| match taken.and_then(|taken| taken.get(&index)) {
                    Some(classes) => Takers::Classes(classes.iter().cloned().collect()),
                    None => (taken_by_any.get(&(place, index)).cloned())
                        .map_or(Takers::Nobody, Takers::OtherSpace),
                };
                Listing {
                    code: Arc::clone(code),
                    is_helper: !space.own.contains(place),
                    takers: indices.iter().map(takers).collect(),
                    uncounted_closures: uncounted_closures(&self.functions[place]),
                }
            };
            Branches::of(space.own.iter().chain(helpers).map(listing).collect())
        };
        (self.spaces.iter())
            .filter(|(_, space)| !(space.own.is_empty() || space.has_unmeasured_hits))
            .map(|(name, space)| (name.clone(), branches(space)))
            .collect()
    }
}

/// The places of the closures that lack a counter although the code around them was built.
fn uncounted_closures(function: &MeasuredFunction) -> Vec<(u32, u32)> {
    let uncounted = &function.uncounted;
    (function.bare_closures.intersection(uncounted))
        .filter_map(|&index| function.code.branches.get(index))
        .filter(|closure| closure.parent.is_none_or(|it| !uncounted.contains(&it)))
        .map(|closure| (closure.line, closure.column))
        .collect()
}

/// A function with only the branches that some build had, and the index that each has in a run.
fn built(function: &MeasuredFunction) -> (Arc<FunctionCode>, Vec<usize>) {
    let mut code = function.code.clone();
    let mut indices = Vec::new();
    // For each written branch, the new index of itself or of the innermost built one around it.
    let mut renumbered: Vec<Option<usize>> = Vec::new();
    for (index, mut branch) in std::mem::take(&mut code.branches).into_iter().enumerate() {
        branch.parent = branch.parent.and_then(|parent| renumbered[parent]);
        if function.uncounted.contains(&index) {
            renumbered.push(branch.parent);
        } else {
            renumbered.push(Some(indices.len()));
            indices.push(index);
            code.branches.push(branch);
        }
    }
    (Arc::new(code), indices)
}
