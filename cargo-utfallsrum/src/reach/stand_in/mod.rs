//! This program in the place of rustc and rustdoc. The user's own tools run inside it.

mod call;
mod doctest;
mod shim;

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result};

use super::flags::{INSTRUMENT, PROFILE_VARIABLE};
use super::setup::{Role, Setup};
use super::tidy;
use crate::{Console, Exit, Stdout};
use call::Call;
use shim::Shim;

/// Plays the role that the program was started in. `None` if it is the subcommand.
#[must_use]
pub fn stand_in() -> Option<ExitCode> {
    let mut words = env::args_os();
    let program = PathBuf::from(words.next()?);
    let role = Role::of(&program)?;
    let words: Vec<OsString> = words.collect();
    let play = |setup: Setup| match role {
        Role::Rustc => rustc(&setup, &words),
        Role::Outer => outer(&setup, &words),
        Role::Rustdoc => rustdoc(&setup, &words),
        Role::Doctest => doctest::run(&setup, &words),
        Role::Janitor => tidy::after_a_kill(&setup).map(|()| ExitStatus::default()),
    };
    Some(match Setup::beside(&program).and_then(play) {
        Ok(status) => end_like(status),
        Err(error) => {
            Console::terminal(Stdout::Reserved).error(format_args!("{error:#}"));
            Exit::Unusable.into()
        }
    })
}

/// Moves the user's wrapper inside ours. A cache such as sccache must see the real compiler and
/// all of its flags.
fn outer(setup: &Setup, words: &[OsString]) -> Result<ExitStatus> {
    match words.split_first() {
        Some((first, rest)) if setup.program(Role::Rustc) == *first => rustc(setup, rest),
        _ => compile(setup, setup.wrapper.iter(), words),
    }
}

fn rustc(setup: &Setup, words: &[OsString]) -> Result<ExitStatus> {
    let (rustc, arguments) = words.split_first().context("no compiler was named")?;
    let call = Call::read(arguments);
    let mut words = words.to_vec();
    let mut _shim = None;
    if call.is_measured(setup) {
        call::economize(&mut words);
        words.extend(INSTRUMENT.iter().map(OsString::from));
        if let Some(binary) = call.linked_file() {
            let shim = Shim {
                rustc,
                target: call.value("--target"),
                profiles: &setup.profiles,
                binary: &binary,
                is_program: call.makes("bin") && !call.has("--test"),
            };
            _shim = shim.link(&mut words)?;
        }
    }
    let wrappers = setup.wrapper.iter().chain(&setup.workspace_wrapper);
    compile(setup, wrappers, &words)
}

fn rustdoc(setup: &Setup, words: &[OsString]) -> Result<ExitStatus> {
    let call = Call::read(words);
    let mut words = words.to_vec();
    let mut _shim = None;
    if call.has("--test") && call.is_ours(setup) {
        // A doctest holds the only copy of the generic functions that it calls.
        words = doctest::with_runner(setup, &call.0);
        words.extend(INSTRUMENT.iter().map(OsString::from));
        let shim = Shim {
            rustc: setup.rustc.as_os_str(),
            target: call.value("--target"),
            profiles: &setup.profiles,
            binary: Path::new(""),
            is_program: false,
        };
        _shim = shim.link(&mut words)?;
    }
    compile(setup, [&setup.rustdoc].into_iter(), &words)
}

/// What runs inside the compiler, as procedural macros do, is no test.
fn compile<'a>(
    setup: &Setup,
    programs: impl Iterator<Item = &'a PathBuf>,
    words: &'a [OsString],
) -> Result<ExitStatus> {
    let programs = programs.map(|program| program.as_os_str());
    let words = programs.chain(words.iter().map(OsString::as_os_str));
    run(words, &[(PROFILE_VARIABLE, &setup.discarded())])
}

/// Runs the program that the first word names.
fn run<'a>(
    mut words: impl Iterator<Item = &'a OsStr>,
    variables: &[(&str, &Path)],
) -> Result<ExitStatus> {
    let program = words.next().context("no program was named")?;
    let mut command = Command::new(program);
    let status = command.args(words).envs(variables.iter().copied()).status();
    status.with_context(|| format!("cannot start {}", program.display()))
}

/// Cargo and rustdoc tell a crash from a failure, so a child's signal becomes ours.
fn end_like(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.map_or(ExitCode::FAILURE, ExitCode::from)
}
