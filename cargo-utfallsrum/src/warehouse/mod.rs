//! The commands' interface to the warehouse, which is the same with and without its feature.

#[cfg_attr(feature = "warehouse", path = "iceberg.rs")]
#[cfg_attr(not(feature = "warehouse"), path = "absent.rs")]
mod backend;

use clap::Args;

use crate::folder::Digests;
pub use backend::Warehouse;

/// Why there is no [`Warehouse`].
pub const LEFT_OUT: &str = "this cargo-utfallsrum was built without the feature `warehouse`";

/// What an earlier run tested.
#[derive(Clone, Debug)]
pub struct Tested {
    /// Its scope, as text.
    pub scope: String,
    /// The files in its fingerprint.
    pub sources: Digests,
    /// The other files that its build read.
    pub also_read: Digests,
}

/// Chooses the warehouse.
#[derive(Clone, Debug, Default, Args)]
pub struct WarehouseArgs {
    /// Where runs are stored: a folder, or the URL of an Iceberg REST catalog
    /// [default: the setting, or .utfallsrum/warehouse]
    #[arg(long, value_name = "PATH|URL")]
    pub warehouse: Option<String>,
}

/// Chooses the warehouse, or none.
#[derive(Clone, Debug, Default, Args)]
pub struct StoreArgs {
    /// Which warehouse.
    #[command(flatten)]
    pub warehouse: WarehouseArgs,
    /// Use no warehouse: the run is not stored
    #[arg(long, conflicts_with = "warehouse")]
    pub no_store: bool,
}
