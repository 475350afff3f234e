//! `cargo utfallsrum mcp`, spoken to line by line and by the official Python client.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdout, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rstest::rstest;
use serde_json::{Value, json};
use utfallsrum::{hit, outcome_spaces};

use crate::clients::{Running, python};
use crate::support::{Output, Project};

// `command` is the JSON of the command that a tool stands for.
outcome_spaces! {
    surface = "cli_command:cargo-utfallsrum mcp", classes(
        closed = how == "close" => Some(0),
        signalled = else => Some(130),
    );
    surface = "mcp_tool:test_coverage", classes(
        red = command["green"] == false => |out| answers(out, command) && out["isError"] == false,
        green = else => |out| answers(out, command) && out["isError"] == false,
    );
    surface = "mcp_tool:release_gate_coverage", classes(
        red = command["green"] == false => |out| answers(out, command) && out["isError"] == true,
        green = else => |out| answers(out, command) && out["isError"] == false,
    );
    surface = "mcp_tool:outcome_spaces", classes(
        known = _ => |out| answers(out, command),
        unknown = _ => |out| out["isError"] == true,
    );
}

fn answers(result: &Value, command: &Value) -> bool {
    result["structuredContent"] == only_page(command)
}

/// The reply that holds all of a command's report, but for the rows.
fn only_page(report: &Value) -> Value {
    let mut page = report.clone();
    page.as_object_mut().unwrap().remove("rows");
    (page["omitted"], page["next_cursor"]) = (json!({}), Value::Null);
    page
}

/// `orphan` is a gap. The test prints and reads, as tests may, and waits while `hold` exists.
const SOURCE: &str = r#"
pub fn sign(x: i32) -> i32 { x.signum() }
pub fn orphan() {}

#[cfg(test)]
#[utfallsrum::outcome_space(fn = sign, classes(neg = "x<0 ⇒ -1", pos = "x>0 ⇒ 1", zero = "x=0 ⇒ 0"))]
mod tests {
    use super::*;
    use std::io::{Read, Write};

    #[test]
    fn signs() {
        utfallsrum::hit!(neg, sign(-2) == -1);
        utfallsrum::hit!(pos, sign(2) == 1);
        std::io::stdout().write_all(b"not protocol\n").unwrap();
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        if let Ok(hold) = std::fs::File::open("hold") {
            hold.lock().unwrap();
            std::thread::sleep(std::time::Duration::from_secs(600));
        }
    }
}
"#;

fn project() -> Project {
    Project::new(&[("src/lib.rs", SOURCE)])
}

struct Client {
    server: Running,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u64,
    progress: Vec<Value>,
    instructions: String,
}

impl Client {
    fn start(mut server: Command) -> Self {
        let server = server.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = Running::start(server.stderr(Stdio::null()));
        let mut client = Self {
            lines: BufReader::new(server.0.stdout.take().unwrap()).lines(),
            server,
            last_id: 0,
            progress: Vec::new(),
            instructions: String::new(),
        };
        let info = json!({ "name": "tests", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info });
        let welcome = client.request("initialize", hello);
        client.instructions = welcome["instructions"].as_str().unwrap().to_owned();
        let server = &welcome["serverInfo"];
        assert_eq!(server["name"], "utfallsrum");
        assert_eq!(server["version"], env!("CARGO_PKG_VERSION"));
        client.send(json!({ "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn begin(&mut self, method: &str, mut params: Value) {
        self.last_id += 1;
        params["_meta"] = json!({ "progressToken": self.last_id });
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.begin(method, params);
        self.progress.clear();
        loop {
            let line = self.lines.next().unwrap().unwrap();
            assert!(line.len() < 32_000, "{method}: {} bytes", line.len());
            let mut message: Value = serde_json::from_str(&line).expect("stdout is all protocol");
            if message["id"] == self.last_id {
                return message["result"].take();
            } else if message["params"]["progressToken"] == self.last_id {
                self.progress.push(message["params"].take());
            }
        }
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )
    }
}

/// A report without what tells two runs of the same tests apart.
fn unstamped(report: &Value) -> Value {
    let mut report = report.clone();
    report["run_id"].take();
    report
}

#[test]
fn each_tool_gives_the_verdict_of_its_command() {
    let project = project();
    let mut client = Client::start(project.command(&["mcp"]));
    let command = |words: &[&str], code| {
        let words = [words, &["--format", "json"]].concat();
        project.run(&words).exits(code).json()
    };

    let first = client.call("test_coverage", json!({}));
    assert_eq!(first["isError"], false, "{first}");
    let steps = Vec::from_iter(client.progress.iter().map(|it| it["progress"].as_f64()));
    assert!(
        steps.len() > 1 && steps.is_sorted_by(|a, b| a < b),
        "{steps:?}"
    );
    let stored = command(&["gate", "--no-run"], 1);
    hit!(test_coverage::red, with(command = stored, out = first));
    assert_eq!(stored["missing"], json!(["function:demo::orphan@na"]));
    assert_eq!(client.call("test_coverage", json!({})), first, "no new run");

    let red = client.call("release_gate_coverage", json!({}));
    hit!(
        release_gate_coverage::red,
        with(command = command(&["gate", "--no-run"], 1), out = red)
    );
    let text = red["content"][0]["text"].as_str().unwrap();
    assert!(text.contains("function:demo::orphan") && text.contains("src/lib.rs:3"));
    assert_ne!(red["structuredContent"]["run_id"], stored["run_id"]);
    let gate = command(&["gate"], 1);
    assert_eq!(
        unstamped(&red["structuredContent"]),
        unstamped(&only_page(&gate))
    );

    let report = command(&["report"], 1);
    for function in [json!(null), json!("sign"), json!("function:demo::sign@na")] {
        let spaces = client.call("outcome_spaces", json!({ "function": function }));
        hit!(known, with(command = report, out = spaces));
    }
    let unknown = client.call("outcome_spaces", json!({ "function": "ign" }));
    hit!(unknown, with(out = unknown));

    let swept = "utfallsrum::hit!(zero, sign(0) == 0); orphan(); utfallsrum::hit!(neg";
    project.write("src/lib.rs", &SOURCE.replace("utfallsrum::hit!(neg", swept));
    let spaces = client.call("outcome_spaces", json!({}));
    assert!(answers(&spaces, &command(&["test"], 0)));
    let green = client.call("release_gate_coverage", json!({}));
    let stored = command(&["gate", "--no-run"], 0);
    hit!(
        release_gate_coverage::green,
        with(command = stored, out = green)
    );
    hit!(
        test_coverage::green,
        with(
            command = stored,
            out = client.call("test_coverage", json!({}))
        )
    );
}

#[test]
fn the_tools_have_schemas_and_refuse_other_input() {
    let project = project();
    let mut client = Client::start(project.command(&["mcp"]));
    let tools = client.request("tools/list", json!({}))["tools"].take();
    let tools = tools.as_array().unwrap();
    let names = Vec::from_iter(tools.iter().map(|tool| &tool["name"]));
    assert_eq!(
        names,
        ["outcome_spaces", "release_gate_coverage", "test_coverage"]
    );
    for tool in tools {
        assert_eq!(
            tool["inputSchema"]["properties"]["packages"]["type"],
            "array"
        );
        assert_eq!(
            tool["outputSchema"]["properties"]["green"]["type"],
            "boolean"
        );
        for (arguments, cause) in [
            (json!({ "pakages": ["demo"] }), "pakages"),
            (json!({ "packages": ["--help"] }), "matches no package"),
        ] {
            let refused = client.call(tool["name"].as_str().unwrap(), arguments);
            assert_eq!(refused["isError"], true, "{refused}");
            assert!(refused["content"].to_string().contains(cause), "{refused}");
        }
    }
}

/// Follows the cursors, and gathers what `pointer` points at in the entries of one list.
fn gather(
    client: &mut Client,
    tool: &str,
    mut arguments: Value,
    list: &str,
    pointer: &str,
) -> Vec<Value> {
    let mut found = Vec::new();
    loop {
        let page = client.call(tool, arguments.clone())["structuredContent"].take();
        let entries = page[list].as_array().unwrap().iter();
        found.extend(entries.map(|entry| entry.pointer(pointer).unwrap().clone()));
        match &page["next_cursor"] {
            Value::Null => return found,
            cursor => arguments["cursor"] = cursor.clone(),
        }
    }
}

#[test]
fn a_large_report_comes_in_small_pages_that_lose_nothing() {
    let orphans = String::from_iter((0..120).map(|n| format!("pub fn orphan{n}() {{}}\n")));
    let arms = String::from_iter((0..300).map(|n| format!("{n} => \"number {n}\",\n")));
    let words = "long ".repeat(1900);
    let source = format!(
        "pub mod more; pub fn name(n: u32) -> &'static str {{ match n {{\n{arms} _ => \"\" }} }}
        #[cfg(test)] utfallsrum::outcome_spaces! {{ fn = name(n), classes(none = n > 999 => \"\", wordy = \"{words}\") }}
        #[test] fn names() {{ utfallsrum::hit!(none, name(1000)); }}"
    );
    let project = Project::new(&[("src/lib.rs", &source), ("src/more.rs", &orphans)]);
    let mut client = Client::start(project.command(&["mcp", "--no-store"]));

    let first =
        client.call("release_gate_coverage", json!({ "limit": 3 }))["structuredContent"].take();
    assert_eq!([&first["gap"], &first["omitted"]["gaps"]], [121, 118]);
    assert_eq!(
        (&first["missing"][2], first.get("rows")),
        (&first["gaps"][2]["key"], None)
    );
    let whole = project
        .run(&["gate", "--no-run", "--no-store", "--format=json"])
        .json();
    let keys = gather(&mut client, "test_coverage", json!({}), "gaps", "/key");
    assert_eq!(json!(keys), whole["missing"]);
    let one_file = json!({ "file": "src/more.rs", "rows": true, "limit": 500 });
    assert_eq!(
        gather(&mut client, "test_coverage", one_file, "rows", "/id").len(),
        120
    );
    let untaken = gather(
        &mut client,
        "outcome_spaces",
        json!({}),
        "spaces",
        "/branches/untaken",
    );
    assert_eq!(
        untaken
            .iter()
            .flat_map(|part| part.as_array().unwrap())
            .count(),
        300
    );

    let changed = json!({ "cursor": first["next_cursor"], "file": "src/lib.rs" });
    assert!(
        client.call("test_coverage", changed)["content"]
            .to_string()
            .contains("without `cursor`")
    );
}

#[test]
fn the_instructions_close_the_gaps_of_a_function_and_a_command() {
    let manifest = "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2024'\n[dependencies]\n\
        clap = { version = '4', default-features = false, features = ['std', 'derive'] }";
    let library = "pub fn postage(grams: u32) -> Option<u32> { (grams > 0).then_some(9) }";
    let program = "#[derive(clap::Parser)] enum Cli { Quote { grams: u32 } }
        fn main() { match <Cli as clap::Parser>::parse() {
            Cli::Quote { grams } => println!(\"{}\", shop::postage(grams).unwrap_or(0)),
        } }";
    let project = Project::new(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", library),
        ("src/main.rs", program),
    ]);
    let mut client = Client::start(project.command(&["mcp", "--no-store"]));
    let between = |start, end| {
        client
            .instructions
            .split_once(start)
            .unwrap()
            .1
            .split_once(end)
            .unwrap()
            .0
    };
    let add = format!("cargo add {}", between("`cargo add ", "`"));
    Output::of(&mut project.other("sh", &["-c", &add])).exits(0);
    project.write("tests/spaces.rs", between("```rust", "```"));
    let verdict = client.call("test_coverage", json!({}));
    assert_eq!(verdict["structuredContent"]["green"], true, "{verdict}");
}

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed().as_secs() < 300);
        thread::sleep(Duration::from_millis(50));
    }
}

#[cfg(unix)]
#[rstest]
fn ending_a_call_ends_its_tests(#[values("cancel", "close", "signal")] how: &str) {
    let project = project();
    project.write("hold", "");
    let is_testing = || {
        File::open(project.path("hold"))
            .unwrap()
            .try_lock()
            .is_err()
    };
    let mut client = Client::start(project.command(&["mcp"]));
    client.begin("tools/call", json!({ "name": "release_gate_coverage" }));
    wait_until(is_testing);

    match how {
        "cancel" => {
            let params = json!({ "requestId": client.last_id });
            client.send(json!({ "method": "notifications/cancelled", "params": params }));
        }
        "close" => drop(client.server.0.stdin.take()),
        _ => {
            let id = client.server.0.id().to_string();
            Output::of(Command::new("kill").arg(id)).exits(0);
        }
    }
    wait_until(|| !is_testing());

    if how == "cancel" {
        std::fs::remove_file(project.path("hold")).unwrap();
        let next = client.call("outcome_spaces", json!({}));
        assert_eq!(next["structuredContent"]["tests"], "passed");
    } else {
        let code = client.server.0.wait().unwrap().code();
        hit!(mcp::_, with(how = how, out = code));
    }
    assert!(!project.path(".utfallsrum").exists(), "nothing is stored");
}

#[test]
#[ignore = "needs Python and tests/clients/requirements.txt"]
fn the_official_client_calls_each_tool() {
    let project = project();
    let server = project.command(&["mcp"]);
    let mut client = python("call_tools.py");
    client.arg(server.get_program()).args(server.get_args());
    for (name, value) in server.get_envs() {
        match value {
            Some(value) => client.env(name, value),
            None => client.env_remove(name),
        };
    }
    let results = Output::of(client.current_dir(project.root()))
        .exits(0)
        .json();

    let verdict = project
        .run(&["gate", "--no-run", "--format", "json"])
        .json();
    let (coverage, release) = (&results["test_coverage"], &results["release_gate_coverage"]);
    assert_eq!(
        (&coverage["report"], &release["report"]),
        (&only_page(&verdict), &only_page(&verdict))
    );
    assert!(coverage["is_error"] == false && release["is_error"] == true);
    assert_ne!(release["progress"], json!([]));
    let space = &results["outcome_spaces"]["report"]["spaces"][0];
    assert_eq!(space["unexercised"], json!(["zero"]));
}
