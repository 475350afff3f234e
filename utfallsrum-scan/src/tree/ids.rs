//! Makes sure that one function has one id, and that test code never has that of shipped code.

use std::collections::HashSet;

use super::{CrateKind, FunctionId, Tree};

impl Tree {
    /// Finishes the ids in the crates from `first` on. A test function with the path of a shipped
    /// one, as a mock under `cfg(test)` has, gets `[test]` after its id.
    pub(super) fn finish_ids(&mut self, first: usize) {
        let crates = self.crates[first..].iter();
        let (tests, shipped): (Vec<FunctionId>, Vec<FunctionId>) =
            (crates.flat_map(|krate| &krate.functions)).partition(|&&id| !self.is_shipped(id));

        let ids: HashSet<&str> = shipped.iter().map(|&id| self[id].id.as_str()).collect();
        let mut mocks = tests.clone();
        mocks.retain(|&id| ids.contains(self[id].id.as_str()));
        for id in mocks {
            self[id].id.push_str("[test]");
        }

        for id in shipped.into_iter().chain(tests) {
            let (spans, krate) = (&self[id].outline.spans, self.crate_of(self[id].scope));
            // Positions in a doctest count from its own start, so two doctests may share one.
            if krate.kind != CrateKind::Doctest {
                let place = (krate.package, spans.file.clone(), spans.body.start);
                self[id].original = *self.places.entry(place).or_insert(id);
            }
        }
    }

    /// Whether a function is in a library or binary, and is not test code.
    pub(crate) fn is_shipped(&self, id: FunctionId) -> bool {
        let kind = self.crate_of(self[id].scope).kind;
        matches!(kind, CrateKind::Library | CrateKind::Binary) && !self.is_test(self[id].condition)
    }

    pub(crate) fn function_id(&self, id: FunctionId) -> &str {
        &self[self[id].original].id
    }
}
