//! Turns the folders of runs into the facts that the verdict takes.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use utfallsrum_core::gate::{
    Facts, Flaw, Owner, Provenance, RunPart, SpaceFacts, Surface, SurfaceKey, TestStatus,
    taken_branches, unite,
};

use crate::folder::{self, Digests, Fingerprint, Measured, RunFile, Scope};
use crate::merge::Merged;
use crate::{Settings, Workspace};

/// A run as the gate judges and stores it: its facts, and what was tested.
#[derive(Clone, Debug)]
pub struct GateRun {
    /// What the verdict takes.
    pub facts: Facts,
    /// The packages that are judged, with the runs' features, target, profile and flags where all
    /// had the same.
    pub scope: Scope,
    /// The sources that were tested.
    pub fingerprint: Fingerprint,
    /// The files in the fingerprint.
    pub sources: Digests,
    /// Where and when the tests ran.
    pub provenance: Provenance,
    /// Git's `HEAD` at the time.
    pub commit: Option<String>,
}

impl GateRun {
    /// Unites merged runs for a verdict on the packages of `asked`, under the name and time of
    /// the newest. It fails if one of those packages was not tested.
    pub fn of(merged: Merged, asked: &Scope, workspace: &Workspace) -> Result<Self> {
        let settings = workspace.settings()?;
        let files = || merged.runs.iter().map(|(_, file)| file);
        let newest = files().next_back().context("there is no run")?;
        let tested: BTreeSet<&String> = files().flat_map(|file| &file.scope.packages).collect();
        let gated = asked.packages.difference(&settings.ungated);
        let untested: Vec<&str> = (gated.filter(|p| !tested.contains(p)).map(|p| &**p)).collect();
        ensure!(
            untested.is_empty(),
            "no folder holds a run of `{}`; add that folder, or choose packages with -p",
            untested.join("`, `")
        );

        let mut facts = Facts {
            run_id: newest.id.clone(),
            ts_micros: newest.started.as_microsecond(),
            workspace: settings.name.clone(),
            packages: (!asked.whole_workspace).then(|| asked.packages.clone()),
            flaws: flaws(&merged),
            taken_branches: (files().all(RunFile::has_branches))
                .then(|| taken_branches(&merged.spaces)),
            untested_dependents: workspace.dependents(&asked.packages),
            failed_tests: merged.failed_tests(),
            ..Facts::default()
        };
        (facts.untested_dependents).retain(|name| !tested.contains(name));
        for (path, file) in &merged.runs {
            match measured(path, file) {
                Ok(measured) => {
                    facts.surfaces.extend(measured.surfaces);
                    facts.surfaces = unite(facts.surfaces);
                    facts.notes.extend(measured.notes);
                }
                Err(error) => facts.flaws.push(Flaw::Damaged(format!("{error:#}"))),
            }
        }
        facts.notes = Vec::from_iter(BTreeSet::from_iter(facts.notes));
        facts.notes.extend(match merged.ignored_tests {
            0 => None,
            1 => Some("1 test is ignored, and covers nothing".to_owned()),
            n => Some(format!("{n} tests are ignored, and cover nothing")),
        });

        let scope = Scope {
            features: shared(&merged, asked, |scope| &scope.features),
            target: shared(&merged, asked, |scope| &scope.target),
            profile: shared(&merged, asked, |scope| &scope.profile),
            flags: shared(&merged, asked, |scope| &scope.flags),
            ..asked.clone()
        };
        let (provenance, sources) = (provenance(&merged, &facts), newest.sources.clone());
        let (fingerprint, commit) = (newest.fingerprint.clone(), newest.commit.clone());
        facts.spaces = owned(merged.spaces, &facts.surfaces, workspace, settings);
        Ok(Self {
            facts,
            scope,
            fingerprint,
            sources,
            provenance,
            commit,
        })
    }
}

/// The part of the scope that all the runs have in common, or else the one that was asked for.
fn shared<T: Clone + PartialEq>(merged: &Merged, asked: &Scope, part: fn(&Scope) -> &T) -> T {
    let mut parts = Vec::from_iter(merged.runs.iter().map(|(_, file)| part(&file.scope)));
    parts.dedup();
    match parts[..] {
        [only] => only.clone(),
        _ => part(asked).clone(),
    }
}

fn provenance(merged: &Merged, facts: &Facts) -> Provenance {
    // The merged spaces do not say in which folder a class failed.
    let has_hidden_failure = merged.status() == TestStatus::Passed && merged.failure().is_some();
    let files = || merged.runs.iter().map(|(_, file)| file);
    let part = |file: &RunFile| RunPart {
        platform: file.platform(),
        tests: match file.shard {
            Some(shard) => format!("{} --partition={shard}", file.scope),
            None => file.scope.to_string(),
        },
        started_micros: file.started.as_microsecond(),
        failed: has_hidden_failure || file.status != TestStatus::Passed,
    };
    Provenance {
        parts: files().map(part).collect(),
        started_after: None,
        partial: merged.is_partial(),
        damaged: (facts.flaws.iter()).any(|flaw| matches!(flaw, Flaw::Damaged(_))),
        also_read: files().flat_map(|file| file.also_read.clone()).collect(),
    }
}

fn measured(path: &Path, file: &RunFile) -> Result<Measured> {
    if !file.has_surfaces() && file.status == TestStatus::BuildFailed {
        return Ok(Measured::default());
    }
    ensure!(
        file.has_surfaces(),
        "{}: it does not say which surfaces ran; for that, run `test --records` on the sources, \
         not on an archive",
        path.display()
    );
    folder::read(path, folder::SURFACES)
}

fn flaws(merged: &Merged) -> Vec<Flaw> {
    let failure = merged.status().failure();
    let mut flaws = BTreeSet::from_iter(failure.map(|what| Flaw::Failed(what.to_owned())));
    for (_, file) in merged.runs.iter().filter(|(_, f)| !f.filters.is_empty()) {
        let filters = file.filters.join(" ");
        flaws.insert(Flaw::Partial(format!("`{filters}` left tests out")));
    }
    if merged.is_partial() && !flaws.iter().any(|flaw| matches!(flaw, Flaw::Partial(_))) {
        flaws.insert(Flaw::Partial("other shards hold the rest".to_owned()));
    }
    flaws.extend((merged.problems.iter()).map(|problem| Flaw::Damaged(problem.to_string())));
    flaws.into_iter().collect()
}

/// Gives each space its owner. A package with `gate = false` may declare spaces for its own entry
/// points, which are not on the surface. Those count as unresolved, and not as misspelt keys.
fn owned(
    mut spaces: Vec<SpaceFacts>,
    surfaces: &[Surface],
    workspace: &Workspace,
    settings: &Settings,
) -> Vec<SpaceFacts> {
    let keys: HashSet<_> = surfaces.iter().map(|surface| &surface.key).collect();
    let is_ungated = |place: &String| {
        let path = workspace.root().join(place);
        let folders = (workspace.members().iter())
            .filter_map(|package| Some((package.manifest_path.parent()?, package.name.as_str())));
        let innermost = folders.filter(|(folder, _)| path.starts_with(folder)).max();
        innermost.is_some_and(|(_, package)| settings.ungated.contains(package))
    };
    for SpaceFacts { owner, report, .. } in &mut spaces {
        if let Owner::Surface(key) = owner
            && key
                .parse()
                .is_ok_and(|key: SurfaceKey| !keys.contains(&key))
            && report.places.iter().all(is_ungated)
        {
            *owner = Owner::Unresolved;
        }
    }
    spaces
}
