//! The three tools. Each fills in a command's arguments, calls the command, and returns its report.

use std::mem;
use std::path::Path;

use anyhow::{Context, Result};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{
    CallToolResult, ContentBlock, Implementation, JsonObject, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utfallsrum_core::gate::{GateReport, RunReport};

use super::McpArgs;
use super::call::Calls;
use super::entry::shortened;
use super::page::{self, MOST_OTHER, Paging};
use crate::cargo::RunArgs;
use crate::commands::explain;
use crate::commands::gate::{self, GateArgs, Gated};
use crate::commands::stored::NoStoredRun;
use crate::commands::test::{self, TestArgs};
use crate::report::{Judged, needs_work};
use crate::{Console, Exit};

/// What to test. With no arguments: the whole workspace, with its default features.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct Selection {
    /// Only these packages, as with `cargo test -p`.
    #[serde(default)]
    packages: Vec<String>,
    /// Features to turn on.
    #[serde(default)]
    features: Vec<String>,
    /// Turn on every feature.
    #[serde(default)]
    all_features: bool,
    /// Leave the default features off.
    #[serde(default)]
    no_default_features: bool,
    /// Run the tests with cargo-nextest.
    #[serde(default)]
    nextest: bool,
}

/// Whose outcome spaces to return, and what to test.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SpacesInput {
    /// A function's path, such as `demo::Stack::pop`, or its end, such as `pop`. Leave it out for all.
    function: Option<String>,
    #[serde(flatten)]
    selection: Selection,
    #[serde(flatten)]
    paging: Paging,
}

/// What to test, and which part of the verdict to return.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GateInput {
    /// Also return `rows`: every surface, the covered ones too.
    #[serde(default)]
    rows: bool,
    #[serde(flatten)]
    selection: Selection,
    #[serde(flatten)]
    paging: Paging,
}

impl From<Selection> for RunArgs {
    fn from(selection: Selection) -> Self {
        let mut args = Self::default();
        args.package = selection.packages;
        args.features = selection.features;
        args.all_features = selection.all_features;
        args.no_default_features = selection.no_default_features;
        args.nextest = selection.nextest;
        args
    }
}

#[derive(Clone)]
pub(super) struct Server {
    args: McpArgs,
    calls: Calls,
}

#[tool_router]
impl Server {
    pub fn new(args: McpArgs, calls: Calls) -> Self {
        Self { args, calls }
    }

    /// Says which functions and entry points no test covers, each with its place and why. It answers
    /// from the stored run of the sources as they are now, and runs the tests only if there is none.
    #[tool(
        output_schema = page::schema::<GateReport>(),
        annotations(title = "Test coverage", destructive_hint = false)
    )]
    async fn test_coverage(
        &self,
        Parameters(input): Parameters<GateInput>,
        context: RequestContext<RoleServer>,
    ) -> CallToolResult {
        let args = self.gate_args(&input);
        let command = move |console: &Console| {
            let gated = gate_unless_stored(&args, console)?;
            verdict(&gated, &input, !gated.errors.is_empty())
        };
        answer(self.calls.run(&context, command).await)
    }

    /// Runs all the tests and the release gate. A red gate is an error that names the first gaps.
    #[tool(
        output_schema = page::schema::<GateReport>(),
        annotations(title = "Release gate", destructive_hint = false)
    )]
    async fn release_gate_coverage(
        &self,
        Parameters(input): Parameters<GateInput>,
        context: RequestContext<RoleServer>,
    ) -> CallToolResult {
        let args = self.gate_args(&input);
        let command = move |console: &Console| {
            let gated = match input.paging.cursor {
                Some(_) => gate_unless_stored(&args, console)?,
                None => gate::run(&args, console)?,
            };
            verdict(&gated, &input, gated.exit() != Exit::Green)
        };
        answer(self.calls.run(&context, command).await)
    }

    /// Lists the outcome classes of one function or of all, with their contracts, which are still
    /// unswept, the branches of its code that no hit took, and the borders not tried.
    /// Spaces that need work come first. It runs the tests if the sources have changed.
    #[tool(
        output_schema = page::schema::<RunReport>(),
        annotations(title = "Outcome spaces", destructive_hint = false)
    )]
    async fn outcome_spaces(
        &self,
        Parameters(input): Parameters<SpacesInput>,
        context: RequestContext<RoleServer>,
    ) -> CallToolResult {
        let args = TestArgs {
            manifest: self.args.manifest.clone(),
            run: input.selection.into(),
            ..TestArgs::default()
        };
        let command = move |console: &Console| {
            let mut report = test::run_unless_stored(&args, console)?;
            if let Some(function) = &input.function {
                explain::keep_only(function, &mut report)?;
            }
            (report.spaces).sort_by_key(|it| {
                (
                    it.summary.complete,
                    !it.has_open_branches(),
                    !needs_work(it),
                )
            });
            Ok(CallToolResult::structured(
                input.paging.cut(fields(&report)?)?,
            ))
        };
        answer(self.calls.run(&context, command).await)
    }

    fn gate_args(&self, input: &GateInput) -> GateArgs {
        GateArgs {
            manifest: self.args.manifest.clone(),
            store: self.args.store.clone(),
            run: input.selection.clone().into(),
            ..GateArgs::default()
        }
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("utfallsrum", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.md").replace("$ADD", &add_command()))
    }
}

/// The command that adds the version of the test crate that belongs to this program: from the
/// checkout that the program was built in, or else from the registry.
fn add_command() -> String {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
    match checkout.filter(|it| it.join("utfallsrum-core/Cargo.toml").exists()) {
        Some(checkout) => format!("cargo add --dev utfallsrum --path {checkout:?}"),
        None => format!("cargo add --dev utfallsrum@{}", env!("CARGO_PKG_VERSION")),
    }
}

fn gate_unless_stored(args: &GateArgs, console: &Console) -> Result<Gated> {
    let stored = GateArgs {
        no_run: true,
        ..args.clone()
    };
    match gate::run(&stored, console) {
        Err(error) if error.is::<NoStoredRun>() => gate::run(args, console),
        result => result,
    }
}

/// Returns an error as a tool result and not as a protocol error, so that the model sees its cause.
fn answer(result: Result<CallToolResult>) -> CallToolResult {
    result.unwrap_or_else(|error| {
        CallToolResult::error(vec![ContentBlock::text(message(
            format!("{error:#}"),
            8 * MOST_OTHER,
        ))])
    })
}

/// The start of a text, which takes at most this many bytes on the wire.
fn message(text: String, most: usize) -> String {
    // An entry's size counts it twice, and a message is sent once.
    let text = shortened(text.into(), 2 * most);
    text.as_str().unwrap_or_default().to_owned()
}

fn fields(report: &impl Serialize) -> Result<JsonObject> {
    let mut json = serde_json::to_value(report)?;
    let fields = json.as_object_mut().context("a report is not an object")?;
    Ok(mem::take(fields))
}

/// A result that holds a page of the JSON of `gate`. If `is_error`, its text first says why.
fn verdict(gated: &Gated, input: &GateInput, is_error: bool) -> Result<CallToolResult> {
    let mut report = gated.view.report.clone();
    if !input.rows {
        // There is a row for every surface, so turning them into JSON would be most of the work.
        report.rows.clear();
    }
    (report.untaken_branches).sort_by_key(|branch| branch.excuse.is_some());
    let mut report = fields(&report)?;
    report.retain(|name, _| input.rows || name != "rows");
    let page = input.paging.cut(report)?;
    let json = page.to_string();
    let mut result = CallToolResult::structured(page);
    if is_error {
        let (verdict, summary) = (gated.view.headline().1, gated.view.summary());
        let mut text = format!("gate result: {verdict}. {summary}");
        text.extend(gated.errors.iter().map(|error| format!("\nerror: {error}")));
        result.content = vec![ContentBlock::text(message(text, MOST_OTHER) + "\n" + &json)];
        result.is_error = Some(true);
    }
    Ok(result)
}
