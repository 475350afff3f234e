//! Compiles the small object that is linked into each instrumented program.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::reach::flags::{
    INSTRUMENT, LINUX, ORPHAN_PREFIX, PATTERN, SHIM, SHIM_MARKS, SHIM_OBSERVERS, SIGNATURE,
};
use crate::reach::packages::Treatment;
use crate::reach::setup::Setup;

/// The functions that the shim of an observed executable wraps.
const WRAPPED: [&str; 5] = [
    "main",
    "exit",
    "pthread_attr_setstacksize",
    "pthread_join",
    "_Unwind_RaiseException",
];

/// The library functions that such a shim calls, and that a program may not have a use for.
const CALLED: [&str; 9] = [
    "getenv",
    "strncmp",
    "strrchr",
    "mkdir",
    "mkstemps",
    "ftruncate",
    "mmap",
    "_Unwind_Backtrace",
    "_Unwind_GetIP",
];

/// The shim of one linked file.
pub(super) struct Shim<'a> {
    pub(super) rustc: &'a OsStr,
    pub(super) target: Option<&'a str>,
    pub(super) setup: &'a Setup,
    /// The file that will be linked. A doctest's is the empty path.
    pub(super) binary: &'a Path,
    /// Whether it has a `main`, as a shared library has not.
    pub(super) is_executable: bool,
    /// The name of the binary target, if it is one.
    pub(super) program: Option<String>,
    /// Whether it is a test program with libtest's `main`.
    pub(super) is_libtest: bool,
    /// Whether it is a program that a test may start.
    pub(super) is_bin: bool,
    pub(super) treatment: Treatment,
}

impl Shim<'_> {
    /// Compiles it and adds the flags that link it. The object lives as long as the result.
    pub(super) fn link(&self, arguments: &mut Vec<OsString>) -> Result<Option<TempPath>> {
        if !LINUX {
            return Ok(None);
        }
        let object = self.compile().context("cannot compile the profile shim")?;
        let mut flag = OsString::from("-Clink-arg=");
        flag.push(&object);
        let mut options = "-Clink-arg=-Wl,--wrap=__llvm_profile_filename".to_owned();
        if self.treatment.is_observed() {
            options += ",--compress-debug-sections=none";
            // `-u` makes GNU ld take a function from a static library that it reads before the shim.
            options.extend(CALLED.map(|name| format!(",-u,{name}")));
            if self.is_executable {
                options.extend(WRAPPED.map(|name| format!(",--wrap={name},-u,{name}")));
            }
        }
        arguments.extend([flag, options.into()]);
        Ok(Some(object))
    }

    fn compile(&self) -> Result<TempPath> {
        let object = tempfile::Builder::new().suffix(".o").tempfile()?;
        let object = object.into_temp_path();
        let path = self.binary.as_os_str().as_encoded_bytes();
        let digits: String = path.iter().map(|byte| format!("{byte:02x}")).collect();

        let mut rustc = Command::new(self.rustc);
        rustc.args(["-", "--crate-name=utfallsrum_shim", "--crate-type=lib"]);
        rustc.args(["--edition=2021", "--cap-lints=allow", "--emit=obj"]);
        rustc.args(["-Ccodegen-units=1", "-Cdebug-assertions=off"]);
        rustc.args(INSTRUMENT).arg("-o").arg(&object);
        rustc.args(self.target.map(|target| format!("--target={target}")));
        rustc.args(self.is_executable.then_some("--cfg=executable"));
        rustc.args(self.is_libtest.then_some("--cfg=libtest"));
        rustc.args((self.treatment.has_marks || self.is_bin).then_some("--cfg=writes_process"));
        let is_observed = self.treatment.is_observed();
        rustc.args(is_observed.then_some("-Copt-level=1"));
        rustc.env("UTFALLSRUM_METER_SWITCH", self.setup.meter_switch());
        rustc.env(
            "UTFALLSRUM_PROFILE",
            self.setup.profiles.join([ORPHAN_PREFIX, PATTERN].concat()),
        );
        rustc.env("UTFALLSRUM_PROFILES", &self.setup.profiles);
        rustc.env("UTFALLSRUM_SIGNATURE", format!("{SIGNATURE}{digits}"));
        rustc.env("UTFALLSRUM_BINARY", self.binary);
        rustc.env("UTFALLSRUM_PROGRAM", self.program.as_deref().unwrap_or(""));
        let source = match is_observed {
            true => [SHIM, SHIM_MARKS, SHIM_OBSERVERS].concat(),
            false => SHIM.to_owned(),
        };
        let mut child = rustc.stdin(Stdio::piped()).spawn()?;
        (child.stdin.take().expect("stdin is piped")).write_all(source.as_bytes())?;
        let status = child.wait()?;
        ensure!(status.success(), "rustc ended with {status}");
        Ok(object)
    }
}
