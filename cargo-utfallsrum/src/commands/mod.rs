//! One module per command. Each returns its report and prints nothing on stdout.

pub mod explain;
mod failures;
pub mod gate;
pub mod history;
pub mod report;
mod rules;
mod run;
pub mod stored;
pub mod test;
