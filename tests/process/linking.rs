//! A declaration that the linker dropped would look green.

use std::fs;
use std::path::Path;

use rstest::rstest;

use crate::project::{CHECKOUT, Project, dependency, executable, run};

#[rstest]
#[case::release("release", "[profile.release]\nlto = false")]
#[case::fat_lto("fat", "[profile.release]\nlto = \"fat\"\ncodegen-units = 1")]
fn an_optimised_build_keeps_a_space_that_nothing_hits(#[case] name: &str, #[case] profile: &str) {
    let rest = dependency("utfallsrum", "") + profile;
    let project = Project::with_manifest(name, "2024", &rest, include_str!("../fixtures/demo.rs"));
    let run = run(&mut project.cargo("test --lib --release")).expect_pass();
    assert_eq!(run.scores(), ["clamp01 1/3", "div 2/2", "idle 0/3"]);
}

#[rstest]
#[ignore = "needs GNU ld and gold"]
fn each_linker_keeps_a_space_that_nothing_hits(#[values("bfd", "gold")] linker: &str) {
    let library = "#[utfallsrum::outcome_space(fn = f, classes(a = \"\"))] mod without_tests {}";
    let project = Project::new(linker, "");
    project.write("tests/alone.rs", library);
    let build = format!("rustc --test alone --message-format=json -- -Clink-arg=-fuse-ld={linker}");
    let run = run(&mut executable(&mut project.cargo(&build))).expect_pass();
    assert_eq!(run.scores(), ["f 0/1"]);
}

/// `register!` calls a macro that is not part of linkme's public interface. After an upgrade, compare
/// that call with what `#[distributed_slice]` now emits for an element, and then note the version here.
#[test]
fn registration_was_checked_against_this_version_of_linkme() {
    let lock = fs::read_to_string(Path::new(CHECKOUT).join("Cargo.lock")).unwrap();
    assert!(lock.contains("name = \"linkme-impl\"\nversion = \"0.3.40\""));
}

#[test]
fn two_versions_in_one_binary_each_keep_their_spaces() {
    let library = r#"
#[utfallsrum::outcome_space(fn = ours, classes(a = "one", b = "two"))]
#[test]
fn ours() {
    utfallsrum::hit!(a, "a".len() == 1);
}

#[other::outcome_space(crate = other, fn = theirs, classes(a = "one", b = "two", c = "three"))]
#[test]
fn theirs() {
    other::hit!(a, "a".len() == 1);
}
"#;
    let other = "other = { package = \"utfallsrum\", path = \"../other-version\" }";
    let project = Project::with_manifest(
        "versions",
        "2024",
        &(dependency("utfallsrum", "") + other),
        library,
    );
    let copy = Project {
        root: project.root.join("../other-version"),
    };
    // An earlier copy may have files that the sources no longer have.
    let _ = fs::remove_dir_all(&copy.root);
    let manifest = fs::read_to_string(Path::new(CHECKOUT).join("Cargo.toml")).unwrap();
    let manifest = manifest.replace(&format!("{}\"", env!("CARGO_PKG_VERSION")), "99.0.0\"");
    let members = manifest
        .lines()
        .find(|line| line.starts_with("members"))
        .unwrap();
    copy.write("Cargo.toml", &manifest.replace(members, ""));
    for folder in [
        "src",
        "examples",
        "utfallsrum-core",
        "utfallsrum-macros",
        "utfallsrum-runtime",
    ] {
        copy_folder(Path::new(folder), &copy);
    }

    let mut scores = run(&mut project.cargo("test --lib")).expect_pass().scores();
    scores.sort();
    assert_eq!(scores, ["ours 1/2", "theirs 1/3"]);
}

fn copy_folder(folder: &Path, copy: &Project) {
    for entry in fs::read_dir(Path::new(CHECKOUT).join(folder)).unwrap() {
        let entry = entry.unwrap();
        let path = folder.join(entry.file_name());
        match entry.path().is_dir() {
            true => copy_folder(&path, copy),
            false => copy.write(
                path.to_str().unwrap(),
                &fs::read_to_string(entry.path()).unwrap(),
            ),
        }
    }
}
