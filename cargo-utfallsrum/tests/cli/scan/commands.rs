//! The commands of programs that use clap.

use rstest::rstest;
use utfallsrum_scan::{Arm, Presence, Selected, Surface, Witness};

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
        let Witness::Command(code) = &command.witness else {
            panic!("{words} is no command");
        };
        let body = |arm: &Arm| scanned.text(&arm.function.file, arm.body);
        match (&code.own[..], &code.shared[..], words) {
            ([], [], "flat") => assert!(code.mains[0].file.ends_with("flat.rs")),
            ([], [shared], "start" | "stop") => assert!(body(shared).contains("start or stop")),
            ([own], [], _) => {
                let body = body(own);
                assert!(
                    body.contains(&format!("println!(\"{words}\")"))
                        && body.matches('!').count() == 1,
                    "{words}: {body}"
                );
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
    assert_eq!(bodies(&mut scanned, "demo go")[0], ["go()"]);
}

/// The bodies of a command's own arms, and those of its shared ones.
fn bodies(scanned: &mut Scanned, id: &str) -> [Vec<String>; 2] {
    let command = commands(scanned).into_iter().find(|it| it.key.id == id);
    let Some(Witness::Command(code)) = command.map(|it| it.witness) else {
        panic!("`{id}` is no command");
    };
    let body = |arm: &Arm| scanned.text(&arm.function.file, arm.body).to_owned();
    [code.own, code.shared].map(|arms| arms.iter().map(body).collect())
}

/// `early` stands before a `match` that ends with `last`. The command's code is what says `go()`.
#[rstest]
#[case::a_guard("", "Cli::Go if wet => go(), _ => nothing()")]
#[case::a_payload("", "Cli::Go { wet: true } => go(), _ => nothing()")]
#[case::an_arm_that_a_cfg_may_remove("", "#[cfg(unix)] Cli::Go => go(), _ => go()")]
#[case::an_empty_arm("if let Cli::Go = cli { go(); return; }", "Cli::Go => { /* go() */ }")]
#[case::a_panic("if let Cli::Go = cli { go() } else", "Cli::Go => panic!(\"go()\")")]
#[case::a_dead_arm("if let Cli::Go = cli { return go(); }", "Cli::Go => go()")]
#[case::the_rest("if let Cli::Go = cli && wet { go(); exit(0) }", "_ => nothing()")]
#[case::by_macro("if matches!(cli, Cli::Go) { return go(); }", "_ => nothing()")]
#[case::by_comparison("if cli == Cli::Go { return go(); }", "_ => nothing()")]
fn a_command_has_the_arms_that_handle_it(#[case] early: &str, #[case] last: &str) {
    let [own, shared] = bodies(&mut dispatching(early, last), "demo go");
    assert!(own.iter().all(|it| it.contains("go()")), "{own:?}");
    assert_eq!(own.len(), format!("{early}{last}").matches("go()").count());
    assert_eq!(shared, [""; 0]);
}

#[rstest]
#[case::prepares("if let Cli::Go = cli { prepare(); }")]
#[case::refuses("if let Cli::Go = cli && !root { return refuse(); }")]
#[case::in_a_dry_run("if dry { if let Cli::Go = cli { return pretend(); } }")]
fn an_early_arm_that_lets_the_command_go_on_is_not_its_code(#[case] early: &str) {
    let found = bodies(&mut dispatching(early, "Cli::Go => go()"), "demo go");
    assert_eq!(found.concat(), ["go()"]);
}

fn dispatching(early: &str, last: &str) -> Scanned {
    program(&format!(
        "#[derive(Parser)] enum Cli {{ A, B, Go }}
         fn main() {{ {early} {{ match cli {{ Cli::A => a(), Cli::B => b(), {last} }} }} }}"
    ))
}

#[test]
fn a_name_at_several_levels_has_an_arm_at_each() {
    let mut scanned = program(
        r#"fn listing(name: &'static str) -> Command { Command::new(name).subcommand(Command::new("list")) }
        fn main() {
            fn unused() -> Command { Command::new("other").subcommand(Command::new("list")) }
            match listing("x").subcommands([listing("db"), listing("user"), listing("job")]).get_matches().subcommand() {
                Some(("list", _)) => list(),
                Some(("db", matches)) => db(matches),
                Some(("user", matches)) => user::run(matches),
                Some(("job", matches)) => match matches.subcommand() { Some(("list", _)) => job_list(), _ => {} },
                _ => {}
            }
        }
        fn db(matches: &ArgMatches) { match matches.subcommand() { Some(("list", _)) => db_list(), _ => {} } }
        mod user { pub fn run(it: &ArgMatches) { match it.subcommand_name() { Some("list") => user_list(), _ => {} } } }"#,
    );
    for words in ["list", "db list", "user list", "job list"] {
        let own = vec![words.replace(' ', "_") + "()"];
        assert_eq!(
            bodies(&mut scanned, &format!("demo {words}")),
            [own, vec![]]
        );
    }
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

fn program(main: &str) -> Scanned {
    let manifest = manifest("2024", "[dependencies]\nclap = '4'");
    Scanned::new(&[("Cargo.toml", &manifest), ("src/main.rs", main)])
}

#[rstest]
#[case::clap_2(
    r#"fn main() {
        App::new("x").setting(AppSettings::SubcommandRequiredElseHelp)
            .subcommand(SubCommand::with_name("a").subcommand(SubCommand::with_name("b")))
            .get_matches_safe();
    }"#,
    &["demo a", "demo a b"]
)]
#[case::passed_through_helpers(
    r#"use clap::Command as Cmd;
    fn more(cmd: Command) -> Command { if cfg!(unix) { cmd.subcommands(list()) } else { cmd } }
    fn list() -> Vec<Command> { let mut all = Vec::new(); all.push(Cmd::new("a")); all }
    fn main() { more(clap::command!()).allow_external_subcommands(true).get_matches(); }"#,
    &["demo", "demo <external>", "demo a"]
)]
#[case::in_methods(
    r#"struct A; impl A { const NAME: &str = "a"; fn cli() -> Command { Command::new(Self::NAME) } }
    struct B; impl B { const NAME: &str = "b"; fn cli() -> Command { Command::new(Self::NAME) } }
    fn app() -> Command { Command::new("x").arg_required_else_help(true).subcommands([A::cli(), B::cli()]) }
    fn parse(app: Command) { app.get_matches(); }
    fn main() { parse(app()) }"#,
    &["demo a", "demo b"]
)]
#[case::with_a_derive(
    r#"#[derive(Subcommand)] enum More { B }
    fn main() {
        let app = Command::new("x").subcommand_required(true).subcommand(Command::new("a"));
        More::from_arg_matches(&More::augment_subcommands(app).get_matches());
    }"#,
    &["demo a", "demo b"]
)]
#[case::that_holds_itself(
    r#"fn app() -> Command { Command::new("a").subcommand(app()) } fn main() { app().get_matches(); }"#,
    &["demo"]
)]
#[case::named_by_constants(
    r#"mod names { pub const A: &str = "first"; } mod other { pub const A: &str = "second"; }
    use names::A;
    #[derive(Parser)] enum Cli { #[command(name = A)] X, #[command(name = other::A)] Y } fn main() {}"#,
    &["demo first", "demo second"]
)]
fn the_builder_and_constants_are_followed(#[case] main: &str, #[case] expected: &[&str]) {
    let mut found = Vec::from_iter(commands(&mut program(main)).into_iter().map(|it| it.key.id));
    found.sort_unstable();
    assert_eq!(found, expected);
}

#[test]
fn what_cannot_be_followed_is_reported() {
    let main = "#[derive(Parser)] enum Cli { #[command(name = other::NAME)] A }
        fn main() { Cli::command().subcommands(plugins()).get_matches(); }
        fn old() { clap_app!(x => (@subcommand a => )); }";
    let notes = program(main).inventory().notes;
    let starts = [
        "src/main.rs:1: the name of this subcommand is computed",
        "src/main.rs:2: the scan cannot follow how this subcommand is made",
        "src/main.rs:3: the scan cannot read these commands",
    ];
    assert_eq!(notes.len(), starts.len(), "{notes:?}");
    assert!(
        notes
            .iter()
            .zip(starts)
            .all(|(note, start)| note.starts_with(start)),
        "{notes:?}"
    );
}

/// Only a `None` that stands for the missing subcommand is its own arm.
#[rstest]
#[case::its_own("match cli.command { Some(Sub::Go) => go(), None => bare() }", &["bare()"], &[])]
#[case::of_another_value(
    "match (cli.command, x) { (Some(Sub::Go), None) => go(), (_, None) => other() }", &[], &[]
)]
#[case::the_rest("match cli.command { Some(Sub::Go) => go(), _ => bare() }", &[], &["bare()"])]
#[case::guarded("match cli.command { Some(Sub::Go) => go(), None if wet => bare(), _ => nothing() }", &["bare()"], &[])]
#[case::handled_early(
    "if cli.command.is_none() { return bare(); } match cli.command { Some(Sub::Go) => go(), None => () }",
    &["()"], &["{ return bare(); "]
)]
#[case::naming_nothing("match cli.command { Some(c) => run(c), None => bare() }", &[], &["bare()"])]
#[case::let_else("let Some(c) = cli.command else { bare() };", &[], &["{ bare() "])]
#[case::of_another_field("let Some(c) = cli.config else { other() };", &[], &[])]
fn the_arm_of_the_default_action(
    #[case] body: &str,
    #[case] own: &[&str],
    #[case] shared: &[&str],
) {
    let mut scanned = program(&format!(
        "#[derive(Parser)] struct Cli {{ #[command(subcommand)] command: Option<Sub> }}
         #[derive(Subcommand)] enum Sub {{ Go }} fn main() {{ {body} }}"
    ));
    assert_eq!(bodies(&mut scanned, "demo"), [own, shared]);
}

#[rstest]
#[case("demo start", "start stop", Selected::Yes)]
#[case("demo start", "-v up", Selected::Yes)]
#[case("demo start", "--name=stop start", Selected::Yes)]
#[case("demo start", "--name stop start", Selected::Perhaps)]
#[case("demo start", "--name start stop", Selected::Perhaps)]
#[case("demo start", "stop start", Selected::No)]
#[case("demo start", "-- start", Selected::No)]
#[case("demo", "--name x", Selected::Yes)]
#[case("demo", "--name start", Selected::Perhaps)]
#[case("demo", "sta", Selected::No)]
#[case("demo", "-S", Selected::No)]
fn arguments_select_a_command(#[case] id: &str, #[case] line: &str, #[case] expected: Selected) {
    let main = "#[derive(Parser)] struct Cli { #[command(subcommand)] command: Option<Sub> }
        #[derive(Subcommand)] enum Sub { #[command(alias = \"up\")] Start, #[command(short_flag = 'S')] Stop }
        fn main() {}";
    let command = commands(&mut program(main))
        .into_iter()
        .find(|it| it.key.id == id);
    let Some(Witness::Command(code)) = command.map(|it| it.witness) else {
        panic!("`{id}` is no command");
    };
    let arguments = Vec::from_iter(line.split(' ').map(String::from));
    assert_eq!(code.line.is_selected("demo", &arguments), expected);
}
