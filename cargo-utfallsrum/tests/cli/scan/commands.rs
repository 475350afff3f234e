//! The commands of programs that use clap.

use rstest::rstest;
use utfallsrum_scan::{Arm, Presence, Surface, Witness};

use super::{Scanned, listed, manifest};
use crate::support::{Output, Project};

fn commands(scanned: &mut Scanned) -> Vec<Surface> {
    let mut surfaces = scanned.inventory().surfaces;
    surfaces.retain(|surface| surface.key.kind == "cli_command");
    surfaces
}

#[test]
fn the_commands_are_those_that_clap_runs() {
    let mut scanned = Scanned::of(Project::fixture("scan-commands"));
    let printed = Output::of(&mut scanned.project.cargo(&["run", "--example=list"]))
        .exits(0)
        .stdout;
    let mut expected: Vec<&str> = printed.lines().chain(["todo <plugin>", "flat"]).collect();
    expected.sort_unstable();

    let (built, left_out): (Vec<_>, Vec<_>) = (commands(&mut scanned).into_iter())
        .partition(|surface| surface.presence == Presence::Built);
    let mut found: Vec<&str> = built.iter().map(|surface| &*surface.key.id).collect();
    found.sort_unstable();
    assert_eq!(found, expected);
    assert!(matches!(&left_out[..], [only] if only.key.id == "todo sync"));
}

#[test]
fn each_command_has_the_arm_that_runs_it() {
    let mut scanned = Scanned::of(Project::fixture("scan-commands"));
    for command in commands(&mut scanned) {
        let words = command.key.id.trim_start_matches("todo ");
        match (&command.witness, words) {
            (Witness::Function(main), "flat") => assert!(main.file.ends_with("flat.rs")),
            (Witness::Hit, "start" | "stop") => {}
            (Witness::Arms(arms), _) if arms.len() == 1 => {
                let body = scanned.text(&arms[0].function.file, arms[0].body);
                assert!(
                    body.contains(&format!("println!(\"{words}\")"))
                        && body.matches('!').count() == 1,
                    "{words}: {body}"
                );
                assert_eq!(arms[0].is_direct, words.starts_with("db "), "{words}");
            }
            other => panic!("{other:?}"),
        }
    }
}

/// An arm that names no variant is a command's only if nothing but that command can reach it.
#[rstest]
#[case::the_last_variant("Go, Stop", "Cli::Stop => stop(), _ => go()")]
#[case::no_subcommand("Go", "Some(Cli::Go) => go(), _ => help()")]
#[case::a_parse_error("Go", "Ok(Cli::Go) => go(), Err(error) => error.exit()")]
#[case::an_outer_variant(
    "#[command(flatten)] Inner(Inner), Stop",
    "Cli::Inner(Inner::Go) => go(), _ => stop()"
)]
fn an_arm_for_the_rest(#[case] variants: &str, #[case] arms: &str) {
    let main = format!(
        "#[derive(Parser)] enum Cli {{ {variants} }} #[derive(Subcommand)] enum Inner {{ Go }}
         fn main() {{ match parsed() {{ {arms} }} }}"
    );
    let manifest = manifest("2024", "[dependencies]\nclap = '4'");
    let mut scanned = Scanned::new(&[("Cargo.toml", &manifest), ("src/main.rs", &main)]);
    let go = commands(&mut scanned)
        .into_iter()
        .find(|command| command.key.id == "demo go");
    let Some(Witness::Arms(arms)) = go.map(|go| go.witness) else {
        panic!("`demo go` has no arm");
    };
    let body = |arm: &Arm| scanned.text(&arm.function.file, arm.body);
    assert_eq!(Vec::from_iter(arms.iter().map(body)), ["go()"]);
}

#[test]
fn subcommands_that_no_binary_parses_are_reported() {
    let notes = Scanned::new(&[("src/lib.rs", PARSER)]).inventory().notes;
    assert!(notes[0].starts_with("src/lib.rs:1: no binary is seen to parse"));
}

const PARSER: &str = "#[derive(clap::Parser)] pub enum Cli { Go }";
const RUN: &str = "#[derive(clap::Parser)] pub enum Cli { Go } pub fn run() { Cli::parse(); }";

#[rstest]
#[case::no_subcommands("", "#[derive(Parser)] struct Cli { x: u8 } fn main() { Cli::parse(); }", &["demo"])]
#[case::parsed_in_the_library(RUN, "fn main() { demo::run() }", &["demo go"])]
#[case::parsed_by_inference(PARSER, "fn main() { let _: demo::Cli = Parser::parse(); }", &["demo go"])]
#[case::built_in_the_library("pub fn app() { clap::Command::new(\"x\"); }", "fn main() {}", &["demo"])]
#[case::only_in_tests("#[cfg(test)] use clap::Parser;", "fn main() {}", &[])]
#[case::subcommands_from_outside(
    "",
    "#[derive(Parser)] enum Cli { #[command(subcommand)] Tool(other::Tool) } fn main() {}",
    &["demo tool"]
)]
fn programs(#[case] library: &str, #[case] main: &str, #[case] expected: &[&str]) {
    let mut scanned = Scanned::new(&[
        (
            "Cargo.toml",
            &manifest("2024", "[dependencies]\nclap = '4'"),
        ),
        ("src/lib.rs", library),
        ("src/main.rs", main),
        ("src/bin/helper.rs", "fn main() {}"),
    ]);
    let keys = listed(&scanned.inventory());
    let found: Vec<_> = keys
        .iter()
        .filter_map(|key| key.strip_prefix("cli_command:"))
        .collect();
    assert_eq!(found, expected);
}
