//! Makes a written run folder one that measured its surfaces.

use std::path::Path;

use cargo_utfallsrum::gate::Measured;
use cargo_utfallsrum::run::{RunFile, folder};

/// Writes the file of surfaces, and lists it in the run file.
pub fn add(path: &Path, measured: &Measured) {
    folder::write(path, folder::SURFACES, measured).unwrap();
    let mut file: RunFile = folder::read(path, folder::RUN).unwrap();
    file.files.insert(folder::SURFACES.to_owned());
    folder::write(path, folder::RUN, &file).unwrap();
}
