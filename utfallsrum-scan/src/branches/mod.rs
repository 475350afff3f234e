//! Lists the branches of a function, and says where the compiler's coverage regions show each.

mod body;
mod finder;
mod macro_input;

use std::collections::HashMap;

use syn::visit::Visit;

use crate::{Position, Span};
use body::Body;
use finder::Finder;

/// A way through a function that some inputs take and others may not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// Where a listing marks it.
    pub place: Position,
    /// Its source on one line. No other branch of the function has the same.
    pub code: String,
    /// The code that runs only if the branch is taken. A coverage region that starts in here and
    /// ran shows that it was.
    pub inside: Span,
    /// The index of the innermost branch that it stands in.
    pub parent: Option<usize>,
    /// For an arm, where its `match` starts.
    pub arm_of: Option<Position>,
    /// Whether it is a closure whose body has no braces. The compiler gives such a closure no
    /// counter if the body is only a value, as in `|| Error::Empty`.
    pub is_bare_closure: bool,
    /// The end of the outermost loop around it, or else its own end.
    end: Position,
    /// Outside a loop: where the calls stand that have it in their arguments.
    argument_of: Vec<Position>,
}

impl Branch {
    /// Whether a function that has come to this position is done with the branch for good.
    #[must_use]
    pub fn is_behind(&self, position: Position) -> bool {
        self.end <= position || self.argument_of.contains(&position)
    }
}

/// The branches of a function's body, with those of its closures but not of the functions declared
/// in it. A branch comes before those inside it.
///
/// `body` has the braces, and starts at `start` in its file. The result is `None` if it is not
/// Rust, as in a `macro_rules!` that uses its metavariables.
///
/// Parsing recurses as deeply as the code nests, so call this through
/// [`in_parallel`](crate::in_parallel).
#[must_use]
pub fn branches(body: &str, start: Position) -> Option<Vec<Branch>> {
    let found = Body::parse(body, start).map(|(body, block)| {
        let mut finder = Finder::new(&body);
        finder.visit_block(&block);
        finder.found
    });
    // Otherwise this thread would keep the text of every body that it has read.
    proc_macro2::extra::invalidate_current_thread_spans();
    found.map(with_distinct_code)
}

/// Whether [`branches`] would find any in this body.
pub(crate) fn has_branch(block: &syn::Block) -> bool {
    let body = Body::without_text();
    let mut finder = Finder::new(&body);
    finder.visit_block(block);
    !finder.found.is_empty()
}

/// An allowlist entry names a branch by its code, and must not excuse another that reads the same.
/// Those get their condition as well, and if that does not tell them apart, a number. So does one
/// whose code is a lone word, such as `0`, which would tell a reader nothing.
fn with_distinct_code(found: Vec<finder::Found>) -> Vec<Branch> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for one in &found {
        *uses.entry(one.branch.code.clone()).or_default() += 1;
    }
    let mut seen: HashMap<String, usize> = HashMap::new();
    let distinct = |finder::Found { mut branch, longer }| {
        let is_one_word = !branch.code.contains([' ', '(']);
        if let Some(longer) = longer.filter(|_| is_one_word || uses[&branch.code] > 1) {
            branch.code = longer;
        }
        let number = seen.entry(branch.code.clone()).or_default();
        *number += 1;
        if *number > 1 {
            branch.code = format!("{} #{number}", branch.code);
        }
        branch
    };
    found.into_iter().map(distinct).collect()
}
