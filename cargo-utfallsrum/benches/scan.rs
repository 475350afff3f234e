//! Measures the scan of 50 packages with 5,000 functions, and with ten times as many. It lists
//! the surfaces, and resolves a declaration for every tenth function. It fails if the larger
//! workspace costs over fifteen times as much.

mod cost;

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use cargo_utfallsrum::Workspace;
use cost::Cost;
use utfallsrum_core::record::{Declaration, Place, SpaceId, Subject};
use utfallsrum_scan::{Configuration, Selection, Sources};

const PACKAGES: usize = 50;
const METHODS: usize = 10;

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
    if let [_, flag, folder, functions] = Vec::from_iter(std::env::args()).as_slice()
        && flag == "--scan"
    {
        return scan(Path::new(folder), functions.parse().unwrap());
    }
    let [small, large] = [5_000, 50_000].map(|functions| {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), functions);
        let command = || {
            let mut command = Command::new(std::env::current_exe().unwrap());
            command
                .arg("--scan")
                .arg(folder.path())
                .arg(functions.to_string());
            command
        };
        let cost = Cost::of(command, 0);
        println!("{functions:>6} functions: {cost}");
        cost.cpu
    });
    println!("ten times the input: {:.1} times the CPU", large / small);
    assert!(large / small <= 15.0);
}

fn scan(folder: &Path, functions: usize) {
    let workspace = Workspace::load(Some(&folder.join("Cargo.toml"))).unwrap();
    let mut sources = Sources::new(&workspace.metadata, Configuration::default());
    let selection = Selection {
        packages: packages().collect(),
        ..Selection::default()
    };
    assert_eq!(
        sources.surfaces(&selection).unwrap().surfaces.len(),
        functions
    );
    for package in packages() {
        for name in modules(functions) {
            let place = Place {
                file: format!("{package}/src/{name}.rs"),
                line: 1,
                package: package.clone(),
                module: format!("{package}::{name}::tests"),
                doctest: false,
            };
            let declaration = Declaration {
                id: SpaceId(0),
                subject: Subject::Function("Item::m0".to_owned()),
                place,
                parameters: Vec::new(),
                classes: Vec::new(),
                borders: Vec::new(),
            };
            assert_eq!(
                sources.resolve(&declaration),
                Ok(format!("{package}::{name}::Item::m0"))
            );
        }
    }
}

fn packages() -> impl Iterator<Item = String> {
    (0..PACKAGES).map(|index| format!("p{index}"))
}

/// Those of one package.
fn modules(functions: usize) -> impl Iterator<Item = String> {
    (0..functions / METHODS / PACKAGES).map(|index| format!("m{index}"))
}

/// Every module has a type of the same name, and imports all others through a glob.
fn write(folder: &Path, functions: usize) {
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

    for package in packages() {
        let source = folder.join(&package).join("src");
        fs::create_dir_all(&source).unwrap();
        let manifest = format!("[package]\nname = '{package}'\nedition = '2024'");
        fs::write(source.with_file_name("Cargo.toml"), manifest).unwrap();
        let mut root = String::new();
        for name in modules(functions) {
            fs::write(source.join(format!("{name}.rs")), &module).unwrap();
            writeln!(root, "pub mod {name}; pub use {name}::*;").unwrap();
        }
        fs::write(source.join("lib.rs"), root).unwrap();
    }
}
