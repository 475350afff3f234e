//! Follows `docs/tutorial.md` word for word.

use std::env;
use std::path::Path;

use crate::support::{Output, Project};

#[test]
#[ignore = "needs a POSIX shell"]
fn the_tutorial_prints_what_it_shows() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let page = std::fs::read_to_string(checkout.join("docs/tutorial.md")).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_cargo-utfallsrum"))
        .parent()
        .unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let project = Project::new(&[]);
    std::fs::remove_file(project.path("Cargo.toml")).unwrap();

    let (library, mut printed) = ("shop/src/lib.rs", String::new());
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("rust", source) => project.write(library, source),
            ("diff", change) => {
                let side = |left_out| {
                    let lines = change.lines().filter(|line| !line.starts_with(left_out));
                    Vec::from_iter(lines.map(|line| line.get(1..).unwrap_or_default())).join("\n")
                };
                let source = project.read(library);
                assert!(source.contains(&side('+')), "{change}");
                project.write(library, &source.replace(&side('+'), &side('-')));
            }
            ("sh", commands) => {
                let mut shell = project.other("sh", &["-c", &format!("cd shop; {commands}")]);
                let output = Output::of(shell.env("PATH", &path).env("UTFALLSRUM", checkout));
                printed = output.stderr + &output.stdout;
            }
            (_, shown) => assert!(printed.contains(shown), "{shown}\nis not in\n{printed}"),
        }
    }
}
