//! Many writers, kills, and warehouses that cannot be written.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Instant;

use rstest::rstest;
use serde_json::json;
use utfallsrum_warehouse::{Location, TOKEN_VARIABLE, Warehouse};

use super::Shop;
use crate::support::Output;

fn spawn(mut command: Command) -> Child {
    let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn eight_writers_from_an_empty_folder_lose_no_run() {
    let shop = Shop::new();
    let writers = [(); 8].map(|()| spawn(shop.command("gate green --format json")));
    let id = |run: &serde_json::Value| run["run_id"].to_string();
    let written =
        writers.map(|it| id(&Output::from(it.wait_with_output().unwrap()).exits(0).json()));

    let stored: BTreeSet<String> = shop.runs("").iter().map(id).collect();
    assert_eq!(stored.len(), 8);
    assert_eq!(stored, written.into());
}

#[test]
fn after_a_hundred_kills_each_run_is_whole_or_absent() {
    let shop = Shop::new();
    let start_storing = |folder: &str| {
        let mut gate = spawn(shop.command(&format!("gate green --warehouse {folder}")));
        let mut lines = BufReader::new(gate.stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("Storing")));
        gate
    };
    let surface = "function:demo::orphan".parse().unwrap();
    let mut random: u32 = 1;

    // Several warehouses, so that kills also fall on their creation.
    for folder in (0..10).map(|n| format!("warehouse-{n}")) {
        let (mut measured, start) = (start_storing("measured"), Instant::now());
        assert!(measured.wait().unwrap().success());
        let duration = start.elapsed();

        let warehouse = Warehouse::at(Location::Folder(shop.0.path(&folder)), |warning| {
            panic!("{warning}")
        });
        let mut runs = Vec::new();
        for _ in 0..10 {
            let mut gate = start_storing(&folder);
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            thread::sleep(duration.mul_f64(1.2 * f64::from(random) / f64::from(u32::MAX)));
            gate.kill().unwrap();
            let finished = gate.wait().unwrap().success();

            let history = warehouse.history("demo", Some(&surface), 100).unwrap();
            assert!(history.runs.starts_with(&runs));
            assert!(!finished || history.runs.len() == runs.len() + 1);
            assert_eq!(history.surface.unwrap().points.len(), history.runs.len());
            runs = history.runs;
        }
        let stored = shop.run(&format!("gate --no-run --warehouse {folder}"));
        stored.exits(if runs.is_empty() { 2 } else { 0 });
        shop.run(&format!("gate red --warehouse {folder}")).exits(1);
        let after = warehouse.history("demo", None, 100).unwrap();
        assert_eq!(after.runs.len(), runs.len() + 1);
    }
}

/// Runs a shell script in which `gate` is the command, with mounts of its own.
fn with_own_mounts(shop: &Shop, script: &str) -> Output {
    let script = format!("gate() {{ \"$0\" gate --warehouse disk \"$@\"; }}\nset -e\n{script}");
    let mut unshare = Command::new("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", &script]);
    unshare.arg(env!("CARGO_BIN_EXE_cargo-utfallsrum"));
    unshare.env("CARGO_TERM_COLOR", "never");
    Output::of(unshare.current_dir(shop.0.root()))
}

#[test]
#[ignore = "needs unshare and user namespaces"]
fn a_full_disk_keeps_the_verdict_and_the_history() {
    // More room each time, so that the disk fills up at each of a run's files.
    let script = "
        mkdir disk && mount -t tmpfs -o size=2m tmpfs disk
        gate green >/dev/null
        for pages in $(seq 0 2 200); do
            cat /dev/zero >disk/filler 2>/dev/null || truncate -s -$((pages * 4))K disk/filler
            gate red || status=$?
            [ $status = 2 ] || break
            gate --no-run >/dev/null
        done
        gate --no-run >/dev/null";
    let shop = Shop::new();
    shop.0.write(".gitignore", "/disk\n");
    shop.record();
    let output = with_own_mounts(&shop, script).exits(1);
    let errors = Vec::from_iter(output.stderr.lines().filter(|it| it.starts_with("error")));
    assert!(errors.len() > 3, "{}", output.stderr);
    assert_eq!(output.stdout.matches("RED").count(), errors.len() + 1);
    for error in errors {
        let is_named = error.contains("No space left") || error.contains("disk is full");
        assert!(is_named, "{error}");
    }
}

#[test]
#[ignore = "needs unshare and user namespaces"]
fn a_read_only_folder_can_be_read_and_keeps_the_verdict() {
    let script = "
        gate red >/dev/null || true
        mount --bind disk disk && mount -o remount,bind,ro disk
        gate --no-run || echo stored: $?
        gate green";
    (with_own_mounts(&Shop::new(), script).exits(2))
        .prints("stored: 1")
        .prints("GREEN")
        .complains("Read-only file system");
}

#[test]
fn a_file_in_the_folders_place_keeps_the_verdict() {
    let stored = Shop::new().run("gate green --warehouse Cargo.toml --format json");
    let stored = stored.exits(2).complains("cannot create the folder");
    assert_eq!(stored.json()["green"], true);
}

#[test]
fn an_unreachable_catalog_keeps_the_verdict() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
    let flag = format!("--warehouse http://{}", closed.unwrap());
    let shop = Shop::new();
    let stored = shop.run(&format!("gate green {flag}")).exits(2);
    stored.prints("GREEN").complains("Connection refused");
    shop.run(&format!("gate failed {flag}")).exits(3);
    for reader in ["gate --no-run", "history"] {
        let read = shop.run(&format!("{reader} {flag}")).exits(2);
        read.complains("Connection refused");
    }
}

#[rstest]
#[case::refused("401 Unauthorized", "answered 401 Unauthorized: [hidden] is wrong")]
#[case::garbled("200 OK", "Failed to parse response")]
fn credentials_are_sent_and_never_printed(#[case] status: &'static str, #[case] cause: &str) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let words = format!(
        "gate green --warehouse http://{}/api/?warehouse=team",
        listener.local_addr().unwrap()
    );
    let catalog = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let body = json!({
            "error": { "message": "open-sesame is wrong" },
            "config": { "s3.secret-access-key": "sesame-seed" },
        });
        write!(
            stream,
            "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{body}"
        )
        .unwrap();
        request
    });

    let shop = Shop::new();
    let output = Output::of(shop.command(&words).env(TOKEN_VARIABLE, "open-sesame\n"));
    let output = output.exits(2).complains(cause);
    assert!(!format!("{output:?}").contains("sesame"), "{output:?}");
    let request = catalog.join().unwrap();
    assert_eq!(request[0], "GET /api/v1/config?warehouse=team HTTP/1.1");
    assert!(request.contains(&"authorization: Bearer open-sesame".to_owned()));
}
