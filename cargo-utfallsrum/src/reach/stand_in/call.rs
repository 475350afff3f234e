//! The arguments of one call of the compiler.

use std::env::{self, consts};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::reach::flags::{LINE_TABLES, LINUX};
use crate::reach::setup::Setup;

/// The arguments that cargo gives rustc or rustdoc.
pub(super) struct Call(pub(super) Vec<String>);

impl Call {
    /// Cargo moves a long list of arguments into a file, named after an `@`.
    pub(super) fn read(words: &[OsString]) -> Self {
        let words = words.iter().flat_map(|word| {
            let word = word.to_string_lossy();
            match word.strip_prefix('@').map(fs::read_to_string) {
                Some(Ok(file)) => file.lines().map(str::to_owned).collect(),
                _ => vec![word.into_owned()],
            }
        });
        Self(words.collect())
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|word| word == flag)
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

    /// Cargo and build scripts also call the wrapper to probe the compiler. They name no crate.
    pub(super) fn is_ours(&self, setup: &Setup) -> bool {
        env::var_os("CARGO_MANIFEST_DIR").is_some_and(|folder| setup.has_member(&folder))
            && env::var("CARGO_CRATE_NAME").is_ok_and(|name| {
                self.value("--crate-name") == Some(&name) && !name.starts_with("build_script_")
            })
            && self.value("--target").is_none_or(supports)
    }

    pub(super) fn is_measured(&self, setup: &Setup) -> bool {
        let is_check = (self.0.iter()).any(|w| w.starts_with("--emit=") && !w.contains("link"));
        self.is_ours(setup) && !is_check && !self.makes("proc-macro")
    }

    /// The program or shared library that the call makes.
    pub(super) fn linked_file(&self) -> Option<PathBuf> {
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
fn supports(target: &str) -> bool {
    match LINUX {
        true => target.contains("-linux"),
        false => !target.starts_with("wasm") && !target.contains("-none"),
    }
}
