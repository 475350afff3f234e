//! This program in the place of rustc and rustdoc. The user's own tools run inside it.

mod call;
mod child;
mod doctest;
mod remap;
mod shim;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};

use anyhow::{Context, Result};

use super::cleanup;
use super::flags::{INSTRUMENT, LINE_TABLES, MARKS, PRINT_CFG, PROFILE_VARIABLE};
use super::packages::Treatment;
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
        Ok(status) => crate::process::end_like(status),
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
    if let Some(treatment) = call.treatment(setup).filter(|_| call.makes_code()) {
        if let Some(file) = call.cfg_file() {
            // The user's wrappers may add options too. If this fails, so will the real call.
            let print = OsString::from_iter([PRINT_CFG.as_ref(), file.as_os_str()]);
            compile(
                setup,
                wrappers.clone(),
                &[&arguments, &[print][..]].concat(),
            )?;
        }
        if call.is_freestanding() {
            return compile(setup, wrappers, &arguments);
        }
        call::drop_costly_flags(&mut arguments);
        remap::keep_real_paths(rustc, &mut arguments, wrappers.clone().next().is_some());
        instrument(setup, treatment, &mut arguments);
        if let Some(binary) = call.linked_file() {
            let shim = Shim {
                rustc,
                target: call.value("--target"),
                profiles: &setup.profiles,
                binary: &binary,
                is_executable: call.makes_executable(),
                program: call.program(),
                has_marks: treatment.has_marks,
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
    if let Some(treatment) = call.treatment(setup).filter(|_| call.has("--test")) {
        // A doctest holds the only copy of the generic functions that it calls.
        arguments = doctest::with_runner(setup, &call.0);
        remap::keep_real_paths(setup.rustdoc.as_os_str(), &mut arguments, false);
        instrument(setup, treatment, &mut arguments);
        let shim = Shim {
            rustc: setup.rustc.as_os_str(),
            target: call.value("--target"),
            profiles: &setup.profiles,
            binary: Path::new(""),
            is_executable: true,
            program: None,
            has_marks: treatment.has_marks,
        };
        _shim = shim.link(&mut arguments)?;
    }
    compile(setup, [&setup.rustdoc].into_iter(), &arguments)
}

fn instrument(setup: &Setup, treatment: Treatment, arguments: &mut Vec<OsString>) {
    arguments.extend(INSTRUMENT.iter().map(OsString::from));
    if !treatment.has_marks {
        return;
    }
    // The last level wins, and marks need at least line tables.
    let mut options = arguments.iter().rev().filter_map(|it| it.to_str());
    let level = options.find_map(|it| it.trim_start_matches("-C").strip_prefix("debuginfo="));
    if level.is_none_or(|level| matches!(level, "0" | "none" | "line-directives-only")) {
        arguments.push(format!("-C{LINE_TABLES}").into());
    }
    arguments.extend(MARKS.iter().map(OsString::from));
    let mut hooks = OsString::from("-Cllvm-args=-rewrite-map-file=");
    hooks.push(setup.renamed_hooks());
    arguments.push(hooks);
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
