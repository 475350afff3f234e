//! Reads a workspace's sources for `cargo utfallsrum`: which surfaces they have, and which function
//! the path of an outcome space names. That subcommand is the stable interface, not this crate.
//!
//! [`Sources`] answers both questions, in stages that each use only the earlier ones:
//!
//! | Module | Makes |
//! |---|---|
//! | `outline` | Plain data from the syntax of one file |
//! | `tree` | Crates, scopes and functions from the outlines, and when each is compiled |
//! | `resolve` | The definition that a path names in a scope |
//! | `discover` | The [`Surface`]s, with one module for each kind |
//!
//! Apart from those, [`branches()`] lists the branches of one function.
//!
//! No macro is expanded. What was compiled comes from the build, as a [`Configuration`].

mod branches;
mod cfg;
mod command_line;
mod configuration;
mod discover;
mod lists;
mod outline;
mod parallel;
mod resolve;
mod selection;
mod sources;
mod surface;
mod tree;

use lists::distinct;

pub use branches::{Branch, branches};
pub use command_line::{CommandLine, Selected};
pub use configuration::{Configuration, ReleaseProfile};
pub use parallel::in_parallel;
pub use resolve::Unresolved;
pub use selection::{EnumSurface, Selection};
pub use sources::Sources;
pub use surface::{
    Arm, CommandCode, FunctionSpans, Inventory, Origin, Position, Presence, Span, Surface, Witness,
};
