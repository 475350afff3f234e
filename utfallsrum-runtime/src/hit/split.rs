//! Narrows a chosen class that `#[each]` splits to one of its cells.
//!
//! Until then the class at stake is the one that was written. That can fail, but it earns nothing.

use super::failure::Fault;
use super::{Hit, Stage};
use crate::class_set::ClassSet;

/// Where a value falls in the list of one `#[each]`.
#[derive(Clone, Copy)]
pub enum Falls {
    /// On the pattern at this position, of so many that make classes.
    On(usize, usize),
    /// On a `never(..)`. The text says so.
    Never(&'static str),
    /// On the last `..`.
    Uncounted,
}

impl Hit {
    /// Whether the input is in this class, so that its lists are to be evaluated.
    #[must_use]
    pub fn splits(&self, class: usize) -> bool {
        self.classes.contains(class) && !self.has_fault() && !matches!(self.stage, Stage::Over)
    }

    /// Takes where the values fall, in the order of the class's lists.
    pub fn split(&mut self, class: usize, lists: &[Falls]) {
        let mut offset = Some(0);
        for falls in lists {
            offset = match *falls {
                Falls::On(at, count) => offset.map(|offset| offset * count + at),
                Falls::Never(text) => return self.blame(ClassSet::One(class), Fault::Never(text)),
                Falls::Uncounted => None,
            };
        }
        if let Some(offset) = offset {
            let classes = &self.link.space.classes;
            let cell = &classes[classes[class].first_cell + offset];
            self.classes.replace(class, cell.position);
            self.link.named = self.link.named.and(Some(cell));
            self.want_evidence(cell);
        }
    }

    /// Like [`checks`](Self::checks), for a class that may have been narrowed to a cell.
    pub fn checks_split(&mut self, class: usize) -> bool {
        let (mut chosen, classes) = (self.classes, &self.link.space.classes);
        let cell = chosen.find(|&at| classes[at].written == class);
        cell.is_some_and(|cell| self.checks(cell))
    }
}
