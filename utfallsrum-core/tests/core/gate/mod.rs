//! The gate's verdict.

mod branches;
mod excuses;
mod keys;
mod patterns;
mod properties;
mod runs;
mod support;
mod surfaces;
