//! Compiles the small object that is linked into each instrumented program.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::reach::flags::{INSTRUMENT, LINUX, SHIM, SIGNATURE, pattern};

/// The shim of one linked file.
pub(super) struct Shim<'a> {
    pub(super) rustc: &'a OsStr,
    pub(super) target: Option<&'a str>,
    pub(super) profiles: &'a Path,
    /// The file that will be linked.
    pub(super) binary: &'a Path,
    /// Whether to count how the processes end, which only tells something outside a test harness.
    pub(super) is_program: bool,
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
        arguments.extend([flag, "-Clink-arg=-Wl,--wrap=__llvm_profile_filename".into()]);
        if self.is_program {
            // `-u` makes GNU ld take the real ones from static libraries that it reads earlier.
            let wrapped = [
                "main",
                "pthread_attr_setstacksize",
                "_Unwind_RaiseException",
            ];
            let flags = wrapped.map(|name| format!("-Clink-arg=-Wl,--wrap={name},-u,{name}"));
            arguments.extend(flags.map(OsString::from));
        }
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
        rustc.args(self.is_program.then_some("--cfg=program"));
        rustc.env("UTFALLSRUM_PROFILE", pattern(self.profiles));
        rustc.env("UTFALLSRUM_SIGNATURE", format!("{SIGNATURE}{digits}"));
        let mut child = rustc.stdin(Stdio::piped()).spawn()?;
        (child.stdin.take().expect("stdin is piped")).write_all(SHIM.as_bytes())?;
        let status = child.wait()?;
        ensure!(status.success(), "rustc ended with {status}");
        Ok(object)
    }
}
