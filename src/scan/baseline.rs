//! The findings that a project has accepted, so that a scan reports only new ones.
//!
//! A finding is known by its file, its definition and the text of its query, never by its line.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::Entry;
use crate::files;
use crate::printable::{on_one_line, printable_json};
use crate::rule::Rule;

const VERSION: u32 = 1;

/// One line of the file. A query that is built twice in one definition has two equal lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    /// From the repository's root, with `/` between its parts.
    pub path: String,
    pub scope: String,
    pub query: String,
    /// How many unproven values the expression splices.
    pub values: usize,
    pub rule: Rule,
}

impl Record {
    pub fn of(entry: &Entry) -> Self {
        let finding = &entry.finding;
        Self {
            path: entry.repository_path(&finding.splice),
            scope: finding.scope.clone(),
            query: on_one_line(&finding.shape),
            values: 1 + finding.other_values.len(),
            rule: finding.rule,
        }
    }

    /// Whether accepting this record accepts `found`, which has the same path and query.
    fn covers(&self, found: &Self) -> bool {
        self.rule >= found.rule && self.values >= found.values
    }
}

#[derive(Debug, Default)]
pub(crate) struct Baseline {
    records: Vec<Record>,
}

impl Baseline {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let text = files::read_text(path).map_err(anyhow::Error::from);
        text.and_then(|text| Self::parse(&text))
            .with_context(|| format!("cannot use {} as a baseline", path.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        #[derive(Deserialize)]
        struct Body {
            accepted: Vec<Record>,
        }
        let Header { version } = serde_json::from_str(text)?;
        if version != VERSION {
            bail!("this release reads version {VERSION}, not {version}");
        }
        let Body { accepted } = serde_json::from_str(text)?;
        Ok(Self { records: accepted })
    }

    /// The file's text: sorted, with one record on each line, so that a change diffs as lines.
    pub fn into_text(mut self) -> serde_json::Result<String> {
        self.records.sort();
        let mut text = format!("{{\n  \"version\": {VERSION},\n  \"accepted\": [");
        for (index, record) in self.records.iter().enumerate() {
            text += if index == 0 { "\n    " } else { ",\n    " };
            text += &printable_json(&serde_json::to_string(record)?);
        }
        Ok(text + "\n  ]\n}\n")
    }

    /// Puts `entries` in place of the records that their scan looked for.
    pub fn update(&mut self, entries: &[Entry], was_sought: impl Fn(&Record) -> bool) {
        self.records.retain(|record| !was_sought(record));
        self.records.extend(entries.iter().map(Record::of));
    }

    /// Removes the accepted findings from `entries`, and gives the records that accepted none.
    pub fn subtract(self, entries: &mut Vec<Entry>) -> Vec<Record> {
        let found: Vec<_> = entries.iter().map(Record::of).collect();
        let mut unused: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
        for record in &self.records {
            unused
                .entry((&record.path, &record.query))
                .or_default()
                .push(record);
        }

        // Closer matches go first, so that no finding takes the record of another.
        let mut accepted = vec![false; found.len()];
        for closeness in [Closeness::Equal, Closeness::Improved, Closeness::Renamed] {
            for ((found, entry), accepted) in found.iter().zip(&*entries).zip(&mut accepted) {
                if !*accepted
                    && let Some(records) = unused.get_mut(&(&found.path, &found.query))
                    && let text = &entry.finding.splice.file.text
                    && let Some(index) = records
                        .iter()
                        .position(|old| closeness.holds(old, found, text))
                {
                    records.swap_remove(index);
                    *accepted = true;
                }
            }
        }
        let mut accepted = accepted.into_iter();
        entries.retain(|_| accepted.next() == Some(false));
        unused.into_values().flatten().cloned().collect()
    }
}

#[derive(Clone, Copy)]
enum Closeness {
    Equal,
    /// The finding is less severe than it was.
    Improved,
    /// The definition has a new name. If the old name is still in the file, this is a new copy.
    Renamed,
}

impl Closeness {
    fn holds(self, old: &Record, found: &Record, text: &str) -> bool {
        match self {
            Self::Equal => old.scope == found.scope && old == found,
            Self::Improved => old.scope == found.scope && old.covers(found),
            Self::Renamed => {
                old.covers(found)
                    && old
                        .scope
                        .split(['.', ':'])
                        .any(|name| !has_word(text, name))
            }
        }
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let in_word = |character: char| character.is_alphanumeric() || character == '_';
    word.is_empty()
        || text.match_indices(word).any(|(start, _)| {
            !text[..start].ends_with(in_word) && !text[start + word.len()..].starts_with(in_word)
        })
}
