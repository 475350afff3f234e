//! Living beside the user's own wrappers, runners, flags and linkers.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use rstest::rstest;

use super::{gaps, gate, project, ran, reason, verdict};
use crate::support::Project;

/// One function runs in a doctest, one in a child without an environment, and one nowhere.
fn configured(config: &str) -> Project {
    let library = "
        /// ```
        /// demo::documented(1);
        /// ```
        pub fn documented<T>(_: T) {}
        pub fn spared() {} // The name async_trait gives the package marks.";
    let test = r#"#[test] fn t() {
        let mut app = std::process::Command::new(env!("CARGO_BIN_EXE_demo"));
        assert!(app.env_clear().status().unwrap().success());
    }"#;
    let files = [
        ("src/lib.rs", library),
        ("src/main.rs", "fn main() {}"),
        ("tests/t.rs", test),
    ];
    let project = project("", &files);
    let root = project.root().to_str().unwrap();
    project.write(".cargo/config.toml", &config.replace("$ROOT", root));
    project
}

#[track_caller]
fn assert_is_measured(project: &Project) {
    let report = verdict(&mut gate(project, &["--target-dir=target"]));
    assert_eq!(ran(&report), ["demo::documented", "demo[bin:demo]::main"]);
    assert_eq!(gaps(&report), ["demo::spared"]);
}

#[test]
fn the_users_tools_still_run() {
    let project = configured(
        r#"[build]
        rustc-wrapper = "./outer"
        rustc-workspace-wrapper = "./inner"
        rustdoc = "./documenter"
        [target.'cfg(all())']
        runner = ["./runner", "-u", "UNSET"]"#,
    );
    let tools = [
        ("outer", ""),
        ("inner", ""),
        ("documenter", "rustdoc"),
        ("runner", "env"),
    ];
    for (name, real) in tools {
        let script = format!("#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec {real} \"$@\"\n");
        project.write(name, &script);
        fs::set_permissions(project.path(name), Permissions::from_mode(0o755)).unwrap();
    }
    assert_is_measured(&project);

    // A cache must see every flag, and nothing of ours in the compiler's place.
    let outer = project.read("outer.log");
    assert!(outer.contains("-Cinstrument-coverage") && !outer.contains("utfallsrum-rustc"));
    assert!(project.read("inner.log").contains("src/lib.rs"));
    assert!(project.read("documenter.log").contains("--test"));
    assert!(project.read("runner.log").contains("rust_out"));
}

#[rstest]
#[case::remapped_paths(r#"["--remap-path-prefix=$ROOT=/somewhere/else"]"#)]
#[case::remapped_to_nothing(r#"["--remap-path-prefix", "$ROOT=", "--remap-path-prefix==x"]"#)]
#[case::gnu_ld(r#"["-Clink-arg=-fuse-ld=bfd"]"#)]
#[case::gnu_ld_and_static(r#"["-Clink-arg=-fuse-ld=bfd", "-Ctarget-feature=+crt-static"]"#)]
#[case::stripped_and_with_lto(
    r#"["-Cstrip=symbols", "-Cdebuginfo=0", "-Clto", "-Cembed-bitcode"]"#
)]
#[case::already_instrumented(r#"["-Cinstrument-coverage"]"#)]
fn the_users_flags_change_nothing(#[case] flags: &str) {
    let config = format!("[build]\nrustflags = {flags}");
    assert_is_measured(&configured(&config));
}

#[test]
fn a_relative_prefix_is_still_remapped_for_the_tests() {
    let library = r#"pub fn file() -> &'static str { file!() } pub fn spared() {}
        #[test] fn t() { assert_eq!(file(), "code/lib.rs") }"#;
    let config = "[build]\nrustflags = [\"--remap-path-prefix=src=code\"]";
    let files = [("src/lib.rs", library), (".cargo/config.toml", config)];
    let report = verdict(&mut gate(&project("", &files), &["--target-dir=target"]));
    assert_eq!(ran(&report), ["demo::file"]);
    assert_eq!(reason(&report, "demo::spared"), "never ran");
}

#[test]
fn a_cfg_from_cargos_configuration_is_in_force() {
    let library = "#[cfg(custom)] pub fn on() {} #[cfg(not(custom))] pub fn off() {}";
    let config = "[build]\nrustflags = [\"--cfg=custom\"]";
    let files = [("src/lib.rs", library), (".cargo/config.toml", config)];
    let report = verdict(&mut gate(&project("", &files), &["--target-dir=target"]));
    assert_eq!(gaps(&report), ["demo::on"]);
}
