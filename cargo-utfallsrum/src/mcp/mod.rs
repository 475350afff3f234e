//! `cargo utfallsrum mcp`: the gate and the outcome spaces as tools, served over stdio.

mod call;
mod entry;
mod page;
mod tools;

use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use rmcp::ServiceExt;

use crate::args::ManifestArgs;
use crate::warehouse::StoreArgs;
use crate::{Console, Stdout};
use call::Calls;
use tools::Server;

/// How often to look whether a signal has come.
const SIGNAL_TICK: Duration = Duration::from_millis(100);

/// The arguments of `mcp`.
#[derive(Clone, Debug, Args)]
pub struct McpArgs {
    /// Which workspace.
    #[command(flatten)]
    pub manifest: ManifestArgs,
    /// Which warehouse, if any.
    #[command(flatten)]
    pub store: StoreArgs,
}

/// Serves until the client closes stdin or a signal comes, and then ends the calls under way.
pub fn serve(args: McpArgs) -> Result<()> {
    let console = Console::terminal(Stdout::Reserved);
    console.cancel_on_signals()?;
    let calls = Calls::default();
    let server = Server::new(args, calls.clone());

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let ended = runtime.block_on(async {
        let ended = tokio::select! {
            ended = session(server) => ended,
            cancelled = signal(&console) => cancelled,
        };
        calls.end_all().await;
        ended
    });
    // Don't wait for tokio's blocking read of stdin, which may never return.
    runtime.shutdown_background();
    ended
}

async fn session(server: Server) -> Result<()> {
    let service = server.serve(rmcp::transport::stdio()).await;
    let service = service.context("no MCP client opened a session on stdin")?;
    service.waiting().await?;
    Ok(())
}

/// Fails once a signal has cancelled the console.
async fn signal(console: &Console) -> Result<()> {
    loop {
        console.check_cancelled()?;
        tokio::time::sleep(SIGNAL_TICK).await;
    }
}
