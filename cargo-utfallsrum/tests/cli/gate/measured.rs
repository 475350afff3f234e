//! Makes a written run folder one that measured its surfaces.

use std::path::Path;

use cargo_utfallsrum::folder::Measured;
use cargo_utfallsrum::folder::{self, RunFile};

/// Writes the file of surfaces, and lists it in the run file.
pub fn add(path: &Path, measured: &Measured) {
    folder::write(path, folder::SURFACES, measured).unwrap();
    let mut file: RunFile = folder::read(path, folder::RUN).unwrap();
    file.files.insert(folder::SURFACES.to_owned());
    folder::write(path, folder::RUN, &file).unwrap();
}
