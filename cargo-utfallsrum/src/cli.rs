//! The command line: parses it, calls one command, and prints what that returns.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::args::OutputArgs;
use crate::commands::{explain, gate, history, report, test};
use crate::{Cancelled, Console, Exit, Stdout, cargo, reach};

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

const EXIT_CODES: &str = "\
Exit codes: 0 green, 1 red, 2 wrong use or unusable input, 3 the build or a test failed";

/// Shows which outcomes of your functions the tests have proved, and gates releases on it
#[derive(Debug, Parser)]
#[command(name = "cargo-utfallsrum", bin_name = "cargo utfallsrum", version)]
#[command(styles = clap_cargo::style::CLAP_STYLING, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colours
    #[arg(long, global = true, value_name = "WHEN", env = "CARGO_TERM_COLOR")]
    #[arg(default_value = "auto", hide_env_values = true)]
    color: clap::ColorChoice,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run the tests, and show one roll-up for all binaries, packages and doctests
    Test(Box<test::TestArgs>),
    /// Merge record folders, such as CI shards, and show the result
    Report(report::ReportArgs),
    /// Show a function's source, with the classes whose hits took each branch
    Explain(explain::ExplainArgs),
    /// Run the tests, and fail if any function or entry point is untested and has no excuse
    Gate(Box<gate::GateArgs>),
    /// Show the stored gate runs, or one surface over time, and what got worse
    History(history::HistoryArgs),
    /// Serve the gate and the outcome spaces to a coding agent, over MCP on stdio
    #[cfg(feature = "mcp")]
    Mcp(crate::mcp::McpArgs),
    /// Print a script that completes `cargo-utfallsrum` in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the program: as the subcommand, or in one of the roles in which a run starts it again.
#[must_use]
pub fn main() -> ExitCode {
    if let Some(exit) = reach::stand_in() {
        return exit;
    }
    let words = Vec::from_iter(env::args_os());
    let ended = match words.get(1).and_then(|word| word.to_str()) {
        Some(cargo::MONITOR_FLAG) => cargo::monitor(&words[2..], reach::prepare_attempt),
        #[cfg(unix)]
        Some(crate::process::KEEPER_FLAG) => crate::process::keep(&words[2..]),
        _ => subcommand(words).map(ExitCode::from),
    };
    ended.unwrap_or_else(|error| {
        Console::terminal(Stdout::Reserved).error(format_args!("{error:#}"));
        match error.is::<Cancelled>() {
            true => INTERRUPTED.into(),
            false => Exit::Unusable.into(),
        }
    })
}

fn subcommand(words: Vec<OsString>) -> Result<Exit> {
    // Cargo passes the subcommand's name as the first argument; a direct call does not.
    let words = words.into_iter().enumerate();
    let words = words.filter(|(index, word)| *index != 1 || word != "utfallsrum");
    let cli = Cli::parse_from(words.map(|(_, word)| word));
    match cli.color {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    match cli.command {
        Command::Test(args) => {
            let (report, exit) = test::run(&args, &args.output.console()?)?;
            args.output
                .conclude(&report, &report.problems, &args.manifest)
                .map(|()| exit)
        }
        Command::Report(args) => {
            let (report, exit) = report::run(&args, &args.output.console()?)?;
            args.output
                .conclude(&report, &report.problems, &args.run.manifest)
                .map(|()| exit)
        }
        Command::Explain(args) => {
            let report = explain::run(&args, &Console::terminal(Stdout::Reserved))?;
            let explanation = crate::report::Explanation(&report.spaces);
            OutputArgs::default()
                .write(&explanation)
                .map(|()| Exit::Green)
        }
        Command::Gate(args) => {
            let gated = gate::run(&args, &args.output.console()?)?;
            args.output
                .conclude(&gated.view, &gated.errors, &args.manifest)?;
            Ok(gated.exit())
        }
        Command::History(args) => {
            let history = history::run(&args, &Console::terminal(Stdout::Reserved))?;
            args.output.write(&history).map(|()| Exit::Green)
        }
        #[cfg(feature = "mcp")]
        Command::Mcp(args) => crate::mcp::serve(args).map(|()| Exit::Green),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cargo-utfallsrum", &mut script);
            // For bash, clap_complete spells the hyphen in two ways, so that no case would match.
            let script = String::from_utf8(script)?;
            let script = script.replace("cargo__subcmd__utfallsrum", "cargo__utfallsrum");
            io::stdout().write_all(script.as_bytes())?;
            Ok(Exit::Green)
        }
    }
}
