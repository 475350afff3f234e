//! Gives the programs that a test starts profiles of their own, so that its hits can own them.

use std::path::PathBuf;
use std::{env, process};

/// How often one test may begin a new turn. A property test would otherwise begin thousands.
const MOST_TURNS: u64 = 1_000;

/// The time of a process is divided into turns. A new one begins with each test, and after each hit
/// that checked no call. The name of a child's profile says in whose turn it was started.
pub(crate) struct Children {
    /// The folder of this process's profile.
    pub(crate) folder: PathBuf,
    /// Tells this process from the others of the run, even one that had the same id.
    pub(crate) process: String,
    pub(crate) turn: u64,
}

impl Children {
    pub(crate) fn new(folder: PathBuf) -> Self {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        let process = format!("{}x{:x}", process::id(), now.as_nanos());
        let children = Self {
            folder,
            process,
            turn: 0,
        };
        children.announce();
        children
    }

    /// `first_turn` is that of the running test.
    pub(crate) fn next_turn(&mut self, first_turn: u64) {
        if self.turn - first_turn < MOST_TURNS {
            self.turn += 1;
            self.announce();
        }
    }

    fn announce(&self) {
        let name = format!("child-{}-{}-%m%c.profraw", self.process, self.turn);
        // SAFETY: Rust's own readers of the environment take the same lock. After the first time,
        // when no other thread exists, the C library only replaces one pointer.
        unsafe { env::set_var("LLVM_PROFILE_FILE", self.folder.join(name)) };
    }
}
