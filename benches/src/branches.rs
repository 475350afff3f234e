//! Whether hits that leave no branch untaken also catch the mutants, on three published crates.
//!
//! In each file of `spaces/`, the tests named `first_hits` were written before any report was seen,
//! and those named `further_hits` from the branches that the report then listed.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::scratch::{Crate, cpu_seconds, folder, output};
use crate::workspace::Workspace;

struct Published {
    name: &'static str,
    version: &'static str,
    /// What its sources need of a manifest.
    manifest: &'static str,
    spaces: &'static str,
}

const CRATES: [Published; 3] = [
    Published {
        name: "humantime",
        version: "2.4.0",
        manifest: "[features]\nmu = []",
        spaces: include_str!("../spaces/humantime.rs"),
    },
    Published {
        name: "slab",
        version: "0.4.12",
        manifest: "[features]\ndefault = [\"std\"]\nstd = []\nserde = []",
        spaces: include_str!("../spaces/slab.rs"),
    },
    Published {
        name: "strsim",
        version: "0.11.1",
        manifest: "",
        spaces: include_str!("../spaces/strsim.rs"),
    },
];

/// After this many seconds both peers take a mutant for one that never ends.
const TIMEOUT: u32 = 3;

pub fn run() {
    let workspace = Workspace::new("published");
    CRATES.iter().for_each(|it| it.copy_into(&workspace));
    for Published { name, version, .. } in CRATES {
        println!("{name} {version}");
        let results = folder().join("published-results").join(name);
        let _ = fs::remove_dir_all(&results);
        fs::create_dir_all(&results).unwrap();
        let trial = Trial {
            workspace: &workspace,
            name,
            results,
        };
        trial.run();
    }
}

impl Published {
    /// Its own tests are left out, so that only the hits can catch a mutant.
    fn copy_into(&self, workspace: &Workspace) {
        let member = Path::new("members").join(self.name);
        for file in fs::read_dir(self.fetch().join("src")).unwrap() {
            let file = file.unwrap();
            let text = fs::read_to_string(file.path()).unwrap();
            workspace.write(member.join("src").join(file.file_name()), &text);
        }
        workspace.write(member.join("tests/hits.rs"), self.spaces);
        let library = "edition = \"2021\"\n[lib]\ntest = false\ndoctest = false";
        workspace.add_member(self.name, &format!("{library}\n{}", self.manifest));
    }

    /// The folder in which cargo keeps its sources.
    fn fetch(&self) -> PathBuf {
        let user = Crate::new(&format!("fetch-{}", self.name), self.name, "");
        let pin = format!("update {} --precise {}", self.name, self.version);
        output(&mut user.cargo(&pin));
        let metadata = json(&output(&mut user.cargo("metadata --format-version 1")));
        let mut packages = list(&metadata["packages"]);
        let package = packages.find(|it| it["name"] == self.name).unwrap();
        Path::new(text(&package["manifest_path"])).with_file_name("")
    }
}

/// The three tools on one crate.
struct Trial<'a> {
    workspace: &'a Workspace,
    name: &'a str,
    results: PathBuf,
}

impl Trial<'_> {
    fn run(&self) {
        let before = self.branches("first_hits");
        // Each tool's time includes building the crate and its tests, but not their dependencies.
        self.touch();
        let mut after = String::new();
        let ours = cpu_seconds(|| after = self.branches("_hits"));
        let lines = self.lines_of_spaces_code();
        let mutants = self.mutants(&lines);
        let (viable, timeouts) = (mutants.viable, mutants.timeouts);
        for (stage, branches, caught) in [
            ("before", before, mutants.caught_before),
            ("after", after, mutants.caught_after),
        ] {
            let share = 100.0 * caught as f64 / viable as f64;
            println!(
                "  {stage:6} {branches:>10} branches  {caught:3} of {viable} viable mutants, {share:.0}%"
            );
        }
        println!("  cargo utfallsrum test  {ours:6.1} s");
        let seconds = mutants.seconds;
        println!("  cargo mutants          {seconds:6.1} s  {timeouts} caught by the timeout");
        let (seconds, verdict) = self.gamma(&lines);
        println!("  cargo gamma            {seconds:6.1} s  {verdict}");
    }

    fn touch(&self) {
        let library = format!("members/{}/src/lib.rs", self.name);
        let library = self.workspace.root.join(library);
        fs::write(&library, fs::read(&library).unwrap()).unwrap();
    }

    /// How many branches of how many the tests that match `filter` take. A helper of two spaces
    /// counts in both.
    fn branches(&self, filter: &str) -> String {
        let test = format!(
            "utfallsrum test -p {} {filter} --format json --records",
            self.name
        );
        let records = self.results.join("records");
        let report = json(&output(self.workspace.cargo(&test).arg(records)));
        let sum = |field: &str| -> u64 {
            let count = |space: &Value| space["branches"][field].as_u64().unwrap();
            list(&report["spaces"]).map(count).sum()
        };
        format!("{} of {}", sum("taken"), sum("total"))
    }

    /// A regular expression for the names that both peers give to the mutants in the spaces' code.
    fn lines_of_spaces_code(&self) -> String {
        let measured = &json(&self.read("records/branches.json"))["content"];
        let function = |function: &Value| {
            let code = &function["code"];
            let lines = (code["line"].as_u64().unwrap()..).zip(text(&code["source"]).lines());
            let lines = Vec::from_iter(lines.map(|(number, _)| number.to_string()));
            format!("^{}:({}):", text(&code["file"]), lines.join("|"))
        };
        Vec::from_iter(list(&measured["functions"]).map(function)).join("|")
    }

    /// One run serves both stages: the `first_hits` run first, and each log shows if they passed.
    fn mutants(&self, lines: &str) -> Mutants {
        let name = self.name;
        output(&mut self.workspace.cargo(&format!("test -p {name} --no-run")));
        let run = format!("mutants -p {name} --in-place --timeout {TIMEOUT} --re {lines} --output");
        let mut run = self.workspace.cargo(&run);
        run.arg(&self.results).env("RUST_TEST_THREADS", "1");
        let mut mutants = Mutants {
            seconds: cpu_seconds(|| run.output().unwrap()),
            ..Mutants::default()
        };
        for outcome in list(&json(&self.read("mutants.out/outcomes.json"))["outcomes"]) {
            let summary = text(&outcome["summary"]);
            assert_ne!(summary, "Failure", "the hits fail without a mutant");
            if matches!(summary, "CaughtMutant" | "MissedMutant" | "Timeout") {
                let log = self.read(&format!("mutants.out/{}", text(&outcome["log_path"])));
                assert!(
                    log.lines().any(|line| line.starts_with("test ")),
                    "a mutant timed out before its tests began, so the machine is too busy"
                );
                mutants.viable += 1;
                mutants.caught_before += usize::from(log.lines().any(is_failed_first_test));
                mutants.caught_after += usize::from(summary != "MissedMutant");
                mutants.timeouts += usize::from(summary == "Timeout");
            }
        }
        mutants
    }

    /// Its seconds and its summary. It has mutants of its own, and more of them.
    fn gamma(&self, lines: &str) -> (f64, String) {
        let run = |mutants: &str| {
            let run = format!(
                "gamma run -p {} --incremental no --memory off --jobs 1 \
                 --minimum-test-timeout {TIMEOUT} {mutants} --artifact-dir",
                self.name
            );
            let mut run = self.workspace.cargo(&run);
            run.arg(self.results.join("gamma")).arg("--cache-dir");
            output(run.arg(folder().join("gamma-cache")))
        };
        run(&format!("--re {lines} --shard-count 50 --shard-index 0"));
        let mut shown = String::new();
        let seconds = cpu_seconds(|| shown = run(&format!("--re {lines}")));
        let summary = shown.lines().find_map(|it| it.strip_prefix("Summary: "));
        (seconds, summary.unwrap().to_owned())
    }

    fn read(&self, result: &str) -> String {
        fs::read_to_string(self.results.join(result)).unwrap()
    }
}

#[derive(Default)]
struct Mutants {
    seconds: f64,
    viable: usize,
    caught_before: usize,
    caught_after: usize,
    timeouts: usize,
}

/// The line of a test that never ended lacks a verdict.
fn is_failed_first_test(line: &str) -> bool {
    line.starts_with("test first_hits") && !line.ends_with(" ok")
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
