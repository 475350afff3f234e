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

        let mut progress = Progress::new(context);
        progress.report(None).await;
        loop {
            let status = tokio::select! {
                biased;
                () = context.ct.cancelled() => break,
                _ = server.wait_for(|is_ending| *is_ending) => break,
                Some(status) = statuses.recv() => Some(status),
                result = &mut work => return result?,
                () = tokio::time::sleep(HEARTBEAT) => None,
            };
            progress.report(status).await;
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

struct Progress<'a> {
    context: &'a RequestContext<RoleServer>,
    start: Instant,
    status: String,
    reports: u32,
}

impl<'a> Progress<'a> {
    fn new(context: &'a RequestContext<RoleServer>) -> Self {
        Self {
            context,
            start: Instant::now(),
            status: "Starting".to_owned(),
            reports: 0,
        }
    }

    /// Sends a new status, or the last one again, if the client asked for progress.
    async fn report(&mut self, status: Option<String>) {
        let Some(token) = self.context.meta.get_progress_token() else {
            return;
        };
        if let Some(status) = status {
            self.status = status;
        }
        self.reports += 1;
        let message = format!("{} ({} s)", self.status, self.start.elapsed().as_secs());
        let report = ProgressNotificationParam::new(token, self.reports.into());
        // A client that has stopped reading must not hold up cancellation.
        let send = (self.context.peer).notify_progress(report.with_message(message));
        let _ = tokio::time::timeout(HEARTBEAT, send).await;
    }
}
