//! How this process was started.

use std::env;

use utfallsrum_core::record::{Attempt, ROLLUP_VARIABLE};

/// libtest's options that take their value in the next argument.
const TAKE_A_VALUE: [&str; 6] = [
    "--color",
    "--format",
    "--logfile",
    "--shuffle-seed",
    "--test-threads",
    "-Z",
];

/// libtest's options that leave tests out.
const FILTERS: [&str; 4] = ["--bench", "--exclude-should-panic", "--ignored", "--skip"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Invocation {
    /// It runs no test, as under `--list`.
    Listing,
    Filtered,
    Whole,
}

impl Invocation {
    pub(super) fn read() -> Self {
        let mut invocation = Self::Whole;
        let mut arguments = env::args_os().skip(1);
        while let Some(argument) = arguments.next() {
            let argument = argument.to_string_lossy();
            let option = argument.split('=').next().unwrap_or_default();
            if matches!(option, "--list" | "--help" | "-h") {
                return Self::Listing;
            } else if TAKE_A_VALUE.contains(&&*argument) {
                arguments.next();
            } else if FILTERS.contains(&option) || !option.starts_with('-') {
                invocation = Self::Filtered;
            }
        }
        invocation
    }

    pub(super) fn shows_rollup(self) -> bool {
        self != Self::Listing
            && env::var_os(ROLLUP_VARIABLE).is_none_or(|value| value != "0")
            && env::var_os("NEXTEST").is_none()
            && !is_doctest()
    }
}

/// rustdoc gives every doctest binary this name, merged or not.
fn is_doctest() -> bool {
    env::current_exe().is_ok_and(|exe| exe.file_stem().is_some_and(|name| name == "rust_out"))
}

pub(super) fn nextest_attempt() -> Option<Attempt> {
    Attempt::from_variables(|name| env::var(name).ok())
}
