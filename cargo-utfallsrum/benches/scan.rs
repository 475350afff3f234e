//! Measures the scan of a workspace of 5,000 functions, and of one ten times as large. It lists
//! the surfaces, and resolves a declaration for every tenth function. It fails if the larger
//! workspace costs over fifteen times as much.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::time::Instant;

use cargo_utfallsrum::Workspace;
use cargo_utfallsrum::scan::{Configuration, Selection, Sources};
use utfallsrum_core::record::{Declaration, Place, SpaceId, Subject};

const PACKAGES: usize = 5;
const METHODS: usize = 10;
const ROUNDS: usize = 5;

const BODY: &str = "
        let mut total = self.0;
        for (index, value) in values.iter().enumerate() {
            total += match value.checked_mul(index as u32) {
                Some(product) if product > 10 => product / 2,
                _ => format!(\"{value}\").len() as u32,
            };
        }
        total";

fn main() {
    let [small, large] = [5_000, 50_000].map(|functions| {
        let folder = tempfile::tempdir().unwrap();
        let declarations = write(folder.path(), functions / METHODS / PACKAGES);
        let workspace = Workspace::load(Some(&folder.path().join("Cargo.toml"))).unwrap();
        let rounds = (0..ROUNDS).map(|_| scan(&workspace, &declarations, functions));
        let (cpu, wall) = rounds.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let megabytes = usage().1;
        println!("{functions:>6} functions: {cpu:.3} s of CPU, {wall:.3} s on the clock, {megabytes:.0} MB");
        cpu
    });
    println!("ten times the input: {:.1} times the CPU", large / small);
    assert!(large / small <= 15.0);
}

/// The seconds of CPU, and those on the clock.
fn scan(workspace: &Workspace, declarations: &[Declaration], functions: usize) -> (f64, f64) {
    let (cpu, started) = (usage().0, Instant::now());
    let mut sources = Sources::new(&workspace.metadata, Configuration::default());
    let selection = Selection {
        packages: (0..PACKAGES).map(|package| format!("p{package}")).collect(),
        ..Selection::default()
    };
    assert_eq!(
        sources.surfaces(&selection).unwrap().surfaces.len(),
        functions
    );
    for declaration in declarations {
        sources.resolve(declaration).unwrap();
    }
    (usage().0 - cpu, started.elapsed().as_secs_f64())
}

/// Every module has a type of the same name, and imports all others through a glob.
fn write(folder: &Path, modules: usize) -> Vec<Declaration> {
    fs::write(
        folder.join("Cargo.toml"),
        "[workspace]\nresolver = '3'\nmembers = ['p*']",
    )
    .unwrap();
    let mut module = "#[cfg(test)] #[outcome_space(fn = Item::m0, classes(c = \"words\"))]\n\
        mod tests { use super::*; #[test] fn t() { hit!(c, Item(0).m0(&[]) == 0); } }\n\
        use crate::*;\npub struct Item(u32);\nimpl Item {\n"
        .to_owned();
    for method in 0..METHODS {
        writeln!(
            module,
            "    /// Adds up.\n    pub fn m{method}(&self, values: &[u32]) -> u32 {{{BODY}\n    }}"
        )
        .unwrap();
    }
    module.push('}');

    let mut declarations = Vec::new();
    for package in (0..PACKAGES).map(|package| format!("p{package}")) {
        fs::create_dir_all(folder.join(&package).join("src")).unwrap();
        let manifest = format!("[package]\nname = '{package}'\nedition = '2024'");
        fs::write(folder.join(&package).join("Cargo.toml"), manifest).unwrap();
        let mut root = String::new();
        for name in (0..modules).map(|index| format!("m{index}")) {
            let file = format!("{package}/src/{name}.rs");
            fs::write(folder.join(&file), &module).unwrap();
            writeln!(root, "pub mod {name}; pub use {name}::*;").unwrap();
            let place = Place {
                file,
                line: 1,
                package: package.clone(),
                module: format!("{package}::{name}::tests"),
                doctest: false,
            };
            declarations.push(Declaration {
                id: SpaceId(0),
                subject: Subject::Function("Item::m0".to_owned()),
                place,
                parameters: Vec::new(),
                classes: Vec::new(),
                borders: Vec::new(),
            });
        }
        fs::write(folder.join(&package).join("src/lib.rs"), root).unwrap();
    }
    declarations
}

/// The seconds of CPU that this process has used, and its peak memory in megabytes.
fn usage() -> (f64, f64) {
    // SAFETY: `rusage` is plain numbers, and the pointer is valid for the call.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit = if cfg!(target_os = "macos") { 1e6 } else { 1e3 };
    (
        seconds(usage.ru_utime) + seconds(usage.ru_stime),
        usage.ru_maxrss as f64 / unit,
    )
}
