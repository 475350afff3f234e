//! Which of the processes that a test starts belong to the run.

use crate::support::{MANIFEST, Project};
use crate::whole_run::{functions, test};

fn emits(function: &str) -> String {
    format!(
        r#"let mut outcome = utfallsrum::Outcome::for_fn("{function}").classes([("a", "any")]);
        outcome.hit("a", "seen");
        utfallsrum::Emit::emit(&outcome, "demo");"#
    )
}

#[test]
fn our_own_programs_record_and_those_of_a_nested_cargo_do_not() {
    let tests = format!(
        r#"use std::process::Command;
        #[test] fn starts() {{
            assert!(Command::new(env!("CARGO_BIN_EXE_demo")).status().unwrap().success());
            let mut cargo = Command::new(env!("CARGO"));
            assert!(cargo.arg("test").current_dir("inner").status().unwrap().success());
            unsafe {{ std::env::set_var("CARGO_MANIFEST_DIR", "elsewhere") }};
            {}
        }}"#,
        emits("in_test")
    );
    let project = Project::new(&[
        ("Cargo.toml", &MANIFEST.replace("dev-", "")),
        (
            "src/main.rs",
            &format!("fn main() {{ {} }}", emits("in_child")),
        ),
        ("tests/starts.rs", &tests),
        ("inner/Cargo.toml", &MANIFEST.replace("0.1.0", "0.2.0")),
        (
            "inner/src/lib.rs",
            &format!("#[test] fn t() {{ {} }}", emits("nested")),
        ),
        (".gitignore", "inner/Cargo.lock"),
    ]);
    let report = test(&project, &[]).exits(0).json();
    assert_eq!(functions(&report), ["demo::in_child", "demo::in_test"]);
}
