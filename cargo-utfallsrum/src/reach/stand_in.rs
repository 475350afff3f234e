//! This program in the place of rustc and rustdoc. The user's own tools run inside it.

use std::env::{self, consts};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result};

use super::flags::{self, INSTRUMENT, PROFILE_VARIABLE, Shim};
use super::setup::{Role, Setup};
use super::{doctest, tidy};
use crate::{Console, Exit, Stdout};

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
        flags::economize(&mut words);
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
pub(super) fn run<'a>(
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

/// The arguments that cargo gives rustc or rustdoc.
struct Call(Vec<String>);

impl Call {
    /// Cargo moves a long list of arguments into a file, named after an `@`.
    fn read(words: &[OsString]) -> Self {
        let words = words.iter().flat_map(|word| {
            let word = word.to_string_lossy();
            match word.strip_prefix('@').map(fs::read_to_string) {
                Some(Ok(file)) => file.lines().map(str::to_owned).collect(),
                _ => vec![word.into_owned()],
            }
        });
        Self(words.collect())
    }

    fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|word| word == flag)
    }

    fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        let pairs = self.0.windows(2).filter(move |pair| pair[0] == flag);
        pairs.map(|pair| pair[1].as_str())
    }

    fn value(&self, flag: &str) -> Option<&str> {
        self.values(flag).next()
    }

    fn makes(&self, crate_type: &str) -> bool {
        self.values("--crate-type").any(|made| made == crate_type)
    }

    /// Cargo and build scripts also call the wrapper to probe the compiler. They name no crate.
    fn is_ours(&self, setup: &Setup) -> bool {
        env::var_os("CARGO_MANIFEST_DIR").is_some_and(|folder| setup.has_member(&folder))
            && env::var("CARGO_CRATE_NAME").is_ok_and(|name| {
                self.value("--crate-name") == Some(&name) && !name.starts_with("build_script_")
            })
            && self.value("--target").is_none_or(flags::supports)
    }

    fn is_measured(&self, setup: &Setup) -> bool {
        let is_check = (self.0.iter()).any(|w| w.starts_with("--emit=") && !w.contains("link"));
        self.is_ours(setup) && !is_check && !self.makes("proc-macro")
    }

    /// The program or shared library that the call makes.
    fn linked_file(&self) -> Option<PathBuf> {
        let mut options = self.values("-C");
        let extra = options.find_map(|option| option.strip_prefix("extra-filename="));
        let stem = [self.value("--crate-name")?, extra.unwrap_or_default()].concat();
        // A test target with `harness = false` has neither `--test` nor a crate type.
        let name = if self.makes("bin") || self.has("--test") || !self.has("--crate-type") {
            format!("{stem}{}", consts::EXE_SUFFIX)
        } else if self.makes("dylib") || self.makes("cdylib") {
            format!("{}{stem}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX)
        } else {
            return None;
        };
        Some(Path::new(self.value("--out-dir")?).join(name))
    }
}
