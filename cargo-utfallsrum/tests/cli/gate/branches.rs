//! `require-branches` on a project that is built and tested.

use serde_json::json;

use super::ALLOWLIST;
use crate::support::{MANIFEST, Output, Project, program};

const SOURCE: &str = r#"pub fn half(x: i32) -> Option<i32> {
    if x < 0 {
        return Some(-"a \"b\"".len().cast_signed() as i32);
    }
    even(x).map(|x| x / 2)
}

fn even(x: i32) -> Option<i32> {
    match x % 2 {
        0 => Some(x),
        _ => None,
    }
}

#[cfg(test)]
#[utfallsrum::outcome_space(fn = half(x), classes(
    zero = x == 0 => Some(0),
    two = x == 2 => Some(1),
))]
#[test]
fn halves() {
    utfallsrum::hit!(zero, half(0));
    utfallsrum::hit!(two, half(2));
}
"#;

#[test]
fn an_untaken_branch_is_red_until_it_is_excused() {
    let manifest = format!("{MANIFEST}\n[package.metadata.utfallsrum]\nrequire-branches = true\n");
    let files = [
        ("Cargo.toml", &*manifest),
        ("src/lib.rs", SOURCE),
        (".gitignore", "/run\n"),
    ];
    let project = Project::new(&files);
    let run = |words: &str| project.run(&Vec::from_iter(words.split(' ')));
    let elsewhere = tempfile::tempdir().unwrap();
    let folder = project.path("run");
    let report = || {
        let args = ["report", folder.to_str().unwrap(), "--format=json"];
        Output::of(&mut program(elsewhere.path(), &args))
    };

    run("test --records run").exits(1);
    let gaps = &run("gate run --format=json").exits(1).json()["gaps"];
    assert_eq!(gaps[0]["key"], "function:demo::even@na");
    assert_eq!(gaps[0]["cause"], "untaken_branches");
    assert_eq!(gaps[0]["branches"][0]["code"], "_ => None");
    run("gate run --seed-allowlist")
        .exits(0)
        .complains("2 added");
    // The folder keeps the excuses of its time, which were none.
    report().exits(1);

    // Both functions move, and one gains a branch.
    let reasons = project
        .read(ALLOWLIST)
        .replace("TODO: no hit took it", "mine");
    project.write(ALLOWLIST, &reasons);
    let source = SOURCE.replace("        _ =>", "        1 => None,\n        _ =>");
    project.write("src/lib.rs", &format!("pub mod math {{\n{source}}}\n"));
    run("gate --fix")
        .exits(1)
        .complains("0 added, 0 removed, 2 followed");
    let followed = reasons.replace("demo::", "demo::math::");
    assert_eq!(project.read(ALLOWLIST), followed);
    let entry = "[[allow]]\nkey = 'demo::math::half'\nbranch = '1=>None,'\nreason = 'odd'\n";
    project.write(ALLOWLIST, &(followed + entry));
    #[cfg(feature = "warehouse")]
    run("gate --no-run").exits(0);

    run("test --records run").exits(0);
    let untaken = &report().exits(0).json()["spaces"][0]["branches"]["untaken"];
    assert_eq!(
        json!([0, 1, 2].map(|it| &untaken[it]["excuse"])),
        json!(["mine", "odd", "mine"])
    );

    #[cfg(feature = "warehouse")]
    {
        project.write(
            "src/lib.rs",
            &project
                .read("src/lib.rs")
                .replace("1 => None", "1 => None, 3 => None"),
        );
        run("gate").exits(1);
        for format in ["text", "markdown", "html"] {
            let history = run(&format!("history --format={format}")).exits(0);
            history.prints("branches 3/6 → 3/7");
        }
        let history = run("history function:demo::math::half --format=json").json();
        assert_eq!(history["runs"][0]["branches_total"], 5);
        assert_eq!(history["worse"][0]["after"]["branches_total"], 7);
    }
    let unmeasured = run("test --no-branches --format=json").exits(0);
    assert_eq!(unmeasured.json()["green"], false);
    run("gate --no-branches --no-store")
        .exits(1)
        .prints("did not measure branches");
}
