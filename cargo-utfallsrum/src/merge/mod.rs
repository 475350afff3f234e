//! Merges the folders of runs into one space per function, whatever their order.

mod code;
mod names;
mod records;
mod runs;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::Result;
use utfallsrum_core::gate::{
    Handlers, Problem, RunReport, RunVerdict, SpaceFacts, TestStatus, UnresolvedSpace,
    excuse_branches,
};
use utfallsrum_core::space::Space;

use crate::Console;
use crate::folder::{self, BranchRules, RunBranches, RunFile};
use code::Code;
pub(crate) use names::Naming;
use names::{Findings, Name};
use records::Records;
use runs::{Located, Suite};

/// One or more runs of the same sources, as one.
#[derive(Clone, Debug)]
pub struct Merged {
    /// Each folder and its run file, oldest first. There is at least one.
    pub runs: Vec<(PathBuf, RunFile)>,
    /// The spaces, sorted by name.
    pub spaces: Vec<SpaceFacts>,
    /// Those of the spaces that belong to no known function or surface.
    pub unresolved: Vec<UnresolvedSpace>,
    /// What was wrong with the input. With any, the result is never green.
    pub problems: Vec<Problem>,
    /// How many tests were ignored.
    pub ignored_tests: u64,
    lacks_shards: bool,
}

impl Merged {
    /// The report of `test` and `report`, by the settings and excuses of the newest run.
    #[must_use]
    pub fn into_report(self) -> RunReport {
        let newest = self.runs.last().map(|(_, file)| file.branch_rules.clone());
        self.into_report_by(&newest.unwrap_or_default())
    }

    /// The same, by other settings and excuses.
    #[must_use]
    pub fn into_report_by(mut self, rules: &BranchRules) -> RunReport {
        let mut handlers = Handlers::new();
        for (_, file) in &self.runs {
            handlers.extend(file.branch_rules.handlers.clone());
        }
        excuse_branches(&mut self.spaces, &handlers, &rules.excuses);
        let mut report = RunReport {
            format: RunReport::FORMAT,
            green: false,
            tests: self.status(),
            failed_tests: Vec::from_iter(self.failed_tests()),
            partial: self.is_partial(),
            ignored_tests: self.ignored_tests,
            unresolved: self.unresolved,
            problems: self.problems,
            requires_branches: rules.required,
            measured_branches: self.runs.iter().all(|(_, file)| file.has_branches()),
            spaces: self.spaces.into_iter().map(|it| it.report).collect(),
        };
        report.green = report.verdict() == RunVerdict::Green;
        report
    }

    /// How the tests of the worst run ended.
    #[must_use]
    pub fn status(&self) -> TestStatus {
        let statuses = self.runs.iter().map(|(_, file)| file.status);
        statuses.fold(TestStatus::Passed, Ord::max)
    }

    /// The tests that failed in any of the runs.
    #[must_use]
    pub fn failed_tests(&self) -> BTreeSet<String> {
        let names = self.runs.iter().flat_map(|(_, file)| &file.failed_tests);
        names.cloned().collect()
    }

    /// What failed, as a phrase: the build, a test, or a class whose failure a test hid.
    #[must_use]
    pub fn failure(&self) -> Option<&'static str> {
        let has_failed_class = self.spaces.iter().any(|space| space.report.has_failure());
        (self.status().failure()).or(has_failed_class.then_some("a class failed"))
    }

    /// Whether a run was filtered, or shards are missing.
    #[must_use]
    pub fn is_partial(&self) -> bool {
        self.lacks_shards || self.runs.iter().any(|(_, file)| !file.filters.is_empty())
    }
}

/// Merges folders. It fails if none holds a run, or if their sources differ.
pub fn folders(folders: &[PathBuf], console: &Console) -> Result<Merged> {
    let (mut merged, missing_shards) = merge(folders, console)?;
    merged.problems.extend(missing_shards);
    Ok(merged)
}

/// Merges a run that has just ended. If it is a shard, the others are not expected.
pub fn run(folder: &Path, console: &Console) -> Result<Merged> {
    Ok(merge(&[folder.to_owned()], console)?.0)
}

fn merge(folders: &[PathBuf], console: &Console) -> Result<(Merged, Vec<Problem>)> {
    let mut problems = Vec::new();
    let runs = runs::load(folders, &mut problems)?;
    let mut missing_shards = Vec::new();
    let (mut whole, mut code) = (Tally::default(), Code::default());
    for suite in runs::suites(&runs) {
        missing_shards.extend(runs::missing_shards(&suite));
        whole.unite(tally_suite(&suite, &mut code, &mut problems, console)?);
    }
    problems.sort();
    problems.dedup();

    let (mut spaces, mut unresolved) = (Vec::new(), Vec::new());
    let mut branches = code.finish();
    for (name, space) in whole.spaces {
        let mut report = space.report(&name.text);
        report.branches = branches.remove(&name);
        let owner = name.owner;
        unresolved.extend(name.unresolved.map(|reason| UnresolvedSpace {
            function: name.text,
            places: report.places.clone(),
            reason,
        }));
        spaces.push(SpaceFacts {
            owner,
            report,
            function_ran: space.function_ran(),
        });
    }
    let merged = Merged {
        runs,
        spaces,
        unresolved,
        problems,
        ignored_tests: whole.ignored_tests,
        lacks_shards: !missing_shards.is_empty(),
    };
    Ok((merged, missing_shards))
}

fn tally_suite(
    suite: &Suite<'_>,
    code: &mut Code,
    problems: &mut Vec<Problem>,
    console: &Console,
) -> Result<Tally> {
    let mut findings = Findings::default();
    for (path, file) in suite.values().flatten() {
        if file.files.contains(folder::NAMES) {
            match folder::parse(path, folder::NAMES) {
                Ok(found) => findings.extend(found),
                Err(problem) => problems.push(problem),
            }
        }
    }
    let mut total = Tally::default();
    for repeats in suite.values() {
        let mut shard = Tally::default();
        for run in repeats {
            shard.unite(tally_run(run, &findings, code, problems, console)?);
        }
        total.add(shard);
    }
    Ok(total)
}

fn tally_run(
    (path, file): &Located,
    findings: &Findings,
    code: &mut Code,
    problems: &mut Vec<Problem>,
    console: &Console,
) -> Result<Tally> {
    let records = Records::read(path, &file.files, file.runner, console)?;
    problems.extend(records.problems);
    let mut spaces: BTreeMap<Name, Space> = BTreeMap::new();
    let measured = file
        .files
        .contains(folder::BRANCHES)
        .then(|| code::read(path));
    let measured = measured.and_then(|read| read.map_err(|it| problems.push(it)).ok());
    let RunBranches {
        functions,
        spaces: mut measured,
    } = measured.unwrap_or_default();
    let functions = code.add_functions(functions);
    for (declaration, mut facts) in records.spaces {
        let mut measured = measured.remove(&declaration.id.0);
        for (class, hits) in measured
            .iter_mut()
            .flat_map(|it| mem::take(&mut it.empty_hits))
        {
            facts.discount(class, hits);
        }
        let (name, declaration) = findings.identify(declaration);
        code.add_space(&name, measured, &functions);
        let space = spaces.entry(name).or_default();
        space.declare(declaration);
        space.merge(facts);
    }
    Ok(Tally {
        spaces,
        ignored_tests: file.ignored_tests,
    })
}

/// What some tests showed.
#[derive(Default)]
struct Tally {
    spaces: BTreeMap<Name, Space>,
    ignored_tests: u64,
}

impl Tally {
    /// Adds another shard. It ran other tests, so the counts are summed.
    fn add(&mut self, other: Self) {
        self.ignored_tests = self.ignored_tests.saturating_add(other.ignored_tests);
        for (name, space) in other.spaces {
            self.spaces.entry(name).or_default().merge(space);
        }
    }

    /// Adds a run that may have had the same tests, so each count is the larger of the two.
    fn unite(&mut self, other: Self) {
        self.ignored_tests = self.ignored_tests.max(other.ignored_tests);
        for (name, space) in other.spaces {
            self.spaces.entry(name).or_default().unite(space);
        }
    }
}
