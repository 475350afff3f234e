//! The order of a sweep's inputs. First comes the *grid*: every combination of the holes' values. Then,
//! wherever two neighbours in it have different outcomes, the gap between them is halved until it closes.
//!
//! A search may meet an outcome that the grid did not have, such as an age between two limits. The
//! other holes may have borders that only show there, so the grid is run again with that hole held still.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::seeds::LONGEST;
use super::shape::Point;
use super::value::Value;

/// The most combinations that one sweep tries, and the most inputs that its searches add to those.
pub(super) const MOST_INPUTS: usize = 1_000_000;

/// How often the border between two outcomes is searched along one hole, for other values of the rest.
const MOST_SEARCHES: usize = 64;

/// What became of one input.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// Numbers the distinct outcomes, in the order in which they were first met.
    pub(super) outcome: usize,
    /// The borders with a constant that it lies right beside.
    pub(super) beside: u64,
    /// Whether an argument such as `"a".repeat(_)` refused it as a length.
    pub(super) is_too_long: bool,
}

/// Two inputs that differ in one hole and in their outcomes.
#[derive(Clone)]
pub(super) struct Gap {
    pub(super) hole: usize,
    point: Point,
    pub(super) ends: [(Arc<Value>, Mark); 2],
}

type Axes = Vec<Vec<Arc<Value>>>;

#[derive(Default)]
pub(super) struct Search {
    /// The values of each hole in the current grid, how many inputs those make, and the marks so far.
    axes: Axes,
    size: usize,
    marks: Vec<Mark>,
    later_grids: VecDeque<Axes>,
    gaps: VecDeque<Gap>,
    /// What is left of the gap that is being searched, and the outcomes that have been met in it.
    parts: Vec<Gap>,
    met: Vec<usize>,
    /// For each hole and two outcomes, how many gaps they have had.
    searches: HashMap<[usize; 3], usize>,
    outcomes: usize,
    spare_inputs: usize,
    /// The gaps that have closed. Each is a border.
    pub(super) closed: Vec<Gap>,
}

impl Search {
    #[inline]
    pub(super) fn new(axes: Axes) -> Self {
        Self {
            size: axes.iter().map(Vec::len).product(),
            axes,
            spare_inputs: MOST_INPUTS,
            ..Self::default()
        }
    }

    /// The next input. Its mark must be given to [`learn`](Self::learn) before another is asked for.
    #[inline]
    pub(super) fn next(&mut self) -> Option<Point> {
        while self.marks.len() == self.size {
            if let Some(part) = self.parts.last() {
                let Some(middle) = part.middle() else {
                    self.closed.extend(self.parts.pop());
                    continue;
                };
                self.spare_inputs = self.spare_inputs.checked_sub(1)?;
                let mut point = part.point.clone();
                point[part.hole] = Arc::new(middle);
                return Some(point);
            } else if let Some(gap) = self.gaps.pop_front() {
                self.met = vec![gap.ends[0].1.outcome, gap.ends[1].1.outcome];
                self.parts.push(gap);
            } else {
                self.axes = self.later_grids.pop_front()?;
                self.size = self.axes.iter().map(Vec::len).product();
                self.spare_inputs = self.spare_inputs.checked_sub(self.size)?;
                self.marks.clear();
            }
        }
        // The last hole changes fastest.
        let (mut point, mut stride) = (Vec::with_capacity(self.axes.len()), self.size);
        for values in &self.axes {
            stride /= values.len();
            point.push(values[self.marks.len() / stride % values.len()].clone());
        }
        Some(point)
    }

    #[inline]
    pub(super) fn learn(&mut self, point: &Point, mark: Mark) {
        let is_new = mark.outcome == self.outcomes;
        self.outcomes += usize::from(is_new);
        let Some(mut part) = self.parts.pop() else {
            return self.learn_in_grid(point, mark);
        };
        let middle = (point[part.hole].clone(), mark);
        if is_new && self.size > self.axes[part.hole].len() {
            let mut axes = self.axes.clone();
            axes[part.hole] = vec![middle.0.clone()];
            self.later_grids.push_back(axes);
        }
        // A third outcome has a border on either side. One that comes back, as under `n % 3`, could
        // double the work at every step, so only its first border is followed.
        if !self.met.contains(&mark.outcome) {
            self.met.push(mark.outcome);
            let mut upper = part.clone();
            upper.ends[0] = middle.clone();
            self.parts.push(upper);
        }
        let end = usize::from(mark.outcome != part.ends[0].1.outcome);
        part.ends[end] = middle;
        self.parts.push(part);
    }

    /// Queues the gaps between this input of the grid and those before it.
    #[inline]
    fn learn_in_grid(&mut self, point: &Point, mark: Mark) {
        let (index, mut stride) = (self.marks.len(), self.size);
        self.marks.push(mark);
        for (hole, values) in self.axes.iter().enumerate() {
            stride /= values.len();
            let Some(lower) = (index / stride % values.len()).checked_sub(1) else {
                continue;
            };
            let before = self.marks[index - stride];
            if before.outcome == mark.outcome || values[lower].span(&point[hole]).is_none() {
                continue;
            }
            let kind = [hole, before.outcome, mark.outcome];
            match self.searches.entry(kind).or_default() {
                &mut MOST_SEARCHES => continue,
                count => *count += 1,
            }
            let ends = [(values[lower].clone(), before), (point[hole].clone(), mark)];
            self.gaps.push_back(Gap {
                hole,
                point: point.clone(),
                ends,
            });
        }
    }
}

impl Gap {
    #[inline]
    fn middle(&self) -> Option<Value> {
        let [(low, _), (high, mark)] = &self.ends;
        let (from, to) = low.span(high)?;
        // Half of a length that is too long would not panic: it would abort, for lack of memory.
        let middle = match mark.is_too_long {
            true => LONGEST as i128,
            false => from.midpoint(to),
        };
        (from < middle && middle < to).then(|| low.at(middle))
    }
}
