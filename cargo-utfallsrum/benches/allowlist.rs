//! Measures `gate DIR` with allowlists of 1,000 and 10,000 entries over up to 50,000 surfaces. It
//! fails if ten times the input costs over twelve times as much.

mod cost;
#[path = "../tests/cli/gate/measured.rs"]
mod measured;
#[expect(dead_code, reason = "these runs have no spaces")]
#[path = "../tests/cli/recorded.rs"]
mod recorded;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use cargo_utfallsrum::Workspace;
use cargo_utfallsrum::fingerprint::fingerprint;
use cargo_utfallsrum::folder::Measured;
use cost::Cost;
use recorded::Recorded;
use utfallsrum_core::gate::{Location, Reach, Surface, SurfaceKey};

/// Surfaces, and how many of them are gaps.
const SIZES: [(u32, u32); 3] = [(5_000, 1_000), (50_000, 1_000), (50_000, 10_000)];

/// What is measured, the allowlist that it starts from, its flag, and the exit code.
const TASKS: [(&str, &str, &str, i32); 15] = [
    ("judge, every gap excused", "exact", "--format=text", 0),
    ("judge, every entry stale", "moved", "--format=text", 1),
    ("the same, as JSON", "moved", "--format=json", 1),
    ("the same, as Markdown", "moved", "--format=markdown", 1),
    ("the same, as JUnit", "moved", "--format=junit", 1),
    ("the same, as HTML", "moved", "--format=html", 1),
    ("the same, as SARIF", "moved", "--format=sarif", 1),
    ("the same, for GitHub", "moved", "--format=github", 1),
    ("seed an empty list", "empty", "--seed-allowlist", 0),
    ("seed, every entry replaced", "moved", "--seed-allowlist", 0),
    ("fix, nothing to do", "exact", "--fix", 0),
    ("fix, every entry followed", "moved", "--fix", 0),
    ("base, where all have moved", "exact", "--base=moved", 0),
    ("base, every entry new", "exact", "--base=empty", 0),
    ("judge, 100 are patterns", "patterns", "--format=text", 0),
];

/// What is measured after those, and its command. Each round of the first stores one more run.
const WITH_WAREHOUSE: [(&str, &str); 3] = [
    ("judge and store", "gate run"),
    ("judge the stored run", "gate --no-run"),
    ("history", "history"),
];

fn main() {
    if let [_, flag, folder, size] = Vec::from_iter(std::env::args()).as_slice()
        && flag == "--write"
    {
        return write(Path::new(folder), SIZES[size.parse::<usize>().unwrap()]);
    }
    let [small, _, large] = [0, 1, 2].map(|size| {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Command::new(std::env::current_exe().unwrap());
        let writer = writer.arg("--write").arg(folder.path());
        assert!(writer.arg(size.to_string()).status().unwrap().success());

        println!("{} surfaces, {} entries", SIZES[size].0, SIZES[size].1);
        let measure = |task, list, arguments: &str, code| {
            let cost = Cost::of(|| command(folder.path(), list, arguments), code);
            println!("  {task:27} {cost}");
            cost
        };
        let mut costs = Vec::from(TASKS.map(|(task, list, flag, code)| {
            measure(task, list, &format!("gate --no-store run {flag}"), code)
        }));
        if cfg!(feature = "warehouse") {
            costs.extend(WITH_WAREHOUSE.map(|(task, words)| measure(task, "exact", words, 0)));
        }
        costs
    });
    let growth = (small.iter().zip(&large))
        .map(|(small, large)| (large.cpu / small.cpu).max(large.megabytes / small.megabytes));
    let worst = growth.fold(0.0, f64::max);
    println!("ten times the input: at most {worst:.1} times the CPU or memory");
    assert!(worst <= 12.0);
}

fn command(root: &Path, list: &str, arguments: &str) -> Command {
    fs::copy(root.join(list), root.join("utfallsrum-allow.toml")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-utfallsrum"));
    command.current_dir(root).args(arguments.split(' '));
    command.stderr(Stdio::null());
    command
}

fn git(root: &Path, args: &[&str]) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]);
    assert!(
        git.args(args)
            .current_dir(root)
            .output()
            .unwrap()
            .status
            .success()
    );
}

/// A file for each fifty surfaces.
fn write_sources(folder: &Path, surfaces: u32) {
    fs::create_dir_all(folder).unwrap();
    for part in 0..surfaces / 50 {
        let item = |n| format!("impl Type{n} {{ pub fn new() -> Self {{ Self }} }}\n");
        let source = String::from_iter((part * 50..part * 50 + 50).map(item));
        fs::write(folder.join(format!("part_{part}.rs")), source).unwrap();
    }
}

/// Every function is called `new`, the worst case for offering keys in place of stale ones.
fn write(root: &Path, (surfaces, gaps): (u32, u32)) {
    let manifest = "[package]\nname = 'demo'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n";
    fs::write(root.join("Cargo.toml"), manifest).unwrap();
    fs::write(root.join("lib.rs"), "").unwrap();
    let ignored = "/run\n/exact\n/moved\n/empty\n/patterns\n";
    fs::write(root.join(".gitignore"), ignored).unwrap();
    git(root, &["init"]);
    write_sources(&root.join("src/old"), surfaces);
    git(root, &["add", "."]);
    // Only the working tree has the move, so git must compare every file.
    fs::rename(root.join("src/old"), root.join("src/model")).unwrap();

    let key = |module: &str, n: u32| SurfaceKey::function(format!("demo::{module}::Type{n}::new"));
    let step = surfaces / gaps;
    let surface = |n: u32| Surface {
        key: key("model", n),
        package: "demo".to_owned(),
        place: Location {
            file: format!("src/model/part_{}.rs", n / 50),
            line: n % 50,
            column: 1,
        },
        public: true,
        handler: None,
        function: None,
        reach: if n.is_multiple_of(step) {
            Reach::NotRun
        } else {
            Reach::Ran
        },
    };
    let measured = Measured {
        surfaces: (0..surfaces).map(surface).collect(),
        notes: Vec::new(),
    };
    let run = root.join("run");
    let workspace = Workspace::load(Some(&root.join("Cargo.toml"))).unwrap();
    let mut recorded = Recorded::new([]);
    recorded.run["fingerprint"] = fingerprint(&workspace).unwrap().to_string().into();
    recorded.write(&run, []);
    measured::add(&run, &measured);

    for (list, module, count) in [
        ("exact", "model", gaps),
        ("moved", "old", gaps),
        ("empty", "", 0),
    ] {
        let entry = |n| {
            let key = key(module, n * step);
            format!("[[allow]]\nkey = \"{key}\"\nreason = \"later\"\nuntil = 2999-01-01\n\n")
        };
        fs::write(root.join(list), (0..count).map(entry).collect::<String>()).unwrap();
    }
    let exact = fs::read_to_string(root.join("exact")).unwrap();
    fs::write(
        root.join("patterns"),
        exact.replacen("::model::", "::*::", 100),
    )
    .unwrap();
    // A tag for each base, at which the allowlist is the file of that name.
    for list in ["empty", "moved"] {
        fs::copy(root.join(list), root.join("utfallsrum-allow.toml")).unwrap();
        git(root, &["add", "utfallsrum-allow.toml"]);
        git(root, &["commit", "--message", list]);
        git(root, &["tag", list]);
    }
}
