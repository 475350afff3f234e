//! The arguments of one call of the compiler.

use std::env::{self, consts};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::dep_info::CFG_EXTENSION;
use crate::reach::flags::{LINE_TABLES, LINUX};
use crate::reach::packages::Treatment;
use crate::reach::setup::Setup;

/// The arguments that cargo gives rustc or rustdoc.
pub(super) struct Call(pub(super) Vec<String>);

impl Call {
    /// Expands `@FILE`, which cargo passes when the arguments are too long for a command line.
    pub(super) fn read(arguments: &[OsString]) -> Self {
        let arguments = arguments.iter().flat_map(|argument| {
            let argument = argument.to_string_lossy();
            match argument.strip_prefix('@').map(fs::read_to_string) {
                Some(Ok(file)) => file.lines().map(str::to_owned).collect(),
                _ => vec![argument.into_owned()],
            }
        });
        Self(arguments.collect())
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|argument| argument == flag)
    }

    fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        let pairs = self.0.windows(2).filter(move |pair| pair[0] == flag);
        pairs.map(|pair| pair[1].as_str())
    }

    pub(super) fn value(&self, flag: &str) -> Option<&str> {
        self.values(flag).next()
    }

    pub(super) fn makes(&self, crate_type: &str) -> bool {
        self.values("--crate-type").any(|made| made == crate_type)
    }

    /// How to instrument the crate, if the call compiles a target of one of the chosen packages.
    /// Cargo and build scripts also call the wrapper to probe the compiler, under other crate names.
    pub(super) fn treatment(&self, setup: &Setup) -> Option<Treatment> {
        let name = env::var("CARGO_CRATE_NAME").ok()?;
        // A program, an example or a test may have such a name too, but those have a variable.
        let is_build_script = name.starts_with("build_script_")
            && self.makes("bin")
            && env::var_os("CARGO_BIN_NAME").is_none();
        let is_target = self.value("--crate-name") == Some(&name)
            && !is_build_script
            && self.value("--target").is_none_or(supports);
        package_treatment(setup).filter(|_| is_target)
    }

    /// Whether the program is linked without the C library, which the profile runtime needs.
    pub(super) fn is_freestanding(&self) -> bool {
        let linker_options = self.0.iter().filter_map(|it| it.split_once("link-arg"));
        (linker_options.flat_map(|(_, options)| options.split(['=', ' ', ','])))
            .any(|option| matches!(option, "-nostdlib" | "-nostartfiles" | "-nolibc"))
    }

    /// Whether it makes a program of any kind. A test with `harness = false` has neither `--test`
    /// nor a crate type.
    pub(super) fn makes_executable(&self) -> bool {
        self.makes("bin") || self.has("--test") || !self.has("--crate-type")
    }

    /// The name of the binary target that the call makes, as users will start it.
    pub(super) fn program(&self) -> Option<String> {
        let is_example = Path::new(self.value("--out-dir")?).ends_with("examples");
        (env::var("CARGO_BIN_NAME").ok()).filter(|_| self.makes("bin") && !is_example)
    }

    /// Whether it generates code that a test can run.
    pub(super) fn makes_code(&self) -> bool {
        let is_check = (self.0.iter()).any(|w| w.starts_with("--emit=") && !w.contains("link"));
        !is_check && !self.makes("proc-macro")
    }

    /// What the names of the call's outputs share, such as `demo-HASH`.
    fn stem(&self) -> Option<String> {
        let mut options = self.values("-C");
        let extra = options.find_map(|option| option.strip_prefix("extra-filename="));
        Some([self.value("--crate-name")?, extra.unwrap_or_default()].concat())
    }

    /// Where the crate's `cfg` options are kept: beside its dep-info file, which lasts as long as
    /// cargo finds the crate fresh.
    pub(super) fn cfg_file(&self) -> Option<PathBuf> {
        let name = format!("{}.{CFG_EXTENSION}", self.stem()?);
        Some(Path::new(self.value("--out-dir")?).join(name))
    }

    /// The program or shared library that the call makes.
    pub(super) fn linked_file(&self) -> Option<PathBuf> {
        let stem = self.stem()?;
        let name = if self.makes_executable() {
            format!("{stem}{}", consts::EXE_SUFFIX)
        } else if self.makes("dylib") || self.makes("cdylib") {
            format!("{}{stem}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX)
        } else {
            return None;
        };
        Some(Path::new(self.value("--out-dir")?).join(name))
    }
}

/// The treatment of the package that cargo is working on. A test may build another workspace.
pub(super) fn package_treatment(setup: &Setup) -> Option<Treatment> {
    let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?);
    setup.packages.get(&folder).copied()
}

/// Speeds the instrumented build up: it keeps no incremental state, and only the debug information
/// that backtraces need. `RUSTFLAGS` come later on the command line, and still win.
pub(super) fn drop_costly_flags(arguments: &mut Vec<OsString>) {
    let is_incremental =
        |argument: &OsString| argument.to_string_lossy().starts_with("incremental=");
    if let Some(index @ 1..) = arguments.iter().position(is_incremental) {
        arguments.drain(index - 1..=index);
    }
    if let Some(level) = arguments
        .iter_mut()
        .find(|argument| *argument == "debuginfo=2")
    {
        *level = LINE_TABLES.into();
    }
}

/// Whether programs for a `--target` can be instrumented with these flags.
fn supports(target: &str) -> bool {
    match LINUX {
        true => target.contains("-linux"),
        false => !target.starts_with("wasm") && !target.contains("-none"),
    }
}
