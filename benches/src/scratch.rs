//! Generated crates, and the CPU time of commands.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

pub const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

pub fn folder() -> PathBuf {
    Path::new(CHECKOUT).join("target/benches")
}

/// A crate with cargo's default profiles.
pub struct Crate {
    root: PathBuf,
    pub target: PathBuf,
}

impl Crate {
    /// `dependency` is the name of its one dev-dependency, or empty.
    pub fn new(name: &str, dependency: &str, library: &str) -> Self {
        let root = folder().join(name);
        let dependency = match dependency {
            "" => String::new(),
            "utfallsrum" => format!("utfallsrum.path = {CHECKOUT:?}"),
            peer => format!("{peer} = \"*\""),
        };
        let manifest = format!(
            "[workspace]\n[package]\nname = {name:?}\nedition = \"2024\"\n\
             [lib]\ndoctest = false\n[dev-dependencies]\n{dependency}\n"
        );
        fs::create_dir_all(root.join("src")).unwrap();
        fs::write(root.join("Cargo.toml"), manifest).unwrap();
        let target = folder().join("target");
        let generated = Self { root, target };
        generated.write(library);
        output(&mut generated.cargo("fetch"));
        generated
    }

    pub fn write(&self, library: &str) {
        fs::write(self.root.join("src/lib.rs"), library).unwrap();
    }

    pub fn cargo(&self, arguments: &str) -> Command {
        cargo(&self.root, &self.target, arguments)
    }
}

pub fn cargo(project: &Path, target: &Path, arguments: &str) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(arguments.split(' ')).current_dir(project);
    cargo.env("CARGO_TARGET_DIR", target);
    cargo
}

/// The stdout of a command that must pass.
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}\n{errors}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The user and system seconds of the processes that `work` runs.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let spent = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let before = spent();
    work();
    spent() - before
}

/// Measures the contenders in turn, `rounds` times over, and prints the least of each as a ratio to
/// that of the first.
pub fn compare<T>(
    unit: &str,
    rounds: usize,
    contenders: &[(&str, T)],
    measure: impl Fn(&T, usize) -> f64,
) {
    let mut least = vec![f64::INFINITY; contenders.len()];
    for round in 0..rounds {
        for (least, (_, contender)) in least.iter_mut().zip(contenders) {
            *least = least.min(measure(contender, round));
        }
    }
    for (cost, (name, _)) in least.iter().zip(contenders) {
        let (ratio, first) = (cost / least[0], contenders[0].0);
        println!("  {name:34} {cost:7.2} {unit}  {ratio:5.2} × {first}");
    }
}
