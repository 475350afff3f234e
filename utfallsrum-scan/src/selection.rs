//! What the gate's settings ask the scan to list.

/// Which surfaces to list.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The names of the packages.
    pub packages: Vec<String>,
    /// The other packages that the gate judges when all are chosen. They are read only to give a
    /// service the same key with and without `-p`.
    pub other_packages: Vec<String>,
    /// Globs of files to leave out, relative to the workspace root.
    pub exclude: Vec<String>,
    /// The enums whose variants are surfaces.
    pub enums: Vec<EnumSurface>,
}

/// An enum that has one surface for each variant in each mode.
#[derive(Clone, Debug)]
pub struct EnumSurface {
    /// The `kind` in the keys of those surfaces.
    pub kind: String,
    /// The path of the enum, from the name of its crate.
    pub path: String,
    /// The modes. If there are none, each variant is one surface.
    pub modes: Vec<String>,
}
