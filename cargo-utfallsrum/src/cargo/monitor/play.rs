//! The monitor's own process.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io};

use anyhow::{Context, Result, bail};
use signal_hook::consts::{SIGINT, SIGTERM};
use utfallsrum_core::record::{Attempt, PACKAGE_VARIABLE, RECORDS_VARIABLE, TEST_BINARY_VARIABLE};

use super::binary::{Harness, holds_spaces};
use super::protocol::{EXCHANGE_VARIABLE, Event, Exchange, MONITOR_FLAG, Start};
use crate::cargo::libtest::Transcript;
use crate::process::{self, Streams};
use crate::{Console, Stdout, folder};

/// Libtest's exit code when a test failed.
const FAILED: u8 = 101;

/// Rustdoc merges doctests into one program, which starts a process for each if this variable
/// names it. Rustdoc sets it only when there is no runner.
const MERGED_DOCTESTS_VARIABLE: &str = "RUSTDOC_DOCTEST_BIN_PATH";

/// The monitor's `main`. `arguments` are those after [`MONITOR_FLAG`]. Under nextest,
/// `prepare_attempt` is called before each attempt, and may change its environment.
pub(crate) fn monitor(
    arguments: &[OsString],
    prepare_attempt: impl FnOnce(&Attempt, &mut Command) -> io::Result<()>,
) -> Result<ExitCode> {
    let (Some(exchange), [runner, binary, arguments @ ..]) =
        (env::var_os(EXCHANGE_VARIABLE), arguments)
    else {
        bail!("{MONITOR_FLAG} is for this program's own use");
    };
    let (exchange, binary) = (Exchange(exchange.into()), Path::new(binary));
    let mut command = command(&exchange, runner.to_string_lossy().parse()?, binary)?;
    command.args(arguments);
    let name = binary.file_name().unwrap_or_default().display().to_string();
    let attempt = Attempt::from_variables(|name| env::var(name).ok());
    let test = attempt.as_ref().map(|attempt| attempt.test.clone());
    let start = Start {
        binary: name.clone(),
        test: test.clone(),
    };
    exchange.report(&Event::Started(start))?;
    let is_told_to_end = Arc::new(AtomicBool::new(false));
    if let Some(attempt) = &attempt {
        prepare_attempt(attempt, &mut command).context("cannot prepare the attempt's profiles")?;
        // nextest signals a test's whole process group. The test decides when to end, not we.
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, is_told_to_end.clone())?;
        }
    }

    let console = Console::terminal(Stdout::Shared);
    let mut transcript = Transcript::default();
    let status = process::follow(
        command,
        Streams::relayed_by(&console),
        Child::wait,
        |bytes| {
            transcript.read(bytes);
            console.relay(bytes);
        },
    )?;

    let is_cut_short = is_told_to_end.load(Ordering::Relaxed);
    if let Some(test) = test.clone().filter(|_| !is_cut_short) {
        exchange.report(&Event::Ended { test })?;
    }
    let report_failure = || {
        let tests = match &test {
            Some(_) if is_cut_short => Vec::new(),
            Some(test) => vec![test.clone()],
            None => failed_tests(&transcript, binary),
        };
        (tests.into_iter()).try_for_each(|test| exchange.report(&Event::Failed { test }))
    };
    if !status.success() {
        report_failure()?;
    }
    // Under nextest a binary declares its spaces when it is listed, so that is checked only once.
    if attempt.is_none() && !has_declarations(&exchange.records_of(binary)) && holds_spaces(binary)
    {
        exchange.report(&Event::Undeclared {
            binary: name.clone(),
        })?;
    }
    let runs_tests = !(arguments.iter()).any(|it| it == "--list" || it == "--help" || it == "-h");
    if runs_tests && status.success() {
        if let Some(cause) = hidden_failure(&transcript, binary) {
            console.error(format_args!("{name} {cause}"));
            report_failure()?;
            return Ok(FAILED.into());
        }
        // nextest selects each test with a filter, so there only an empty selection is wrong.
        let left_tests_out = match attempt {
            Some(_) => transcript.announced == Some(0),
            None => transcript.end.is_some_and(|end| end.filtered_out > 0),
        };
        if left_tests_out && Harness::of(binary) == Harness::Libtest {
            exchange.report(&Event::LeftTestsOut)?;
        }
    }
    Ok(process::end_like(status))
}

/// The command that cargo would have started, with the variables that make it record.
fn command(exchange: &Exchange, runner: usize, binary: &Path) -> Result<Command> {
    let plan = exchange.plan().context("cannot read the monitor's plan")?;
    let mut command = Command::new(binary);
    if let Some([program, arguments @ ..]) = plan.runners.get(runner).map(Vec::as_slice) {
        command = Command::new(program);
        command.args(arguments).arg(binary);
    } else if is_doctest(binary) {
        command.env(MERGED_DOCTESTS_VARIABLE, binary);
    }
    // A cargo that a test starts must not run its own tests in a monitor of this run.
    for (name, value) in plan.variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.env(RECORDS_VARIABLE, exchange.records_of(binary));
    command.env(TEST_BINARY_VARIABLE, binary);
    command.envs(env::var_os("CARGO_MANIFEST_DIR").map(|folder| (PACKAGE_VARIABLE, folder)));
    Ok(command)
}

fn is_doctest(binary: &Path) -> bool {
    binary.file_stem().is_some_and(|name| name == "rust_out")
}

/// Names what failed in a binary that ran all its tests, such as `demo tests::parses`.
fn failed_tests(transcript: &Transcript, binary: &Path) -> Vec<String> {
    // A doctest may be meant to panic. Rustdoc says which have failed.
    if is_doctest(binary) {
        return Vec::new();
    }
    let file = binary.file_stem().unwrap_or_default().to_string_lossy();
    let target = file.rsplit_once('-').map_or(&*file, |(name, _hash)| name);
    match &transcript.last_failed[..] {
        names if names.is_empty() || transcript.end.is_none() => {
            vec![format!("{target} (the binary named no test)")]
        }
        names => Vec::from_iter(names.iter().map(|name| format!("{target} {name}"))),
    }
}

fn has_declarations(records: &Path) -> bool {
    folder::entries(records).is_ok_and(|all| all.iter().any(|it| folder::is_declarations(it)))
}

/// Why a process that exited with status 0 has failed all the same, if it has.
fn hidden_failure(transcript: &Transcript, binary: &Path) -> Option<&'static str> {
    if transcript.end.is_some_and(|end| end.failed == 0) {
        return None;
    }
    match (Harness::of(binary), transcript.announced, transcript.end) {
        (Harness::Other, ..) | (Harness::Lookalike, None, _) => None,
        (_, _, Some(_)) => Some(
            "reported a failed test and exited with status 0; \
             a runner must pass the binary's exit status on",
        ),
        (_, Some(_), None) => Some(
            "did not report its end: a test ended its binary with status 0; \
             code that calls `process::exit` can be tested in a child process",
        ),
        (Harness::Libtest, None, None) => Some(
            "did not report its end: it exited with status 0 and announced no tests; \
             a runner must start the binary, wait for it and pass its stdout on",
        ),
    }
}
