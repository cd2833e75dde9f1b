//! Turns byte offsets into lines and columns.

use std::fmt;
use std::iter::once;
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

/// Where a text's lines start, and running counts that give a column without reading its whole
/// line: a file can be one long line with thousands of findings.
#[derive(Debug)]
pub(super) struct Lines {
    starts: Vec<usize>,
    /// The width of the text before each block of bytes.
    before_block: Vec<Width>,
}

const BLOCK: usize = 128;

/// The length of a text in two units.
#[derive(Clone, Copy, Debug, Default)]
struct Width {
    characters: usize,
    utf16: usize,
}

impl Lines {
    pub(super) fn of(text: &str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes());
        let widths = text
            .as_bytes()
            .chunks(BLOCK)
            .scan(Width::default(), |width, block| {
                *width = width.plus(block);
                Some(*width)
            });
        Self {
            starts: once(0).chain(breaks.map(|end| end + 1)).collect(),
            before_block: once(Width::default()).chain(widths).collect(),
        }
    }

    pub(super) fn position(&self, text: &str, offset: usize) -> Position {
        let (line, column) = self.locate(text, offset, |width| width.characters);
        Position {
            cell: None,
            line,
            column,
        }
    }

    pub(super) fn region(&self, text: &str, range: &Range<usize>) -> Region {
        let (start_line, start_column) = self.locate(text, range.start, |width| width.utf16);
        let (end_line, end_column) = self.locate(text, range.end, |width| width.utf16);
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

    fn locate(&self, text: &str, offset: usize, unit: fn(Width) -> usize) -> (usize, usize) {
        let before = |end: usize| {
            let block = end / BLOCK;
            unit(self.before_block[block].plus(&text.as_bytes()[block * BLOCK..end]))
        };
        let offset = text.floor_char_boundary(offset);
        let line = self.line(offset);
        (line, before(offset) - before(self.starts[line - 1]) + 1)
    }
}

impl Width {
    /// Adds some UTF-8, in which a character counts where it starts.
    fn plus(self, bytes: &[u8]) -> Self {
        let (characters, pairs) = if bytes.is_ascii() {
            (bytes.len(), 0)
        } else {
            let count = |is: fn(u8) -> bool| bytes.iter().filter(|&&byte| is(byte)).count();
            (
                count(|byte| byte & 0xc0 != 0x80),
                count(|byte| byte >= 0xf0),
            )
        };
        Self {
            characters: self.characters + characters,
            utf16: self.utf16 + characters + pairs,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Lines;

    #[test]
    fn columns_agree_with_counting_from_the_start_of_the_line() {
        let text = format!("{0}\n{0}\n", "aé€😀 ".repeat(100));
        let lines = Lines::of(&text);
        for (offset, _) in text.char_indices().chain([(text.len(), ' ')]) {
            let before = text[..offset].rsplit('\n').next().unwrap();
            assert_eq!(
                lines.position(&text, offset).column,
                before.chars().count() + 1
            );
            assert_eq!(
                lines.region(&text, &(0..offset)).end_column,
                before.encode_utf16().count() + 1
            );
        }
    }
}
