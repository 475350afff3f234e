//! Runs a command for a tool call: on a thread of its own, with progress and cancellation.

use std::time::{Duration, Instant};

use anyhow::Result;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::{mpsc, watch};

use crate::Console;

/// The longest silence during a call. Progress keeps a client from giving up on a long build.
const HEARTBEAT: Duration = Duration::from_secs(2);

/// The calls under way. Each holds a receiver, on which it hears that the server is ending.
#[derive(Clone, Default)]
pub(super) struct Calls(watch::Sender<bool>);

impl Calls {
    /// Runs `command`. When it is cancelled, this still waits for it to end its processes.
    pub async fn run<T: Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        command: impl FnOnce(&Console) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut server = self.0.subscribe();
        let (sender, mut statuses) = mpsc::unbounded_channel();
        let console = Console::detached(move |status| drop(sender.send(status.to_owned())));
        let mut work = tokio::task::spawn_blocking({
            let console = console.clone();
            move || command(&console)
        });

        let (start, mut status) = (Instant::now(), "Starting".to_owned());
        for step in 1.. {
            let message = format!("{status} ({} s)", start.elapsed().as_secs());
            report_progress(context, step, message).await;
            tokio::select! {
                biased;
                () = context.ct.cancelled() => break,
                _ = server.wait_for(|is_ending| *is_ending) => break,
                Some(next) = statuses.recv() => status = next,
                result = &mut work => return result?,
                () = tokio::time::sleep(HEARTBEAT) => {}
            }
        }
        console.cancel();
        work.await?
    }

    /// Cancels every call, and waits for them.
    pub async fn end_all(&self) {
        self.0.send_replace(true);
        self.0.closed().await;
    }
}

/// Sends a progress notification, if the client asked for those.
async fn report_progress(context: &RequestContext<RoleServer>, step: u32, message: String) {
    if let Some(token) = context.meta.get_progress_token() {
        let report = ProgressNotificationParam::new(token, step.into()).with_message(message);
        // A client that has stopped reading must not hold up cancellation.
        let _ = tokio::time::timeout(HEARTBEAT, context.peer.notify_progress(report)).await;
    }
}
