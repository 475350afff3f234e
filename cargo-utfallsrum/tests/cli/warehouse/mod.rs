//! Storing runs, `gate --no-run` and `history`. The runs are written, not made, so nothing is built.

mod engines;
mod faults;
mod history;
#[cfg(feature = "s3")]
mod rest;
mod standing;

use std::fs;
use std::process::Command;

use cargo_utfallsrum::Workspace;
use cargo_utfallsrum::fingerprint::fingerprint;
use serde_json::{Value, json};

use crate::recorded::{Recorded, hit, lines, space};
use crate::support::{Output, Project, program};

const MANIFEST: &str = "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";
const CLASSES: [(&str, &str); 3] = [
    ("neg", "x<0 ⇒ 0"),
    ("unit", "it's \"x\""),
    ("big", "x>1 ⇒ 1"),
];

/// A project with the functions `clamp` and `orphan`, and the folders of three runs. In `green`
/// all is covered. In `red`, `clamp` swept one class and `orphan` never ran. In `failed`, a test did.
struct Shop(Project);

impl Shop {
    fn new() -> Self {
        let source = "pub fn clamp() {}\npub fn orphan() {}\n";
        let shop = Self(Project::new(&[
            ("Cargo.toml", MANIFEST),
            ("src/lib.rs", source),
        ]));
        shop.record();
        shop
    }

    /// Writes the runs, as of the sources as they are now.
    fn record(&self) {
        let workspace = Workspace::load(Some(&self.0.path("Cargo.toml"))).unwrap();
        let sources = fingerprint(&workspace).unwrap().to_string();
        for (name, swept, orphan, status) in [
            ("green", 3, "ran", "passed"),
            ("red", 1, "not_run", "passed"),
            ("failed", 3, "ran", "failed"),
        ] {
            let mut run = Recorded::new([space(1, "clamp", &CLASSES)]);
            run.run["fingerprint"] = sources.as_str().into();
            run.run["commit"] = "0123456789abcdef0123".into();
            run.run["status"] = status.into();
            let hits = CLASSES[..swept].iter().map(|(class, _)| hit(1, class));
            let folder = self.0.path(name);
            run.write(&folder, [lines(None, hits)]);

            let surface = |name, line, reach| {
                let place = json!({ "file": "src/lib.rs", "line": line, "column": 0 });
                let key = format!("function:demo::{name}");
                json!({ "key": key, "package": "demo", "place": place, "reach": reach })
            };
            let surfaces = [surface("clamp", 1, "ran"), surface("orphan", 2, orphan)];
            let content = json!({ "surfaces": surfaces, "notes": [] });
            let file = json!({ "format": 1, "content": content }).to_string();
            fs::write(folder.join("surfaces.json"), file).unwrap();
            let listing = self.0.read(folder.join("run.json"));
            let listing = listing.replace("\"names.json\"", "\"names.json\",\"surfaces.json\"");
            fs::write(folder.join("run.json"), listing).unwrap();
        }
    }

    fn command(&self, words: &str) -> Command {
        let mut command = program(self.0.root(), &Vec::from_iter(words.split(' ')));
        command.env_remove("CARGO_TARGET_DIR");
        command
    }

    fn run(&self, words: &str) -> Output {
        Output::of(&mut self.command(words))
    }

    /// The stored runs, oldest first.
    fn runs(&self, flags: &str) -> Vec<Value> {
        let words = format!("history --format json --limit 1000 {flags}");
        let mut history = self.run(words.trim()).exits(0).json();
        serde_json::from_value(history["runs"].take()).unwrap()
    }
}

#[test]
fn a_second_checkout_gets_the_verdict_with_no_build() {
    let (ci, shared) = (Shop::new(), tempfile::tempdir().unwrap());
    let flags = format!("--format json --warehouse {}", shared.path().display());
    let verdict = ci.run(&format!("gate red {flags}")).exits(1).json();

    let release = Shop(ci.0.copy());
    let no_run = format!("gate --no-run {flags}");
    assert_eq!(release.run(&no_run).exits(1).json(), verdict);
    assert!(!release.0.path("target").exists() && !release.0.path(".utfallsrum").exists());

    release.run(&format!("{no_run} --all-features")).exits(2);
    #[cfg(unix)]
    for (mode, code) in [(0o744, 2), (0o600, 1)] {
        release.0.set_mode("src/lib.rs", mode);
        release.run(&no_run).exits(code);
    }
    release.0.write("src/lib.rs", "pub fn changed() {}\n");
    release.run(&no_run).exits(2).complains("no stored run");
}

#[test]
fn stored_facts_are_judged_by_todays_allowlist_and_settings() {
    let shop = Shop::new();
    let excuse = "[[allow]]\nkey = \"function:demo::orphan\"\nreason = \"later\"\n";
    shop.0.write("utfallsrum-allow.toml", excuse);
    shop.run("gate red --min-classes 1").exits(0);
    shop.run("gate --no-run --min-classes 1").exits(0);

    shop.run("gate --no-run").exits(1).prints("demo::clamp");
    shop.0.write("utfallsrum-allow.toml", "");
    let verdict = shop.run("gate --no-run --min-classes 1");
    verdict.exits(1).prints("demo::orphan");
    assert_eq!(shop.runs("").len(), 1, "judging again stores nothing");
}

#[test]
fn a_newer_failed_run_outranks_a_green_one() {
    let shop = Shop::new();
    shop.run("gate green").exits(0);
    shop.run("gate failed").exits(3);
    shop.run("gate --no-run").exits(3);
}

#[test]
fn no_store_leaves_nothing() {
    let shop = Shop::new();
    shop.run("gate green --no-store").exits(0);
    shop.run("gate --no-run").exits(2);
    shop.run("history").exits(0).prints("no run is stored");
    assert!(!shop.0.path(".utfallsrum").exists());
}

#[test]
fn the_setting_is_relative_to_the_workspace_and_the_flag_to_the_shell() {
    let shop = Shop::new();
    let setting = "[package.metadata.utfallsrum]\nwarehouse = \"kept\"\n";
    shop.0.write("Cargo.toml", &format!("{MANIFEST}{setting}"));
    shop.record();
    for words in ["gate ../green", "gate ../green --warehouse here"] {
        Output::of(shop.command(words).current_dir(shop.0.path("src"))).exits(0);
    }
    assert!(shop.0.path("kept/catalog.db").exists());
    assert!(shop.0.path("src/here/catalog.db").exists());
}

#[test]
fn the_folder_ignores_itself_in_git() {
    let shop = Shop::new();
    shop.run("gate green").exits(0);
    assert!(shop.0.path(".utfallsrum/warehouse/catalog.db").exists());
    let mut unignored = ignore::WalkBuilder::new(shop.0.path(".utfallsrum"));
    let unignored = unignored.hidden(false).require_git(false).build();
    let files = unignored.map(|entry| entry.unwrap().into_path());
    assert_eq!(files.filter(|path| path.is_file()).count(), 0);
}

#[test]
fn a_moved_and_a_copied_checkout_keep_their_own_history() {
    let original = Shop::new();
    original.run("gate green").exits(0);
    let (moved, copied) = (Shop(original.0.copy()), Shop(original.0.copy()));
    let folder = |shop: &Shop| shop.0.path(".utfallsrum");
    for shop in [&moved, &copied] {
        fs::remove_dir_all(folder(shop)).unwrap();
    }
    let mut copy = Command::new("cp");
    Output::of(copy.arg("-R").args([folder(&original), folder(&copied)])).exits(0);

    copied.run("gate red").exits(1);
    original.run("gate --no-run").exits(0);
    fs::rename(folder(&original), folder(&moved)).unwrap();
    moved.run("gate --no-run").exits(0);
    moved.run("gate green").exits(0);

    let greens = |shop: &Shop| Vec::from_iter(shop.runs("").iter().map(|run| run["green"] == true));
    assert_eq!(greens(&moved), [true, true]);
    assert_eq!(greens(&copied), [true, false]);
    assert!(!folder(&original).exists());
}
