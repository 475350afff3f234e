//! The examples in the guide compile and pass, and the output that follows one is its own.

use std::fs;
use std::path::Path;

use rstest::rstest;

use crate::project::{CHECKOUT, Project, dependency, run};

const FRAMEWORKS: &str = r#"
proptest = { version = "1", default-features = false, features = ["std"] }
rstest = { version = "*", default-features = false }
tokio = { version = "1", features = ["macros", "rt", "sync"] }
"#;

/// The program that the example of a subcommand starts.
const TODO: &str = r#"
fn main() {
    let title = std::env::args().nth(2).unwrap();
    if title.trim().is_empty() {
        eprintln!("the title is blank");
        std::process::exit(2);
    }
    println!("added {title}");
}
"#;

#[rstest]
fn examples_run_and_print_what_the_page_shows(
    #[values(
        "README",
        "docs/boundaries",
        "docs/choosing",
        "docs/contracts",
        "docs/declaring",
        "docs/frameworks",
        "docs/hitting",
        "docs/sweeps"
    )]
    page: &str,
) {
    let text = fs::read_to_string(Path::new(CHECKOUT).join(page).with_extension("md")).unwrap();
    // The README's second example needs the subcommand, whose tests replay it with the tutorial.
    let text = text.split("## What line coverage").next().unwrap();
    let blocks = text.split("```").skip(1).step_by(2);
    let blocks = Vec::from_iter(blocks.map(|block| block.split_once('\n').unwrap()));
    let examples = Vec::from_iter((0..blocks.len()).filter(|&at| blocks[at].0 == "rust"));
    assert!(!examples.is_empty());

    let modules = String::from_iter(examples.iter().map(|at| format!("mod example{at};\n")));
    let name = format!("page-{}", page.replace('/', "-").to_lowercase());
    let rest = dependency("utfallsrum", "") + FRAMEWORKS;
    let project = Project::with_manifest(&name, "2024", &rest, "");
    project.write("src/bin/todo.rs", TODO);
    project.write(
        "tests/page/main.rs",
        &format!("#![deny(warnings)]\n{modules}"),
    );
    for &at in &examples {
        project.write(&format!("tests/page/example{at}.rs"), blocks[at].1);
    }
    let run = run(project.test_binary("--test page").arg("--nocapture")).expect_pass();

    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    for at in examples {
        if let Some(("text", shown)) = blocks.get(at + 1) {
            let printed = run
                .stderr
                .replace(&format!("tests/page/example{at}.rs"), "src/lib.rs");
            assert!(
                words(&printed).contains(&words(shown)),
                "{shown}\nis not in\n{printed}"
            );
        }
    }
}
