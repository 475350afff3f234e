//! Tells which sources a run tested, and whether a checkout still has them.
//!
//! The fingerprint covers the files that can be listed without a build. A run also notes every other
//! file that its build read, and is of a checkout only if those are unchanged too.

mod checkout;
mod contents;
mod listing;
mod names;
mod own;
mod reuse;
mod units;
mod watch;

use anyhow::Result;

use crate::Workspace;
use crate::cargo::RunArgs;
use crate::folder::Fingerprint;
pub(crate) use checkout::{Checkout, Sources};
pub(crate) use listing::commit;
pub(crate) use watch::Watch;

/// The fingerprint of the workspace as it is now.
pub fn fingerprint(workspace: &Workspace) -> Result<Fingerprint> {
    let sources = Checkout::new(workspace, &RunArgs::default())?.sources()?;
    Ok(sources.fingerprint())
}
