//! Whether one surface is covered, before any excuse.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;

use super::serving::{Score, Spaces, serving_keys};
use super::surface::deciding;
use super::{Cause, Owner, Policy, Reach, SpaceFacts, Surface, SurfaceKey};
use crate::report::SpaceReport;

pub(super) type Standings<'a> = BTreeMap<&'a SurfaceKey, Standing<'a>>;

/// The result for one key. Several items share a key when they are `cfg` twins.
pub(super) struct Standing<'a> {
    /// The item that got least far. It decides for the key, and reports show its place.
    pub item: &'a Surface,
    pub state: State<'a>,
    pub ran: bool,
    pub score: Option<f64>,
    /// The name of one of its spaces, and of an incomplete one if it has any.
    pub space: Option<String>,
    /// Whether the surface needs a space and has none, so that a declaration is offered.
    pub lacks_space: bool,
    /// How many branches its spaces took, and how many they have.
    pub branches: Option<(usize, usize)>,
}

impl Standing<'_> {
    pub(super) fn is_built(&self) -> bool {
        let reach = &self.item.reach;
        !matches!(
            reach,
            Reach::NotBuilt(_) | Reach::FeatureOff(_) | Reach::ReleaseOnly(_)
        )
    }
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
            .filter(|space| shortfall(Some(&Score::of(&[space])), false, policy).is_some())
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
        let serving = spaces.serving(items);
        let score = (!serving.is_empty()).then(|| Score::of(&serving));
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
        let figures = serving.iter().filter_map(|space| space.branches.as_ref());
        // Of several spaces of one surface, the one that got furthest is shown.
        let branches = figures.map(|it| (it.taken, it.total)).max();
        let has_code = item.key.is_function() || item.handler.is_some();
        let is_unmeasured = has_code && serving.iter().any(|space| space.branches.is_none());
        let unmeasured = (policy.require_branches && is_unmeasured).then(|| Cause::Unmeasurable {
            because: "its space's branches were not measured, and `require-branches` is on".into(),
        });
        let lack = || {
            shortfall(score.as_ref(), needs_space, policy)
                .or_else(doubt)
                .or(unmeasured)
        };
        Some(Standing {
            item,
            ran: unreached.is_none(),
            state: unreached.unwrap_or_else(|| lack().map_or(State::Covered, State::Uncovered)),
            lacks_space: score.is_none()
                && (item.reach == Reach::NeedsHit || (needs_space && policy.min_classes > 0)),
            score: score.map(|score| score.summary.covered),
            space: (serving.iter().map(|space| &space.summary))
                .min_by_key(|summary| summary.complete)
                .map(|summary| summary.function.clone()),
            branches,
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
fn shortfall(score: Option<&Score>, needs_space: bool, policy: &Policy) -> Option<Cause> {
    if policy.min_classes == 0 {
        return None;
    }
    let Some(Score { summary, described }) = score else {
        return needs_space.then_some(Cause::NoSpace);
    };
    let described = if policy.require_checked {
        *described
    } else {
        0
    };
    let unswept = summary.unexercised.len();
    let swept = summary
        .exercised
        .saturating_sub(summary.undeclared_hits.len());
    let counted = swept.saturating_sub(described);
    if counted >= policy.min_classes {
        return (policy.require_complete && !summary.complete)
            .then_some(Cause::Incomplete { unswept });
    }
    if summary.complete && described == 0 && !needs_space {
        return None;
    }
    let needed = match needs_space {
        true => policy.min_classes,
        false => (swept + unswept).clamp(1, policy.min_classes),
    };
    Some(Cause::TooFewClasses {
        swept: counted,
        needed,
        described: NonZeroUsize::new(described),
    })
}
