//! The format of a run's folder, which `docs/records.md` describes. Every stage reads or writes
//! such a folder, so this module depends on none of them.

mod claim;
mod files;
mod reader;
mod run_file;
mod scope;

pub(crate) use claim::{Claimed, lock};
pub(crate) use files::{MARKER, entries, is_declarations, is_record, open_records, parse};
pub use files::{Measured, NAMES, RUN, SURFACES, read, write};
pub use run_file::{Digests, Fingerprint, RunFile, Runner, Shard, ShardKind};
pub use scope::{Features, Scope};
