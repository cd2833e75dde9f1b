//! Joins the code cells of a Jupyter notebook into one Python text, so that values flow between
//! them, and remembers where each line came from.

use std::io;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::lines::{Lines, Position, Region};
use super::{magics, with_line_feeds};

/// The origin of each line of the joined text.
#[derive(Debug, Default)]
pub(super) struct Cells(Vec<Origin>);

#[derive(Clone, Copy, Debug)]
struct Origin {
    cell: usize,
    line: usize,
    /// The line of JSON, and its length in UTF-16 units.
    stored_line: usize,
    stored_width: usize,
}

/// The Python code of a notebook. It is empty if the kernel runs another language.
pub(super) fn code(json: &str) -> io::Result<(String, Cells)> {
    let (mut code, mut origins) = (String::new(), Vec::new());
    // Editors create a notebook as an empty file.
    if json.trim().is_empty() {
        return Ok((code, Cells(origins)));
    }
    let notebook: Notebook = serde_json::from_str(json)
        .map_err(|error| io::Error::other(format!("not a notebook of format 4: {error}")))?;
    if !notebook.metadata.is_python() {
        return Ok((code, Cells(origins)));
    }

    let stored = Stored::new(json);
    for (index, cell) in notebook.cells.iter().enumerate() {
        let (Some((key, source)), false) = (&cell.source, cell.is_prose) else {
            continue;
        };
        let strings = source.strings();
        let mut stored_lines = Vec::new();
        let mut at_line_start = true;
        let mut text = String::new();
        for (string, offset) in strings.iter().zip(stored.strings_after(key)) {
            let string = with_line_feeds(string);
            for piece in string.split_inclusive('\n') {
                if at_line_start {
                    stored_lines.push(stored.line_at(offset));
                }
                at_line_start = piece.ends_with('\n');
            }
            text += &string;
        }
        code += &magics::to_python(&text);
        origins.extend(stored_lines.into_iter().zip(1..).map(
            |((stored_line, stored_width), line)| Origin {
                cell: index + 1,
                line,
                stored_line,
                stored_width,
            },
        ));
    }
    Ok((code, Cells(origins)))
}

impl Cells {
    pub(super) fn position(&self, joined: Position) -> Position {
        self.origin(joined.line).map_or(joined, |origin| Position {
            cell: Some(origin.cell),
            line: origin.line,
            column: joined.column,
        })
    }

    pub(super) fn region(&self, joined_line: usize) -> Region {
        let origin = self.origin(joined_line);
        let line = origin.map_or(1, |origin| origin.stored_line);
        Region {
            start_line: line,
            start_column: 1,
            end_line: line,
            end_column: origin.map_or(0, |origin| origin.stored_width) + 1,
        }
    }

    fn origin(&self, joined_line: usize) -> Option<&Origin> {
        self.0.get(joined_line - 1).or(self.0.last())
    }
}

/// Finds places in the notebook's JSON, of which the parser tells nothing.
struct Stored<'a> {
    json: &'a str,
    lines: Lines,
}

impl<'a> Stored<'a> {
    fn new(json: &'a str) -> Self {
        Self {
            json,
            lines: Lines::of(json),
        }
    }

    /// The offsets of the strings that follow `key`, which is a slice of the JSON.
    fn strings_after(&self, key: &str) -> impl Iterator<Item = usize> + use<'a> {
        let json = self.json;
        let mut next = key.as_ptr().addr() - json.as_ptr().addr() + key.len() + 1;
        std::iter::from_fn(move || {
            let start = next + json[next..].find('"')?;
            let mut values = serde_json::Deserializer::from_str(&json[start..]).into_iter();
            let IgnoredAny = values.next()?.ok()?;
            next = start + values.byte_offset();
            Some(start)
        })
    }

    /// The number and width of the line that holds an offset.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let region = self
            .lines
            .region(self.json, &self.lines.around(self.json, offset));
        (region.start_line, region.end_column - 1)
    }
}

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    kernelspec: serde_json::Value,
    language_info: serde_json::Value,
}

impl Metadata {
    fn is_python(&self) -> bool {
        let stated = [&self.language_info["name"], &self.kernelspec["language"]];
        let mut names = stated.iter().filter_map(|name| name.as_str()).peekable();
        // Kernels call it `python`, `Python3`, `ipython`, `pyspark` and so on.
        names.peek().is_none()
            || names.any(|name| name.is_empty() || name.to_lowercase().contains("py"))
    }
}

#[derive(Default)]
struct Cell<'a> {
    /// A cell of an unknown kind is taken for code, so that it hides nothing.
    is_prose: bool,
    /// The key is borrowed from the JSON, so its address tells where the source is stored.
    source: Option<(&'a str, Source)>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a cell's source must be a string or a list of strings"
)]
enum Source {
    Whole(String),
    Pieces(Vec<String>),
}

impl Source {
    fn strings(&self) -> &[String] {
        match self {
            Self::Whole(string) => std::slice::from_ref(string),
            Self::Pieces(strings) => strings,
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Cell<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Cell::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Cell<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a cell")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<&'de str>()? {
            match key {
                "cell_type" => {
                    let kind: String = map.next_value()?;
                    self.is_prose = matches!(&*kind, "markdown" | "raw");
                }
                "source" => self.source = Some((key, map.next_value()?)),
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use crate::source::SourceFile;

    fn read(json: &str) -> SourceFile {
        SourceFile::decode("a.ipynb".as_ref(), json.as_bytes()).unwrap()
    }

    #[test]
    fn lines_map_to_their_cell_and_to_the_json() {
        let file = read(
            r##"{"cells": [
 {"cell_type": "markdown", "source": ["# Title"]},
 {"cell_type": "code", "source": []},
 {"cell_type": "code", "source": "a = 1\r\nb = 2"},
 {"outputs": [{"source": "c = d"}], "source": [
  "%pip install \"x\"\n",
  "c = ",
  "d"
 ], "cell_type": "code"}
]}"##,
        );
        assert_eq!(file.text, "a = 1\nb = 2\npass\nc = d\n");
        let (b, d) = (file.text.find('b').unwrap(), file.text.find('d').unwrap());
        assert_eq!(file.position(b).to_string(), "cell 3:2:1");
        assert_eq!(file.position(d).to_string(), "cell 4:2:5");
        assert_eq!(file.region(&(b..b + 1)).start_line, 4);
        assert_eq!(file.region(&(d..d + 1)).start_line, 7);
        assert_eq!(file.encode(&file.text), None);
    }

    #[test]
    fn other_kernels_and_empty_files_hold_no_code() {
        let other = r#"{"cells": [{"cell_type": "code", "source": "x <- 1"}],
                        "metadata": {"kernelspec": {"language": "R"}}}"#;
        assert_eq!(read(other).text, "");
        assert_eq!(read("").text, "");
    }
}
