//! What a run's folder keeps of the settings and the allowlist, so that `report` needs no checkout.

use serde::{Deserialize, Serialize};
use utfallsrum_core::gate::{Excuse, Handlers};

/// How the branches of a run are judged. A run of format 1 has the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BranchRules {
    /// Whether the branches of any spaces were to be measured.
    pub measured: bool,
    /// Whether `require-branches` was on.
    pub required: bool,
    /// The allowlist's entries for branches that had not expired.
    pub excuses: Vec<Excuse>,
    /// The functions that handle entry points, whose keys those entries may have.
    pub handlers: Handlers,
}
