//! Appends rows to the tables and scans them. A row is any struct whose serde fields are named
//! after the columns.

mod arrow;
mod dated;
mod layout;
mod read;
mod write;

pub(crate) use dated::dated_append;
pub(crate) use layout::{LAYOUTS, Layout, NAME, RUNS, SURFACE_COVERAGE, TEST_RESULTS, namespace};
pub(crate) use read::{equals, load, manifests, newest, scan, since, stored_at};
pub(crate) use write::{commit, delete_all, write_rows};
