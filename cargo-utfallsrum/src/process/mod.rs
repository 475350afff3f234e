//! Starts child processes, follows their output, and makes sure that they end when we do.

#[cfg(unix)]
mod keeper;

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::Console;
#[cfg(unix)]
pub(crate) use keeper::{KEEPER_FLAG, keep};

/// How often to look whether a child has ended, or must.
const TICK: Duration = Duration::from_millis(10);

/// We write this to a child's pipe once the child has ended. Waiting for the end of the file would
/// not do: a server that a test left running may hold the pipe open for ever.
const END_OF_OUTPUT: &[u8] = b"\0\xff end of output, says utfallsrum \xff\0";

/// No less than a pipe holds, so that each read empties the pipe and none splits `END_OF_OUTPUT`.
const BUFFER: usize = 1 << 20;

/// Which of a child's streams to read. The other is left to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Streams {
    Stdout,
    /// Stdout and stderr, in the order in which they were written.
    Both,
}

impl Streams {
    /// The streams to read for `console` to relay. Where the user sees both as one, what is written
    /// to stderr must not overtake what we relay.
    pub(crate) fn relayed_by(console: &Console) -> Self {
        match console.relays_to_stderr() {
            true => Self::Both,
            false => Self::Stdout,
        }
    }
}

/// What becomes of the processes that a command leaves running when it ends by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leftovers {
    /// They live on, as the server of a compiler cache should.
    Spare,
    /// They are ended.
    End,
}

/// A command that, with all its descendants, does not outlive this process. That takes Unix.
pub(crate) fn kept(program: &OsStr, leftovers: Leftovers) -> Result<Command> {
    #[cfg(unix)]
    return keeper::command(program, leftovers);
    #[cfg(not(unix))]
    {
        let _ = leftovers;
        Ok(Command::new(program))
    }
}

/// Runs a command until it ends or the console is cancelled, and hands its output to `read`.
pub(crate) fn run(
    mut command: Command,
    streams: Streams,
    console: &Console,
    read: impl FnMut(&[u8]),
) -> Result<ExitStatus> {
    console.check_cancelled()?;
    if console.is_detached() {
        command.stdin(Stdio::null());
    }
    let wait = |child: &mut Child| {
        while child.try_wait()?.is_none() {
            if console.check_cancelled().is_err() {
                terminate(child)?;
                break;
            }
            thread::sleep(TICK);
        }
        child.wait()
    };
    let status = follow(command, streams, wait, read)?;
    console.check_cancelled()?;
    Ok(status)
}

/// Starts a command, and hands its output to `read` as it comes, until `wait` returns.
pub(crate) fn follow(
    mut command: Command,
    streams: Streams,
    wait: impl FnOnce(&mut Child) -> io::Result<ExitStatus> + Send,
    mut read: impl FnMut(&[u8]),
) -> Result<ExitStatus> {
    let (mut reader, mut writer) = io::pipe()?;
    if streams == Streams::Both {
        command.stderr(writer.try_clone()?);
    }
    let mut child = (command.stdout(writer.try_clone()?).spawn())
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    drop(command);
    thread::scope(|scope| {
        let waiter = scope.spawn(move || {
            let status = wait(&mut child);
            writer.write_all(END_OF_OUTPUT).and(status)
        });
        let mut buffer = vec![0; BUFFER];
        while let length @ 1.. = reader.read(&mut buffer)? {
            let end = memchr::memmem::find(&buffer[..length], END_OF_OUTPUT);
            read(&buffer[..end.unwrap_or(length)]);
            if end.is_some() {
                break;
            }
        }
        Ok(waiter.join().expect("waiting does not panic")?)
    })
}

fn terminate(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    return keeper::terminate(child);
    #[cfg(not(unix))]
    return child.kill();
}

/// Ends this process as a child ended. Cargo, nextest and rustdoc tell a crash from a failure, so
/// the child's signal becomes ours.
pub(crate) fn end_like(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.map_or(ExitCode::FAILURE, ExitCode::from)
}
