//! The HTML pages, in a real browser.

#![cfg(unix)]

mod browser;
mod working;

use cargo_utfallsrum::report::{Format, GateView, Render};
use serde_json::json;
use utfallsrum_core::boundary::Border;
use utfallsrum_core::gate::{Allowlist, Date, Facts, Location, Policy, Reach, Surface, judge};
use utfallsrum_core::history::{History, RunSummary};
use utfallsrum_core::record::{Declaration, Fact, Record, SpaceId};

use crate::recorded::{Recorded, hit, lines, space};
use crate::support::{Output, program};
use browser::Browser;

const HOSTILE: &str =
    "</code></script><img src=x onerror=\"document.title='hacked'\"> <!-- &amp; ' ⇒ \"";

fn page(
    declarations: impl IntoIterator<Item = Declaration>,
    facts: impl IntoIterator<Item = Record>,
) -> String {
    let root = tempfile::tempdir().unwrap();
    Recorded::new(declarations).write(root.path(), [lines(None, facts)]);
    Output::of(&mut program(root.path(), &["report", ".", "--format=html"])).stdout
}

/// `done` is complete, `level` is numeric and partial, and `parse` has a failed class.
fn small() -> String {
    let mut level = space(2, "level", &[("low", "x < 10 ⇒ 0"), ("high", "x > 20 ⇒ 1")]);
    let border = |operator, constant| -> Border {
        serde_json::from_value(
            json!({ "subject": "x", "operator": operator, "constant": constant }),
        )
        .unwrap()
    };
    level.borders = vec![border("<", "10"), border(">", "20")];
    let fact = |space, fact| {
        Record::Fact(
            SpaceId(space),
            serde_json::from_value::<Fact>(fact).unwrap(),
        )
    };
    let declarations = [
        space(1, "done", &[("some", "any ⇒ some"), ("none", "no ⇒ none")]),
        level,
        space(3, "parse", &[("empty", "empty ⇒ an error")]),
    ];
    let facts = [
        hit(1, "some"),
        hit(1, "none"),
        fact(1, json!({ "repeats": { "class": "some", "count": 2 } })),
        hit(2, "low"),
        fact(2, json!({ "typed": { "subject": "x", "ty": "u8" } })),
        fact(2, json!({ "seen": { "subject": "x", "value": "9" } })),
        fact(
            3,
            json!({ "failure": { "class": "empty", "place": "src/lib.rs:40" } }),
        ),
    ];
    page(declarations, facts)
}

#[track_caller]
fn assert_quiet_and_offline(browser: &Browser) {
    assert_eq!(browser.count("Network.requestWillBeSent"), 1);
    assert_eq!(browser.count("Runtime.exceptionThrown"), 0);
    assert_eq!(browser.count("Log.entryAdded"), 0);
}

#[test]
fn users_text_is_escaped() {
    let page = page(
        [space(1, HOSTILE, &[(HOSTILE, HOSTILE)])],
        [hit(1, HOSTILE)],
    );
    assert!(page.starts_with("<!DOCTYPE html>") && page.contains("&lt;img src=x"));
    assert!(!page.contains("<img"));
}

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_stays_text() {
    let mut browser = Browser::open(&page(
        [space(1, HOSTILE, &[(HOSTILE, HOSTILE)])],
        [hit(1, HOSTILE)],
    ));
    let expected = [HOSTILE, HOSTILE, &format!("proves({HOSTILE})")];
    assert_eq!(browser.texts("tbody code"), expected);
    assert_eq!(
        browser.evaluate("[document.title, document.images.length]"),
        json!(["GREEN: Outcome spaces", 0])
    );
    assert_quiet_and_offline(&browser);
}

#[test]
#[ignore = "needs Chromium"]
fn the_worst_space_is_first_and_each_shows_its_classes() {
    let mut browser = Browser::open(&small());
    assert_eq!(
        browser.texts(".name code"),
        ["demo::parse", "demo::level", "demo::done"]
    );
    assert_eq!(
        browser.texts("summary .badge"),
        ["failed", "partial", "complete"]
    );
    assert_eq!(
        browser.texts(".space:last-child .share"),
        ["3 · 75%", "1 · 25%"]
    );

    assert_eq!(browser.texts(".lane.good"), ["low"]);
    assert_eq!(browser.texts(".tick.tried"), ["9"]);
    assert_eq!(browser.texts(".tick.untried"), ["10", "20", "21"]);
    let left = |selector: &str| {
        format!("document.querySelector('{selector}').getBoundingClientRect().left")
    };
    let (low, gap, high) = (left(".lane.good"), left(".gap"), left(".lane.warning"));
    assert_eq!(
        browser.evaluate(&format!("{low} < {gap} && {gap} < {high}")),
        true
    );

    browser.resize(360, 800);
    assert_eq!(
        browser.evaluate("document.documentElement.scrollWidth <= 360"),
        true
    );
    assert_quiet_and_offline(&browser);
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_filters_unfolds_and_changes_the_theme() {
    let names = (1..=500).map(|id| (id, format!("f{id}")));
    let spaces = names.map(|(id, name)| space(id, &name, &[("only", &format!("rule{id};"))]));
    let mut browser = Browser::open(&page(spaces, (3..=500).map(|id| hit(id, "only"))));

    let background = "getComputedStyle(document.body).backgroundColor";
    let light = browser.evaluate(background);
    browser.call(
        "Emulation.setEmulatedMedia",
        json!({ "features": [{ "name": "prefers-color-scheme", "value": "dark" }] }),
    );
    assert_ne!(browser.evaluate(background), light);
    browser.press("Tab");
    browser.press("Enter");
    assert_eq!(browser.evaluate(background), light);

    browser.press("/");
    browser.type_text("RULE77;");
    assert_eq!(browser.texts(".name code"), ["demo::f77"]);
    assert_eq!(browser.texts("#count"), ["1 of 500"]);
    assert_eq!(browser.texts("tbody th code"), [""; 0]);
    for key in ["Tab", "Tab", "Enter"] {
        browser.press(key);
    }
    assert_eq!(browser.texts("tbody th code"), ["only"]);

    browser.press("Escape");
    assert_eq!(browser.texts(".name code").len(), 500);
    for key in ["/", "Tab", "ArrowRight"] {
        browser.press(key);
    }
    assert_eq!(browser.texts(".name code"), ["demo::f1", "demo::f2"]);
    assert_quiet_and_offline(&browser);
}

fn history() -> History {
    let run = |covered: usize| RunSummary {
        branches_total: None,
        branches_taken: None,
        run_id: covered.to_string(),
        ts_micros: 0,
        workspace: "demo".to_owned(),
        commit: None,
        scope: HOSTILE.to_owned(),
        fingerprint: String::new(),
        green: covered == 4,
        reasons: Vec::new(),
        total: 4,
        covered,
        allowlisted: 0,
        gap: 4 - covered,
    };
    History {
        format: History::FORMAT,
        workspace: "demo".to_owned(),
        runs: vec![run(1), run(4), run(2)],
        surface: None,
        compared_with: None,
        worse: Vec::new(),
        worse_by_run: Default::default(),
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_gate_groups_its_surfaces_and_draws_the_trend() {
    let surface = |(key, package, reach): (&str, &str, Reach)| Surface {
        key: key.parse().unwrap(),
        package: package.to_owned(),
        place: Location {
            file: HOSTILE.to_owned(),
            line: 1,
            column: 1,
        },
        public: false,
        handler: None,
        function: None,
        reach,
    };
    let surfaces = [
        ("function:core::tested", "core", Reach::Ran),
        ("function:ui::drawn", "ui", Reach::Ran),
        ("function:ui::orphan", "ui", Reach::NotRun),
        (
            "function:ui::registry",
            "ui",
            Reach::NotBuilt("windows".to_owned()),
        ),
        ("tab:Log@thin", "ui", Reach::NeedsHit),
    ];
    let facts = Facts {
        surfaces: surfaces.map(surface).into(),
        ..Facts::default()
    };
    let report = judge(
        &facts,
        &Policy::default(),
        &Allowlist::default(),
        Date {
            year: 2027,
            month: 1,
            day: 1,
        },
    );
    let view = GateView {
        report,
        facts,
        history: Some(history()),
        is_stored: false,
    };
    let mut browser = Browser::open(&view.render(Format::Html).unwrap());

    assert_eq!(
        browser.texts(".surfaces .name"),
        ["tab@thin in ui", "function in ui", "function in core"]
    );
    let shown = ["tab:Log@thin", "function:ui::orphan@na"];
    assert_eq!(browser.texts("tbody th code"), shown);
    let heights = "[...document.querySelectorAll('.run i.good')].map(e => Math.round(4 * e.offsetHeight / e.parentNode.offsetHeight))";
    assert_eq!(browser.evaluate(heights), json!([1, 4, 2]));
    browser.press("/");
    browser.type_text("drawn");
    assert_eq!(
        browser.texts("tbody td"),
        ["yes", "no space", "covered", ""]
    );
    assert_quiet_and_offline(&browser);
}

#[test]
#[ignore = "needs Chromium"]
fn the_history_lists_the_newest_run_first() {
    let mut browser = Browser::open(&history().render(Format::Html).unwrap());
    assert_eq!(
        browser.texts("tbody td:nth-child(4)"),
        ["2/4", "4/4", "1/4"]
    );
    assert_eq!(browser.texts(".run").len(), 3);
    assert_quiet_and_offline(&browser);
}
