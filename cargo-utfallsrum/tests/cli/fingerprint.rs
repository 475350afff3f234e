//! What the fingerprint of the sources covers.

use std::fs;
use std::process::Command;

use cargo_utfallsrum::Workspace;
use cargo_utfallsrum::fingerprint::fingerprint;
use cargo_utfallsrum::folder::Fingerprint;
use rstest::rstest;

use crate::support::{Output, Project};

const MANIFEST: &str = "[package]
name = 'demo'
metadata.utfallsrum.allowlist = 'ci/../excuses.toml'
";

fn project() -> Project {
    Project::new(&[
        ("Cargo.toml", MANIFEST),
        (".gitignore", "/scratch\n/src/generated.rs\n"),
        ("src/lib.rs", ""),
        ("tests/data.txt", ""),
        ("excuses.toml", ""),
        ("records/utfallsrum.lock", ""),
        ("records/run.json", ""),
    ])
}

fn of(project: &Project) -> Fingerprint {
    fingerprint(&Workspace::load(Some(&project.path("Cargo.toml"))).unwrap()).unwrap()
}

fn git(project: &Project, args: &[&str]) {
    let mut git = Command::new("git");
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    Output::of(git.args(args).current_dir(project.root())).exits(0);
}

#[rstest]
#[case("src/lib.rs", true)]
#[case("src/untracked.rs", true)]
#[case("src/generated.rs", true)]
#[case("shared/untracked.rs", true)]
#[case("Cargo.lock", true)]
#[case("tests/data.txt", true)]
#[case("excuses.toml", false)]
#[case("records/run.json", false)]
#[case("untracked.txt", true)]
#[case("scratch/ignored.rs", false)]
#[case(".cargo/config.toml", true)]
#[ignore = "needs git"]
fn in_a_repository(#[case] path: &str, #[case] is_covered: bool) {
    let project = project();
    git(&project, &["init", "-q"]);
    git(&project, &["add", "."]);
    let before = of(&project);
    project.write(path, "\n");
    assert_eq!(of(&project) != before, is_covered);
}

#[test]
fn relative_paths_count_but_neither_the_folder_nor_a_target_directory() {
    let project = project();
    project.write("src/a.rs", "");
    let copy = project.copy();
    copy.write("elsewhere/CACHEDIR.TAG", "");
    copy.write("elsewhere/debug/build/out.rs", "");
    assert_eq!(of(&copy), of(&project));
    fs::rename(copy.path("src/a.rs"), copy.path("src/b.rs")).unwrap();
    assert_ne!(of(&copy), of(&project));
}

#[test]
fn a_repository_that_git_cannot_read_counts_all_that_is_not_ignored() {
    let project = project();
    project.write(".git", "damaged");
    let before = of(&project);
    project.write("scratch/notes.txt", "");
    project.write("records/run.json", "changed");
    assert_eq!(of(&project), before);
    project.write("tests/data.txt", "changed");
    assert_ne!(of(&project), before);
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn where_git_distrusts_the_executable_bit_its_index_counts() {
    let project = project();
    let git = |words: &str| git(&project, &Vec::from_iter(words.split(' ')));
    let plain = of(&project);
    project.set_mode("tests/data.txt", 0o755);
    let executable = of(&project);
    git("init -q");
    git("config core.fileMode false");
    git("add .");
    assert_eq!(of(&project), plain);
    project.set_mode("tests/data.txt", 0o644);
    git("update-index --chmod=+x tests/data.txt");
    assert_eq!(of(&project), executable);
    assert_ne!(plain, executable);
}
