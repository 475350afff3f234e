//! The tests of `utfallsrum-core`. They are one binary, so that a change costs one link.

mod boundary;
mod collect;
#[cfg(feature = "gate")]
mod gate;
#[cfg(feature = "gate")]
mod history;
mod model;
mod notation;
mod number;
mod number_line;
#[cfg(feature = "serde")]
mod record;
mod rollup;
mod space;
mod spaces;
mod spec;
mod support;
