//! Reads a source file into the text that the analysis sees.
//!
//! That text has no byte-order mark, and every line of it ends in `\n`, however the file was saved.
//! A notebook is one Python text: its code cells, in order.

mod lines;
mod magics;
mod notebook;

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use lines::{Position, Region};

use crate::files::{self, MEBIBYTE};
use lines::Lines;
use notebook::Cells;

const CODE_LIMIT: usize = 16 * MEBIBYTE;
/// Most of a large notebook is the pictures in its outputs.
const NOTEBOOK_LIMIT: usize = 128 * MEBIBYTE;
const BYTE_ORDER_MARK: &str = "\u{feff}";

thread_local! {
    /// A buffer that has grown once takes each later file in one read.
    static STORED: RefCell<Vec<u8>> = RefCell::default();
}

/// A file's text. Every range in a finding is a range of bytes in `text`.
#[derive(Debug)]
pub struct SourceFile {
    /// The path from the project's root.
    pub path: PathBuf,
    pub text: String,
    storage: Storage,
    lines: OnceLock<Lines>,
}

/// How the stored file differs from the text.
#[derive(Debug)]
enum Storage {
    /// UTF-8, with one kind of line end.
    Exact {
        mark: bool,
        line_end: &'static str,
    },
    /// Another encoding, or mixed line ends.
    Inexact,
    Notebook(Cells),
}

impl SourceFile {
    /// Reads a file that the walk listed.
    pub fn read(root: &Path, path: &Path) -> io::Result<Self> {
        STORED.with_borrow_mut(|bytes| {
            read_stored(root, path, bytes)?;
            Self::decode(path, bytes)
        })
    }

    /// Reads a file that scanned code names, as `include_str!` does. Fails unless `path`, with its
    /// links and `..` resolved, is a regular file under `root`.
    pub fn read_referenced(root: &Path, path: &Path) -> io::Result<Self> {
        Self::read(root, &files::confine(root, path)?)
    }

    /// Makes a file of `bytes`, as if they were stored at `path`.
    pub fn decode(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let decoded = files::decode(bytes)?;
        let (text, storage) = if is_notebook(path) {
            let (code, cells) = notebook::code(&with_line_feeds(&decoded))?;
            refuse_long_code(&code)?;
            (code, Storage::Notebook(cells))
        } else {
            let text = with_line_feeds(&decoded).into_owned();
            let storage = Storage::of(&text, bytes);
            (text, storage)
        };
        Ok(Self {
            path: path.to_owned(),
            text,
            storage,
            lines: OnceLock::new(),
        })
    }

    /// The bytes to store for a new version of the text, with the file's own byte-order mark and
    /// line ends. `None` if that would also change parts of the file that were not edited.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        self.storage.encode(text)
    }

    /// Where an offset is for a reader: in a notebook, within its cell.
    pub fn position(&self, offset: usize) -> Position {
        let position = self.lines().position(&self.text, offset);
        match &self.storage {
            Storage::Notebook(cells) => cells.position(position),
            _ => position,
        }
    }

    /// Where a range is in the stored file: in a notebook, the line of JSON that holds its start.
    pub fn region(&self, range: &Range<usize>) -> Region {
        let region = self.lines().region(&self.text, range);
        match &self.storage {
            Storage::Notebook(cells) => cells.region(region.start_line),
            _ => region,
        }
    }

    /// The line that holds an offset, without its end.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        self.lines().around(&self.text, offset)
    }

    /// Whether the stored file is this text in UTF-8, line ends apart.
    pub fn is_verbatim(&self) -> bool {
        matches!(self.storage, Storage::Exact { mark: false, .. })
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }
}

/// Replaces the contents of `bytes` with a file's code: [`SourceFile::text`], except that bytes
/// which are not UTF-8 may be left as they are.
///
/// The sieve calls this for every file of the project, with one buffer for each thread.
pub fn read_code(root: &Path, path: &Path, bytes: &mut Vec<u8>) -> io::Result<()> {
    read_stored(root, path, bytes)?;
    if is_notebook(path) || !is_plain(bytes) {
        let file = SourceFile::decode(path, bytes)?;
        bytes.clear();
        bytes.extend_from_slice(file.text.as_bytes());
    }
    Ok(())
}

fn read_stored(root: &Path, path: &Path, bytes: &mut Vec<u8>) -> io::Result<()> {
    let limit = if is_notebook(path) {
        NOTEBOOK_LIMIT
    } else {
        CODE_LIMIT
    };
    files::read_into(&root.join(path), limit, bytes)
}

fn refuse_long_code(code: &str) -> io::Result<()> {
    if code.len() > CODE_LIMIT {
        return Err(files::too_large(CODE_LIMIT));
    }
    Ok(())
}

fn is_notebook(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}

fn is_plain(bytes: &[u8]) -> bool {
    !bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) && memchr::memchr2(b'\r', 0, bytes).is_none()
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

impl Storage {
    fn of(text: &str, stored: &[u8]) -> Self {
        let mark = stored.starts_with(BYTE_ORDER_MARK.as_bytes());
        ["\n", "\r\n", "\r"]
            .into_iter()
            .map(|line_end| Self::Exact { mark, line_end })
            .find(|storage| {
                text.as_bytes() == stored || storage.encode(text).as_deref() == Some(stored)
            })
            .unwrap_or(Self::Inexact)
    }

    fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let &Self::Exact { mark, line_end } = self else {
            return None;
        };
        let mark = if mark { BYTE_ORDER_MARK } else { "" };
        let encoded = match line_end {
            "\n" => [mark, text].concat(),
            _ => [mark, &text.replace('\n', line_end)].concat(),
        };
        Some(encoded.into_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> SourceFile {
        SourceFile::decode(Path::new("a.py"), bytes).unwrap()
    }

    #[test]
    fn uniform_files_are_written_back_exactly() {
        for stored in ["a\né\n", "a\r\né\r\n", "a\ré\r", "\u{feff}a\r\né\r\n"] {
            let file = decode(stored.as_bytes());
            assert_eq!(file.text, "a\né\n");
            assert_eq!(file.encode(&file.text).unwrap(), stored.as_bytes());
        }
    }

    #[test]
    fn other_files_are_read_and_never_written() {
        let stored: [&[u8]; 3] = [b"a\r\nb\n", b"a\nb\n# \xe9", b"\xff\xfea\0\n\0b\0\n\0"];
        for stored in stored {
            let file = decode(stored);
            assert!(file.text.starts_with("a\nb\n"));
            assert_eq!(file.encode(&file.text), None);
        }
    }

    #[test]
    fn columns_count_characters_for_people_and_utf16_for_machines() {
        let file = decode("\u{feff}a\r\né😀 = x".as_bytes());
        let offset = file.text.find('x').unwrap();
        assert_eq!(file.position(offset).to_string(), "2:6");
        let region = file.region(&(offset..offset + 1));
        assert_eq!((region.start_column, region.end_column), (7, 8));
    }

    #[test]
    fn references_stay_inside_the_project() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("project");
        std::fs::create_dir_all(root.join("src")).unwrap();
        std::fs::write(root.join("in.sql"), "SELECT 1").unwrap();
        let outside = folder.path().join("out.sql");
        std::fs::write(&outside, "secret").unwrap();

        let read = |path: &Path| SourceFile::read_referenced(&root, path);
        assert_eq!(
            read("src/../in.sql".as_ref()).unwrap().path,
            Path::new("in.sql")
        );
        assert!(read("../out.sql".as_ref()).is_err());
        assert!(read(&outside).is_err());
        assert!(read("src".as_ref()).is_err());
    }
}
