//! Advice after a failed build.

use std::process::Stdio;

use anyhow::Result;
use cargo_metadata::Package;

use super::driver::{Cargo, Stage};
use super::flags::Role;
use crate::process::{self, Streams};

impl Cargo<'_> {
    /// Suggests `--exclude` if the build failed in a member that plain `cargo test` leaves out. Such
    /// a member often needs another target or a library that is not installed.
    pub(crate) fn hint_at_exclude(&self) -> Result<()> {
        let defaults = &self.workspace.metadata.workspace_default_members;
        let (usual, others): (Vec<&Package>, Vec<_>) =
            self.packages().partition(|it| defaults.contains(&it.id));
        if others.is_empty() || !self.args.package.is_empty() {
            return Ok(());
        }
        // Cargo names the package that failed only on stderr, which the first build left to the
        // user's terminal. All else is built by now, so this one fails at once.
        let mut command = self.cargo_test(Stage::Build)?;
        command.arg("--no-run").stdin(Stdio::null());
        command.args(self.args.passed.words(Role::Selector));
        let mut output = Vec::new();
        process::run(command, Streams::Both, self.console, |it| output.extend(it))?;
        let output = String::from_utf8_lossy(&output);
        let has_failed = |package: &&Package| {
            output.contains(&format!("could not compile `{}`", package.name))
                || output.contains(&format!("build command for `{} v", package.name))
        };
        if usual.iter().any(has_failed) {
            return Ok(());
        }
        // If no member failed, a dependency did, and it may be one that only the others have.
        let is_named = others.iter().any(has_failed);
        let suspects = others.iter().filter(|it| !is_named || has_failed(it));
        let flags = Vec::from_iter(suspects.map(|it| format!("--exclude {}", it.name)));
        self.console.hint(format_args!(
            "the whole workspace is tested, also members outside `default-members`; \
             to leave those out, add `{}`",
            flags.join(" ")
        ));
        Ok(())
    }
}
