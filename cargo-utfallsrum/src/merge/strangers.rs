//! Removes the records of other workspaces. When a test starts cargo on another workspace, that
//! workspace's tests inherit `UTFALLSRUM_RECORDS` and write into our folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use utfallsrum_core::record::Record;

use crate::{Workspace, folder};

/// Removes the files of each binary that declares a space in a package that is neither a member
/// nor a dependency, and of each process that has a fact about such a space.
pub(crate) fn remove_strangers(
    records: &Path,
    workspace: &Workspace,
    lock_files: &[PathBuf],
) -> Result<()> {
    let packages = known_packages(workspace, lock_files);
    let (binaries, processes): (Vec<_>, Vec<_>) = (folder::entries(records)?.into_iter())
        .filter(|name| folder::is_record(name))
        .partition(|name| folder::is_declarations(name));

    let (mut ours, mut theirs) = (HashSet::new(), HashSet::new());
    for name in binaries {
        remove_if_any(&records.join(name), |record| match record {
            Record::Space(space) => {
                let package = &space.place.package;
                let is_ours = package.is_empty() || packages.contains(package);
                if is_ours { &mut ours } else { &mut theirs }.insert(space.id);
                !is_ours
            }
            _ => false,
        })?;
    }
    let theirs = &theirs - &ours;
    if theirs.is_empty() {
        return Ok(());
    }
    let is_theirs = |record| matches!(record, Record::Fact(id, _) if theirs.contains(&id));
    (processes.iter()).try_for_each(|name| remove_if_any(&records.join(name), is_theirs))
}

fn remove_if_any(path: &Path, mut is_strange: impl FnMut(Record) -> bool) -> Result<()> {
    let mut found = false;
    // The merge reports the faults of the files that stay.
    let _ = folder::open_records(path).and_then(|it| it.read(|record| found |= is_strange(record)));
    match found {
        true => fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display())),
        false => Ok(()),
    }
}

/// The members, and what the lock file names. The checkout beside an archive may have none.
fn known_packages(workspace: &Workspace, lock_files: &[PathBuf]) -> HashSet<String> {
    let text = lock_files
        .iter()
        .flat_map(fs::read_to_string)
        .next()
        .unwrap_or_default();
    let lock: Value = toml_edit::de::from_str(&text).unwrap_or_default();
    let locked = lock["package"].as_array().into_iter().flatten();
    let mut names = HashSet::from_iter(locked.filter_map(|it| it["name"].as_str().map(From::from)));
    for member in workspace.members() {
        names.insert(member.name.to_string());
        names.extend(member.dependencies.iter().map(|it| it.name.clone()));
    }
    names
}
