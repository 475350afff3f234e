//! What one run of the program costs.

use std::process::{Command, Stdio};
use std::time::Instant;

const ROUNDS: usize = 7;

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub megabytes: f64,
}

impl Cost {
    /// The median by CPU time of several rounds, each of which must exit with `code`.
    ///
    /// A child's peak memory starts at its parent's, so the caller must stay small.
    pub fn of(mut command: impl FnMut() -> Command, code: i32) -> Self {
        let mut costs: Vec<Self> = (0..ROUNDS).map(|_| once(command(), code)).collect();
        costs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
        costs[ROUNDS / 2]
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            wall,
            cpu,
            megabytes,
        } = self;
        write!(
            f,
            "{cpu:.3} s of CPU, {wall:.3} s on the clock, {megabytes:.1} MB"
        )
    }
}

#[expect(clippy::zombie_processes, reason = "wait4 waits, and tells the cost")]
fn once(mut command: Command, code: i32) -> Cost {
    let started = Instant::now();
    let child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut status = -1;
    // SAFETY: `rusage` is plain numbers, and both pointers are valid for the call.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    assert!(libc::WIFEXITED(status));
    assert_eq!(libc::WEXITSTATUS(status), code);
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Cost {
        wall: started.elapsed().as_secs_f64(),
        cpu: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        megabytes: (usage.ru_maxrss * unit) as f64 / 1e6,
    }
}
