//! Reads the commit that `--base` compares with.

use anyhow::{Context, Result};
use utfallsrum_core::gate::{Allowlist, Base, Facts, Policy, Renames};

use super::allowlist::{AllowlistFile, Followed};
use super::git::{Diff, Git};
use crate::{Console, Workspace};

/// The merge base, its allowlist, and how the sources differ from it.
#[derive(Debug)]
pub struct BaseCommit {
    commit: String,
    allowlist: Allowlist,
    diff: Diff,
}

impl BaseCommit {
    /// Finds the commit at which `HEAD` branched from `revision`.
    pub fn read(revision: &str, workspace: &Workspace, console: &Console) -> Result<Self> {
        let (git, path) = (Git(workspace.root()), &workspace.settings()?.allowlist);
        let commit = git.merge_base(revision)?;
        let failure = |what| format!("--base: cannot read {what} of commit {commit:.12}");
        let text = git
            .text_at(&commit, path)
            .with_context(|| failure("the allowlist"))?;
        // An error would block the very change that mends the file.
        let allowlist = AllowlistFile::of_text(workspace.root(), path.clone(), text)
            .map(|file| file.allowlist().clone())
            .inspect_err(|error| {
                console.warn(format!(
                    "every entry counts as new, since the base allowlist has an error: {error}"
                ));
            });
        Ok(Self {
            diff: git.diff(&commit).with_context(|| failure("the sources"))?,
            allowlist: allowlist.unwrap_or_default(),
            commit,
        })
    }

    /// What the verdict on `facts` is compared with. An entry that followed its function is not new.
    #[must_use]
    pub fn for_run(&self, facts: &Facts, policy: &Policy, denies_new_excuses: bool) -> Base {
        let followed = Followed::new(self.allowlist.clone(), facts, policy, || {
            let mut renames = Renames::default();
            self.diff.add_renames(&mut renames);
            renames
        });
        Base {
            commit: self.commit.clone(),
            entries: [followed.allowlist.entries, self.allowlist.entries.clone()].concat(),
            changed: self.diff.changed_lines(),
            denies_new_excuses,
        }
    }
}
