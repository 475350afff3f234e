//! Reads the sources: what is on the surface, and which function a space's path names.

mod configuration;
mod surface;

use std::fmt;

use anyhow::Result;
use cargo_metadata::Metadata;
use utfallsrum_core::record::Declaration;

pub use configuration::Configuration;
pub use surface::{
    Arm, FunctionSpans, Inventory, Origin, Position, Presence, Span, Surface, Witness,
};

/// The sources of a workspace. Each package is read once, when it is first needed.
#[derive(Debug)]
pub struct Sources {}

/// Which surfaces to list.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The names of the packages.
    pub packages: Vec<String>,
    /// Globs of files to leave out, relative to the workspace root.
    pub exclude: Vec<String>,
    /// The enums whose variants are surfaces.
    pub enums: Vec<EnumSurface>,
}

/// An enum whose variants, times the modes, are surfaces.
#[derive(Clone, Debug)]
pub struct EnumSurface {
    /// The kind of their keys.
    pub kind: String,
    /// The path of the enum, from the name of its crate.
    pub path: String,
    /// With none, each variant is one surface.
    pub modes: Vec<String>,
}

/// Why a path names no function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved(String);

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Sources {
    /// Reads nothing yet.
    #[must_use]
    pub fn new(_: &Metadata, _: Configuration) -> Self {
        Self {}
    }

    /// The id of the function that a declaration names.
    pub fn resolve(&mut self, _: &Declaration) -> Result<String, Unresolved> {
        Err(Unresolved("the sources were not read".to_owned()))
    }

    /// The id of a function that a hit of the declaration called, from its `type_name`.
    pub fn resolve_called(&mut self, _: &str, _: &Declaration) -> Option<String> {
        None
    }

    /// Lists the surfaces.
    pub fn surfaces(&mut self, _: &Selection) -> Result<Inventory> {
        Ok(Inventory::default())
    }
}
