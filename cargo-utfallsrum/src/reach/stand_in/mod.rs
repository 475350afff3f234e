//! This program in the place of rustc and rustdoc. The user's own tools run inside it.

mod call;
mod child;
mod doctest;
mod shim;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};

use anyhow::{Context, Result};

use super::cleanup;
use super::flags::{INSTRUMENT, PRINT_CFG, PROFILE_VARIABLE};
use super::setup::{Role, Setup};
use crate::{Console, Exit, Stdout};
use call::Call;
use shim::Shim;

/// Plays the role that the program was started in. `None` if it is the subcommand.
#[must_use]
pub fn stand_in() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let program = PathBuf::from(arguments.next()?);
    let role = Role::of(&program)?;
    let arguments: Vec<OsString> = arguments.collect();
    let play = |setup: Setup| match role {
        Role::Rustc => rustc(&setup, &arguments),
        Role::OuterWrapper => outer(&setup, &arguments),
        Role::Rustdoc => rustdoc(&setup, &arguments),
        Role::Doctest => doctest::run(&setup, &arguments),
        Role::Janitor => cleanup::wait_and_restore(&setup).map(|()| ExitStatus::default()),
    };
    Some(match Setup::beside(&program).and_then(play) {
        Ok(status) => child::exit_code_of(status),
        Err(error) => {
            Console::terminal(Stdout::Reserved).error(format_args!("{error:#}"));
            Exit::Unusable.into()
        }
    })
}

/// Cargo would run `USER_WRAPPER OUR_WRAPPER rustc ..`, but a cache such as sccache must see the real
/// compiler and all of its flags. So we stand in for the user's wrapper too, and run it last.
fn outer(setup: &Setup, arguments: &[OsString]) -> Result<ExitStatus> {
    match arguments.split_first() {
        Some((first, rest)) if setup.program(Role::Rustc) == *first => rustc(setup, rest),
        _ => compile(setup, setup.wrapper.iter(), arguments),
    }
}

fn rustc(setup: &Setup, arguments: &[OsString]) -> Result<ExitStatus> {
    let (rustc, flags) = arguments.split_first().context("no compiler was named")?;
    let call = Call::read(flags);
    let mut arguments = arguments.to_vec();
    let mut _shim = None;
    let wrappers = setup.wrapper.iter().chain(&setup.workspace_wrapper);
    if call.is_measured(setup) {
        if let Some(file) = call.cfg_file() {
            // The user's wrappers may add options too. If this fails, so will the real call.
            let print = OsString::from_iter([PRINT_CFG.as_ref(), file.as_os_str()]);
            compile(
                setup,
                wrappers.clone(),
                &[&arguments, &[print][..]].concat(),
            )?;
        }
        call::drop_costly_flags(&mut arguments);
        arguments.extend(INSTRUMENT.iter().map(OsString::from));
        if let Some(binary) = call.linked_file() {
            let shim = Shim {
                rustc,
                target: call.value("--target"),
                profiles: &setup.profiles,
                binary: &binary,
                is_program: call.makes("bin") && !call.has("--test"),
            };
            _shim = shim.link(&mut arguments)?;
        }
    }
    compile(setup, wrappers, &arguments)
}

fn rustdoc(setup: &Setup, arguments: &[OsString]) -> Result<ExitStatus> {
    let call = Call::read(arguments);
    let mut arguments = arguments.to_vec();
    let mut _shim = None;
    if call.has("--test") && call.is_workspace_crate(setup) {
        // A doctest holds the only copy of the generic functions that it calls.
        arguments = doctest::with_runner(setup, &call.0);
        arguments.extend(INSTRUMENT.iter().map(OsString::from));
        let shim = Shim {
            rustc: setup.rustc.as_os_str(),
            target: call.value("--target"),
            profiles: &setup.profiles,
            binary: Path::new(""),
            is_program: false,
        };
        _shim = shim.link(&mut arguments)?;
    }
    compile(setup, [&setup.rustdoc].into_iter(), &arguments)
}

/// Runs `programs` in a chain, as cargo runs wrappers. Procedural macros run inside the compiler and
/// are no tests, so their profiles are discarded.
fn compile<'a>(
    setup: &Setup,
    programs: impl Iterator<Item = &'a PathBuf>,
    arguments: &'a [OsString],
) -> Result<ExitStatus> {
    let programs = programs.map(|program| program.as_os_str());
    let arguments = programs.chain(arguments.iter().map(OsString::as_os_str));
    child::run(
        arguments,
        &[(PROFILE_VARIABLE, &setup.discarded_profiles())],
    )
}
