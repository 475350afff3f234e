//! A space held against its code: which branches its hits took. Only `cargo utfallsrum` measures it.

use std::sync::Arc;

/// The branches of a space's code: its function, and each helper that ran within its hits.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Branches {
    /// How many there are.
    pub total: usize,
    /// How many ran within a passing hit.
    pub taken: usize,
    /// The others: first those of the function itself, each in the order of the source.
    pub untaken: Vec<UntakenBranch>,
    /// The code itself, with the function first. A stored run does not keep it.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub listings: Vec<Listing>,
}

/// A branch that no hit took.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct UntakenBranch {
    /// The id of the function that it is in.
    pub function: String,
    /// Its file and line.
    pub place: String,
    /// Its source on one line. No other branch of the function has the same.
    pub code: String,
    /// If it stands inside another untaken branch, the index of the outermost such in the same list.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub inside: Option<usize>,
    /// The reason of the allowlist entry that excuses it.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub excuse: Option<String>,
    /// For an arm, the line and column of its `match`.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub arm_of: Option<(u32, u32)>,
}

/// One function of a space's code, and who took each of its branches.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    /// The function.
    pub code: Arc<FunctionCode>,
    /// Whether it is a helper, and not the space's function or one declared in that.
    pub is_helper: bool,
    /// One for each of the function's branches.
    pub takers: Vec<Takers>,
    /// The line and column of each closure that the compiler does not count, such as
    /// `|| Error::Empty`. Nothing shows whether it ran, so it is not among the branches.
    pub uncounted_closures: Vec<(u32, u32)>,
}

/// Whose hits took a branch.
#[derive(Clone, Debug, PartialEq)]
pub enum Takers {
    /// The hits of these classes of the space.
    Classes(Vec<String>),
    /// It is a helper's, and only other spaces took it. This is the name of one.
    OtherSpace(Arc<str>),
    /// No hit took it.
    Nobody,
}

/// The source of a function, and its branches.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FunctionCode {
    /// Its id, such as `demo::Stack::pop`.
    pub function: String,
    /// Its file, relative to the workspace root.
    pub file: String,
    /// The line at which its signature starts.
    pub line: u32,
    /// Its whole lines, from that one to its closing brace.
    pub source: String,
    /// Each branch comes before those inside it.
    pub branches: Vec<Branch>,
}

/// One branch of a [`FunctionCode`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Branch {
    /// The line at which it is marked.
    pub line: u32,
    /// The column of that mark, in bytes and from 1.
    pub column: u32,
    /// As [`UntakenBranch::code`].
    pub code: String,
    /// The index of the innermost branch that it stands in.
    pub parent: Option<usize>,
    /// As [`UntakenBranch::arm_of`].
    pub arm_of: Option<(u32, u32)>,
}

impl Branches {
    /// Counts the branches of these functions.
    #[cfg(feature = "gate")]
    #[must_use]
    pub fn of(listings: Vec<Listing>) -> Self {
        let (mut total, mut untaken) = (0, Vec::new());
        for Listing { code, takers, .. } in &listings {
            total += takers.len();
            let is_untaken = |index: &usize| takers[*index] == Takers::Nobody;
            let mut indices = Vec::from_iter((0..takers.len()).filter(is_untaken));
            indices.sort_by_key(|&index| (code.branches[index].line, code.branches[index].column));
            // For each untaken branch, the place in the list of the outermost one around it.
            let mut outermost = vec![None; takers.len()];
            for (place, &index) in indices.iter().enumerate() {
                outermost[index] = Some(untaken.len() + place);
            }
            for index in (0..takers.len()).filter(is_untaken) {
                let around = code.branches[index].parent.and_then(|it| outermost[it]);
                outermost[index] = around.or(outermost[index]);
            }
            for index in indices {
                let branch = &code.branches[index];
                untaken.push(UntakenBranch {
                    function: code.function.clone(),
                    place: format!("{}:{}", code.file, branch.line),
                    code: branch.code.clone(),
                    inside: outermost[index].filter(|place| *place != untaken.len()),
                    excuse: None,
                    arm_of: branch.arm_of,
                });
            }
        }
        let taken = total - untaken.len();
        Self {
            total,
            taken,
            untaken,
            listings,
        }
    }
}
