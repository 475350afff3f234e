//! A number for each text. A `BTreeMap` would add more to users' build time than this takes to run.

#[derive(Default)]
pub(super) struct Counts(Vec<(String, usize)>);

impl Counts {
    /// The number of `text`, which starts at 0.
    pub(super) fn of(&mut self, text: String) -> &mut usize {
        let at = self.0.partition_point(|(known, _)| *known < text);
        if self.0.get(at).is_none_or(|(known, _)| *known != text) {
            self.0.insert(at, (text, 0));
        }
        &mut self.0[at].1
    }

    /// Notes that `text` is at `position` of some list, and gives where it last was.
    pub(super) fn see(&mut self, text: String, position: usize) -> Option<usize> {
        std::mem::replace(self.of(text), position + 1).checked_sub(1)
    }
}
