//! What holds for every run.

use std::collections::BTreeSet;

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use utfallsrum_core::gate::{Facts, GateReport, Policy, Reach, Verdict, unite};

use super::support::*;

const KEYS: &[&str] = &[
    FUNCTION,
    "function:demo::g@na",
    COMMAND,
    "viz_tab:Bench@thin",
];

fn any_facts() -> impl Strategy<Value = Facts> {
    let (hit, idle, ran) = (Reach::NeedsHit, Reach::NotRun, Reach::Ran);
    let reaches = vec![
        windows(),
        feature_off(),
        unmeasurable(),
        idle,
        hit,
        ran.clone(),
        ran,
    ];
    let items = vec((select(KEYS), 1..3u32, select(reaches)), 0..10);
    let spaces = btree_map(select(KEYS), "[ssux]{1,4}", 0..4);
    (items, spaces).prop_map(|(items, spaces)| {
        let declared: BTreeSet<_> = items.iter().map(|(key, ..)| *key).collect();
        let spaces = spaces.iter().filter(|(key, _)| declared.contains(*key));
        facts(
            (items.into_iter()).map(|(key, line, reach)| item(key, line, reach)),
            spaces.map(|(key, letters)| space(key, letters)),
        )
    })
}

fn any_policy() -> impl Strategy<Value = Policy> {
    (0..4usize, any::<[bool; 4]>()).prop_map(|(min_classes, flags)| Policy {
        min_classes,
        require_branches: false,
        require_checked: flags[3],
        require_complete: flags[0],
        entry_points_need_space: flags[1],
        public_functions_need_space: flags[2],
    })
}

fn covered(report: &GateReport) -> BTreeSet<&str> {
    let rows = report.rows.iter();
    let rows = rows.filter(|row| row.verdict == Verdict::Covered);
    rows.map(|row| row.surface_key.as_str()).collect()
}

proptest! {
    #![proptest_config(crate::support::seeded(256))]

    #[test]
    fn green_means_that_the_excuses_are_exactly_the_gaps(
        facts in any_facts(),
        policy in any_policy(),
        excuses in btree_set(select(KEYS), 0..4),
    ) {
        let bare = under(&facts, policy);
        let gaps: BTreeSet<&str> = bare.missing.iter().map(String::as_str).collect();
        let built = excuses.iter().filter(|key| !bare.not_built.iter().any(|k| k == *key));
        let exact = built.copied().collect::<BTreeSet<_>>() == gaps;

        let report = judge(&facts, &policy, &allowlist(excuses.iter().map(|key| (*key, None))), TODAY);
        prop_assert_eq!(report.green, exact && bare.total > 0);
        prop_assert_eq!(covered(&report), covered(&bare));
        prop_assert_eq!(report.covered + report.allowlisted + report.gap, report.total);

        let seeded = allowlist(gaps.iter().map(|key| (*key, None)));
        prop_assert_eq!(judge(&facts, &policy, &seeded, TODAY).green, bare.total > 0);
    }

    #[test]
    fn nothing_is_covered_unless_every_built_item_ran(facts in any_facts(), policy in any_policy()) {
        let report = under(&facts, policy);
        for key in covered(&report) {
            let findings = || facts.surfaces.iter().filter(|item| item.key.to_string() == key);
            let proves = |reach: &Reach| matches!(reach, Reach::Ran | Reach::NeedsHit);
            prop_assert!(findings().any(|item| proves(&item.reach)));
            for idle in findings().filter(|item| [Reach::NotRun, unmeasurable()].contains(&item.reach)) {
                prop_assert!(findings().any(|item| item.place == idle.place && proves(&item.reach)));
            }
        }
    }

    #[test]
    fn a_stricter_policy_covers_no_more(facts in any_facts(), one in any_policy(), other in any_policy()) {
        let strict = under(&facts, Policy {
            min_classes: one.min_classes.max(other.min_classes),
            require_complete: one.require_complete | other.require_complete,
            entry_points_need_space: one.entry_points_need_space | other.entry_points_need_space,
            ..one
        });
        prop_assert!(covered(&strict).is_subset(&covered(&under(&facts, one))));
    }

    #[test]
    fn order_repeats_and_grouping_do_not_matter(facts in any_facts(), cut in 0..10usize) {
        let (front, back) = facts.surfaces.split_at(cut.min(facts.surfaces.len()));
        let surfaces = [unite(back.to_vec()), unite(front.to_vec()), back.to_vec()].concat();
        prop_assert_eq!(verdict(&Facts { surfaces, ..facts.clone() }), verdict(&facts));
    }

    #[test]
    fn stored_facts_judge_the_same(facts in any_facts(), policy in any_policy()) {
        let stored = serde_json::to_string(&facts.clone().without_values()).unwrap();
        let report = under(&serde_json::from_str(&stored).unwrap(), policy);
        prop_assert_eq!(&report, &under(&facts, policy));
        let json = serde_json::to_value(&report).unwrap();
        prop_assert_eq!(serde_json::from_value::<GateReport>(json).unwrap(), report);
    }
}
