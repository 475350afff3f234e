//! A run that was not whole never passes for whole, and a whole one is not refused.

mod ends;
mod nested;
mod nextest;
#[cfg(target_os = "linux")]
mod processes;
mod runners;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::Project;

/// Tests that complete the space of [`sign`](crate::whole_run::sign).
const BOTH: &str = "#[test] fn neg() { hit!(neg, sign(-2) == -1); }
    #[test] fn pos() { hit!(pos, sign(2) == 1); }";

/// Writes a shell script that can be started.
fn script(project: &Project, name: &str, body: &str) {
    project.write(name, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(project.path(name), Permissions::from_mode(0o755)).unwrap();
}
