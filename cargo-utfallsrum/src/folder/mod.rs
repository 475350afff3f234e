//! The format of a run's folder, which `docs/records.md` describes. Every stage reads or writes
//! such a folder, so this module depends on none of them.

mod branches;
mod claim;
mod files;
mod reader;
mod rules;
mod run_file;
mod scope;

pub use branches::{MeasuredFunction, MeasuredSpace, RunBranches, SpaceOfRun, Taken};
pub(crate) use claim::{Claimed, lock};
pub use files::{BRANCHES, Measured, NAMES, RUN, SURFACES, read, write};
pub(crate) use files::{MARKER, entries, is_declarations, is_record, open_records, parse};
pub use rules::BranchRules;
pub use run_file::{Digests, Fingerprint, RunFile, Runner, Shard, ShardKind};
pub use scope::{Features, Scope};
