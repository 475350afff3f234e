//! The warehouse through its public interface. The subcommand's tests add other processes, other
//! engines and a REST catalog.

mod damage;
mod engine;
mod folders;
mod formats;
mod runs;
mod sample;

use std::fs;
use std::path::Path;

use utfallsrum_core::gate::Facts;
use utfallsrum_warehouse::{Error, Origin, Warehouse};

fn store(warehouse: &Warehouse, fingerprint: &str, facts: &Facts) {
    let (origin, report) = (sample::origin(fingerprint), sample::judged(facts));
    warehouse.store(&origin, facts, &report).unwrap();
}

/// The facts of the only run that stands.
fn newest(warehouse: &Warehouse, name: &str, origin: &Origin) -> Result<Option<Facts>, Error> {
    let mut standing = warehouse.standing(name, origin, |_| true)?;
    assert!(standing.len() <= 1, "{standing:?}");
    Ok(standing.pop().map(|(_, facts)| facts))
}

fn run_ids(warehouse: &Warehouse) -> Vec<String> {
    let history = warehouse.history("shop", None, 100).unwrap();
    history.runs.into_iter().map(|run| run.run_id).collect()
}

fn copy_folder(from: &Path, to: &Path) {
    for (file, _) in sample::files(from) {
        let target = to.join(Path::new(&file).strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(file, target).unwrap();
    }
}
