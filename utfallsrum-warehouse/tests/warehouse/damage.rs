//! Warehouses with lost and damaged files.

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use rstest::rstest;
use tempfile::tempdir;
use utfallsrum_warehouse::{Location, Warehouse};

use crate::engine::Engine;
use crate::sample::{facts, files, judged, origin, warehouse};
use crate::{newest, run_ids, store};

/// Each case gets the catalog's path, and its bytes from after the first of three runs.
#[rstest]
#[case::deleted(|path: &Path, _| fs::remove_file(path))]
#[case::emptied(|path: &Path, _| fs::write(path, ""))]
#[case::overwritten(|path: &Path, _| fs::write(path, "?".repeat(9000)))]
#[case::cut_short(|path: &Path, old: Vec<u8>| fs::write(path, &old[..4200]))]
#[case::from_an_old_backup(|path: &Path, old| fs::write(path, old))]
fn a_lost_catalog_is_rebuilt_with_a_warning(
    #[case] damage: fn(&Path, Vec<u8>) -> std::io::Result<()>,
) {
    let folder = tempdir().unwrap();
    let (sender, warnings) = mpsc::channel();
    let warn = move |warning: &str| sender.send(warning.to_owned()).unwrap();
    let warehouse = Warehouse::at(Location::Folder(folder.path().to_owned()), warn);
    let catalog = folder.path().join("catalog.db");
    store(&warehouse, "a", &facts(1, 1, 7));
    let old = fs::read(&catalog).unwrap();
    store(&warehouse, "b", &facts(2, 1, 7));
    store(&warehouse, "c", &facts(3, 1, 7));
    damage(&catalog, old).unwrap();

    let before = files(folder.path());
    assert_eq!(run_ids(&warehouse), ["run-1", "run-2", "run-3"]);
    assert_eq!(files(folder.path()), before, "reading writes nothing");
    assert!(warnings.try_recv().unwrap().starts_with("catalog.db was"));

    store(&warehouse, "d", &facts(4, 1, 7));
    assert!(warnings.try_recv().unwrap().contains("has been rebuilt"));
    assert_eq!(run_ids(&warehouse).len(), 4);
    assert!(warnings.try_recv().is_err());
    assert_eq!(Engine::open(folder.path()).count("surface_coverage"), 4);
}

#[rstest]
fn a_damaged_file_is_named_with_the_remedy_and_is_kept(
    #[values("/00001-", "/snap-", "-m0.avro", ".parquet")] part_of_name: &str,
    #[values(false, true)] is_deleted: bool,
) {
    let folder = tempdir().unwrap();
    let warehouse = warehouse(folder.path());
    store(&warehouse, "a", &facts(1, 1, 7));
    let mut of_runs = files(&folder.path().join("utfallsrum/runs")).into_iter();
    let (file, size) = of_runs.find(|(it, _)| it.contains(part_of_name)).unwrap();
    match is_deleted {
        true => fs::remove_file(&file).unwrap(),
        false => fs::write(&file, "?".repeat(size as usize)).unwrap(),
    }

    let error = newest(&warehouse, "shop", &origin("a")).unwrap_err();
    let name = &file[file.rfind("utfallsrum/runs").unwrap()..];
    let expected = format!("{name} is damaged or missing; restore it from a backup");
    assert!(error.to_string().contains(&expected), "{error}");
    let next = facts(2, 1, 7);
    let _ = warehouse.store(&origin("b"), &next, &judged(&next));
    assert_eq!(Path::new(&file).exists(), !is_deleted);
    assert!(warehouse.history("shop", None, 9).is_err());
}
