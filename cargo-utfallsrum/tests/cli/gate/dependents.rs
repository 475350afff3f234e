//! `-p` leaves out the tests of the members that depend on the chosen ones.

use serde_json::json;
use utfallsrum_core::gate::Reach;

use super::{ALLOWLIST, PACKAGE, Run, function, gate};
use crate::support::Project;

#[test]
fn untested_dependents_are_named_and_nothing_is_seeded() {
    let members = "[workspace]\nmembers = ['app', 'checks', 'far', 'top']\n";
    let project = Project::new(&[
        ("Cargo.toml", &[PACKAGE, members].concat()),
        ("src/lib.rs", ""),
    ]);
    for (name, dependency) in [
        (
            "app",
            "[dependencies]\ncore = { package = 'demo', path = '..' }",
        ),
        ("top", "[dependencies]\napp.path = '../app'"),
        ("checks", "[dev-dependencies]\ndemo.path = '..'"),
        ("far", "[dependencies]\nchecks.path = '../checks'"),
    ] {
        project.write(
            format!("{name}/Cargo.toml"),
            &(PACKAGE.replace("demo", name) + dependency),
        );
        project.write(format!("{name}/src/lib.rs"), "");
    }
    Run::of([
        function("f", 1, Reach::NotRun),
        function("g", 2, Reach::Ran),
    ])
    .write(&project, "run");
    let covered = "[[allow]]\nkey = 'demo::g'\nreason = 'later'\n";
    project.write(ALLOWLIST, covered);

    let seeded = gate(
        &project,
        &["run", "-p", "demo", "--seed-allowlist", "--format=json"],
    );
    let report = seeded
        .exits(2)
        .complains("not seeded, since members that depend")
        .json();
    assert_eq!(
        report["untested_dependents"],
        json!(["app", "checks", "top"])
    );
    assert_eq!(project.read(ALLOWLIST), covered);
    let fixed = gate(&project, &["run", "-p", "demo", "--fix"]).exits(1);
    fixed.prints("`cargo utfallsrum gate -p demo -p app -p checks -p top`");
    assert_eq!(project.read(ALLOWLIST), "");
}
