//! Reads a source file into the text that the analysis sees.

use std::io;
use std::path::{Path, PathBuf};

/// A file's text. Every range in a finding is a range of bytes in `text`.
#[derive(Debug)]
pub struct SourceFile {
    /// The path from the project's root.
    pub path: PathBuf,
    pub text: String,
}

impl SourceFile {
    /// Reads the file at `path` under `root`.
    pub fn read(root: &Path, path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        read_code(root, path, &mut bytes)?;
        Ok(Self {
            path: path.to_owned(),
            text: String::from_utf8_lossy(&bytes).into_owned(),
        })
    }
}

/// Replaces the contents of `bytes` with a file's code, not yet decoded.
///
/// The sieve calls this for every file of the project, with one buffer for each thread.
pub fn read_code(root: &Path, path: &Path, bytes: &mut Vec<u8>) -> io::Result<()> {
    use std::io::Read;
    bytes.clear();
    std::fs::File::open(root.join(path))?.read_to_end(bytes)?;
    Ok(())
}
