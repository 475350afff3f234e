//! What makes the compiler count: its flags, and a small object that is linked into each program.

use std::path::{Path, PathBuf};

/// On Linux a program maps its counters into the profile file, so they survive a kill, and the shim
/// is linked. Elsewhere a program writes its profile as it exits.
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

pub(super) const LINE_TABLES: &str = "debuginfo=line-tables-only";

pub(super) const SHIM: &str = include_str!("shim.rs.in");

/// Followed by a path, it makes rustc write a crate's `cfg` options there and compile nothing.
pub(super) const PRINT_CFG: &str = "--print=cfg=";

/// What decides the compiler's output. When it changes, earlier builds must not be reused.
pub(super) const RECIPE: (&[&str], [&str; 3]) = (INSTRUMENT, [LINE_TABLES, PRINT_CFG, SHIM]);

/// The shim's functions, as a profile names them.
pub(super) mod symbol {
    pub(in crate::reach) const STARTED: &str = "__wrap_main";
    pub(in crate::reach) const RETURNED: &str = "utfallsrum_main_returned";
    pub(in crate::reach) const THREAD: &str = "__wrap_pthread_attr_setstacksize";
    pub(in crate::reach) const PANIC: &str = "__wrap__Unwind_RaiseException";
}

/// The shim has an empty function whose name is this prefix and then the path of the linked file,
/// in hexadecimal. A profile lists function names, and so tells which file has its coverage map.
pub(super) const SIGNATURE: &str = "utfallsrum_binary_";

/// The name of a program's profile in `folder`. All processes of one program share it.
pub(super) fn pattern(folder: &Path) -> PathBuf {
    folder.join(if LINUX { "%m%c.profraw" } else { "%m.profraw" })
}

/// The path in a function's name, if the name starts with [`SIGNATURE`]. A doctest's is empty.
pub(super) fn signed_binary(name: &str) -> Option<PathBuf> {
    let digits = name.strip_prefix(SIGNATURE)?.as_bytes().chunks(2);
    let bytes = digits.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    Some(
        String::from_utf8(bytes.collect::<Option<_>>()?)
            .ok()?
            .into(),
    )
}
