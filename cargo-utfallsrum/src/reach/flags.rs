//! What makes the compiler count: its flags, and a small object that is linked into each program.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

/// On Linux, counters live in the profile itself, and so survive a kill; and the shim is linked.
/// Elsewhere a program writes its profile as it exits.
pub(super) const LINUX: bool = cfg!(target_os = "linux");

/// Names the profile of an instrumented program.
pub(super) const PROFILE_VARIABLE: &str = "LLVM_PROFILE_FILE";

/// The flags of each instrumented crate.
pub(super) const INSTRUMENT: &[&str] = match LINUX {
    true => &[
        "-Cinstrument-coverage",
        "-Cllvm-args=-runtime-counter-relocation",
    ],
    false => &["-Cinstrument-coverage"],
};

const LINE_TABLES: &str = "debuginfo=line-tables-only";

const SHIM: &str = include_str!("shim.rs.in");

/// What decides the compiler's output. When it changes, earlier builds must not be reused.
pub(super) const RECIPE: (&[&str], &str, &str) = (INSTRUMENT, LINE_TABLES, SHIM);

/// The shim's functions, as a profile names them.
pub(super) mod symbol {
    pub(in crate::reach) const STARTED: &str = "__wrap_main";
    pub(in crate::reach) const RETURNED: &str = "utfallsrum_main_returned";
    pub(in crate::reach) const THREAD: &str = "__wrap_pthread_attr_setstacksize";
    pub(in crate::reach) const PANIC: &str = "__wrap__Unwind_RaiseException";
}

const SIGNATURE: &str = "utfallsrum_binary_";

/// The name of a program's profile in `folder`. All processes of one program share it.
pub(super) fn pattern(folder: &Path) -> PathBuf {
    folder.join(if LINUX { "%m%c.profraw" } else { "%m.profraw" })
}

/// Drops from cargo's flags what makes a build dearer and a test no better: incremental state, and
/// the debug information that backtraces do not need. The user's flags come later, and still win.
pub(super) fn economize(arguments: &mut Vec<OsString>) {
    let is_incremental = |word: &OsString| word.to_string_lossy().starts_with("incremental=");
    if let Some(index @ 1..) = arguments.iter().position(is_incremental) {
        arguments.drain(index - 1..=index);
    }
    if let Some(level) = arguments.iter_mut().find(|word| *word == "debuginfo=2") {
        *level = LINE_TABLES.into();
    }
}

/// Whether programs for a `--target` can be instrumented with these flags.
pub(super) fn supports(target: &str) -> bool {
    match LINUX {
        true => target.contains("-linux"),
        false => !target.starts_with("wasm") && !target.contains("-none"),
    }
}

/// The file that a function's name in a profile stands for, if it is a shim's signature.
/// That of a doctest is empty.
pub(super) fn signed_binary(name: &str) -> Option<PathBuf> {
    let digits = name.strip_prefix(SIGNATURE)?.as_bytes().chunks(2);
    let bytes = digits.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    Some(
        String::from_utf8(bytes.collect::<Option<_>>()?)
            .ok()?
            .into(),
    )
}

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
