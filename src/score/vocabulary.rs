//! The words and symbols that a model knows.

use rustc_hash::FxHashMap;
use serde::Deserialize;

const LONGEST_WORD: usize = 32;
const LONGEST_SYMBOL: usize = 3;

/// The lists of a vocabulary file. Each line of a list is one token, and holds its spellings.
#[derive(Deserialize)]
pub(super) struct Words {
    keywords: String,
    operators: String,
    symbols: String,
    #[serde(default)]
    names: String,
}

/// The list that a word is in. The first three are the paper's semantic labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    Keyword = 1,
    Operator,
    Symbol,
    /// A function or table, which counts even as one part of a dotted name.
    Name,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub id: u16,
    pub group: Group,
}

#[derive(Debug)]
pub(super) struct Vocabulary {
    entries: FxHashMap<Box<[u8]>, Entry>,
    size: u16,
}

impl Vocabulary {
    pub(super) fn new(words: &Words, first_id: u16) -> Result<Self, String> {
        let mut entries = FxHashMap::default();
        let mut id = first_id;
        for (list, group) in [
            (&words.keywords, Group::Keyword),
            (&words.operators, Group::Operator),
            (&words.symbols, Group::Symbol),
            (&words.names, Group::Name),
        ] {
            for line in list.lines().filter(|line| !line.trim().is_empty()) {
                for spelling in line.split_whitespace() {
                    let key = spelling.as_bytes().to_ascii_lowercase().into_boxed_slice();
                    if entries.insert(key, Entry { id, group }).is_some() {
                        return Err(format!("its vocabulary lists {spelling:?} twice"));
                    }
                }
                id = id.checked_add(1).ok_or("its vocabulary is too large")?;
            }
        }
        Ok(Self { entries, size: id })
    }

    pub(super) fn size(&self) -> u16 {
        self.size
    }

    /// Finds a word in any letter case. An entry that ends in `_`, such as `dbms_`, stands for
    /// every word that starts with it.
    pub(super) fn word(&self, word: &[u8]) -> Option<Entry> {
        let mut buffer = [0; LONGEST_WORD];
        let lower = buffer.get_mut(..word.len())?;
        lower.copy_from_slice(word);
        lower.make_ascii_lowercase();
        let prefix = || &lower[..lower.iter().position(|&b| b == b'_').map_or(0, |at| at + 1)];
        self.entries
            .get(&*lower)
            .or_else(|| self.entries.get(prefix()))
            .copied()
    }

    /// Finds the longest symbol that starts the text, and gives its length.
    pub(super) fn symbol(&self, text: &[u8]) -> Option<(Entry, usize)> {
        let longest = text
            .iter()
            .take(LONGEST_SYMBOL)
            .take_while(|byte| byte.is_ascii_punctuation())
            .count();
        (1..=longest)
            .rev()
            .find_map(|length| Some((*self.entries.get(&text[..length])?, length)))
    }
}

/// The length of the run of letters, digits and underscores that starts the text.
pub(super) fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| is_word_byte(byte)).count()
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
