//! The handlers of rmcp and tonic servers.

use rstest::rstest;
use serde_json::json;
use utfallsrum_scan::Selection;

use super::{Scanned, assert_surfaces, listed, manifest};
use crate::support::Project;

#[test]
fn the_gate_lists_and_measures_each_handler_once() {
    let project = Project::fixture("scan-servers");
    let report = project
        .run(&["gate", "--format=json", "--no-store"])
        .exits(1)
        .json();
    let rows = report["rows"].as_array().unwrap().iter();
    let rows: Vec<_> = rows
        .map(|row| json!([row["surface_key"], row["ran"], row["verdict"]]))
        .collect();
    let expected = json!([
        [
            "function:demo::grpc::<Server as Guard>::check@na",
            false,
            "missing"
        ],
        ["function:demo::mcp::extend@na", false, "missing"],
        ["grpc:Greeter.say_bye@na", false, "missing"],
        ["grpc:Greeter.say_hello@na", true, "missing"],
        ["mcp_tool:notes.count@na", false, "missing"],
        ["mcp_tool:search@na", true, "covered"],
    ]);
    assert_eq!(json!(rows), expected);
    let notes = report["notes"].to_string();
    assert!(
        notes.contains("src/mcp.rs:24: an MCP server adds tools"),
        "{notes}"
    );
}

#[rstest]
#[case::by_path("impl pb::greeter_server::Greeter for S")]
#[case::by_glob("use pb::greeter_server::*; impl Greeter for S")]
#[case::by_attribute("use api::Greeter; #[tonic::async_trait] impl Greeter for S")]
#[case::checked_in(
    "mod greeter_server { pub trait Greeter {} } impl greeter_server::Greeter for S"
)]
fn a_service_is_known_by_its_trait(#[case] header: &str) {
    let source = format!("{header} {{ async fn hello(&self, request: R) {{}} }}");
    assert_surfaces(&[("src/lib.rs", &source)], &["grpc:Greeter.hello"]);
}

#[rstest]
#[case::versions_on_one_type(
    &[("pb::v1::", "S"), ("pb::v2::", "S")],
    &["grpc:v1.Greeter.hello", "grpc:v2.Greeter.hello"]
)]
#[case::packages_of_one_version(
    &[("shop::v1::", "A"), ("bank::v1::", "B")],
    &["grpc:shop.v1.Greeter.hello", "grpc:bank.v1.Greeter.hello"]
)]
#[case::two_servers(
    &[("pb::", "A"), ("pb::", "B")],
    &["grpc:Greeter.hello in demo::<A as Greeter>", "grpc:Greeter.hello in demo::<B as Greeter>"]
)]
#[case::twins(&[("pb::", "S"), ("pb::", "S")], &["grpc:Greeter.hello"; 2])]
fn services_of_one_name_are_told_apart(#[case] impls: &[(&str, &str)], #[case] expected: &[&str]) {
    let block = |(path, ty): &(&str, &str)| {
        format!(
            "impl {path}greeter_server::Greeter for {ty} {{ async fn hello(&self, r: R) {{}} }}"
        )
    };
    let mock = format!("#[cfg(test)] {}", block(&("other::", "Mock")));
    let source: String = impls.iter().map(block).chain([mock]).collect();
    assert_surfaces(&[("src/lib.rs", &source)], expected);
}

#[test]
fn a_tool_has_one_key_whichever_packages_are_chosen() {
    let package =
        |name| format!("[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\nrmcp = '3'");
    let server = "impl S { #[tool] fn search(&self) {} }";
    let mut scanned = Scanned::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']"),
        ("a/Cargo.toml", &package("a")),
        (
            "a/src/lib.rs",
            &format!("{server} impl S {{ #[tool] fn count(&self) {{}} }}"),
        ),
        ("b/Cargo.toml", &package("b")),
        ("b/src/lib.rs", server),
    ]);
    let only_a = Selection {
        packages: vec!["a".to_owned()],
        other_packages: vec!["b".to_owned()],
        ..Selection::default()
    };
    let all = [
        "mcp_tool:count",
        "mcp_tool:search in a::S",
        "mcp_tool:search in b::S",
    ];
    assert_eq!(
        listed(&scanned.sources.surfaces(&only_a).unwrap()),
        all[..2]
    );
    assert_eq!(listed(&scanned.inventory()), all);
}

#[test]
fn a_tool_of_another_library_is_a_function() {
    assert_surfaces(
        &[("src/lib.rs", "#[tool] fn search() {}")],
        &["demo::search"],
    );
}

#[test]
fn a_server_that_calls_its_tools_by_hand_is_reported() {
    let inventory = Scanned::new(&[
        (
            "Cargo.toml",
            &manifest("2024", "[dependencies]\nrmcp = '3'"),
        ),
        (
            "src/lib.rs",
            "impl rmcp::ServerHandler for S {\nasync fn call_tool(&self) {} }",
        ),
    ])
    .inventory();
    assert!(inventory.notes[0].starts_with("src/lib.rs:2: an MCP server adds tools"));
}
