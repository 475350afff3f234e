//! A real REST catalog with its tables in S3: SeaweedFS on loopback, behind TLS and a token.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use utfallsrum_warehouse::TOKEN_VARIABLE;

use super::Shop;
use crate::clients::{Running, python};
use crate::support::Output;

const TOKEN: &str = "open-sesame";
const ACCESS_KEY: &str = "the-access-key";
const SECRET_KEY: &str = "the-secret-key";

struct Seaweed {
    catalog_port: u16,
    s3_port: u16,
    folder: PathBuf,
    master: String,
    _server: Running,
}

impl Seaweed {
    fn start(folder: &Path) -> Self {
        let keys = json!([{ "accessKey": ACCESS_KEY, "secretKey": SECRET_KEY }]);
        let identity = json!({ "name": "ci", "credentials": keys, "actions": ["Admin"] });
        let config = json!({ "identities": [identity] }).to_string();
        fs::write(folder.join("s3.json"), config).unwrap();

        let listeners = [(); 9].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
        let [master, master_grpc, s3_port, .., catalog_port] = ports;
        let services = ["master", "s3", "volume", "filer"].into_iter();
        let flags = services.flat_map(|it| [format!("{it}.port"), format!("{it}.port.grpc")]);
        let flags = flags.chain(["s3.port.iceberg".to_owned()]).zip(ports);
        let mut server = weed(
            folder,
            "server -dir=. -s3 -s3.config=s3.json -master.telemetry=false",
        );
        server.args(["-ip=127.0.0.1", "-ip.bind=127.0.0.1"]);
        server.args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]);
        server.args(["-master.volumeSizeLimitMB=64", "-volume.max=32"]);
        server.args(flags.map(|(flag, port)| format!("-{flag}={port}")));
        let server = Running::start(server.stderr(Stdio::null()));

        let start = Instant::now();
        while TcpStream::connect(("127.0.0.1", catalog_port)).is_err() {
            assert!(start.elapsed().as_secs() < 120, "SeaweedFS did not start");
            thread::sleep(Duration::from_millis(200));
        }
        let seaweed = Self {
            catalog_port,
            s3_port,
            folder: folder.to_owned(),
            master: format!("127.0.0.1:{master}.{master_grpc}"),
            _server: server,
        };
        let create = "s3tables.bucket -create -name warehouse -account 000000000000";
        seaweed.shell(create).prints("ARN");
        seaweed
    }

    fn shell(&self, line: &str) -> Output {
        let script = self.folder.join("script");
        fs::write(&script, format!("{line}\n")).unwrap();
        let mut shell = weed(&self.folder, &format!("shell -master={}", self.master));
        Output::of(shell.stdin(fs::File::open(script).unwrap()))
    }

    /// How many manifest lists the bucket holds.
    fn manifest_lists(&self) -> usize {
        self.shell("fs.tree /buckets")
            .stdout
            .matches("snap-")
            .count()
    }
}

fn weed(folder: &Path, words: &str) -> Command {
    let mut weed = Command::new("weed");
    weed.args(words.split(' ')).current_dir(folder).env_clear();
    weed.env("PATH", std::env::var_os("PATH").unwrap());
    weed
}

#[test]
#[ignore = "needs SeaweedFS, Python, faketime and openssl"]
fn a_team_shares_a_rest_catalog() {
    let folder = tempfile::tempdir().unwrap();
    let seaweed = Seaweed::start(folder.path());
    let mut front = python("tls_front.py");
    front.args([&seaweed.catalog_port.to_string(), TOKEN]);
    let mut front = Running::start(front.current_dir(&folder).stdout(Stdio::piped()));
    let port = BufReader::new(front.0.stdout.take().unwrap())
        .lines()
        .next();
    let url = format!("https://127.0.0.1:{}", port.unwrap().unwrap());

    let certificate = folder.path().join("certificate.pem");
    let command = |shop: &Shop, words: &str| {
        let mut command = shop.command(&format!("{words} --format json --warehouse {url}"));
        let endpoint = format!("http://127.0.0.1:{}", seaweed.s3_port);
        command.env("AWS_ENDPOINT_URL", endpoint);
        command.env("AWS_ACCESS_KEY_ID", ACCESS_KEY);
        command.env("AWS_SECRET_ACCESS_KEY", SECRET_KEY);
        command.env_remove("AWS_SESSION_TOKEN");
        command.env("SSL_CERT_FILE", &certificate);
        command.env(TOKEN_VARIABLE, TOKEN);
        command
    };
    let run = |shop: &Shop, words: &str| Output::of(&mut command(shop, words));

    let ci = Shop::new();
    let release = Shop(ci.0.copy());
    let none = run(&release, "gate --no-run").exits(2);
    none.complains("no stored run");
    // Enough runs for snapshots to expire.
    for _ in 0..12 {
        run(&ci, "gate green").exits(0);
    }
    let verdict = run(&ci, "gate red").exits(1).json();
    assert_eq!(run(&release, "gate --no-run").exits(1).json(), verdict);
    let history = run(&release, "history").exits(0).json();
    assert_eq!(history["runs"].as_array().unwrap().len(), 13);
    assert_eq!(history["worse"].as_array().unwrap().len(), 2);

    // With keys that come only with each table, what has expired must still be deleted.
    let config = json!({
        "s3.endpoint": format!("http://127.0.0.1:{}", seaweed.s3_port),
        "s3.path-style-access": "true",
        "s3.access-key-id": ACCESS_KEY,
        "s3.secret-access-key": SECRET_KEY,
    });
    fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    let lists_before = seaweed.manifest_lists();
    let mut gate = command(&ci, "gate green");
    for variable in [
        "AWS_ENDPOINT_URL",
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
    ] {
        gate.env_remove(variable);
    }
    Output::of(&mut gate).exits(0);
    assert_ne!(lists_before, 0);
    assert_eq!(seaweed.manifest_lists(), lists_before);
    fs::remove_file(folder.path().join("config.json")).unwrap();

    // S3 itself refuses a clock that is off by more than 15 minutes.
    let gate = command(&ci, "gate green");
    let mut fast = Command::new("faketime");
    fast.args(["-f", "+10m"])
        .arg(gate.get_program())
        .args(gate.get_args());
    fast.envs(
        gate.get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    Output::of(fast.current_dir(ci.0.root())).exits(0);
    run(&ci, "gate failed").exits(3);
    let failed = run(&release, "gate --no-run").exits(3).json();
    assert_eq!(failed["total"], 2);
    let history = run(&release, "history").exits(0).json();
    assert_eq!(history["runs"].as_array().unwrap().len(), 16);

    for (variable, value, cause) in [
        (TOKEN_VARIABLE, Some("close-sesame"), "401 Unauthorized"),
        ("SSL_CERT_FILE", None, "invalid peer certificate"),
        (
            "AWS_SECRET_ACCESS_KEY",
            Some("no-secret-key"),
            "PermissionDenied",
        ),
        ("AWS_SECRET_ACCESS_KEY", None, "set AWS_ACCESS_KEY_ID"),
    ] {
        let mut gate = command(&ci, "gate green");
        match value {
            Some(value) => gate.env(variable, value),
            None => gate.env_remove(variable),
        };
        let refused = Output::of(&mut gate).exits(2).complains(cause);
        assert_eq!(refused.json()["green"], true);
        for secret in ["sesame", "secret-key", ACCESS_KEY] {
            assert!(!refused.stderr.contains(secret), "{}", refused.stderr);
        }
    }
}
