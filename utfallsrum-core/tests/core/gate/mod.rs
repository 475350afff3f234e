//! The gate's verdict.

mod excuses;
mod keys;
mod properties;
mod runs;
mod support;
mod surfaces;
