//! A verdict is of the sources as they are, built the way that was asked for.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::support::{Output, Project, program};

const MANIFEST: &str = "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '2024'\n";
const TESTED: &str = "pub fn n() -> u8 { 1 }\n#[test] fn t() { assert_eq!(n(), 1); }";
const BROKEN: &str = "pub fn n() -> u8 { 2 }\n#[test] fn t() { assert_eq!(n(), 1); }";

/// A package in the folder `demo`, beside a target directory of its own.
struct Demo(Project);

impl Demo {
    fn new(files: &[(&str, &str)]) -> Self {
        let demo = Self(Project::new(&[("demo/Cargo.toml", MANIFEST)]));
        fs::remove_file(demo.0.path("Cargo.toml")).unwrap();
        files.iter().for_each(|(path, text)| demo.write(path, text));
        demo
    }

    /// Writes a file with a time long past, as unpacking an archive does.
    fn write(&self, path: &str, text: &str) {
        let path = self.0.path("demo").join(path);
        self.0.write(&path, text);
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_500_000_000);
        File::open(path).unwrap().set_modified(long_ago).unwrap();
    }

    fn command(&self, words: &str) -> Command {
        let mut command = program(&self.0.path("demo"), &Vec::from_iter(words.split(' ')));
        command.env("CARGO_TARGET_DIR", self.0.path("target"));
        command
    }

    fn run(&self, words: &str) -> Output {
        Output::of(&mut self.command(words))
    }

    fn run_with(&self, words: &str, variable: &str, value: &str) -> Output {
        Output::of(self.command(words).env(variable, value))
    }

    /// Plain `cargo test`, in a folder beside the package or in the package.
    fn cargo_test(&self, folder: &str) -> Output {
        let ours = self.command("test");
        let mut cargo = Command::new(env!("CARGO"));
        for (name, value) in ours.get_envs() {
            match value {
                Some(value) => cargo.env(name, value),
                None => cargo.env_remove(name),
            };
        }
        Output::of(cargo.arg("test").current_dir(self.0.path(folder)))
    }
}

#[track_caller]
fn assert_compiles_nothing(output: Output) {
    assert!(!output.stderr.contains("Compiling"), "{}", output.stderr);
}

#[test]
fn what_cargo_built_from_other_contents_is_built_again_and_nothing_else() {
    let demo = Demo::new(&[("src/lib.rs", TESTED)]);
    demo.run("test").exits(0);
    assert_compiles_nothing(demo.cargo_test("demo").exits(0));
    assert_compiles_nothing(demo.run("test").exits(0));

    demo.write("src/lib.rs", BROKEN);
    demo.run("test").exits(3);

    // Plain cargo builds other contents, and then the broken ones come back with their old time.
    demo.0.write("demo/src/lib.rs", TESTED);
    demo.cargo_test("demo").exits(0);
    demo.write("src/lib.rs", BROKEN);
    demo.run("test").exits(3);

    demo.0.write("twin/Cargo.toml", MANIFEST);
    demo.0.write("twin/src/lib.rs", TESTED);
    demo.cargo_test("twin").exits(0);
    demo.run("test").exits(3);
}

#[test]
fn every_file_that_the_build_read_is_tested_and_compared() {
    let manifest = format!("{MANIFEST}[dependencies]\nfar.path = '../far'\n");
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=../seeds");
        println!("cargo::rustc-env=SEED={}", std::fs::read_to_string("../seeds/a").unwrap());
    }"#;
    let source = r#"pub fn all() -> [&'static str; 3] { [far::N, env!("SEED"), include_str!("../ignored")] }
        #[test] fn t() { assert_eq!(all(), ["1"; 3]); }"#;
    let inputs = [
        ("../far/src/lib.rs", "pub const N: &str = \"1\";"),
        ("../seeds/a", "1"),
        ("ignored", "1"),
    ];
    let demo = Demo::new(&[
        ("Cargo.toml", &manifest),
        (".gitignore", "/ignored\n"),
        ("build.rs", script),
        ("src/lib.rs", source),
        ("../far/Cargo.toml", &MANIFEST.replace("demo", "far")),
    ]);
    inputs
        .iter()
        .for_each(|(path, text)| demo.write(path, text));
    demo.run("gate --no-store --records ../records").exits(0);

    for (path, text) in inputs {
        demo.write(path, &text.replace('1', "2"));
        let change = format!("{path} changed since");
        demo.run("gate --no-store ../records")
            .exits(2)
            .complains(&change);
        demo.run("gate --no-store --no-run")
            .exits(2)
            .complains(&change);
        demo.run("gate --no-store").exits(3);
        demo.write(path, text);
        demo.run("gate --no-store").exits(0);
    }
    assert_compiles_nothing(demo.run("gate --no-store").exits(0));
    #[cfg(unix)]
    for path in ["src/lib.rs", "ignored"] {
        demo.0.set_mode(format!("demo/{path}"), 0o755);
        demo.run("gate --no-store --no-run")
            .exits(2)
            .complains(&format!("{path} changed since"));
        demo.0.set_mode(format!("demo/{path}"), 0o644);
    }
    demo.write("../seeds/b", "");
    demo.run("gate --no-store --no-run")
        .exits(2)
        .complains("../seeds/ changed");
}

#[test]
fn a_source_that_changes_during_the_run_makes_it_no_run() {
    let source = r#"pub fn edit() {
        if let Ok(path) = std::env::var("EDIT") { std::fs::write(path, "changed").unwrap() }
    }
    #[test] fn t() { edit(); assert!(!concat!(include_str!("a.txt"), include_str!("../../b.txt")).is_empty()); }"#;
    let demo = Demo::new(&[
        ("src/lib.rs", source),
        ("src/a.txt", "a"),
        ("../b.txt", "b"),
    ]);
    for path in ["src/a.txt", "../b.txt"] {
        let change = format!("{path} changed during the run");
        demo.run_with("gate --no-store", "EDIT", path)
            .exits(2)
            .complains(&change);
        demo.run("gate --no-store --no-run").exits(2);
    }
}

#[test]
fn what_the_build_the_tests_and_the_gate_write_is_no_source() {
    let script = r#"fn main() {
        let text = format!("// {:?}", std::time::SystemTime::now());
        std::fs::write("src/stamp.rs", text).unwrap();
    }"#;
    let source = r#"mod stamp;
        pub fn log(name: &str) { std::fs::write(name, format!("{:?}", std::time::Instant::now())).unwrap() }
        #[test] fn t() { log("scratch.txt"); log(&format!("scratch-{}", std::process::id())); }"#;
    let demo = Demo::new(&[("build.rs", script), ("src/lib.rs", source)]);
    let clean = Demo(demo.0.copy());
    demo.run("test --records first").exits(0);
    demo.run("test --records second").exits(0);
    for format in ["text", "json", "markdown", "junit", "html"] {
        let output = |name| format!("--format {format} --output {name}.{format}");
        demo.run(&format!("gate --no-store first second {}", output("gate")))
            .exits(0);
        demo.run(&format!("report first {}", output("report")))
            .exits(0);
    }
    let log = File::create(demo.0.path("demo/log")).unwrap();
    Output::of(demo.command("gate --no-store --no-run").stdout(log)).exits(0);

    fs::remove_file(clean.0.path("Cargo.toml")).unwrap();
    let second = demo.0.path("demo/second");
    Output::of(clean.command("gate --no-store").arg(second)).exits(0);

    demo.write("scratch.txt", "no longer what the test left");
    demo.run("gate --no-store --no-run")
        .exits(2)
        .complains("scratch.txt was added");
}

#[test]
fn a_program_with_ignored_outputs_is_judged_in_a_clean_checkout() {
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=data");
        std::fs::write("bundle", format!("{:?}", std::time::SystemTime::now())).unwrap();
    }"#;
    let source = r#"fn main() {
        std::fs::write("data/log", format!("{:?}", (include_str!("../bundle"), std::time::Instant::now()))).unwrap();
    }
    #[test] fn t() { main(); }"#;
    let manifest = format!("{MANIFEST}metadata.utfallsrum.min-classes = 0\n");
    let demo = Demo::new(&[
        ("Cargo.toml", &manifest),
        (".gitignore", "/bundle\nlog\n"),
        ("build.rs", script),
        ("data/kept", ""),
        ("src/main.rs", source),
        ("tests/run.rs", "#[test] fn t() {}"),
    ]);
    let clean = Demo(demo.0.copy());
    fs::remove_file(clean.0.path("Cargo.toml")).unwrap();
    demo.cargo_test("demo").exits(0);
    let records = demo.0.path("records");
    for _ in 0..2 {
        demo.run("test --records ../records").exits(0);
        Output::of(clean.command("gate --no-store").arg(&records)).exits(0);
    }
}

#[test]
fn a_dependency_that_is_replaced_once_it_is_compiled_is_compiled_again() {
    let manifest = format!("{MANIFEST}[build-dependencies]\nfar.path = '../far'\n");
    // Renaming keeps the file's old time.
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=build.rs");
        println!("cargo::rustc-env=N={}", far::N);
        let _ = std::fs::rename("../next.rs", "../far/src/lib.rs");
    }"#;
    let demo = Demo::new(&[
        ("Cargo.toml", &manifest),
        ("build.rs", script),
        (
            "src/lib.rs",
            r#"#[test] fn t() { assert_eq!(env!("N"), "1"); }"#,
        ),
        ("../far/Cargo.toml", &MANIFEST.replace("demo", "far")),
        ("../far/src/lib.rs", "pub const N: u8 = 1;"),
        ("../next.rs", "pub const N: u8 = 2;"),
    ]);
    demo.run("test").exits(3);
}

#[test]
fn a_run_answers_only_for_its_own_profile_and_flags() {
    let demo = Demo::new(&[("src/lib.rs", TESTED)]);
    let again = "gate --no-store --no-run";
    demo.run("gate --no-store").exits(0);
    demo.run(&format!("{again} --profile test")).exits(0);
    demo.run_with(again, "RUSTFLAGS", "").exits(0);

    let other = "they were tested with `--workspace`";
    for flags in [
        "--release",
        "--profile bench",
        "--nextest --cargo-profile release",
        "--config profile.test.overflow-checks=false",
    ] {
        demo.run(&format!("{again} {flags}"))
            .exits(2)
            .complains(other);
    }
    for (variable, value) in [
        ("RUSTFLAGS", "--cfg loom"),
        ("CARGO_PROFILE_DEV_OPT_LEVEL", "2"),
    ] {
        demo.run_with(again, variable, value)
            .exits(2)
            .complains(other);
    }
    demo.write(
        "../.cargo/config.toml",
        "build.rustflags = ['--cfg', 'loom']",
    );
    demo.run(again)
        .exits(2)
        .complains("CARGO_BUILD_RUSTFLAGS='--cfg loom'");
}

#[test]
fn a_lock_file_that_the_configuration_puts_elsewhere_is_a_source() {
    let config = "resolver.lockfile-path = '../locks/Cargo.lock'\nunstable.lockfile-path = true";
    let demo = Demo::new(&[("src/lib.rs", TESTED), (".cargo/config.toml", config)]);
    demo.run_with("gate --no-store", "RUSTC_BOOTSTRAP", "1")
        .exits(0);
    assert!(!demo.0.path("demo/Cargo.lock").exists());
    demo.run("gate --no-store --no-run").exits(0);
    demo.write("../locks/Cargo.lock", "version = 4");
    demo.run("gate --no-store --no-run")
        .exits(2)
        .complains("Cargo.lock changed");
}

#[cfg(feature = "warehouse")]
#[test]
fn a_failure_that_was_not_stored_stands_until_a_whole_run_passes() {
    let flaky = "\n#[test] fn flaky() { assert!(std::env::var(\"FAIL\").is_err()); }";
    let demo = Demo::new(&[("src/lib.rs", &[TESTED, flaky].concat())]);
    demo.run("gate").exits(0);
    for failing in ["test flaky", "gate --no-store"] {
        demo.run_with(failing, "FAIL", "1").exits(3);
        demo.run("test --lib").exits(0);
        demo.run("gate --no-run")
            .exits(3)
            .prints("a test failed here");
        demo.run("test").exits(0);
        demo.run("gate --no-run").exits(0);
    }
}

#[cfg(feature = "warehouse")]
#[test]
#[ignore = "needs faketime"]
fn a_wrong_clock_neither_blocks_a_run_nor_hides_a_failure() {
    let flaky = "\n#[test] fn flaky() { assert!(std::env::var(\"FAIL\").is_err()); }";
    let demo = Demo::new(&[("src/lib.rs", &[TESTED, flaky].concat())]);
    demo.write("Cargo.toml", &format!("{MANIFEST}[lib]\ndoctest = false\n"));
    // The compiler's allocator deadlocks under faketime.
    let rustc = demo.0.path("rustc");
    demo.0
        .write(&rustc, "#!/bin/sh\nexec env -u LD_PRELOAD rustc \"$@\"\n");
    Output::of(Command::new("chmod").arg("+x").arg(&rustc)).exits(0);
    for (runs, (offset, code)) in
        (1..).zip([("+2d", 3), ("+0", 0), ("+1d", 0), ("-1d", 3), ("-2d", 0)])
    {
        let gate = demo.command("gate");
        let mut faked = Command::new("faketime");
        faked
            .args(["-f", offset])
            .arg(gate.get_program())
            .args(gate.get_args());
        faked.envs(
            gate.get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        faked.env("RUSTC", &rustc).env("NO_FAKE_STAT", "1");
        faked.envs((code == 3).then_some(("FAIL", "1")));
        Output::of(faked.current_dir(demo.0.path("demo"))).exits(code);
        // Another target directory knows of no failure by itself.
        demo.run("gate --no-run --target-dir ../elsewhere")
            .exits(code);
        let history = demo.run("history --format json").exits(0).json();
        assert_eq!(history["runs"].as_array().unwrap().len(), runs);
    }
}

#[cfg(feature = "warehouse")]
#[test]
#[ignore = "needs unshare and user namespaces"]
fn a_read_only_checkout_gets_its_stored_verdict() {
    let demo = Demo::new(&[("src/lib.rs", TESTED)]);
    demo.run("gate").exits(0);
    let script = "mount --bind .. .. && mount -o remount,bind,ro \"$ROOT\" && cd \"$ROOT/demo\" \
                  && ! touch a && \"$0\" gate --no-run && \"$0\" gate --no-run --no-store";
    let mut unshare = Command::new("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", script]);
    unshare.arg(env!("CARGO_BIN_EXE_cargo-utfallsrum"));
    unshare
        .env("ROOT", demo.0.root())
        .env("CARGO_TARGET_DIR", demo.0.path("target"));
    Output::of(unshare.current_dir(demo.0.path("demo")))
        .exits(0)
        .prints("GREEN");
}
