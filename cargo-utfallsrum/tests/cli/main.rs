//! Runs the program on small projects, as a user would.

pub mod support;
mod usage;
