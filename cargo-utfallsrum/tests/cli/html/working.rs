//! What a reader does with a page: finds, follows and copies, on a wide screen and on a narrow one.

use cargo_utfallsrum::report::{Format, GateView, Render};
use serde_json::json;
use utfallsrum_core::gate::{
    Allowlist, Date, Facts, Flaw, Owner, Policy, Reach, SpaceFacts, judge,
};
use utfallsrum_core::history::{History, Regression};
use utfallsrum_core::report::SpaceReport;

use super::browser::Browser;
use super::{assert_quiet_and_offline, history};
use crate::gate::{function, surface};
use crate::support::Project;

const EVIDENCE: &str = "pad(\"a\") == \"a   \"";

fn complete_space(name: &str, untried: &[&str], untaken: &[&str]) -> SpaceFacts {
    let class = |name| {
        json!({
            "name": name, "contract": "width > 0 => matches Some(_)", "status": "swept", "checked": true,
            "hits": 1, "at_least": 1, "evidence": EVIDENCE,
        })
    };
    let id = format!("demo::{name}");
    let untaken = Vec::from_iter(
        untaken
            .iter()
            .map(|code| json!({ "function": id, "place": "src/lib.rs:3", "code": code })),
    );
    let report: SpaceReport = serde_json::from_value(json!({
        "function": id, "declared": 2, "exercised": 2, "covered": 1.0, "complete": true,
        "unexercised": [], "undeclared_hits": [], "classes": [class("short"), class("long")],
        "boundaries": { "seen": [], "unseen": untried }, "gaps": [], "places": ["tests/all.rs:4"],
        "disagreements": [], "branches": { "total": 3, "taken": 3 - untaken.len(), "untaken": untaken },
    }))
    .unwrap();
    SpaceFacts {
        owner: Owner::Function(id),
        report,
        function_ran: true,
    }
}

/// The first run is red for `demo::early`.
fn trend() -> History {
    let mut history = history();
    history
        .runs
        .iter_mut()
        .for_each(|run| run.scope = "--workspace".to_owned());
    (history.runs[2].allowlisted, history.runs[2].gap) = (1, 1);
    let key = "function:demo::early@na";
    let worse: Regression = serde_json::from_value(json!({
        "key": key,
        "after": { "run_id": "1", "ts_micros": 0, "surface_key": key, "verdict": "missing", "reason": "never ran" },
    }))
    .unwrap();
    history.worse_by_run.insert("1".to_owned(), vec![worse]);
    history
}

/// A stored run of 5,000 surfaces. Every tenth function is a gap, and so is one command.
fn large_gate(failed_tests: &[&str]) -> Browser {
    let reach = |n: u32| {
        if n.is_multiple_of(10) {
            Reach::NotRun
        } else {
            Reach::Ran
        }
    };
    let mut surfaces = Vec::from_iter((1..=4998).map(|n| function(&format!("f{n}"), n, reach(n))));
    surfaces.push(surface("cli_command:demo list", 1, Reach::Ran));
    surfaces.push(surface("cli_command:demo pad", 2, Reach::Ran));
    surfaces[4999].handler = Some("demo::f1".to_owned());
    let facts = Facts {
        workspace: "demo".to_owned(),
        surfaces,
        spaces: vec![
            complete_space("f1", &[], &[]),
            complete_space("f2", &["width = 0"], &[]),
            complete_space("f3", &[], &["return None"]),
        ],
        flaws: Vec::from_iter(
            failed_tests
                .first()
                .map(|_| Flaw::Failed("a test failed".to_owned())),
        ),
        failed_tests: failed_tests.iter().map(|it| it.to_string()).collect(),
        ..Facts::default()
    };
    let today = Date {
        year: 2027,
        month: 1,
        day: 1,
    };
    let view = GateView {
        report: judge(&facts, &Policy::default(), &Allowlist::default(), today),
        facts,
        history: Some(trend()),
        is_stored: true,
    };
    Browser::open(&view.render(Format::Html).unwrap())
}

/// No cell is off the screen, and none that has much to say is narrow.
#[track_caller]
fn assert_readable_on_a_phone(browser: &mut Browser) {
    browser.resize(390, 720);
    let unreadable = browser.evaluate(
        "[...document.querySelectorAll('tbody th, td, .mark')].filter(e => {
            if (!e.checkVisibility()) return false;
            const box = e.getBoundingClientRect();
            return box.right > 390 || (e.textContent.length > 25 && box.width < 150);
        }).map(e => e.textContent)",
    );
    assert_eq!(unreadable, json!([]));
    assert_eq!(
        browser.evaluate("document.documentElement.scrollWidth <= 390"),
        true
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_first_screen_has_the_failed_test_and_the_first_gap() {
    let mut browser = large_gate(&["demo tests::parses"]);
    assert_eq!(browser.texts(".failed code"), ["demo tests::parses"]);
    assert_ne!(
        browser.evaluate("getComputedStyle(document.querySelector('.overview .bar')).filter"),
        "none"
    );
    assert!(browser.texts(".notice")[0].contains("no run-time values"));
    for (width, height) in [(1280, 800), (390, 720)] {
        browser.resize(width, height);
        browser.screenshot(&format!("gate-{width}"));
        assert!(
            browser.is_in_view(".failed code") && browser.is_in_view("tbody th"),
            "{width}"
        );
    }
    assert_readable_on_a_phone(&mut browser);
    assert_quiet_and_offline(&browser);
}

#[test]
#[ignore = "needs Chromium"]
fn a_surface_leads_to_its_classes_and_can_be_copied() {
    let mut browser = large_gate(&[]);
    for key in ["/", "Tab", "ArrowRight"] {
        browser.press(key);
    }
    assert_eq!(browser.texts(".space .name code"), ["demo::f3", "demo::f2"]);
    assert_eq!(browser.texts(".untaken code"), ["return None"]);

    browser.evaluate("addEventListener('copy', () => window.copied = getSelection().toString())");
    for key in ["Tab", "Tab", "Enter"] {
        browser.press(key);
    }
    assert_eq!(browser.evaluate("copied"), "cli_command:demo list@na");
    browser.press("Tab");
    browser.press("Enter");
    assert!(
        browser
            .evaluate("copied")
            .as_str()
            .unwrap()
            .contains("surface = \"cli_command:demo list\"")
    );

    browser.press("Escape");
    browser.evaluate("document.querySelector('.surfaces a').click()");
    assert_eq!(browser.texts(":target .name code"), ["demo::f1"]);
    assert!(browser.is_in_view(":target tbody th"));
    assert_eq!(
        browser.evaluate("document.querySelector(':target td:nth-child(3) code').innerText"),
        EVIDENCE
    );

    browser.evaluate("document.querySelector(':target').open = false");
    browser.press("/");
    browser.call(
        "Input.insertText",
        json!({ "text": "cli_command:demo pad@na" }),
    );
    assert_eq!(browser.texts(".space tbody th code"), ["short", "long"]);
    assert_readable_on_a_phone(&mut browser);
    browser.screenshot("linked");
}

#[test]
#[ignore = "needs Chromium"]
fn the_filter_shows_its_first_match_and_survives_leaving() {
    let mut browser = large_gate(&[]);
    browser.evaluate("scrollTo(0, 9000)");
    browser.press("/");
    browser.type_text("never");
    assert!(browser.is_in_view("tbody th"));
    browser.navigate("location = 'about:blank'", "blank");
    browser.navigate("history.back()", "report.html");
    assert_eq!(browser.texts("#count"), ["499 of 5003"]);
    assert!(browser.is_in_view("tbody th"));
}

#[test]
#[ignore = "needs Chromium"]
fn each_run_has_its_changes_and_the_legend_has_shapes() {
    let mut browser = Browser::open(&trend().render(Format::Html).unwrap());
    assert_eq!(
        browser.texts("#run-0 .changes code"),
        ["function:demo::early@na"]
    );
    assert_eq!(
        browser.evaluate("document.querySelector('.run').title.includes('demo::early')"),
        true
    );
    // The shapes, with every colour taken out.
    let shapes = "new Set([...document.querySelectorAll('.legend li')]
        .map(e => getComputedStyle(e, '::before'))
        .map(it => (it.backgroundImage + it.clipPath).replace(/rgb[^)]*/g, ''))).size";
    assert_eq!(browser.evaluate(shapes), 5);
    browser.screenshot("history");
    assert_readable_on_a_phone(&mut browser);
    browser.screenshot("history-390");
}

#[test]
#[ignore = "needs Chromium"]
fn the_source_has_each_branch_with_its_classes() {
    let source = include_str!("../../fixtures/branches/src/order.rs");
    let page = Project::new(&[("src/lib.rs", source)]).run(&["test", "--format=html"]);
    let mut browser = Browser::open(&page.exits(0).stdout);
    let row = |line| format!(".space:first-child .row[data-line='{line}']");
    assert_eq!(
        browser.texts(&(row(10) + ".bad code")),
        ["return Err(Error::Empty);"]
    );
    assert_eq!(browser.texts(&(row(10) + " .mark")), ["NO HIT"]);
    assert_eq!(
        browser.texts(&(row(13) + " .mark")),
        ["early return: invalid"]
    );
    assert_eq!(
        browser.texts(&(row(22) + " .mark")),
        ["hits of demo::is_heavy"]
    );
    browser.resize(1000, 880);
    browser.screenshot("source");
    let dark = json!({ "features": [{ "name": "prefers-color-scheme", "value": "dark" }] });
    browser.call("Emulation.setEmulatedMedia", dark);
    assert_readable_on_a_phone(&mut browser);
    browser.resize(390, 1400);
    browser.screenshot("source-dark-390");
    assert_quiet_and_offline(&browser);
}
