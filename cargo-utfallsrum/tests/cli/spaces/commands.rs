//! Each subcommand, by its exit code. A guard names the state of the project.

use utfallsrum::{hit, outcome_spaces};

use crate::support::Project;

outcome_spaces! {
    surface = "cli_command:cargo-utfallsrum test", classes(
        complete = swept == 2 => 0,
        partial = swept < 2 => 1,
        failing = _ => 3,
    );
    surface = "cli_command:cargo-utfallsrum report", classes(
        no_run = _ => 2,
        complete = swept == 2 => 0,
        partial = swept < 2 => 1,
    );
    surface = "cli_command:cargo-utfallsrum gate", classes(
        no_run = _ => 2,
        covered = swept == 2 => 0,
        gap = swept < 2 => 1,
    );
    surface = "cli_command:cargo-utfallsrum explain", classes(
        shown = function == "sign" => |out| out.code == 0 && out.stdout.contains("demo::sign"),
        no_space = else => |out| out.code == 2 && out.stderr.contains(function),
    );
    surface = "cli_command:cargo-utfallsrum history", classes(
        #[cfg(feature = "warehouse")]
        runs = _ => |json| json["runs"].as_array().unwrap().len() == gated,
        #[cfg(feature = "warehouse")]
        unknown_key = _ => 2,
    );
    surface = "cli_command:cargo-utfallsrum completions", classes(
        known = shell == "fish" => |out| out.code == 0 && out.stdout.contains("seed-allowlist"),
        unknown = else => |out| out.code == 2 && out.stderr.contains(shell),
    );
}

/// A project whose test has these statements, for a function with the classes `neg` and `pos`.
fn write(project: &Project, statements: &str) {
    let source = format!(
        "pub fn sign(x: i32) -> i32 {{ x.signum() }}
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = sign, classes(neg = x < 0 => -1, pos = x > 0 => 1))]
        #[test]
        fn signs() {{ {statements} }}"
    );
    project.write("src/lib.rs", &source);
}

#[test]
fn from_no_run_to_a_green_gate() {
    let project = Project::new(&[]);
    let code = |words: &str| project.run(&Vec::from_iter(words.split(' '))).code;
    write(&project, "utfallsrum::hit!(neg, sign(1));");
    hit!(report::no_run, with(out = code("report")));
    hit!(gate::no_run, with(out = code("gate --no-run")));
    hit!(test::failing, with(out = code("test")));

    for (swept, statements) in [
        (1, "utfallsrum::hit!(neg, sign(-1));"),
        (2, "utfallsrum::sweep!(sign(_));"),
    ] {
        write(&project, statements);
        hit!(test::_, with(swept = swept, out = code("test")));
        hit!(report::_, with(swept = swept, out = code("report")));
        hit!(gate::_, with(swept = swept, out = code("gate")));
    }

    for function in ["sign", "other"] {
        hit!(explain::_, with(function = function, out = project.run(&["explain", function])));
    }

    #[cfg(feature = "warehouse")]
    {
        hit!(
            runs,
            with(
                gated = 2,
                out = project.run(&["history", "--format=json"]).json()
            )
        );
        hit!(
            unknown_key,
            with(out = code("history function:demo::other"))
        );
    }
}

#[test]
fn completions() {
    let project = Project::new(&[("src/lib.rs", "")]);
    for shell in ["fish", "cmd"] {
        let mut command = crate::support::program(project.root(), &["completions", shell]);
        hit!(completions::_, with(shell = shell, out = crate::support::Output::of(&mut command)));
    }
}
