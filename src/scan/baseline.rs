//! The findings that a project has accepted, so that a scan reports only new ones.
//!
//! A finding is known by its file, its definition and the text of its query, never by its line.

use std::path::Path;

use anyhow::{Context, bail};
use rustc_hash::{FxHashMap, FxHashSet};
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
        let mut matching = Matching {
            accepted: vec![false; found.len()],
            found: &found,
            unused: self.records.iter().collect(),
        };
        // Closer matches go first, so that no finding takes the record of another.
        matching.pair(|record| &record.scope, Record::eq);
        matching.pair(|record| &record.scope, Record::covers);

        // A definition may have been renamed. But while its old name is in the file, the same query
        // in another definition is a new copy.
        let words = words_by_path(entries, &matching);
        let is_orphan = |record: &&Record| {
            let mut names = words_of(&record.scope);
            words
                .get(&*record.path)
                .is_some_and(|words| names.any(|name| !words.contains(name)))
        };
        let (orphans, others): (_, Vec<_>) = matching.unused.into_iter().partition(is_orphan);
        matching.unused = orphans;
        matching.pair(|_| "", Record::covers);

        let mut accepted = matching.accepted.into_iter();
        entries.retain(|_| accepted.next() == Some(false));
        let mut unused: Vec<_> = others.into_iter().chain(matching.unused).cloned().collect();
        unused.sort();
        unused
    }
}

/// Gives each finding at most one record, and each record at most one finding.
struct Matching<'a> {
    found: &'a [Record],
    accepted: Vec<bool>,
    unused: Vec<&'a Record>,
}

impl Matching<'_> {
    /// Pairs those that have the same path, query and `scope`, where the record `accepts` the
    /// finding.
    fn pair(&mut self, scope: fn(&Record) -> &str, accepts: fn(&Record, &Record) -> bool) {
        let mut groups: FxHashMap<_, Vec<&Record>> = FxHashMap::default();
        for old in self.unused.drain(..) {
            groups
                .entry((&old.path, &old.query, scope(old)))
                .or_default()
                .push(old);
        }
        for (found, accepted) in self.found.iter().zip(&mut self.accepted) {
            if !*accepted
                && let Some(group) = groups.get_mut(&(&found.path, &found.query, scope(found)))
                && let Some(index) = group.iter().position(|old| accepts(old, found))
            {
                group.swap_remove(index);
                *accepted = true;
            }
        }
        self.unused = groups.into_values().flatten().collect();
    }
}

/// The words of each file that has a finding which is not accepted yet.
fn words_by_path<'a>(
    entries: &'a [Entry],
    matching: &Matching<'a>,
) -> FxHashMap<&'a str, FxHashSet<&'a str>> {
    let mut words = FxHashMap::default();
    for ((entry, found), accepted) in entries.iter().zip(matching.found).zip(&matching.accepted) {
        if !accepted {
            let text = &entry.finding.splice.file.text;
            words
                .entry(&*found.path)
                .or_insert_with(|| words_of(text).collect());
        }
    }
    words
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |character: char| !character.is_alphanumeric() && character != '_';
    text.split(ends_word).filter(|word| !word.is_empty())
}
