//! SHA-256 digests, as hexadecimal text.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};

pub(crate) fn of(bytes: impl AsRef<[u8]>) -> String {
    of_all([bytes])
}

/// The digest of `parts`, one after another.
pub(crate) fn of_all(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    hex(parts.into_iter().fold(Sha256::new(), Sha256::chain_update))
}

pub(crate) fn of_file(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let chunk = file.fill_buf()?;
        if chunk.is_empty() {
            return Ok(hex(hasher));
        }
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
}

fn hex(hasher: Sha256) -> String {
    let bytes = hasher.finalize();
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
