//! Replaces a user's file in one step, so that no reader sees half of it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Writes a new file beside `path`, and renames it. The old file's permissions stay, a read-only
/// one is refused, and of a symbolic link the target is replaced.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut path = std::path::absolute(path)?;
    path.parent().map(fs::create_dir_all).transpose()?;
    let old = match File::options()
        .append(true)
        .create(path.is_symlink())
        .open(&path)
    {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        file => Some(file?.metadata()?.permissions()),
    };
    if old.is_some() {
        path = fs::canonicalize(path)?;
    }
    // Unlike tempfile's own way, this gives a new file the user's usual permissions.
    let create = |path: &Path| File::create_new(path);
    let mut new = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    old.map(|it| new.as_file().set_permissions(it))
        .transpose()?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}

/// Like [`replace`], for a path that may also be a stream, such as `/dev/stdout` or a pipe, or a
/// file that can only be written in place, such as one mounted into a container.
pub(crate) fn replace_or_write(path: &Path, text: &str) -> io::Result<()> {
    let names_open_file = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    if names_open_file.iter().any(|it| path.starts_with(it)) || (path.exists() && !path.is_file()) {
        return fs::write(path, text);
    }
    replace(path, text).or_else(|error| match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ResourceBusy | ErrorKind::ReadOnlyFilesystem => {
            fs::write(path, text)
        }
        _ => Err(error),
    })
}
