//! Where a warehouse may be, and what happens when its folder moves.

use std::fs;
use std::path::Path;

use rstest::rstest;
use tempfile::tempdir;
use utfallsrum_warehouse::{BadLocation, Location};

use crate::engine::Engine;
use crate::sample::{facts, files, origin, warehouse};
use crate::{copy_folder, newest, run_ids, store};

#[test]
fn reading_creates_nothing() {
    let folder = tempdir().unwrap();
    let warehouse = warehouse(&folder.path().join("none"));
    assert_eq!(newest(&warehouse, "shop", &origin("a")).unwrap(), None);
    assert!(run_ids(&warehouse).is_empty());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[rstest]
#[case("what? 100%25 #1 + å")]
#[case("it's \"50%\"")]
#[case("utfallsrum/runs/utfallsrum")]
fn any_path_serves(#[case] name: &str) {
    let folder = tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().join(name);
    let warehouse = warehouse(&root);
    store(&warehouse, "a", &facts(1, 1, 7));
    store(&warehouse, "a", &facts(2, 1, 7));
    assert_eq!(run_ids(&warehouse), ["run-1", "run-2"]);
    assert_eq!(files(&folder.path().canonicalize().unwrap()), files(&root));
}

#[test]
fn a_moved_folder_keeps_its_history_for_every_engine() {
    let folder = tempdir().unwrap();
    let (old, new) = (folder.path().join("old"), folder.path().join("new"));
    store(&warehouse(&old), "a", &facts(1, 3, 7));
    store(&warehouse(&old), "b", &facts(2, 3, 7));
    fs::rename(&old, &new).unwrap();

    let moved = warehouse(&new);
    assert_eq!(run_ids(&moved), ["run-1", "run-2"]);
    store(&moved, "c", &facts(3, 3, 7));
    assert_eq!(run_ids(&moved), ["run-1", "run-2", "run-3"]);
    assert!(newest(&moved, "shop", &origin("a")).unwrap().is_some());
    assert!(!old.exists());

    let engine = Engine::open(&new);
    let counts = ["surface_coverage", "test_results", "runs"].map(|table| engine.count(table));
    assert_eq!(counts, [9, 24, 3]);
}

#[test]
fn a_copied_folder_keeps_its_own_history() {
    let folder = tempdir().unwrap();
    let (original, copy) = (folder.path().join("a"), folder.path().join("b"));
    store(&warehouse(&original), "a", &facts(1, 1, 7));
    let before = files(&original);
    copy_folder(&original, &copy);

    store(&warehouse(&copy), "b", &facts(2, 1, 7));
    assert_eq!(files(&original), before);
    store(&warehouse(&original), "c", &facts(3, 1, 7));
    assert_eq!(run_ids(&warehouse(&original)), ["run-1", "run-3"]);
    fs::remove_dir_all(&original).unwrap();
    assert_eq!(run_ids(&warehouse(&copy)), ["run-1", "run-2"]);
}

#[test]
fn a_gitignore_of_the_users_is_left_alone() {
    let folder = tempdir().unwrap();
    let gitignore = folder.path().join(".gitignore");
    fs::write(&gitignore, "/target\n").unwrap();
    store(&warehouse(folder.path()), "a", &facts(1, 1, 7));
    assert_eq!(fs::read_to_string(gitignore).unwrap(), "/target\n");
}

#[rstest]
#[case("history", Ok("/shop/history"))]
#[case("/srv/history", Ok("/srv/history"))]
#[case(
    "https://h.example/api?warehouse=w",
    Ok("https://h.example/api?warehouse=w")
)]
#[case(" ", Err(BadLocation::Empty))]
#[case("s3://bucket/history", Err(BadLocation::Scheme("s3".into())))]
#[case("https://me:hunter2@h.example", Err(BadLocation::Extras))]
#[case("https://h.example?token=hunter2", Err(BadLocation::Extras))]
fn a_location_is_a_path_or_a_url_without_credentials(
    #[case] text: &str,
    #[case] expected: Result<&str, BadLocation>,
) {
    let location = Location::parse(text, Path::new("/shop"));
    assert_eq!(
        location.map(|location| location.to_string()),
        expected.map(str::to_owned)
    );
}
