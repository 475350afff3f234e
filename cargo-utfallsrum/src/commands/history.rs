//! `cargo utfallsrum history`.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, ensure};
use clap::Args;
use utfallsrum_core::gate::SurfaceKey;
use utfallsrum_core::history::History;

use crate::Console;
use crate::args::{ManifestArgs, OutputArgs};
use crate::report::Format;
use crate::warehouse::{LEFT_OUT, Warehouse, WarehouseArgs};

/// How many runs are shown unless `--limit` says otherwise.
pub const DEFAULT_LIMIT: NonZeroUsize = NonZeroUsize::new(20).unwrap();

/// The arguments of `history`.
#[derive(Clone, Debug, Args)]
pub struct HistoryArgs {
    /// Show this surface's score over time, such as function:demo::parse
    pub key: Option<SurfaceKey>,
    /// How many of the latest runs to show
    #[arg(short = 'n', long, value_name = "N", default_value_t = DEFAULT_LIMIT)]
    pub limit: NonZeroUsize,
    /// Which workspace.
    #[command(flatten)]
    pub manifest: ManifestArgs,
    /// Which warehouse.
    #[command(flatten)]
    pub warehouse: WarehouseArgs,
    /// Where the report goes.
    #[command(flatten)]
    pub output: OutputArgs,
}

/// Reads the workspace's latest stored runs.
pub fn run(args: &HistoryArgs, console: &Console) -> Result<History> {
    let workspace = args.manifest.workspace()?;
    let warehouse = Warehouse::choose(&args.warehouse, &workspace, console)?;
    let compares_each = args.output.format == Format::Html && args.key.is_none();
    let history = (warehouse.context(LEFT_OUT)?).history(
        args.key.as_ref(),
        args.limit.get(),
        compares_each,
    )?;
    if let Some(surface) = &history.surface {
        ensure!(
            !surface.points.is_empty(),
            "`{}` is not a surface in the latest runs of `{}` ({} read)",
            surface.key,
            history.workspace,
            history.runs.len()
        );
    }
    Ok(history)
}
