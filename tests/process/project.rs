//! Builds small crates against this checkout. They share a target directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project {
    pub root: PathBuf,
}

pub struct Run {
    pub passed: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// A library of edition 2024 with the usual dev-dependency.
    pub fn new(name: &str, library: &str) -> Self {
        Self::with_manifest(name, "2024", &dependency("utfallsrum", ""), library)
    }

    /// `rest` follows the heading `[dev-dependencies]`.
    pub fn with_manifest(name: &str, edition: &str, rest: &str, library: &str) -> Self {
        let project = Self {
            root: scratch().join(name),
        };
        let manifest = format!(
            "[workspace]\n[profile.dev]\ndebug = false\n\
             [package]\nname = {name:?}\nedition = {edition:?}\n[dev-dependencies]\n{rest}"
        );
        project.write("Cargo.toml", &manifest);
        project.write("src/lib.rs", library);
        if !project.root.join("Cargo.lock").exists() {
            let lock = fs::read_to_string(Path::new(CHECKOUT).join("Cargo.lock"));
            project.write("Cargo.lock", &lock.unwrap());
        }
        project
    }

    /// Leaves an unchanged file alone, so that cargo does not build it again.
    pub fn write(&self, path: &str, text: &str) {
        static WRITING: Mutex<()> = Mutex::new(());
        let (_turn, path) = (WRITING.lock(), self.root.join(path));
        if fs::read_to_string(&path).ok().as_deref() != Some(text) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    pub fn cargo(&self, arguments: &str) -> Command {
        let mut cargo = isolated(env!("CARGO"));
        cargo.args(arguments.split(' ')).current_dir(&self.root);
        cargo.env("CARGO_TARGET_DIR", scratch().join("target"));
        cargo.env("CARGO_NET_OFFLINE", "true");
        cargo
    }

    /// The binary of the one test target that `arguments` select, to run without cargo.
    pub fn test_binary(&self, arguments: &str) -> Command {
        let build = format!("test --no-run --message-format=json {arguments}");
        executable(&mut self.cargo(&build))
    }
}

/// The binary that a cargo command with JSON messages builds, to run where cargo ran.
pub fn executable(build: &mut Command) -> Command {
    let messages = run(build).expect_pass().stdout;
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).unwrap();
        message["executable"].as_str().map(isolated)
    };
    let mut binary = messages.lines().rev().find_map(executable).unwrap();
    binary.current_dir(build.get_current_dir().unwrap());
    binary
}

/// The binary of a test that has its own `main`.
pub fn without_harness(name: &str, source: &str) -> Command {
    let rest =
        dependency("utfallsrum", "") + &format!("[[test]]\nname = {name:?}\nharness = false\n");
    let project = Project::with_manifest(name, "2024", &rest, "");
    project.write(&format!("tests/{name}.rs"), source);
    project.test_binary(&format!("--test {name}"))
}

pub fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects")
}

/// The line of a manifest that depends on this checkout.
pub fn dependency(name: &str, more: &str) -> String {
    format!("{name} = {{ package = \"utfallsrum\", path = {CHECKOUT:?}{more} }}\n")
}

/// Whatever runs these tests must not reach into the ones that they run.
pub fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    let inherited = [
        "NEXTEST",
        "UTFALLSRUM",
        "CARGO_TERM",
        "NO_COLOR",
        "RUST_BACKTRACE",
    ];
    for (name, _) in std::env::vars() {
        if inherited.iter().any(|prefix| name.starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

pub fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    Run {
        passed: output.status.success(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Run {
    #[track_caller]
    pub fn expect_pass(self) -> Self {
        assert!(self.passed, "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// The score on each line of the roll-up, as in `clamp01 1/3`.
    pub fn scores(&self) -> Vec<String> {
        let lines = self.stderr.lines().filter(|line| line.contains("%  "));
        let score = |line: &str| {
            let words = line.split_whitespace();
            Vec::from_iter(words.take_while(|word| !word.ends_with('%'))).join(" ")
        };
        lines.map(score).collect()
    }
}
