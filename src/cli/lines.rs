//! Reads a stream a few lines at a time, in bounded memory, for `score` and `evaluate`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Context;
use serde::de::DeserializeOwned;

const BUFFER_BYTES: usize = 1 << 20;
const LONGEST_LINE_MIB: usize = 16;

pub(super) struct Lines {
    reader: BufReader<Box<dyn Read>>,
    /// What to call the stream in a message.
    name: String,
    count: u64,
}

pub(super) struct Line {
    pub number: u64,
    /// The line without its end, or the reason that it cannot be used.
    pub text: Result<String, String>,
}

impl Lines {
    pub(super) fn open(path: &Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        Ok(Self::new(Box::new(file), name))
    }

    pub(super) fn stdin() -> Self {
        Self::new(Box::new(io::stdin()), "standard input".to_owned())
    }

    fn new(source: Box<dyn Read>, name: String) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, source),
            name,
            count: 0,
        }
    }

    /// Waits for one line, and adds those that have already arrived. Empty at the end.
    pub(super) fn next_batch(&mut self) -> anyhow::Result<Vec<Line>> {
        let mut batch = Vec::new();
        while batch.is_empty() || self.reader.buffer().contains(&b'\n') {
            match self.next_line() {
                Ok(Some(line)) => batch.push(line),
                Ok(None) => break,
                Err(error) => return Err(error).context(format!("cannot read {}", self.name)),
            }
        }
        Ok(batch)
    }

    fn next_line(&mut self) -> io::Result<Option<Line>> {
        let limit = LONGEST_LINE_MIB << 20;
        let mut bytes = Vec::new();
        let mut limited = self.reader.by_ref().take(limit as u64 + 1);
        if limited.read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        self.count += 1;

        // Read as UTF-8, such a file would be a harmless jumble.
        if self.count == 1 && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(io::Error::other("it is UTF-16; save it as UTF-8"));
        }
        let text = if bytes.len() > limit && !bytes.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
            Err(format!("longer than {LONGEST_LINE_MIB} MiB"))
        } else {
            let text = String::from_utf8_lossy(&bytes);
            let text = text.trim_start_matches('\u{feff}');
            Ok(text.trim_end_matches(['\r', '\n']).to_owned())
        };
        Ok(Some(Line {
            number: self.count,
            text,
        }))
    }

    /// Says where a fault is.
    pub(super) fn locate(&self, number: u64, fault: &str) -> String {
        format!("{}, line {number}: {fault}", self.name)
    }
}

impl Line {
    pub(super) fn is_blank(&self) -> bool {
        self.text.as_ref().is_ok_and(|text| text.trim().is_empty())
    }

    /// Reads the line as a JSON object.
    pub(super) fn record<T: DeserializeOwned>(self) -> Result<T, String> {
        let text = self.text?;
        if !text.trim_start().starts_with('{') {
            return Err("not a JSON object".to_owned());
        }
        // Each line is parsed alone, so the parser's own line number would mislead.
        serde_json::from_str(&text)
            .map_err(|error| error.to_string().replace(" at line 1 column", " at column"))
    }
}
