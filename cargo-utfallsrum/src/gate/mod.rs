//! Gathers what core's verdict takes: the allowlist, the facts of a run, and the base of `--base`.

mod allowlist;
mod base;
mod git;
mod run;

use jiff::Timestamp;
use jiff::tz::Offset;
use utfallsrum_core::gate::Date;

pub use allowlist::{AllowlistFile, Mended, Mending};
pub use base::BaseCommit;
pub use run::GateRun;

/// The day in UTC, by which entries expire.
pub(crate) fn today() -> Date {
    let now = Offset::UTC.to_datetime(Timestamp::now());
    Date {
        year: now.year(),
        month: now.month(),
        day: now.day(),
    }
}
