//! What got worse between two runs.

use rstest::rstest;
use utfallsrum_core::gate::Verdict::{self, Allowlisted, Covered, Missing};
use utfallsrum_core::history::{Regression, SurfacePoint, regressions};

type Standing = (Verdict, Option<f64>);

fn point(key: &str, (verdict, utfallsrum_covered): Standing) -> SurfacePoint {
    SurfacePoint {
        run_id: "run-1".to_owned(),
        ts_micros: 7,
        surface_key: key.to_owned(),
        verdict,
        reason: None,
        utfallsrum_covered,
        branches_total: None,
        branches_taken: None,
    }
}

#[rstest]
#[case::new_gap(None, (Missing, None), true)]
#[case::new_and_excused(None, (Allowlisted, None), false)]
#[case::now_excused(Some((Covered, None)), (Allowlisted, None), true)]
#[case::excuse_lost(Some((Allowlisted, None)), (Missing, None), true)]
#[case::still_a_gap(Some((Missing, Some(0.5))), (Missing, Some(0.5)), false)]
#[case::better(Some((Missing, Some(0.5))), (Covered, Some(1.0)), false)]
#[case::lower_score(Some((Covered, Some(1.0))), (Covered, Some(0.5)), true)]
#[case::space_lost(Some((Covered, Some(1.0))), (Covered, None), true)]
fn a_surface_is_worse_by_its_verdict_or_its_score(
    #[case] before: Option<Standing>,
    #[case] after: Standing,
    #[case] is_worse: bool,
) {
    let (before, after) = (before.map(|before| point("a", before)), point("a", after));
    let worse = regressions(Vec::from_iter(before.clone()), vec![after.clone()]);
    let key = "a".to_owned();
    assert_eq!(
        worse,
        is_worse
            .then_some(Regression { key, before, after })
            .as_slice()
    );
}

#[test]
fn regressions_are_sorted_and_a_removed_surface_is_none() {
    let before = vec![point("gone", (Covered, None))];
    let after = ["b", "a"].map(|key| point(key, (Missing, None))).into();
    let worse = regressions(before, after);
    assert_eq!(
        Vec::from_iter(worse.iter().map(|worse| &worse.key)),
        ["a", "b"]
    );
}

#[rstest]
#[case(Some((4, 4)), Some((4, 6)), true)]
#[case(Some((0, 0)), Some((1, 2)), true)]
#[case(Some((2, 4)), Some((4, 8)), false)]
#[case(Some((4, 4)), None, false)]
fn a_smaller_share_of_branches_is_a_fall(
    #[case] before: Option<(usize, usize)>,
    #[case] after: Option<(usize, usize)>,
    #[case] is_worse: bool,
) {
    let [before, after] = [before, after].map(|figure| {
        let mut point = point("a", (Covered, Some(1.0)));
        (point.branches_taken, point.branches_total) = figure.unzip();
        vec![point]
    });
    assert_eq!(!regressions(before, after).is_empty(), is_worse);
}
