//! How much proof a surface needs.

use crate::DEFAULT_UTFALLSRUM_THRESHOLD;

/// The settings that the verdict depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// How many declared classes a surface must sweep. With 0, having run is always enough.
    pub min_classes: usize,
    /// Whether every declared class must be swept.
    pub require_complete: bool,
    /// Whether each branch of a space's code must be taken by a hit, or be excused.
    pub require_branches: bool,
    /// Whether a class counts toward `min_classes` only if its hits check its input or result.
    pub require_checked: bool,
    /// Whether every kind but `function` must have a space.
    pub entry_points_need_space: bool,
    /// Whether each function of a library's API must have a space.
    pub public_functions_need_space: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            min_classes: DEFAULT_UTFALLSRUM_THRESHOLD,
            require_complete: false,
            require_branches: false,
            require_checked: false,
            entry_points_need_space: true,
            public_functions_need_space: false,
        }
    }
}
