//! The one place where a run becomes red or green.

use std::collections::{BTreeMap, BTreeSet};

use super::declaration::declaration;
use super::excusing::Excusing;
use super::facts::withhold_values;
use super::reasons;
use super::serving::serving_keys;
use super::standing::{Rules, Standing, Standings, State};
use super::untaken::{Entered, Ledger, excuse_branches};
use super::{
    Allowlist, Cause, CoverageRow, Date, Facts, Flaw, Gap, GateReport, Handlers, ListedBranch,
    Owner, Policy, SpaceFacts, StraySpace, Surface, SurfaceKey, Unbuilt, Verdict, unite,
};
use crate::report::SpaceReport;

/// Judges a run. It is green when every surface is covered or excused, no excuse is stale, the
/// surface is not empty, and nothing is wrong with the run or its spaces.
#[must_use]
pub fn judge(facts: &Facts, policy: &Policy, allowlist: &Allowlist, today: Date) -> GateReport {
    let (items, handlers) = (unite(facts.surfaces.iter().cloned()), facts.handlers());
    let mut spaces = facts.spaces.clone();
    excuse_branches(&mut spaces, &handlers, allowlist.valid_on(today));
    let ledger = Ledger::of(&spaces, &handlers);
    let mut standings = standings(facts, &items, policy);
    let untaken_branches = listed(&ledger, &items, &handlers);
    if policy.require_branches {
        require_branches(&mut standings, &untaken_branches);
    }
    let lookup = ledger.lookup();
    let excusing = Excusing::new(facts, (allowlist, today), &standings, (&handlers, &lookup));
    let excuses = excusing.reasons();

    let (mut rows, mut gaps, mut unbuilt) = (Vec::new(), Vec::new(), Vec::new());
    for (&key, standing) in &standings {
        let place = standing.item.place.to_string();
        let (verdict, reason) = match (&standing.state, excuses.get(key)) {
            (State::NotBuilt(cfg), _) => {
                let (key, cfg) = (key.clone(), (*cfg).to_owned());
                unbuilt.push(Unbuilt { key, place, cfg });
                continue;
            }
            (State::Covered, _) => (Verdict::Covered, None),
            (State::Uncovered(_), Some(&reason)) => (Verdict::Allowlisted, Some(reason.to_owned())),
            (State::Uncovered(cause), None) => {
                gaps.push(Gap {
                    key: key.clone(),
                    place,
                    cause: cause.clone(),
                    space: standing.space.clone(),
                    declaration: standing
                        .lacks_space
                        .then(|| declaration(standing.item, policy)),
                    changed: false,
                });
                (Verdict::Missing, Some(cause.to_string()))
            }
        };
        rows.push(row(facts, standing, verdict, reason));
    }

    let stale_entries = excusing.stale_entries();
    let taken = (facts.taken_branches.as_ref()).filter(|_| !facts.spaces.is_empty());
    let taken: Option<usize> = taken.map(|taken| taken.values().map(BTreeSet::len).sum());
    let count = |verdict| rows.iter().filter(|row| row.verdict == verdict).count();
    let mut report = GateReport {
        format: GateReport::FORMAT,
        green: false,
        reasons: Vec::new(),
        run_id: facts.run_id.clone(),
        workspace: facts.workspace.clone(),
        total: rows.len(),
        covered: count(Verdict::Covered),
        allowlisted: count(Verdict::Allowlisted),
        gap: gaps.len(),
        missing: gaps.iter().map(|gap| gap.key.to_string()).collect(),
        stale: stale_entries.iter().map(|e| e.key.to_string()).collect(),
        not_built: unbuilt.iter().map(|item| item.key.to_string()).collect(),
        rows,
        gaps,
        stale_entries,
        unbuilt,
        stray_spaces: stray_spaces(facts, &items, &excusing),
        partial_spaces: partial_spaces(&spaces),
        flaws: flaws(facts, policy),
        failed_tests: facts.failed_tests.iter().cloned().collect(),
        packages: (facts.packages.as_ref()).map(|chosen| chosen.iter().cloned().collect()),
        notes: notes(facts),
        hints: Vec::new(),
        requires_branches: policy.require_branches,
        branches_total: taken.map(|taken| taken + untaken_branches.len()),
        branches_taken: taken,
        untaken_branches,
        patterns: excusing.patterns(),
        todo_reasons: allowlist.entries.iter().filter(|it| it.is_todo()).count(),
        untested_dependents: facts.untested_dependents.iter().cloned().collect(),
        base: None,
        new_excuses: Vec::new(),
        new_entries: Vec::new(),
        denies_new_excuses: false,
    };
    report.reasons = reasons::all(&report);
    report
        .reasons
        .extend(incomplete_and_unresolved(facts, policy));
    report.hints = reasons::hints(&report);
    report.green = report.reasons.is_empty();
    report
}

/// The rows of [`judge`]'s verdict, each stamped with its surface's score.
#[must_use]
pub fn rows_for_with_utfallsrum(
    facts: &Facts,
    policy: &Policy,
    allowlist: &Allowlist,
    today: Date,
) -> Vec<CoverageRow> {
    judge(facts, policy, allowlist, today).rows
}

fn standings<'a>(facts: &Facts, items: &'a [Surface], policy: &Policy) -> Standings<'a> {
    let rules = Rules::new(policy, &facts.spaces);
    let chosen = items.iter().filter(|item| facts.is_chosen(&item.package));
    (chosen.collect::<Vec<_>>().chunk_by(|a, b| a.key == b.key))
        .filter_map(|twins| rules.standing(twins))
        .map(|standing| (&standing.item.key, standing))
        .collect()
}

/// Each untaken branch under the key of its function: the function's own, that of the entry point
/// which replaces it on the surface, or else that of its space.
fn listed(ledger: &Ledger<'_>, items: &[Surface], handlers: &Handlers) -> Vec<ListedBranch> {
    let is_surface = |key: &SurfaceKey| items.binary_search_by(|it| it.key.cmp(key)).is_ok();
    let list = |Entered {
                    branch,
                    outer,
                    space,
                }: &Entered<'_>| {
        let own = SurfaceKey::function(&branch.function);
        let entry_points = handlers.get(&own.id).into_iter().flatten().cloned();
        let mut keys = [own.clone()]
            .into_iter()
            .chain(entry_points)
            .chain(space.owner.key());
        ListedBranch {
            key: keys.find(is_surface).unwrap_or(own),
            function: branch.function.clone(),
            space: space.report.summary.function.clone(),
            place: branch.place.clone(),
            code: branch.code.clone(),
            inside: outer.is_some(),
            excuse: branch.excuse.clone(),
            changed: false,
        }
    };
    ledger.branches.iter().map(list).collect()
}

/// Makes a gap of each surface that would be covered but for a branch that nothing excuses.
fn require_branches(standings: &mut Standings<'_>, untaken: &[ListedBranch]) {
    let mut open: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for branch in untaken.iter().filter(|branch| branch.excuse.is_none()) {
        open.entry(&branch.key).or_default().push(branch.clone());
    }
    for (key, branches) in open {
        if let Some(standing) = standings
            .get_mut(key)
            .filter(|it| it.state == State::Covered)
        {
            standing.space = branches.first().map(|it| it.space.clone());
            standing.state = State::Uncovered(Cause::UntakenBranches { branches });
        }
    }
}

fn flaws(facts: &Facts, policy: &Policy) -> Vec<Flaw> {
    let is_unmeasured = policy.require_branches && facts.taken_branches.is_none();
    let unmeasured = is_unmeasured.then(|| {
        let what = "it did not measure branches, and `require-branches` is on; \
                    test again without `--no-branches`";
        Flaw::Partial(what.to_owned())
    });
    facts.flaws.iter().cloned().chain(unmeasured).collect()
}

fn row(
    facts: &Facts,
    standing: &Standing<'_>,
    verdict: Verdict,
    reason: Option<String>,
) -> CoverageRow {
    let item = standing.item;
    CoverageRow {
        run_id: facts.run_id.clone(),
        ts_micros: facts.ts_micros,
        workspace: facts.workspace.clone(),
        surface_key: item.key.to_string(),
        kind: item.key.kind.clone(),
        id: item.key.id.clone(),
        mode: item.key.mode.clone(),
        verdict,
        reason,
        utfallsrum_covered: standing.score,
        package: item.package.clone(),
        place: item.place.to_string(),
        ran: standing.ran,
        branches_total: standing.branches.map(|(_, total)| total),
        branches_taken: standing.branches.map(|(taken, _)| taken),
    }
}

/// The spaces whose `surface =` names nothing. Under `-p` an unknown key may belong to another
/// package, so only malformed keys are reported.
fn stray_spaces(facts: &Facts, items: &[Surface], excusing: &Excusing<'_>) -> Vec<StraySpace> {
    let known: BTreeSet<SurfaceKey> = items.iter().flat_map(serving_keys).collect();
    let stray = facts.spaces.iter().filter_map(|space| {
        let Owner::Surface(written) = &space.owner else {
            return None;
        };
        let key = match written.parse() {
            Ok(key) if known.contains(&key) || facts.packages.is_some() => return None,
            Ok(key) => key,
            Err(_) => SurfaceKey::function(written),
        };
        Some(StraySpace {
            surface: written.clone(),
            places: space.report.places.clone(),
            similar: excusing.similar(&key),
        })
    });
    stray.collect()
}

/// An unresolved space has no surface that `require-complete` could make a gap of.
fn incomplete_and_unresolved(facts: &Facts, policy: &Policy) -> impl Iterator<Item = String> {
    let unresolved = (facts.spaces.iter()).filter(|space| space.owner == Owner::Unresolved);
    let incomplete = (unresolved.map(|space| &space.report))
        .filter(|space| policy.require_complete && !space.summary.complete);
    incomplete.map(|space| {
        let (name, places) = (&space.summary.function, space.places.join(", "));
        format!("the space `{name}` at {places} is partial, and `require-complete` is on")
    })
}

fn partial_spaces(spaces: &[SpaceFacts]) -> Vec<SpaceReport> {
    let reports = spaces.iter().map(|space| &space.report);
    let open = |space: &&SpaceReport| {
        !space.summary.complete || space.has_failure() || !space.disagreements.is_empty()
    };
    let mut partial: Vec<SpaceReport> = reports.filter(open).cloned().collect();
    partial.iter_mut().for_each(withhold_values);
    partial
}

fn notes(facts: &Facts) -> Vec<String> {
    let unresolved = (facts.spaces.iter()).filter(|space| space.owner == Owner::Unresolved);
    let unresolved = unresolved.map(|space| {
        let (name, places) = (&space.report.summary.function, &space.report.places);
        let places = places.join(", ");
        format!(
            "the space `{name}` at {places} belongs to no function that the gate judges, so \
             it covers nothing"
        )
    });
    let dependents = Vec::from_iter(facts.untested_dependents.iter().map(String::as_str));
    let untested = (!dependents.is_empty()).then(|| {
        format!(
            "members that depend on the chosen packages were not tested, and their tests may \
             cover a gap: `{}`",
            dependents.join("`, `")
        )
    });
    let notes = facts.notes.iter().cloned();
    notes.chain(unresolved).chain(untested).collect()
}
