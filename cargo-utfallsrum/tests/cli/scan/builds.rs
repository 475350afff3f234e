//! What the scan learns from a real build.

use cargo_metadata::{Artifact, Message};
use cargo_utfallsrum::dep_info::DepInfo;
use serde_json::{Value, json};

use super::manifest;
use crate::support::{Output, Project};

/// The report of a gate for which having run is enough.
fn report(project: &Project, args: &[&str]) -> Value {
    let gate = ["gate", "--min-classes=0", "--format=json", "--no-store"];
    project.run(&[&gate, args].concat()).json()
}

#[cfg(unix)]
#[test]
fn the_options_that_rustc_got_decide_even_if_the_crate_is_fresh() {
    use std::os::unix::fs::PermissionsExt;

    let library = "#[cfg(wrapped)] macro_rules! make { () => { pub fn on() {} } }
        #[cfg(wrapped)] make!();
        #[cfg(not(wrapped))] pub fn off() {}";
    let project = Project::new(&[
        ("Cargo.toml", &manifest("2024", "")),
        ("src/lib.rs", library),
        ("wrapper", "#!/bin/sh\nexec \"$@\" --cfg wrapped\n"),
        (
            ".cargo/config.toml",
            "build.rustc-workspace-wrapper = './wrapper'",
        ),
    ]);
    std::fs::set_permissions(project.path("wrapper"), PermissionsExt::from_mode(0o755)).unwrap();
    for _ in 0..2 {
        let report = report(&project, &[]);
        assert_eq!(report["missing"], json!(["function:demo::make!::on@na"]));
        assert_eq!(report["not_built"], json!(["function:demo::off@na"]));
    }
}

#[test]
fn each_artifact_has_the_files_that_rustc_read_for_it() {
    let reads = |file| format!("const _: &str = include_str!({file:?}); fn main() {{}}");
    let project = Project::new(&[
        ("Cargo.toml", &manifest("2024", "")),
        ("build.rs", "fn main() {}"),
        ("src/lib.rs", &reads("a b.txt")),
        ("src/a b.txt", ""),
        ("src/bin/lib-tool.rs", "fn main() {}"),
        ("examples/shown.rs", "fn main() {}"),
        ("tests/t.rs", ""),
    ]);
    let mut build = project.cargo(&["test", "--no-run", "--message-format=json"]);
    let messages = Output::of(&mut build).exits(0).stdout;
    let artifact = |message| match message {
        Message::CompilerArtifact(artifact) => Some(artifact),
        _ => None,
    };
    let messages = Message::parse_stream(messages.as_bytes()).flatten();
    let artifacts: Vec<Artifact> = messages.filter_map(artifact).collect();
    assert_eq!(artifacts.len(), 7);
    let dep_info = DepInfo::new(&artifacts);
    for artifact in &artifacts {
        let mut expected = vec![artifact.target.src_path.clone().into_std_path_buf()];
        expected.extend(
            artifact
                .target
                .is_lib()
                .then(|| project.path("src/a b.txt")),
        );
        assert_eq!(dep_info.files(artifact, project.root()).unwrap(), expected);
    }
}
