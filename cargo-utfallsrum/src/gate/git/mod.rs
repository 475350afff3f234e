//! Asks git what has changed: for `--base`, and for the renames that `--fix` follows.

mod diff;
mod renames;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use utfallsrum_core::gate::Renames;

pub(crate) use diff::Diff;

/// The pathspec of the files that have surfaces.
const RUST: &str = "*.rs";

/// Git, run in the workspace root.
#[derive(Clone, Copy)]
pub(crate) struct Git<'a>(pub &'a Path);

impl Git<'_> {
    /// The commit at which `HEAD` branched from `revision`.
    pub(crate) fn merge_base(self, revision: &str) -> Result<String> {
        let shallow = self.run(&["rev-parse", "--is-shallow-repository"]);
        ensure!(
            shallow.context("--base needs a git repository")?.trim() != "true",
            "--base needs the history, and this clone is shallow; run `git fetch --unshallow`, \
             or give actions/checkout `fetch-depth: 0`"
        );
        let commit = format!("{revision}^{{commit}}");
        let commit = self.run(&["rev-parse", "--verify", "--end-of-options", &commit]);
        let commit = commit.map_err(|_| {
            let branch = revision.strip_prefix("origin/").unwrap_or(revision);
            anyhow!(
                "--base: git cannot find `{revision}`; if it is a branch, run \
                 `git fetch origin {branch}:refs/remotes/origin/{branch}` and pass `origin/{branch}`"
            )
        })?;
        let base = self
            .run(&["merge-base", "HEAD", commit.trim()])
            .map_err(|_| {
                anyhow!(
                    "--base: `{revision}` and `HEAD` have no commit in common; \
                 pass the branch that this one is to be merged into"
                )
            })?;
        Ok(base.trim().to_owned())
    }

    /// The text of a file at a commit. It is empty if the file did not exist.
    pub(crate) fn text_at(self, commit: &str, path: &Path) -> Result<String> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let listed = output(self.command(&["ls-tree", commit, "--"]).arg(path))?;
        match listed.split_whitespace().nth(2) {
            Some(object) => self.run(&["cat-file", "blob", object]),
            None => Ok(String::new()),
        }
    }

    /// How the Rust files in the working tree differ from a commit, untracked ones included.
    pub(crate) fn diff(self, commit: &str) -> Result<Diff> {
        // Git compares only the files in the index, so we add the others to a copy of it.
        let index = self
            .0
            .join(self.run(&["rev-parse", "--git-path", "index"])?.trim_end());
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join("index");
        if let Ok(modified) = fs::metadata(&index).and_then(|it| it.modified()) {
            fs::copy(&index, &copy)?;
            // By the time of the index, git tells which files it must read to compare them.
            File::open(&copy)?.set_modified(modified)?;
        }
        let run = |args: &[&str]| output(self.command(args).env("GIT_INDEX_FILE", &copy));
        // This fails in a read-only repository, whose untracked files then count as unchanged.
        let _ = run(&["add", "--intent-to-add", "--", RUST]);
        let options = "-c core.quotePath=false diff --no-color --no-ext-diff --no-textconv \
                       --relative --no-prefix --find-renames --unified=0 --inter-hunk-context=0";
        let args = Vec::from_iter(options.split_whitespace().chain([commit, "--", RUST]));
        Ok(Diff::parse(&run(&args)?))
    }

    /// What was renamed since a file was last committed. Without git, nothing is known to be.
    pub(crate) fn renames_since_commit_of(self, path: &Path) -> Renames {
        let last = output(self.command(&["rev-list", "-1", "HEAD", "--"]).arg(path));
        let mut renames = Renames::default();
        // A rename is recognised only where little else has changed, so `HEAD` is tried too.
        for commit in last.iter().flat_map(|it| it.lines()).chain(["HEAD"]) {
            if let Ok(diff) = self.diff(commit) {
                diff.add_renames(&mut renames);
            }
        }
        renames
    }

    fn run(self, args: &[&str]) -> Result<String> {
        output(&mut self.command(args))
    }

    fn command(self, args: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(args).current_dir(self.0).stdin(Stdio::null());
        git
    }
}

fn output(git: &mut Command) -> Result<String> {
    let output = git.output().context("cannot run git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git: {}", complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
