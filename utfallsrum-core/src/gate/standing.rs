//! Whether one surface is covered, before any excuse.

use std::collections::HashMap;
use std::fmt::Write;

use super::serving::{Spaces, serving_keys};
use super::surface::deciding;
use super::{Cause, Owner, Policy, Reach, SpaceFacts, Surface, SurfaceKey};
use crate::UtfallsrumSummary;
use crate::report::SpaceReport;

/// The most classes that a declaration to paste spells out.
const SKETCHED: usize = 8;

/// The result for one key. Several items share a key when they are `cfg` twins.
pub(super) struct Standing<'a> {
    /// The item that got least far. It decides for the key, and reports show its place.
    pub item: &'a Surface,
    pub state: State<'a>,
    pub ran: bool,
    pub score: Option<f64>,
    /// Whether the surface needs a space and has none, so that a declaration is offered.
    pub lacks_space: bool,
}

#[derive(PartialEq)]
pub(super) enum State<'a> {
    Covered,
    Uncovered(Cause),
    NotBuilt(&'a str),
}

/// A policy, and the spaces that it is applied to.
pub(super) struct Rules<'a> {
    policy: &'a Policy,
    spaces: Spaces<'a>,
    /// The unresolved spaces that swept too little, by the last name of their paths. Each might
    /// belong to any function of that name, which must not pass as a function without a space.
    doubts: HashMap<&'a str, &'a SpaceReport>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(policy: &'a Policy, spaces: &'a [SpaceFacts]) -> Self {
        let unresolved = spaces
            .iter()
            .filter(|space| space.owner == Owner::Unresolved);
        let doubts = (unresolved.map(|space| &space.report))
            .filter(|space| shortfall(Some(&space.summary), false, policy).is_some())
            .map(|space| (last_name(&space.summary.function), space));
        Self {
            policy,
            spaces: Spaces::index(spaces),
            doubts: doubts.collect(),
        }
    }

    /// The result for the items of one key, or `None` if there are none.
    pub(super) fn standing<'s>(&self, items: &[&'s Surface]) -> Option<Standing<'s>> {
        let (policy, spaces) = (self.policy, &self.spaces);
        let item = deciding(items)?;
        let score = spaces.score(items);
        let needs_space = match item.key.is_function() {
            true => policy.public_functions_need_space && items.iter().any(|item| item.public),
            false => policy.entry_points_need_space,
        };
        let unreached = match &item.reach {
            Reach::NotBuilt(cfg) => Some(State::NotBuilt(cfg)),
            Reach::FeatureOff(needs) => Some(State::Uncovered(Cause::FeatureOff {
                needs: needs.clone(),
            })),
            Reach::ReleaseOnly(needs) => Some(State::Uncovered(Cause::ReleaseOnly {
                needs: needs.clone(),
            })),
            Reach::NoCounter(_) if spaces.has_checked_call(items) => None,
            Reach::Unmeasurable(because) | Reach::NoCounter(because) => {
                Some(State::Uncovered(Cause::Unmeasurable {
                    because: because.clone(),
                }))
            }
            Reach::NotRun => Some(State::Uncovered(Cause::NotRun)),
            Reach::NeedsHit if !spaces.has_passed_hit(&item.key) => {
                Some(State::Uncovered(Cause::NoHit))
            }
            Reach::NeedsHit | Reach::Ran => None,
        };
        let is_open_to_doubt = score.is_none() || policy.require_complete;
        let doubt = || self.doubt(items).filter(|_| is_open_to_doubt);
        let lack = || shortfall(score.as_ref(), needs_space, policy).or_else(doubt);
        Some(Standing {
            item,
            ran: unreached.is_none(),
            state: unreached.unwrap_or_else(|| lack().map_or(State::Covered, State::Uncovered)),
            lacks_space: score.is_none()
                && (item.reach == Reach::NeedsHit || (needs_space && policy.min_classes > 0)),
            score: score.map(|score| score.covered),
        })
    }

    fn doubt(&self, items: &[&Surface]) -> Option<Cause> {
        let names = items.iter().flat_map(|item| serving_keys(item));
        let mut functions = names.filter(SurfaceKey::is_function);
        let space = functions.find_map(|key| self.doubts.get(last_name(&key.id)).copied())?;
        let space = space.places.join(", ");
        Some(Cause::UnresolvedSpace { space })
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit_once("::").map_or(path, |(_, name)| name).trim()
}

/// Why a surface that ran is still not covered, or `None` if it is.
fn shortfall(
    score: Option<&UtfallsrumSummary>,
    needs_space: bool,
    policy: &Policy,
) -> Option<Cause> {
    if policy.min_classes == 0 {
        return None;
    }
    let Some(score) = score else {
        return needs_space.then_some(Cause::NoSpace);
    };
    let unswept = score.unexercised.len();
    if score.meets_threshold(policy.min_classes) {
        return (policy.require_complete && !score.complete)
            .then_some(Cause::Incomplete { unswept });
    }
    if score.complete && !needs_space {
        return None;
    }
    let swept = score.exercised.saturating_sub(score.undeclared_hits.len());
    let needed = match needs_space {
        true => policy.min_classes,
        false => (swept + unswept).clamp(1, policy.min_classes),
    };
    Some(Cause::TooFewClasses { swept, needed })
}

/// An attribute that declares a space for `key`, with as many classes as the policy asks for.
pub(super) fn declaration(key: &SurfaceKey, policy: &Policy) -> String {
    let subject = match key.is_function() {
        true => format!("fn = {}", path_in_its_crate(&key.id)),
        false => format!("surface = {:?}", key.short()),
    };
    let mut classes = String::new();
    for n in 1..=policy.min_classes.clamp(1, SKETCHED) {
        let _ = match n {
            1 => write!(classes, r#"ok = "valid input ⇒ …""#),
            2 => write!(classes, r#", bad = "bad input ⇒ …""#),
            _ => write!(classes, r#", case_{n} = "… ⇒ …""#),
        };
    }
    format!("#[utfallsrum::outcome_space({subject}, classes({classes}))]")
}

/// Turns `demo::a::f` into `crate::a::f`. A qualified path cannot follow `crate::`, so
/// `demo::a::<T as Tr>::f` becomes `<T as Tr>::f`, to be pasted in the module `a`.
fn path_in_its_crate(id: &str) -> String {
    match (id.find("::<"), id.split_once("::")) {
        (Some(at), _) => id[at + 2..].to_owned(),
        (None, Some((_, path))) => format!("crate::{path}"),
        (None, None) => id.to_owned(),
    }
}
