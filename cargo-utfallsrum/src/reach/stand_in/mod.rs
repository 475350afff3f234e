//! This program in the place of rustc and rustdoc. The user's own tools run inside it.

mod call;
mod child;
mod doctest;
mod meter;
mod remap;
mod shim;

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};

use anyhow::{Context, Result};

use utfallsrum_core::record::METER_VARIABLE;

use super::cleanup;
use super::flags::{INSTRUMENT, LINE_TABLES, MARKS, PLACES, PRINT_CFG, PROFILE_VARIABLE};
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
        _ => compile(setup, setup.wrapper.iter(), arguments, false),
    }
}

fn rustc(setup: &Setup, arguments: &[OsString]) -> Result<ExitStatus> {
    let (rustc, flags) = arguments.split_first().context("no compiler was named")?;
    let call = Call::read(flags);
    let mut arguments = arguments.to_vec();
    let (mut _shim, mut has_meter) = (None, false);
    let wrappers = setup.wrapper.iter().chain(&setup.workspace_wrapper);
    if let Some(treatment) = call.treatment(setup).filter(|_| call.makes_code()) {
        if let Some(file) = call.cfg_file() {
            // The user's wrappers may add options too. If this fails, so will the real call.
            let print = OsString::from_iter([PRINT_CFG.as_ref(), file.as_os_str()]);
            compile(
                setup,
                wrappers.clone(),
                &[&arguments, &[print][..]].concat(),
                false,
            )?;
        }
        if call.is_freestanding() {
            return compile(setup, wrappers, &arguments, false);
        }
        call::drop_costly_flags(&mut arguments);
        remap::keep_real_paths(rustc, &mut arguments, wrappers.clone().next().is_some());
        has_meter = instrument(setup, treatment, rustc, &call, &mut arguments)?;
        if let Some(binary) = call.linked_file() {
            let shim = Shim {
                rustc,
                target: call.value("--target"),
                setup,
                binary: &binary,
                is_executable: call.makes_executable(),
                program: call.program(),
                is_libtest: call.has("--test"),
                is_bin: call.makes("bin"),
                treatment,
            };
            _shim = shim.link(&mut arguments)?;
        }
    }
    compile(setup, wrappers, &arguments, has_meter)
}

fn rustdoc(setup: &Setup, arguments: &[OsString]) -> Result<ExitStatus> {
    let call = Call::read(arguments);
    let mut arguments = arguments.to_vec();
    let (mut _shim, mut has_meter) = (None, false);
    if let Some(treatment) = call.treatment(setup).filter(|_| call.has("--test")) {
        // A doctest holds the only copy of the generic functions that it calls.
        arguments = doctest::with_runner(setup, &call.0);
        remap::keep_real_paths(setup.rustdoc.as_os_str(), &mut arguments, false);
        let rustc = setup.rustc.as_os_str();
        has_meter = instrument(setup, treatment, rustc, &call, &mut arguments)?;
        let shim = Shim {
            rustc,
            target: call.value("--target"),
            setup,
            binary: Path::new(""),
            is_executable: true,
            program: None,
            is_libtest: false,
            is_bin: false,
            treatment,
        };
        _shim = shim.link(&mut arguments)?;
    }
    compile(setup, [&setup.rustdoc].into_iter(), &arguments, has_meter)
}

/// Adds our flags. Returns whether they make the meter available.
fn instrument(
    setup: &Setup,
    treatment: Treatment,
    rustc: &OsStr,
    call: &Call,
    arguments: &mut Vec<OsString>,
) -> Result<bool> {
    arguments.extend(INSTRUMENT.iter().map(OsString::from));
    if !treatment.is_observed() {
        return Ok(false);
    }
    // The last level wins, and places need at least line tables.
    let mut options = arguments.iter().rev().filter_map(|it| it.to_str());
    let level = options.find_map(|it| it.trim_start_matches("-C").strip_prefix("debuginfo="));
    if level.is_none_or(|level| matches!(level, "0" | "none" | "line-directives-only")) {
        arguments.push(format!("-C{LINE_TABLES}").into());
    }
    arguments.extend(PLACES.iter().map(OsString::from));
    if treatment.has_marks {
        arguments.extend(MARKS.iter().map(OsString::from));
        let mut hooks = OsString::from("-Cllvm-args=-rewrite-map-file=");
        hooks.push(setup.renamed_hooks());
        arguments.push(hooks);
    }
    if treatment.has_meter {
        // A search path, since `--extern` would trip `unused_crate_dependencies` in a crate with no hit.
        let cache = setup.folder.parent().unwrap_or(&setup.folder);
        arguments.extend([
            "-L".into(),
            meter::folder(cache, rustc, call.value("--target"))?.into(),
        ]);
    }
    Ok(treatment.has_meter)
}

/// Runs `programs` in a chain, as cargo runs wrappers. Procedural macros run inside the compiler and
/// are no tests, so their profiles are discarded.
fn compile<'a>(
    setup: &Setup,
    programs: impl Iterator<Item = &'a PathBuf>,
    arguments: &'a [OsString],
    has_meter: bool,
) -> Result<ExitStatus> {
    let programs = programs.map(|program| program.as_os_str());
    let arguments = programs.chain(arguments.iter().map(OsString::as_os_str));
    let discarded = setup.discarded_profiles();
    let variables = [
        (PROFILE_VARIABLE, Some(&*discarded)),
        (METER_VARIABLE, has_meter.then_some(Path::new("1"))),
    ];
    child::run(arguments, &variables)
}
