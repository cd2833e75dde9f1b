//! Reads and writes files within limits: of size, and of the project that a path belongs to.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub(crate) const MEBIBYTE: usize = 1 << 20;

/// Replaces the contents of `bytes` with a file's, unless it has more than `limit`.
pub(crate) fn read_into(path: &Path, limit: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
    bytes.clear();
    // Through `take`, the standard library does not ask for the file's size and position first.
    File::open(path)?
        .take(limit as u64 + 1)
        .read_to_end(bytes)?;
    if bytes.len() > limit {
        return Err(too_large(limit));
    }
    Ok(())
}

/// Reads a file of settings, such as a configuration or a baseline.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    read_into(path, 64 * MEBIBYTE, &mut bytes)?;
    Ok(decode(&bytes)?.into_owned())
}

pub(crate) fn too_large(limit: usize) -> io::Error {
    let message = format!("larger than the limit of {} MiB", limit / MEBIBYTE);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// Reads UTF-8, or what a byte-order mark names. Bytes that do not fit become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    if memchr::memchr(0, text.as_bytes()).is_some() {
        let message = "holds NUL bytes: it is binary, or text that must be saved as UTF-8";
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(text)
}

/// Resolves a path that the project's own files give, to a regular file under `root`. The result is
/// relative to `root`.
pub(crate) fn confine(root: &Path, path: &Path) -> io::Result<PathBuf> {
    let target = dunce::canonicalize(root.join(path))?;
    let inside = target
        .strip_prefix(dunce::canonicalize(root)?)
        .map_err(|_| io::Error::other("leads outside the project"))?;
    if !target.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    Ok(inside.to_owned())
}

/// Replaces a file in one step, so that an interrupted run leaves the old file or the new one.
///
/// The file keeps its permissions. A symbolic link at `path` is replaced, not followed.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // A file made in the usual way gets the usual permissions, which a temporary file would not.
    let mut temporary = tempfile::Builder::new()
        .prefix(".sqlsieve-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::symlink_metadata(path)
        && old.is_file()
    {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.write_all(bytes)?;
    temporary.persist(path)?;
    Ok(())
}

/// A path with `/` between its parts, on every system.
pub(crate) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
