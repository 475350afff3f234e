//! What measuring branches adds to a run of the tests.

use crate::scratch::{compare, cpu_seconds, output};
use crate::workspace::Workspace;

const SPACES_PER_PACKAGE: usize = 100;

const MEMBER: &str = "edition = \"2024\"\n[lib]\ndoctest = false";

/// A function of four branches, its space, and a test with a hit for each of its three classes.
fn space(number: usize) -> String {
    format!(
        "pub fn f{number}(x: i32) -> i32 {{ if x < 0 {{ 0 }} else if x > {number} {{ {number} }} else {{ x }} }}
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = f{number}(x), classes(low = x < 0 => 0, high = x > {number} => {number}, mid = else => x))]
        #[test]
        fn t{number}() {{
            utfallsrum::hit!(low, f{number}(-1));
            utfallsrum::hit!(high, f{number}(1000));
            utfallsrum::hit!(mid, f{number}(0));
        }}\n"
    )
}

fn with_spaces(spaces: usize) -> Workspace {
    let workspace = Workspace::new(&format!("spaces{spaces}"));
    let library = String::from_iter((1..=SPACES_PER_PACKAGE).map(space));
    for package in 0..spaces / SPACES_PER_PACKAGE {
        let name = format!("p{package}of{spaces}");
        workspace.add_member(&name, MEMBER);
        workspace.write(format!("members/{name}/src/lib.rs"), &library);
    }
    workspace
}

fn with_property() -> Workspace {
    let library = "
        pub fn clamp(x: i32) -> i32 { if x < 0 { 0 } else if x > 99 { 99 } else { x } }
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = clamp(x), classes(low = x < 0 => 0, high = x > 99 => 99, mid = else => x))]
        mod tests {
            use super::*;
            proptest::proptest! {
                #![proptest_config(proptest::test_runner::Config::with_cases(100_000))]
                #[test]
                fn clamps(x in -100..200) { utfallsrum::hit!(_, clamp(x)); }
            }
        }";
    let proptest = "[dev-dependencies.proptest]\nversion = \"1\"\n\
                    default-features = false\nfeatures = [\"std\"]";
    let workspace = Workspace::new("property");
    workspace.add_member("property", &format!("{MEMBER}\n{proptest}"));
    workspace.write("members/property/src/lib.rs", library);
    workspace
}

/// The first round builds, and is never the least.
fn repeat(workspace: &Workspace, commands: &[&str]) {
    let contenders = Vec::from_iter(commands.iter().map(|&command| (command, command)));
    compare("s", 4, &contenders, |command, _| {
        cpu_seconds(|| output(&mut workspace.cargo(command)))
    });
}

pub fn run() {
    for spaces in [200, 2000] {
        println!("a repeated run of {spaces} spaces");
        repeat(&with_spaces(spaces), &["test", "utfallsrum test"]);
    }
    println!("a property test of 100,000 hits");
    let commands = ["utfallsrum test --no-branches", "utfallsrum test", "test"];
    repeat(&with_property(), &commands);
}
