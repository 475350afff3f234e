//! Measures utfallsrum beside its peers, in one run and as CPU time.
//!
//! `cargo run -p utfallsrum-benches -- [PART].. [PROJECT]`, where a part is `faults`, `clean`,
//! `rebuild`, `hit`, `nextest`, `wide`, `install`, `gate`, `branches` or `meter`. With no part, all
//! of them run. `gate` needs the folder of a Cargo project to gate. The last three take
//! `cargo utfallsrum` from `PATH`, `gate` also `cargo llvm-cov`, and `branches` also `cargo mutants`
//! and `cargo gamma`.

mod branches;
mod build;
mod faults;
mod gate;
mod hit;
mod install;
mod meter;
mod scratch;
mod suite;
mod wide;
mod workspace;

use std::path::PathBuf;

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let is_project = |argument: &&String| PathBuf::from(argument).join("Cargo.toml").exists();
    let project = arguments.iter().find(is_project).map(PathBuf::from);
    let parts: [(&str, &dyn Fn()); 10] = [
        ("faults", &faults::run),
        ("clean", &build::clean),
        ("rebuild", &build::rebuild),
        ("hit", &hit::run),
        ("nextest", &gate::nextest),
        ("wide", &wide::run),
        ("install", &install::run),
        ("gate", &|| gate::run(project.as_deref())),
        ("branches", &branches::run),
        ("meter", &meter::run),
    ];
    let is_chosen = |name: &str| arguments.iter().any(|argument| argument == name);
    let runs_all = arguments.len() == usize::from(project.is_some());
    for (name, run) in parts {
        if runs_all || is_chosen(name) {
            println!("\n# {name}");
            run();
        }
    }
}
