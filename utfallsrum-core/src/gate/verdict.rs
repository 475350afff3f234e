//! The one place where a run becomes red or green.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::allowlist::Namesakes;
use super::facts::withhold_values;
use super::reasons;
use super::serving::serving_keys;
use super::standing::{Rules, Standing, State, declaration};
use super::{
    Allowlist, CoverageRow, Date, Excuse, Facts, Gap, GateReport, Owner, Policy, StaleEntry,
    Staleness, StraySpace, Surface, SurfaceKey, Unbuilt, Verdict, unite,
};
use crate::report::SpaceReport;

type Standings<'a> = BTreeMap<&'a SurfaceKey, Standing<'a>>;

/// Judges a run. It is green when every surface is covered or excused, no excuse is stale, the
/// surface is not empty, and nothing is wrong with the run or its spaces.
#[must_use]
pub fn judge(facts: &Facts, policy: &Policy, allowlist: &Allowlist, today: Date) -> GateReport {
    let items = unite(facts.surfaces.iter().cloned());
    let standings = standings(facts, &items, policy);
    let excuses: BTreeMap<&SurfaceKey, &Excuse> = (allowlist.entries.iter())
        .filter(|excuse| excuse.expired_on(today).is_none())
        .map(|excuse| (&excuse.key, excuse))
        .collect();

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
            (State::Uncovered(_), Some(excuse)) => {
                (Verdict::Allowlisted, Some(excuse.reason.clone()))
            }
            (State::Uncovered(cause), None) => {
                gaps.push(Gap {
                    key: key.clone(),
                    place,
                    cause: cause.clone(),
                    declaration: standing.lacks_space.then(|| declaration(key, policy)),
                });
                (Verdict::Missing, Some(cause.to_string()))
            }
        };
        rows.push(row(facts, standing, verdict, reason));
    }

    let namesakes = LazyCell::new(|| namesakes(&standings));
    let similar = |key: &SurfaceKey| namesakes.of(key);
    let stale_entries = stale_entries(facts, &standings, &similar, allowlist, today);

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
        stray_spaces: stray_spaces(facts, &items, &similar),
        partial_spaces: partial_spaces(facts),
        flaws: facts.flaws.clone(),
        failed_tests: facts.failed_tests.iter().cloned().collect(),
        packages: (facts.packages.as_ref()).map(|chosen| chosen.iter().cloned().collect()),
        notes: notes(facts),
        hints: Vec::new(),
    };
    report.reasons = reasons::all(&report);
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

/// Indexes the keys for "did you mean". Uncovered surfaces come first, since a misspelt excuse
/// was most likely meant for one of them.
fn namesakes<'a>(standings: &Standings<'a>) -> Namesakes<'a> {
    let (covered, open): (Vec<_>, Vec<_>) =
        (standings.iter()).partition(|(_, standing)| standing.state == State::Covered);
    Namesakes::among(open.into_iter().chain(covered).map(|(key, _)| *key))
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
    }
}

fn stale_entries(
    facts: &Facts,
    standings: &Standings<'_>,
    similar: &impl Fn(&SurfaceKey) -> Vec<SurfaceKey>,
    allowlist: &Allowlist,
    today: Date,
) -> Vec<StaleEntry> {
    let staleness = |excuse: &Excuse| match standings.get(&excuse.key) {
        // Under `-p` the key may be of another package. With no surface at all, the build failed
        // or the settings are wrong: the verdict is red for that, and no entry is to blame.
        None if facts.packages.is_some() || standings.is_empty() => None,
        None => Some(Staleness::Gone {
            similar: similar(&excuse.key),
        }),
        Some(standing) if standing.state == State::Covered => Some(Staleness::Covered),
        Some(_) => (excuse.expired_on(today)).map(|until| Staleness::Expired { until }),
    };
    let stale = allowlist.entries.iter().filter_map(|excuse| {
        Some(StaleEntry {
            staleness: staleness(excuse)?,
            key: excuse.key.clone(),
            place: format!("{}:{}", allowlist.path, excuse.line),
        })
    });
    stale.collect()
}

/// The spaces whose `surface =` names nothing. Under `-p` an unknown key may belong to another
/// package, so only malformed keys are reported.
fn stray_spaces(
    facts: &Facts,
    items: &[Surface],
    similar: &impl Fn(&SurfaceKey) -> Vec<SurfaceKey>,
) -> Vec<StraySpace> {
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
            similar: similar(&key),
        })
    });
    stray.collect()
}

fn partial_spaces(facts: &Facts) -> Vec<SpaceReport> {
    let reports = facts.spaces.iter().map(|space| &space.report);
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
        format!("the space `{name}` at {places} names nothing on the surface, and covers nothing")
    });
    facts.notes.iter().cloned().chain(unresolved).collect()
}
