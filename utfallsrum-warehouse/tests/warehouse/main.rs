//! The warehouse through its public interface. The subcommand's tests add other processes, other
//! engines and a REST catalog.

mod engine;
mod folders;
mod formats;
mod runs;
mod sample;

use std::fs;
use std::path::Path;

use utfallsrum_core::gate::Facts;
use utfallsrum_warehouse::Warehouse;

fn store(warehouse: &Warehouse, fingerprint: &str, facts: &Facts) {
    let (origin, report) = (sample::origin(fingerprint), sample::judged(facts));
    warehouse.store(&origin, facts, &report).unwrap();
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
