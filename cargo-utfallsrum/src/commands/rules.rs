//! Reads what decides about a run's untaken branches.

use anyhow::Result;

use crate::folder::BranchRules;
use crate::gate::{AllowlistFile, today};
use crate::{Console, Workspace};

/// Today's `require-branches` and excuses. A slip in the allowlist is an error only where the
/// verdict depends on it.
pub(super) fn of_today(workspace: &Workspace, console: &Console) -> Result<BranchRules> {
    // A run that needs the settings reports their slips.
    let Ok(settings) = workspace.settings() else {
        return Ok(BranchRules::default());
    };
    let required = settings.policy.require_branches;
    let mut excuses = Vec::new();
    match AllowlistFile::load(workspace.root(), settings.allowlist.clone()) {
        Ok(file) => excuses.extend(file.allowlist().valid_on(today()).cloned()),
        Err(error) if required => return Err(error),
        Err(error) => console.warn(format!("no branch is excused: {error:#}")),
    }
    excuses.retain(|entry| entry.branch.is_some());
    Ok(BranchRules {
        required,
        excuses,
        ..BranchRules::default()
    })
}
