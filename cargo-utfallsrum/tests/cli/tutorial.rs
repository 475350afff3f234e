//! Follows `docs/tutorial.md` and the README's second example word for word.

use std::env;
use std::path::Path;

use crate::support::{Output, Project};

#[test]
#[ignore = "needs a POSIX shell"]
fn the_tutorial_prints_what_it_shows() {
    follow(&read("docs/tutorial.md"), "shop");
}

#[test]
#[ignore = "needs a POSIX shell"]
fn the_readme_prints_what_it_shows() {
    let readme = read("README.md");
    let mut sections = readme.split("\n## ");
    let example = sections.find(|section| section.starts_with("What line coverage cannot show"));
    let start = "```sh
cargo new --lib demo && cd demo && cargo add --dev utfallsrum --path \"$UTFALLSRUM\"
```";
    follow(&format!("{start}{}", example.unwrap()), "demo");
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read(page: &str) -> String {
    std::fs::read_to_string(checkout().join(page)).unwrap()
}

/// Does what each block of `page` says, in the crate that its first commands create in `folder`.
/// A Rust block is `src/lib.rs` unless a comment on its first line names another file, and a diff
/// changes the file that was written last.
fn follow(page: &str, folder: &str) {
    let programs = Path::new(env!("CARGO_BIN_EXE_cargo-utfallsrum"))
        .parent()
        .unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let project = Project::new(&[]);
    std::fs::remove_file(project.path("Cargo.toml")).unwrap();

    let (mut file, mut printed) = (String::new(), String::new());
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("rust", source) => {
                let named = source.lines().next().unwrap().strip_prefix("// ");
                file = format!("{folder}/{}", named.unwrap_or("src/lib.rs"));
                project.write(&file, source);
            }
            ("diff", change) => {
                let side = |left_out| {
                    let lines = change.lines().filter(|line| !line.starts_with(left_out));
                    Vec::from_iter(lines.map(|line| line.get(1..).unwrap_or_default())).join("\n")
                };
                let source = project.read(&file);
                assert!(source.contains(&side('+')), "{change}");
                project.write(&file, &source.replace(&side('+'), &side('-')));
            }
            ("sh", commands) => {
                let mut shell = project.other("sh", &["-c", &format!("cd {folder}; {commands}")]);
                let output = Output::of(shell.env("PATH", &path).env("UTFALLSRUM", checkout()));
                printed = output.stderr + &output.stdout;
            }
            (_, shown) => assert!(printed.contains(shown), "{shown}\nis not in\n{printed}"),
        }
    }
}
