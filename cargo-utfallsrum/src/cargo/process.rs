//! Runs a child process that can be cancelled.

use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::Console;

/// How often to look whether the child has ended, or must.
const TICK: Duration = Duration::from_millis(10);

/// How long to wait for stdout to close after the child has ended. A server that a test left
/// running may hold it open for ever.
const LINGER: Duration = Duration::from_millis(500);

/// How long a cancelled child has to end its tests.
const GRACE: Duration = Duration::from_secs(5);

/// Which of a child's streams to read. The other is left to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Streams {
    Stdout,
    /// Stdout and stderr, in the order in which they were written.
    Both,
}

/// Runs a command to its end, and hands its output to `read` as it comes.
pub(super) fn run(
    mut command: Command,
    streams: Streams,
    console: &Console,
    mut read: impl FnMut(&[u8]),
) -> Result<ExitStatus> {
    console.check_cancelled()?;
    if console.is_detached() {
        platform::detach(command.stdin(Stdio::null()));
    }
    let (reader, writer) = io::pipe()?;
    if streams == Streams::Both {
        command.stderr(writer.try_clone()?);
    }
    let mut child = (command.stdout(writer).spawn())
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    // The command holds the writing end, which must close when the child's does.
    drop(command);
    let chunks = chunks_of(reader);

    let status = loop {
        if let Err(cancelled) = console.check_cancelled() {
            stop(&mut child, console);
            return Err(cancelled.into());
        }
        if let Some(status) = child.try_wait()? {
            break status;
        }
        match chunks.recv_timeout(TICK) {
            Ok(chunk) => read(&chunk),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(TICK),
        }
    };
    let deadline = Instant::now() + LINGER;
    let next = || (chunks.recv_timeout(deadline.checked_duration_since(Instant::now())?)).ok();
    read(&std::iter::from_fn(next).flatten().collect::<Vec<u8>>());
    console.check_cancelled()?;
    Ok(status)
}

fn chunks_of(mut pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(64);
    thread::spawn(move || {
        let mut buffer = [0; 1 << 14];
        while let Ok(length @ 1..) = pipe.read(&mut buffer)
            && sender.send(buffer[..length].to_vec()).is_ok()
        {}
    });
    receiver
}

fn stop(child: &mut Child, console: &Console) {
    platform::terminate(child, console.is_detached());
    let deadline = Instant::now() + GRACE;
    while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
        thread::sleep(TICK);
    }
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    /// A group of its own lets one signal reach cargo and its tests. At a terminal, Ctrl-C does.
    pub(super) fn detach(command: &mut Command) {
        command.process_group(0);
    }

    pub(super) fn terminate(child: &mut Child, is_detached: bool) {
        let _ = match is_detached {
            true => kill_process_group(Pid::from_child(child), Signal::TERM),
            false => kill_process(Pid::from_child(child), Signal::TERM),
        };
    }
}

#[cfg(not(unix))]
mod platform {
    use std::process::{Child, Command};

    pub(super) fn detach(_: &mut Command) {}

    pub(super) fn terminate(child: &mut Child, _: bool) {
        let _ = child.kill();
    }
}
