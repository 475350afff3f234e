//! When an allowlist entry holds, and when it is stale.

use rstest::rstest;
use utfallsrum_core::gate::{Date, Reach, Staleness, Surface};

use super::support::*;

const OTHER: &str = "function:demo::other@na";
const EXPIRED: Option<&str> = Some("it was valid until 2027-06-14");

#[rstest]
#[case::open(Reach::NotRun, None, 0, None)]
#[case::last_day(Reach::NotRun, Some(TODAY), 0, None)]
#[case::next_year(Reach::NotRun, Some(Date { year: 2028, month: 1, day: 1 }), 0, None)]
#[case::expired(Reach::NotRun, Some(june(14)), 1, EXPIRED)]
#[case::covered(Reach::Ran, None, 0, Some("it is covered now"))]
#[case::covered_and_expired(Reach::Ran, Some(june(14)), 0, Some("it is covered now"))]
#[case::feature(feature_off(), None, 0, None)]
#[case::platform(windows(), None, 0, None)]
#[case::platform_expired(windows(), Some(june(14)), 0, EXPIRED)]
fn an_excuse(
    #[case] reach: Reach,
    #[case] until: Option<Date>,
    #[case] gaps: usize,
    #[case] stale: Option<&str>,
) {
    let facts = facts([item(FUNCTION, 1, reach), item(OTHER, 2, Reach::Ran)], []);
    let report = excused(&facts, &allowlist([("function:demo::f", until)]));
    let found = report.stale_entries.first();
    assert_eq!(found.map(|e| e.staleness.to_string()).as_deref(), stale);
    assert_eq!((report.gap, report.green), (gaps, stale.is_none()));
}

#[rstest]
#[case("function:pop", &["function:demo::Queue::pop@na", "function:demo::Heap::pop@na"])]
#[case("function:Heap::pop", &["function:demo::Heap::pop@na"])]
#[case("function:demo::old::Queue::pop", &["function:demo::Queue::pop@na"])]
#[case("function:add", &[COMMAND])]
#[case("viz_tab:Bench", &["viz_tab:Bench@thin"])]
#[case("function:op", &[])]
fn an_excuse_for_no_surface_is_stale_and_is_offered_full_keys(
    #[case] written: &str,
    #[case] offered: &[&str],
) {
    let items = [
        item("function:demo::Heap::pop", 1, Reach::Ran),
        item("function:demo::Queue::pop", 2, Reach::NotRun),
        item("viz_tab:Bench@thin", 3, Reach::NeedsHit),
        item(COMMAND, 4, Reach::NotRun),
    ];
    let report = excused(&facts(items, []), &allowlist([(written, None)]));
    let similar = offered.iter().map(|key| key.parse().unwrap()).collect();
    assert_eq!(
        report.stale_entries[0].staleness,
        Staleness::Gone {
            similar,
            untaken: None
        }
    );
    assert_eq!(report.stale_entries[0].place, "allow.toml:1");
    assert_eq!(report.allowlisted, 0);
}

#[test]
fn chosen_packages_are_judged_alone_and_no_excuse_is_gone() {
    let elsewhere = Surface {
        package: "else".to_owned(),
        ..item(OTHER, 2, Reach::NotRun)
    };
    let mut facts = facts([item(FUNCTION, 1, Reach::Ran), elsewhere], []);
    facts.packages = Some(["demo".to_owned()].into());

    let report = excused(
        &facts,
        &allowlist([("function:else::ghost", Some(june(1)))]),
    );
    assert_eq!((report.green, report.total), (true, 1));
    assert_eq!(
        excused(&facts, &allowlist([(FUNCTION, None)])).stale,
        [FUNCTION]
    );
}

#[rstest]
#[case(feature_off(), None, "--all-features")]
#[case(Reach::ReleaseOnly("not(debug_assertions)".into()), None, "--release")]
#[case(Reach::Ran, Some((FUNCTION, None)), "gate --fix")]
#[case(windows(), Some((FUNCTION, Some(june(1)))), "`until`")]
fn each_fault_gets_its_one_hint(
    #[case] reach: Reach,
    #[case] entry: Option<(&str, Option<Date>)>,
    #[case] hint: &str,
) {
    let facts = facts([item(FUNCTION, 1, reach), item(OTHER, 2, Reach::Ran)], []);
    let hints = excused(&facts, &allowlist(entry)).hints;
    assert!(
        matches!(&hints[..], [one] if one.contains(hint)),
        "{hints:?}"
    );
}

#[rstest]
#[case::a_new_gap(None, "--seed-allowlist")]
#[case::a_move(Some(("function:demo::old::f", None)), "--fix")]
fn seeding_is_offered_only_when_nothing_needs_fixing(
    #[case] entry: Option<(&str, Option<Date>)>,
    #[case] offered: &str,
) {
    let facts = facts([item(FUNCTION, 1, Reach::NotRun)], []);
    let hints = excused(&facts, &allowlist(entry)).hints.concat();
    let mut flags = vec!["--seed-allowlist", "--fix"];
    flags.retain(|flag| hints.contains(flag));
    assert_eq!(flags, [offered]);
}
