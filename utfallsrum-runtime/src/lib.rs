//! The part of `utfallsrum` that runs inside a test process: it checks and counts hits, prints the
//! roll-up and writes records.
//!
//! Tests depend on the `utfallsrum` crate. Apart from [`Emit`] and [`rows`], everything here serves
//! the code that its macros generate, and may change in any release.

#![expect(
    missing_docs,
    reason = "only generated code names the items of `private`"
)]

mod class_set;
mod emit;
mod hit;
mod namesake;
mod probe;
mod relation;
mod site;
mod sweep;
#[allow(dead_code, reason = "only `recording` reads the facts")]
mod tracked;
mod watch;

// Miri and wasm have neither linker sections nor exit hooks.
#[cfg_attr(
    any(not(feature = "recording"), miri, target_family = "wasm"),
    path = "not_recording.rs"
)]
mod recording;

pub use emit::{Emit, rows};

#[doc(hidden)]
pub mod private {
    pub use std::any::type_name;
    pub use std::option::Option::{None, Some};
    pub use std::result::Result::{Err, Ok};
    pub use std::{format_args, line, module_path, unreachable};

    pub use crate::hit::{Falls, Hit};
    pub use crate::probe::*;
    pub use crate::recording::exports::*;
    pub use crate::site::{Choice, Eligible, Site};
    pub use crate::sweep::{Fit, Hint, Sample, Spelling, Sweep};
}
