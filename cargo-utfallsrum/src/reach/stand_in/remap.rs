//! Keeps `--remap-path-prefix` out of coverage maps and line tables, which must name the real files.

use std::ffi::{OsStr, OsString};
use std::process::{Command, Stdio};

/// `file!()`, panic messages and diagnostics are still remapped.
const SCOPE: &str = "--remap-path-scope=macro,diagnostics";

const PREFIX_FLAG: &str = "--remap-path-prefix";

/// `has_wrappers` says whether a wrapper of the user's may add the flag later.
pub(super) fn keep_real_paths(tool: &OsStr, arguments: &mut Vec<OsString>, has_wrappers: bool) {
    let is_remap = |argument: &OsString| argument.to_string_lossy().starts_with(PREFIX_FLAG);
    if !has_wrappers && !arguments.iter().any(is_remap) {
        return;
    }
    remove(arguments, "--remap-path-scope");
    let mut probe = Command::new(tool);
    probe.args([SCOPE, "--version"]);
    probe.stdout(Stdio::null()).stderr(Stdio::null());
    match probe.status().is_ok_and(|status| status.success()) {
        true => arguments.push(SCOPE.into()),
        // An older compiler remaps everything or nothing, so the build must do without.
        false => remove(arguments, PREFIX_FLAG),
    }
}

/// Removes each `FLAG=VALUE` and `FLAG VALUE`.
fn remove(arguments: &mut Vec<OsString>, flag: &str) {
    let mut is_value = false;
    arguments.retain(|argument| {
        let is_removed = is_value || argument.to_string_lossy().starts_with(flag);
        is_value = !is_value && argument == flag;
        !is_removed
    });
}
