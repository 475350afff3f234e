//! The keeper: a second copy of this program, which stands between the subcommand and cargo.
//!
//! A process that is killed cannot clean up, so the keeper watches the subcommand and ends cargo's
//! descendants for it. A process group would not do. Cargo must stay in the terminal's group to get
//! its input and Ctrl-Z, and nextest puts each test in a group of its own.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::{ExitStatusExt, parent_id};
use std::process::{self, Child, Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, setpgid, wait};
use signal_hook::consts::SIGTERM;

use super::{Leftovers, TICK, end_like};

/// The first argument of a keeper.
pub(crate) const KEEPER_FLAG: &str = "--utfallsrum-keeper";

/// How long processes have to end after `SIGTERM`, and then again after `SIGKILL`.
const GRACE: Duration = Duration::from_secs(3);

pub(super) fn command(program: &OsStr, leftovers: Leftovers) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    let ends_leftovers = (leftovers == Leftovers::End).to_string();
    command.args([KEEPER_FLAG, &process::id().to_string(), &ends_leftovers]);
    command.arg(program);
    Ok(command)
}

/// Tells a keeper to end all of its descendants.
pub(super) fn terminate(keeper: &Child) -> io::Result<()> {
    Ok(kill_process(Pid::from_child(keeper), Signal::TERM)?)
}

/// The keeper's `main`. `arguments` are those after [`KEEPER_FLAG`].
pub(crate) fn keep(arguments: &[OsString]) -> Result<ExitCode> {
    let [parent, ends_leftovers, program, arguments @ ..] = arguments else {
        bail!("{KEEPER_FLAG} is for this program's own use");
    };
    let is_abandoned = || *parent != *parent_id().to_string();
    let is_cancelled = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGTERM, is_cancelled.clone())?;
    // A descendant whose parent ends, such as a daemon, becomes our child and not that of `init`.
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(getpid()))?;
    let child = (Command::new(program).args(arguments).spawn())
        .with_context(|| format!("cannot start {}", program.display()))?;
    // Leave the subcommand's process group, to survive a signal that kills all of it.
    setpgid(None, None)?;

    let mut children = Children {
        first: Pid::from_child(&child),
        status: None,
    };
    while children.reap()
        && children.status.is_none()
        && !is_abandoned()
        && !is_cancelled.load(Ordering::Relaxed)
    {
        thread::sleep(TICK);
    }
    if children.status.is_none() || ends_leftovers == "true" {
        children.end_all(is_abandoned);
    }
    Ok(children.status.map_or(ExitCode::FAILURE, end_like))
}

/// The command that the keeper started, and the orphans that it has adopted.
struct Children {
    first: Pid,
    /// How the command ended, once it has.
    status: Option<ExitStatus>,
}

impl Children {
    /// Collects the children that have ended, and says whether any is left.
    fn reap(&mut self) -> bool {
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.first => {
                    self.status = Some(ExitStatus::from_raw(status.as_raw()));
                }
                Ok(Some(_)) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }

    /// Once the subcommand is gone there is no grace: its lock is free, and another run may start.
    fn end_all(&mut self, is_abandoned: impl Fn() -> bool) {
        let start = Instant::now();
        if self.reap() {
            signal_descendants(Signal::TERM);
        }
        // We may lack the right to kill some, such as a child of `sudo`.
        while self.reap() && start.elapsed() < 2 * GRACE {
            if is_abandoned() || start.elapsed() > GRACE {
                signal_descendants(Signal::KILL);
            }
            thread::sleep(TICK);
        }
    }
}

fn signal_descendants(signal: Signal) {
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    for (process, parent) in processes() {
        children.entry(parent).or_default().push(process);
    }
    let mut parents = vec![getpid()];
    while let Some(parent) = parents.pop() {
        for child in children.remove(&parent).unwrap_or_default() {
            let _ = kill_process(child, signal);
            parents.push(child);
        }
    }
}

/// Each process of the system, with its parent.
fn processes() -> Vec<(Pid, Pid)> {
    let pid = |text: &str| Pid::from_raw(text.trim().parse().ok()?);
    if cfg!(target_os = "linux") {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let read = |entry: std::fs::DirEntry| {
            let process = pid(entry.file_name().to_str()?)?;
            // The file reads `PID (NAME) STATE PARENT ...`, and the name may hold any bytes.
            let stat = std::fs::read(entry.path().join("stat")).ok()?;
            let fields = stat.rsplit(|byte| *byte == b')').next()?;
            Some((
                process,
                pid(str::from_utf8(fields).ok()?.split(' ').nth(2)?)?,
            ))
        };
        entries.filter_map(read).collect()
    } else {
        let ps = Command::new("ps").args(["-Ao", "pid=,ppid="]).output();
        let table = ps.map(|ps| ps.stdout).unwrap_or_default();
        let read = |line: &str| {
            let (process, parent) = line.trim().split_once(' ')?;
            pid(process).zip(pid(parent))
        };
        (String::from_utf8_lossy(&table).lines().filter_map(read)).collect()
    }
}
