//! Runs to store, for the tests and the benchmark.

use std::path::Path;

use utfallsrum_core::Outcome;
use utfallsrum_core::gate::{
    Allowlist, Date, Facts, GateReport, Location, Owner, Policy, Reach, SpaceFacts, Surface,
    SurfaceKey, judge,
};
use utfallsrum_core::report::{Boundaries, ClassReport, ClassStatus, SpaceReport};
use utfallsrum_warehouse::{Origin, Warehouse};

/// What a hit saw at run time.
pub const SECRET: &str = "hunter2";

pub fn warehouse(folder: &Path) -> Warehouse {
    Warehouse::at(
        utfallsrum_warehouse::Location::Folder(folder.to_owned()),
        |_| {},
    )
}

pub fn origin(fingerprint: &str) -> Origin {
    Origin {
        scope: "workspace".into(),
        fingerprint: fingerprint.into(),
        commit: Some("0123abc".into()),
        ..Origin::default()
    }
}

/// Run `number` of the workspace `shop`, in which `shop::f0`, `shop::f1` and so on all ran. Every
/// tenth function has a space of seven classes, of which `swept` were swept.
pub fn facts(number: usize, functions: usize, swept: usize) -> Facts {
    let id = |index| format!("shop::f{index}");
    let surface = |index| Surface {
        key: SurfaceKey::function(id(index)),
        package: "shop".into(),
        place: Location {
            file: format!("src/part_{}.rs", index / 20),
            line: index as u32 % 20 * 17 + 1,
            column: 0,
        },
        public: false,
        handler: None,
        function: None,
        reach: Reach::Ran,
    };
    let spaces = (0..functions).step_by(10);
    Facts {
        run_id: format!("run-{number}"),
        ts_micros: 1_800_000_000_000_000 + number as i64,
        workspace: "shop".into(),
        surfaces: (0..functions).map(surface).collect(),
        spaces: spaces.map(|index| space(id(index), swept)).collect(),
        ..Facts::default()
    }
}

fn space(function: String, swept: usize) -> SpaceFacts {
    let class = |index: usize| ClassReport {
        name: format!("class_{index}"),
        contract: format!("x = {index} ⇒ 'it''s \"so\"'"),
        status: match index < swept {
            true => ClassStatus::Swept,
            false => ClassStatus::Unswept,
        },
        checked: true,
        hits: u64::from(index < swept),
        empty_hits: 0,
        at_least: 1,
        evidence: (index < swept).then(|| format!("{function}(password)")),
        values: (index < swept).then(|| format!("password = {SECRET}")),
        by_hand: false,
        failed_at: None,
        parts: Vec::new(),
    };
    let mut report = SpaceReport {
        summary: Outcome::for_fn(&function).summary(),
        classes: (0..7).map(class).collect(),
        boundaries: Boundaries::default(),
        gaps: Vec::new(),
        number_line: None,
        places: vec!["tests/all.rs:3".into()],
        branches: None,
        disagreements: Vec::new(),
    };
    let outcome = report.outcome(utfallsrum_core::report::Values::Withheld);
    report.summary = outcome.summary();
    SpaceFacts {
        owner: Owner::Function(function),
        function_ran: false,
        report,
    }
}

pub fn judged(facts: &Facts) -> GateReport {
    let today = Date {
        year: 2027,
        month: 1,
        day: 1,
    };
    judge(facts, &Policy::default(), &Allowlist::default(), today)
}

/// The path and size of each file under `folder`, sorted.
pub fn files(folder: &Path) -> Vec<(String, u64)> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        match path.is_dir() {
            true => found.extend(files(&path)),
            false => found.push((path.display().to_string(), path.metadata().unwrap().len())),
        }
    }
    found.sort();
    found
}
