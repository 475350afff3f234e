//! The monitor: this program as cargo's *runner*, around each test process.
//!
//! Cargo and nextest go by exit statuses alone, so to them a binary has passed if a test called
//! `process::exit(0)` half-way. The monitor reads the process's output too, and tells the subcommand
//! what it saw. The user's own runner, if there is one, runs inside the monitor.

mod binary;
mod install;
mod play;
mod protocol;
mod session;
mod source;

pub(crate) use play::monitor;
pub(crate) use protocol::MONITOR_FLAG;
pub(super) use protocol::Start;
pub(super) use session::Session;
