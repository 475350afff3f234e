//! The three tools. Each fills in a command's arguments, calls the command, and returns its report.

use anyhow::Result;
use rmcp::handler::server::common::schema_for_output;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use utfallsrum_core::gate::{GateReport, RunReport};

use super::McpArgs;
use super::call::Calls;
use crate::cargo::RunArgs;
use crate::commands::explain;
use crate::commands::gate::{self, GateArgs, Gated};
use crate::commands::stored::NoStoredRun;
use crate::commands::test::{self, TestArgs};
use crate::report::{Format, Render};
use crate::{Console, Exit};

/// What to test. With no arguments: the whole workspace, with its default features.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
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
        output_schema = schema_for_output::<GateReport>(),
        annotations(title = "Test coverage", destructive_hint = false)
    )]
    async fn test_coverage(
        &self,
        Parameters(selection): Parameters<Selection>,
        context: RequestContext<RoleServer>,
    ) -> CallToolResult {
        let args = self.gate_args(selection);
        let command = move |console: &Console| {
            let stored = GateArgs {
                no_run: true,
                ..args.clone()
            };
            let gated = match gate::run(&stored, console) {
                Err(error) if error.is::<NoStoredRun>() => gate::run(&args, console)?,
                result => result?,
            };
            verdict(&gated, !gated.errors.is_empty())
        };
        answer(self.calls.run(&context, command).await)
    }

    /// Runs all the tests and the release gate. A red gate is an error that names each gap.
    #[tool(
        output_schema = schema_for_output::<GateReport>(),
        annotations(title = "Release gate", destructive_hint = false)
    )]
    async fn release_gate_coverage(
        &self,
        Parameters(selection): Parameters<Selection>,
        context: RequestContext<RoleServer>,
    ) -> CallToolResult {
        let args = self.gate_args(selection);
        let command = move |console: &Console| {
            let gated = gate::run(&args, console)?;
            verdict(&gated, gated.exit() != Exit::Green)
        };
        answer(self.calls.run(&context, command).await)
    }

    /// Lists the outcome classes of one function or of all, with their contracts, which are still
    /// unswept, the branches of its code that no hit took, and the boundary values not tried.
    /// It runs the tests if the sources have changed.
    #[tool(
        output_schema = schema_for_output::<RunReport>(),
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
            Ok(CallToolResult::structured(serde_json::to_value(report)?))
        };
        answer(self.calls.run(&context, command).await)
    }

    fn gate_args(&self, selection: Selection) -> GateArgs {
        GateArgs {
            manifest: self.args.manifest.clone(),
            store: self.args.store.clone(),
            run: selection.into(),
            ..GateArgs::default()
        }
    }
}

#[tool_handler(
    name = "utfallsrum",
    instructions = "Ask test_coverage what is still uncovered, and outcome_spaces which classes \
                    of a function no test has swept. Call release_gate_coverage before a release."
)]
impl ServerHandler for Server {}

/// Returns an error as a tool result and not as a protocol error, so that the model sees its cause.
fn answer(result: Result<CallToolResult>) -> CallToolResult {
    result.unwrap_or_else(|error| {
        CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))])
    })
}

/// A result that holds the JSON of `gate`. If `is_error`, its text is what `gate` prints.
fn verdict(gated: &Gated, is_error: bool) -> Result<CallToolResult> {
    let mut result = CallToolResult::structured(serde_json::to_value(&gated.view.report)?);
    if is_error {
        let mut text = anstream::adapter::strip_str(&gated.view.render(Format::Text)?).to_string();
        text.extend(gated.errors.iter().map(|error| format!("error: {error}\n")));
        result.content = vec![ContentBlock::text(text)];
        result.is_error = Some(true);
    }
    Ok(result)
}
