//! The meter: a small library that notes which coverage counters count during each hit.
//!
//! It is no module of the subcommand. The stand-in compiles these files, optimised, into a crate of
//! their own, and tells the macros to call it. So plain `cargo test` neither builds nor runs any of it.
//!
//! The expansion of a hit makes one [`Hit`], and one [`Call`] around each call that it checks. The
//! shim calls `process` when `main` starts, when a thread starts and when a panic unwinds.

mod children;
mod counters;
mod hit;
mod process;
mod sample;
mod state;
mod test;
mod uncounted;

pub use hit::{Call, Hit, HitId, Polling, Running};
pub use uncounted::uncounted;
