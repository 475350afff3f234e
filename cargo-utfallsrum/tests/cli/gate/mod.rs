//! `cargo utfallsrum gate`. Only `life_cycle`, `branches` and `pull_request` build anything; the others judge written folders.

mod allowlist;
#[cfg(target_os = "linux")]
mod branches;
mod dependents;
mod folders;
mod formats;
mod git;
mod life_cycle;
mod measured;
#[cfg(unix)]
mod output;
#[cfg(target_os = "linux")]
mod pull_request;
mod seeding;
mod settings;

use cargo_utfallsrum::Workspace;
use cargo_utfallsrum::fingerprint::fingerprint;
use cargo_utfallsrum::folder::Measured;
use serde_json::{Value, json};
use utfallsrum_core::gate::{Location, Reach, Surface};
use utfallsrum_core::record::{Declaration, Record, Subject};

use crate::recorded::{Recorded, lines, space};
use crate::support::{Output, Project, program};

const ALLOWLIST: &str = "utfallsrum-allow.toml";
const PACKAGE: &str = "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";

/// A package whose folder `run` says that `tested` ran, and that `legacy` and `orphan` did not.
fn demo() -> Project {
    demo_with("")
}

fn demo_with(settings: &str) -> Project {
    let manifest = [PACKAGE, settings].concat();
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", "")]);
    Run::of([
        function("tested", 1, Reach::Ran),
        function("legacy", 2, Reach::NotRun),
        function("orphan", 3, Reach::NotRun),
    ])
    .write(&project, "run");
    project
}

fn gate(project: &Project, args: &[&str]) -> Output {
    Output::of(program(project.root(), &["gate", "--no-store"]).args(args))
}

/// The JSON verdict on the folder `run`, which must end with this exit code.
#[track_caller]
fn verdict(project: &Project, code: i32) -> Value {
    gate(project, &["run", "--format=json"]).exits(code).json()
}

pub fn surface(key: &str, line: u32, reach: Reach) -> Surface {
    Surface {
        key: key.parse().unwrap(),
        package: "demo".to_owned(),
        place: Location {
            file: "src/lib.rs".to_owned(),
            line,
            column: 1,
        },
        public: true,
        handler: None,
        function: None,
        reach,
    }
}

pub fn function(name: &str, line: u32, reach: Reach) -> Surface {
    surface(&format!("function:demo::{name}"), line, reach)
}

/// A space of `surface = key`, with the classes `ok` and `bad`.
fn entry_point(id: u64, key: &str) -> Declaration {
    Declaration {
        subject: Subject::Surface(key.to_owned()),
        ..space(
            id,
            "",
            &[("ok", "a title ⇒ added"), ("bad", "none ⇒ usage")],
        )
    }
}

/// A measured run that is yet to be written.
struct Run {
    recorded: Recorded,
    measured: Measured,
    facts: Vec<Record>,
}

impl Run {
    fn of(surfaces: impl IntoIterator<Item = Surface>) -> Self {
        let surfaces = surfaces.into_iter().collect();
        Self {
            recorded: Recorded::new([]),
            measured: Measured {
                surfaces,
                notes: Vec::new(),
            },
            facts: Vec::new(),
        }
    }

    fn spaces<const D: usize, const F: usize>(
        self,
        declared: [Declaration; D],
        facts: [Record; F],
    ) -> Self {
        Self {
            recorded: Recorded::new(declared),
            facts: facts.into(),
            ..self
        }
    }

    /// Sets a field of the run file.
    fn with(mut self, field: &str, value: Value) -> Self {
        self.recorded.run[field] = value;
        self
    }

    /// Writes a folder of the project's sources as they are now.
    fn write(self, project: &Project, name: &str) {
        let workspace = Workspace::load(Some(&project.path("Cargo.toml"))).unwrap();
        let run = self.with("fingerprint", json!(fingerprint(&workspace).unwrap()));
        let path = project.path(name);
        run.recorded.write(&path, [lines(None, run.facts)]);
        measured::add(&path, &run.measured);
    }
}
