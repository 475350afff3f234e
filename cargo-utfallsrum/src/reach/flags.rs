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

pub(super) const SHIM_MARKS: &str = include_str!("shim_marks.rs.in");

pub(super) const SHIM_OBSERVERS: &str = include_str!("shim_observers.rs.in");

macro_rules! meter_sources {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("meter/", $name)))),*] };
}

/// The name and the text of each file of the meter.
pub(super) const METER: &[(&str, &str)] = meter_sources! {
    "lib.rs" "children.rs" "counters.rs" "hit.rs" "process.rs" "sample.rs" "state.rs" "test.rs"
    "uncounted.rs"
};

/// The further flags of a crate with [marks](super::marks).
///
/// LLVM's SanitizerCoverage gives each basic block a byte that counts, and makes a table of the
/// blocks' addresses. A byte wraps at 256, but a flag would make the build half as slow again.
pub(super) const MARKS: &[&str] = &[
    "-Cpasses=sancov-module rewrite-symbols",
    "-Cllvm-args=-sanitizer-coverage-level=2",
    "-Cllvm-args=-sanitizer-coverage-prune-blocks=0",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
];

/// The further flags of a crate with marks or with the meter, whose addresses must lead to places in
/// the sources. So the line tables stay in the program, and show the call of a macro and not its body.
pub(super) const PLACES: &[&str] = &[
    "-Cstrip=none",
    "-Csplit-debuginfo=off",
    "-Ccollapse-macro-debuginfo=yes",
];

/// The input of LLVM's `rewrite-symbols`. SanitizerCoverage calls two hooks as a program starts. A
/// library with marks may be linked without the shim, as into a build script, so those calls go to
/// harmless functions of the profile runtime, which every instrumented library brings along.
pub(super) const RENAMED_HOOKS: &str = "\
function: { source: __sanitizer_cov_8bit_counters_init, target: __llvm_profile_get_magic }
function: { source: __sanitizer_cov_pcs_init, target: __llvm_profile_get_version }
";

/// What decides the compiler's output. When it changes, earlier builds must not be reused.
pub(super) const RECIPE: [&[&str]; 4] = [
    INSTRUMENT,
    MARKS,
    PLACES,
    &[
        LINE_TABLES,
        PRINT_CFG,
        SHIM,
        SHIM_MARKS,
        SHIM_OBSERVERS,
        RENAMED_HOOKS,
    ],
];

/// The shim has an empty function whose name is this prefix and then the path of the linked file,
/// in hexadecimal. A profile lists function names, and so tells which file has its coverage map.
pub(super) const SIGNATURE: &str = "utfallsrum_binary_";

/// Starts the names of the files of a process that a test with the meter started.
pub(super) const CHILD_PREFIX: &str = "child-";

/// Starts the names of the files of a process whose environment was cleared.
pub(super) const ORPHAN_PREFIX: &str = "orphan-";

/// The name of a program's profile. All processes of one program share it.
pub(super) const PATTERN: &str = if LINUX { "%m%c.profraw" } else { "%m.profraw" };

/// That name in `folder`.
pub(super) fn pattern(folder: &Path) -> PathBuf {
    folder.join(PATTERN)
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
