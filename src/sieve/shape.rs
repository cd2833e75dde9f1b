//! What makes source text look as if it spells SQL.
//!
//! Text of this shape is followed forward even if it reaches no known call. Prose and code can
//! match too: the analysis reads the text properly before it reports anything.

use crate::syntax::outline::is_word_byte;

use super::words;

/// Each first word, in any case, with the words of which one must follow soon and the most bytes
/// that may lie between.
const PHRASES: [(&str, &[&str], usize); 14] = [
    ("select", &["from "], 400),
    ("insert", &["into "], 12),
    ("update", &[" set "], 60),
    ("delete", &["from "], 1),
    ("merge", &["into "], 1),
    ("create", &OBJECTS, 12),
    ("alter", &OBJECTS, 1),
    ("drop", &OBJECTS, 1),
    ("truncate", &["table "], 1),
    (
        "where",
        &["= '", "='", "= {", "= %", "in ({", "in (%", "like '"],
        30,
    ),
    ("order", &["by {", "by %"], 1),
    ("group", &["by {", "by %"], 1),
    ("ilike", &["'"], 1),
    ("json_ext", &["'$"], 40),
];

const OBJECTS: [&str; 7] = [
    "table ",
    "index ",
    "view ",
    "schema ",
    "database ",
    "trigger ",
    "role ",
];

/// Words that are enough when they are in capitals and a space follows.
const KEYWORDS: [&str; 18] = [
    "SELECT", "INSERT", "UPDATE", "CREATE", "ALTER", "DROP", "TRUNCATE", "WHERE", "LIKE", "ILIKE",
    "PRAGMA", "GRANT", "REVOKE", "COPY", "SHOW", "DESCRIBE", "EXEC", "CALL",
];

/// The positions at which a shape starts.
pub fn find(text: &str) -> Vec<usize> {
    let mut found: Vec<_> = comparisons(text.as_bytes()).collect();
    words::for_each(&mut text.as_bytes().to_vec(), |padded, word| {
        if may_start(word.head) && starts_at(padded, word.start) {
            found.push(word.start);
        }
    });
    found.sort_unstable();
    found
}

/// A value that is spliced between quotes after a comparison: `= '{name}'`.
pub fn comparisons(text: &[u8]) -> impl Iterator<Item = usize> {
    ["= '{", "= '%s"]
        .into_iter()
        .flat_map(|needle| memchr::memmem::find_iter(text, needle))
}

/// A quick test, on a word's first eight bytes, that nearly all words fail.
#[inline(always)]
pub fn may_start(head: u64) -> bool {
    FIRST_WORDS[bucket(head)]
}

pub const BUCKETS: usize = 1 << 12;

#[inline(always)]
pub const fn bucket(head: u64) -> usize {
    ((head & !0x2020_2020_2020_2020).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize
}

pub static FIRST_WORDS: [bool; BUCKETS] = {
    let (mut table, mut index) = ([false; BUCKETS], 0);
    while index < PHRASES.len() + KEYWORDS.len() {
        let word = if index < PHRASES.len() {
            PHRASES[index].0
        } else {
            KEYWORDS[index - PHRASES.len()]
        };
        let mut head = [0; 8];
        head.split_at_mut(word.len())
            .0
            .copy_from_slice(word.as_bytes());
        table[bucket(u64::from_le_bytes(head))] = true;
        index += 1;
    }
    table
};

#[cold]
pub fn starts_at(text: &[u8], start: usize) -> bool {
    let length = text[start..]
        .iter()
        .take_while(|&&byte| is_word_byte(byte))
        .count();
    let (word, rest) = text[start..].split_at(length);
    if !rest
        .first()
        .is_some_and(|&next| next.is_ascii_whitespace() || length > 8)
    {
        return false;
    }
    if KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word) {
        return true;
    }
    let head = &word[..length.min(8)];
    let Some((_, followers, gap)) = PHRASES
        .iter()
        .find(|(first, ..)| first.as_bytes().eq_ignore_ascii_case(head))
    else {
        return false;
    };
    let is_same = |(byte, wanted): (&u8, u8)| {
        byte.to_ascii_lowercase() == wanted || (wanted == b' ' && byte.is_ascii_whitespace())
    };
    let follows = |at: usize| {
        let matches = |follower: &&str| {
            rest.len() >= at + follower.len()
                && rest[at..].iter().zip(follower.bytes()).all(is_same)
        };
        followers.iter().any(matches)
    };
    (0..=*gap).any(follows)
}
