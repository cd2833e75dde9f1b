//! Turns byte offsets into lines and columns.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// A place as a reader counts it: from 1, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Position {
    /// In a notebook, the cell, counting cells of every kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<usize>,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(cell) = self.cell {
            write!(formatter, "cell {cell}:")?;
        }
        write!(formatter, "{}:{}", self.line, self.column)
    }
}

/// A range as code scanning counts it: from 1, in UTF-16 units, with an exclusive end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub start_line: usize,
    pub start_column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

#[derive(Debug)]
pub(super) struct Lines {
    starts: Vec<usize>,
    /// Columns in ASCII need no counting, which matters when a file is one long line.
    ascii: bool,
}

impl Lines {
    pub(super) fn of(text: &str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes());
        Self {
            starts: std::iter::once(0)
                .chain(breaks.map(|end| end + 1))
                .collect(),
            ascii: text.is_ascii(),
        }
    }

    pub(super) fn position(&self, text: &str, offset: usize) -> Position {
        let (line, column) = self.locate(text, offset, |before| before.chars().count());
        Position {
            cell: None,
            line,
            column,
        }
    }

    pub(super) fn region(&self, text: &str, range: &Range<usize>) -> Region {
        let units = |before: &str| {
            before.chars().count() + before.bytes().filter(|&byte| byte >= 0xf0).count()
        };
        let (start_line, start_column) = self.locate(text, range.start, units);
        let (end_line, end_column) = self.locate(text, range.end, units);
        Region {
            start_line,
            start_column,
            end_line,
            end_column,
        }
    }

    pub(super) fn around(&self, text: &str, offset: usize) -> Range<usize> {
        let line = self.line(offset);
        self.starts[line - 1]..self.starts.get(line).map_or(text.len(), |next| next - 1)
    }

    fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    fn locate(&self, text: &str, offset: usize, count: impl Fn(&str) -> usize) -> (usize, usize) {
        let offset = text.floor_char_boundary(offset);
        let line = self.line(offset);
        let before = &text[self.starts[line - 1]..offset];
        let width = if self.ascii {
            before.len()
        } else {
            count(before)
        };
        (line, width + 1)
    }
}
